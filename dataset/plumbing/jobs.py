"""Jobs that fill a folder, and can be interrupted at any moment and taken up again."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import UNFINISHED, contents, locked
from dataset.plumbing.records import differences, parse
from dataset.plumbing.writing import RESUME, write_atomically

START = f"{UNFINISHED}/job.json"


@dataclass(frozen=True, kw_only=True)
class Product:
    """A kind of folder that jobs make.

    Attributes:
        noun: What messages call it, as in "corpus".
        last_file: The file that is written last, and so marks the folder as finished.
        read_finished: From a finished folder, a record that has the fields of its settings.
        start_model: The type of what `Job.begin` records, which has those fields too.
    """

    noun: str
    last_file: str
    read_finished: Callable[[Path], BaseModel]
    start_model: type[BaseModel]


@dataclass(frozen=True)
class Job:
    """The making of one folder with given settings.

    Unless it is `already_finished`, enter `working`, `begin`, and `put` the files that are missing,
    ending with the product's last file.
    """

    product: Product
    folder: Path
    settings: BaseModel

    @property
    def scratch(self) -> Path:
        """A folder for checkpoints, which lasts until the job is finished."""
        return self.folder / UNFINISHED

    @property
    def begun(self) -> bool:
        return (self.folder / START).is_file()

    def clashes(self) -> bool:
        """Whether the folder holds work, finished or not, that has other settings."""
        return bool(self._differences(self.settings))

    def already_finished(self) -> bool:
        """Whether there is nothing left to do. Work that has other settings is refused."""
        self._require_same(self.settings)
        if not self._finished:
            return False
        shutil.rmtree(self.scratch, ignore_errors=True)  # of a process killed at the very end
        return True

    @contextmanager
    def working(self) -> Iterator[None]:
        """Lock a new or unfinished folder. If the job never begins, it is left as it was."""
        existed = self.folder.exists()
        others = [entry for entry in contents(self.folder) if entry != self.scratch]
        if self.folder.is_file() or (others and not self.begun):
            raise NicoError(
                f"{self.folder} holds other files; choose an empty or new folder with --out."
            )
        with locked(self.folder):
            try:
                yield
            finally:
                if self._finished or not self.begun:
                    shutil.rmtree(self.scratch, ignore_errors=True)
                if not existed and not any(self.folder.iterdir()):
                    self.folder.rmdir()

    def begin(self, start: BaseModel) -> None:
        """Record the settings and all else that must hold to the end, or refuse a change in it."""
        self._require_same(start)
        self.put(START, start.model_dump_json().encode())

    def put(self, name: str, data: bytes) -> None:
        """Write a file of the folder, whole or not at all."""
        write_atomically(self.folder / name, data, self.scratch, remedy=RESUME)

    def abandon(self, names: Iterable[str]) -> None:
        """Take back `begin` and some files, so that nothing is left of a job that made nothing."""
        for name in (*names, START):
            (self.folder / name).unlink(missing_ok=True)

    @property
    def _finished(self) -> bool:
        return (self.folder / self.product.last_file).is_file()

    def _differences(self, wanted: BaseModel) -> list[str]:
        if self._finished:
            return differences(self.product.read_finished(self.folder), wanted)
        if self.begun:
            path = self.folder / START
            return differences(parse(self.product.start_model, path.read_bytes(), path), wanted)
        return []

    def _require_same(self, wanted: BaseModel) -> None:
        if changes := self._differences(wanted):
            raise NicoError(
                f"{self.folder} holds a {self.product.noun} made with {'; '.join(changes)}. "
                "Choose another --out, or remove that folder."
            )
