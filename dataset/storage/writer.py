"""Writing a corpus folder so that it can be interrupted at any moment and taken up again."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.jobs import Job, Product
from dataset.storage.card import card_files
from dataset.storage.columns import Columns
from dataset.storage.files import Files
from dataset.storage.labels import Label
from dataset.storage.manifest import MANIFEST, Manifest, Settings, Toolchain
from dataset.storage.metadata import metadata_files, splits_of
from dataset.storage.shards import Ledger, Placed, Shard, read_rows
from dataset.tasks.sampled.folds import HeldOut


class Begun(Settings, Toolchain):
    """What an unfinished corpus was started with."""


CORPUS = Product(
    noun="corpus",
    last_file=MANIFEST,
    read_finished=lambda folder: Corpus(folder).manifest,
    start_model=Begun,
)


def already_written(folder: Path, settings: Settings) -> bool:
    """Whether the folder holds the finished corpus. One with other settings is refused."""
    if not Job(CORPUS, folder, settings).already_finished():
        return False
    Corpus(folder).require_intact()
    return True


class Writer:
    """Holds the lock on an unfinished corpus. Use `writing`."""

    def __init__(self, job: Job, shards: Sequence[Shard]) -> None:
        self.folder, self._job, self._shards = job.folder, job, shards
        self.missing = [shard for shard in shards if not (job.folder / shard.path).is_file()]
        self._ledger, self._unplaced = Ledger(shards), iter(shards)

    def begin(self, toolchain: Toolchain, bytes_an_episode: float) -> None:
        """Record the job, unless it can't fit or would mix the output of two toolchains."""
        needed = bytes_an_episode * sum(len(shard.plans) for shard in self.missing)
        free = shutil.disk_usage(self.folder).free
        if needed > free:
            raise NicoError(
                f"the corpus needs about {needed / 1e6:,.0f} MB more, and the disk of "
                f"{self.folder} has {free / 1e6:,.0f} MB free. Free some, or change --out."
            )
        self._start = Begun(**dict(self._job.settings), **dict(toolchain))
        self._job.begin(self._start)

    def place(self, shard: Shard, labels: Sequence[Label]) -> list[Placed]:
        """Number a shard's episodes. The missing shards must come in their order."""
        for finished in takewhile(lambda earlier: earlier is not shard, self._unplaced):
            for row in read_rows(self.folder / finished.path):
                self._ledger.count(row)
        return self._ledger.place(shard, labels)

    def put(self, path: str, data: bytes) -> None:
        self._job.put(path, data)

    def finish(
        self,
        columns: Columns,
        *,
        vocabulary: Sequence[str],
        command: str,
        held_out: Mapping[str, HeldOut] | None = None,
    ) -> Manifest:
        """Write the metadata and the card, then the manifest that marks the corpus whole."""
        metadata, totals = metadata_files(self.folder, columns, self._shards)
        for path, data in metadata.items():
            self.put(path, data)
        manifest = Manifest(
            **dict(self._start),
            command=command,
            episodes=totals.episodes,
            frames=totals.frames,
            vocabulary=list(vocabulary),
            units={name: column.unit for name, column in columns.items() if column.unit},
            splits=splits_of(self._shards),
            held_out=dict(held_out or {}),
            files={
                p: Files(self.folder).record(p)
                for p in [*(s.path for s in self._shards), *metadata]
            },
        )
        for path, data in card_files(self.folder, manifest, columns, self._shards).items():
            self.put(path, data)
        self.put(MANIFEST, manifest.model_dump_json(indent=1).encode())
        return manifest


@contextmanager
def writing(folder: Path, settings: Settings, shards: Sequence[Shard]) -> Iterator[Writer]:
    """Lock a new or unfinished corpus. If the job never began, the folder is left as it was."""
    job = Job(CORPUS, folder, settings)
    with job.working():
        yield Writer(job, shards)
