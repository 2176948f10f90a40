"""Write a file in one step, so that a failure leaves what was there."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from dataset.plumbing.errors import NicoError


def write_file(path: Path, content: bytes) -> None:
    """Write a file, and its folder if need be. One that is replaced keeps its permissions."""
    unfinished = path.with_name(f".nico-{secrets.token_hex(8)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        old = path.stat() if path.exists() else None
        mode = 0o600 if old else 0o666  # private until it has the old file's permissions
        with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only now
        if old:
            _copy_access(old, unfinished)
        unfinished.replace(path)
    except OSError as error:
        raise NicoError(f"{path} can't be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _copy_access(old: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)  # only root may
    if path.stat().st_gid != old.st_gid:  # another group gets no more than everyone does
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    path.chmod(mode)
