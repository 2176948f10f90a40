"""Writing a corpus folder so that it can be interrupted at any moment and taken up again."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import JOB, UNFINISHED, working_in
from dataset.plumbing.records import differences, parse
from dataset.plumbing.writing import RESUME, write_atomically
from dataset.storage.card import card_files
from dataset.storage.columns import Columns
from dataset.storage.files import Files
from dataset.storage.manifest import MANIFEST, Manifest, Settings, Toolchain
from dataset.storage.metadata import metadata_files, splits_of
from dataset.storage.shards import Shard


class Job(Settings, Toolchain):
    """What an unfinished corpus was started with."""


def already_written(folder: Path, settings: Settings) -> bool:
    """Whether the folder holds the finished corpus. One with other settings is refused."""
    if not (folder / MANIFEST).is_file():
        if (folder / JOB).is_file():
            _require_same(folder, _job(folder), settings)
        return False
    corpus = Corpus(folder)
    _require_same(folder, corpus.manifest, settings)
    corpus.require_intact()
    shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
    return True


class Writer:
    """Holds the lock on an unfinished corpus. Use `writing`."""

    def __init__(self, folder: Path, settings: Settings, shards: Sequence[Shard]) -> None:
        self.folder, self._settings, self._shards = folder, settings, shards
        self.missing = [shard for shard in shards if not (folder / shard.path).is_file()]

    def begin(self, toolchain: Toolchain, bytes_a_frame: float) -> None:
        """Record the job, unless it can't fit or would mix the output of two toolchains."""
        if (self.folder / JOB).is_file():
            _require_same(self.folder, _job(self.folder), self._settings)
            _require_same(self.folder, _job(self.folder), toolchain)
        needed = bytes_a_frame * sum(shard.frames for shard in self.missing)
        free = shutil.disk_usage(self.folder).free
        if needed > free:
            raise NicoError(
                f"the corpus needs about {needed / 1e6:,.0f} MB more, and the disk of "
                f"{self.folder} has {free / 1e6:,.0f} MB free. Free some, or change --out."
            )
        self._job = Job(**dict(self._settings), **dict(toolchain))
        self.put(JOB, self._job.model_dump_json().encode())

    def put(self, path: str, data: bytes) -> None:
        write_atomically(self.folder / path, data, self.folder / UNFINISHED, remedy=RESUME)

    def finish(self, columns: Columns, vocabulary: Sequence[str], command: str) -> None:
        """Write the metadata and the card, then the manifest that marks the corpus whole."""
        metadata = metadata_files(self.folder, columns, self._shards)
        for path, data in metadata.items():
            self.put(path, data)
        manifest = Manifest(
            **dict(self._job),
            command=command,
            episodes=sum(len(shard.episodes) for shard in self._shards),
            frames=sum(shard.frames for shard in self._shards),
            vocabulary=list(vocabulary),
            units={name: column.unit for name, column in columns.items() if column.unit},
            splits=splits_of(self._shards),
            files={
                p: Files(self.folder).record(p)
                for p in [*(s.path for s in self._shards), *metadata]
            },
        )
        for path, data in card_files(self.folder, manifest, columns, self._shards).items():
            self.put(path, data)
        self.put(MANIFEST, manifest.model_dump_json(indent=1).encode())


@contextmanager
def writing(folder: Path, settings: Settings, shards: Sequence[Shard]) -> Iterator[Writer]:
    """Lock a new or unfinished corpus. If the job never began, the folder is left as it was."""
    existed = folder.exists()
    with working_in(folder) as scratch:
        try:
            yield Writer(folder, settings, shards)
        finally:
            if (folder / MANIFEST).exists() or not (folder / JOB).exists():
                shutil.rmtree(scratch, ignore_errors=True)
            if not existed and not any(folder.iterdir()):
                folder.rmdir()


def _job(folder: Path) -> Job:
    return parse(Job, (folder / JOB).read_bytes(), folder / JOB)


def _require_same(folder: Path, old: Job | Manifest, new: Settings | Toolchain) -> None:
    if changes := differences(old, new):
        raise NicoError(
            f"{folder} holds a corpus made with {'; '.join(changes)}. Choose another --out, or "
            "remove that folder."
        )
