"""A folder at an fsspec URL. Only this module holds the URL with its credentials."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from dataset.plumbing.urls import text_without_credentials, without_credentials

REQUESTS_AT_ONCE = 8
Span = tuple[int, int]  # of bytes: the first, and the one after the last


class Remote:
    """It can be pickled, and each process makes a connection of its own."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._connections: dict[int, tuple[Any, str]] = {}  # by process
        self.location = without_credentials(url).rstrip("/")

    def __reduce__(self) -> tuple[Any, ...]:
        return Remote, (self._url,)

    def open(self, path: str) -> IO[bytes]:
        return self._system.open(self._address(path), "rb")

    def describe(self, path: str) -> tuple[int | None, str | None]:
        """A file's size and SHA-256, each where the server gives it."""
        info = self._system.info(self._address(path))
        return info.get("size"), getattr(info.get("lfs"), "sha256", None)

    def fetch(self, path: str, spans: Sequence[Span]) -> list[bytes]:
        """Parts of a file, with a request for each and no reading ahead."""
        system, address = self._system, self._address(path)

        def fetch_one(span: Span) -> bytes:
            start, end = span
            if self._asynchronous:  # to open a file would cost a request more
                data = system.cat_file(address, start, end)
            else:
                with system.open(address, "rb", cache_type="none") as file:
                    file.seek(start)
                    data = file.read(end - start)
            if len(data) != end - start:
                raise _RangeError("the server doesn't send the parts that are asked for")
            return data

        return _map(fetch_one, spans, self._asynchronous or system.protocol == "hf")

    def for_each(self, function: Callable[[str], None], paths: Sequence[str]) -> None:
        """Call a function that describes files. The Hub lists a folder once, in one thread."""
        _map(function, paths, self._asynchronous)

    def explain(self, error: BaseException) -> str:
        """A library's error in words that hold no credentials."""
        if status := getattr(error, "status", None):
            return f"HTTP status {status}"
        if without_credentials(self._url) == self._url or isinstance(error, _RangeError):
            return text_without_credentials(str(error))
        return type(error).__name__  # its message may quote any part of the URL, in any encoding

    @property
    def _system(self) -> Any:
        return self._connect()[0]

    @property
    def _asynchronous(self) -> bool:
        return bool(type(self._system).async_impl)

    def _connect(self) -> tuple[Any, str]:
        import fsspec

        if os.getpid() not in self._connections:
            self._connections[os.getpid()] = fsspec.core.url_to_fs(self._url)
        return self._connections[os.getpid()]

    def _address(self, path: str) -> str:
        folder, mark, query = self._connect()[1].partition("?")
        return f"{folder.rstrip('/')}/{path}{mark}{query}"


class _RangeError(OSError):
    """A server ignored a request's range, or has less than the file."""


def _map(function: Callable[[Any], Any], items: Sequence[Any], at_once: bool) -> list[Any]:
    if not at_once or len(items) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(function, items))
