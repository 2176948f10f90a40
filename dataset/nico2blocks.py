"""The text layout in which the paper's authors publish their corpora."""

import hashlib
import lzma
import re
import tarfile
import tempfile
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np

from dataset.corpus import Corpus, Episode
from dataset.plumbing.console import note
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import is_litter
from dataset.plumbing.writing import temporary_files
from dataset.storage.columns import ACTION, FEATURES, STATE, Column, motion_columns
from dataset.storage.labels import Label
from dataset.storage.manifest import MAX_EPISODE_FRAMES, Settings, Toolchain
from dataset.storage.shards import Frames, encode_shard, plan_shards
from dataset.storage.writer import already_written, writing
from dataset.tasks.curriculum import Plan
from dataset.tasks.lexicon import Lexicon
from dataset.tasks.listed.scenario import EPISODE_FRAMES
from dataset.tasks.task import ALWAYS_TRAINED

KINDS = ("behavior", "vision", "language")
SPLITS = {"train": ALWAYS_TRAINED, "test": 0}
BOUNDARY = "<BOS/EOS>"  # token 0 begins and ends each sentence
MAX_SOURCE_BYTES = 10**10
DAYS, A_DAY = 6, {"train": 108, "test": 36}  # the episodes of the authors' corpus


def import_corpus(source: str | Path, out: str | Path, licence: str | None = None) -> Corpus:
    """Convert a folder with `target/` and `vocabulary.txt`, or a tar archive of one."""
    if re.match(r"[\w+:]{2,}:[/\\]", str(source)):  # not quoted, since it may hold credentials
        raise NicoError("import reads a folder or an archive on disk, not a URL; download it.")
    with _unpacked(Path(source).expanduser()) as folder:
        vocabulary = _read_vocabulary(folder / "vocabulary.txt")
        recorded = list(_read_episodes(folder, vocabulary))
    settings, out = (
        Settings(source_sha256=_source_sha256(vocabulary, recorded), licence=licence),
        Path(out),
    )
    if not already_written(out, settings):
        first = recorded[0][1]
        features = Column(dtype="float32", shape=first[FEATURES].shape[1:], unit="none")
        joints = [f"joint{number}" for number in range(first[STATE].shape[1])]
        columns = {FEATURES: features} | motion_columns(joints, "the source's own scale")
        labels = {label.plan: label for label, _ in recorded}
        frames_of = {label.plan: frames for label, frames in recorded}
        shards = plan_shards(list(labels), episodes_a_shard=256)
        bytes_a_frame = 4 * sum(column.shape[0] for column in columns.values())
        with writing(out, settings, shards) as writer:
            writer.begin(Toolchain(), bytes_a_frame * max(label.length for label, _ in recorded))
            for shard in writer.missing:
                placed = writer.place(shard, [labels[plan] for plan in shard.plans])
                own = (frames_of[plan] for plan in shard.plans)
                writer.put(shard.path, encode_shard(columns, placed, own))
            command = "nico import SOURCE --out CORPUS"
            writer.finish(columns, vocabulary=vocabulary[1:], command=command)
    return Corpus(out)


def _source_sha256(vocabulary: list[str], recorded: Sequence[tuple[Label, Frames]]) -> str:
    """It is stored, and tells a finished import from another, so its text must never change."""
    labels = (
        f"Label(length={x.length}, descriptions={x.descriptions!r}, task={x.task!r}, "
        f"fold={x.plan.fold}, pattern={x.plan.pattern_number}, repeat={x.plan.repeat}, action=None)"
        for x, _ in recorded
    )
    digest = hashlib.sha256(f"[{vocabulary!r}, {', '.join(labels)}]".encode())
    for _, frames in recorded:
        digest.update(frames[STATE].tobytes() + frames[FEATURES].tobytes())
    return digest.hexdigest()


def write_layout(
    folder: Path,
    lexicon: Lexicon,
    fold: int,
    episodes: Iterable[tuple[Episode, np.ndarray, np.ndarray]],
) -> None:
    """Write episodes, each with its joints (T, J) and visual features (T, F), as text."""
    words = [BOUNDARY, *(phrase.replace(" ", "-") for phrase in lexicon.phrases)]
    (folder / "vocabulary.txt").write_text("\n".join(words) + "\n", encoding="utf-8")
    places: dict[int, tuple[int, int]] = {}
    for episode, joints, features in episodes:
        places = places or file_places(episode.corpus, fold)
        day, number = places[episode.index]
        one_hot = np.eye(len(words))[np.ravel(lexicon.number(episode.descriptions))]
        split = "test" if episode.fold == fold else "train"
        for kind, table in zip(KINDS, (joints, features, one_hot), strict=True):
            parent = folder / "target" / f"{kind}_{split}" / f"{day:06d}"
            parent.mkdir(parents=True, exist_ok=True)
            np.savetxt(parent / f"target{number:06d}.txt", table, fmt="%.6f")


def file_places(episodes: Sequence[Episode], fold: int) -> dict[int, tuple[int, int]]:
    """By episode index, the numbers of its DATE folder and its file.

    The authors' `pad_with_zeros` zeroes frames 50 onward in the second half of every 108 training
    or 36 test episodes. So a folder holds the repeats that fill such a block, slow episodes first.
    """
    repeats, left_over = divmod(sum(A_DAY.values()), len({e.pattern_number for e in episodes}))
    days = {e.index: e.repeat // (1 if left_over else repeats) for e in episodes}
    ordered = sorted(episodes, key=lambda e: (days[e.index], -e.length, e.repeat, e.pattern_number))
    if not _suits_padding(ordered, fold):
        note(
            "The authors' pad_with_zeros assumes up to six folders of 108 training and 36 test "
            "episodes, half of them slow. These are not, so pad each episode by its length."
        )
    return {
        episode.index: (day, number)
        for day, own in groupby(ordered, lambda episode: days[episode.index])
        for number, episode in enumerate(own)
    }


def _suits_padding(ordered: Sequence[Episode], fold: int) -> bool:
    """Whether the authors' code would zero the end of each fast episode, and of no other."""
    for split, block in A_DAY.items():
        side = [episode for episode in ordered if (episode.fold == fold) == (split == "test")]
        for place, episode in enumerate(side):
            zeroed = place < DAYS * block and place % block >= block // 2
            if zeroed != (episode.length == EPISODE_FRAMES["fast"]):
                return False
    return True


@contextmanager
def _unpacked(source: Path) -> Iterator[Path]:
    inside = (path for path in source.glob("*.tar*") if not is_litter(path))
    archives = [source] if source.is_file() else list(inside)
    if (source / "target").is_dir() or len(archives) != 1:
        yield source
        return
    with temporary_files():
        scratch = tempfile.TemporaryDirectory()
    with scratch as folder:
        try:
            with tarfile.open(archives[0]) as archive, temporary_files():
                size = 0
                for member in archive:
                    if (size := size + member.size) > MAX_SOURCE_BYTES:
                        raise NicoError(f"{archives[0]} holds over {MAX_SOURCE_BYTES:,} bytes.")
                    archive.extract(member, folder, filter="data")
        except (tarfile.TarError, EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise NicoError(f"{archives[0]} is no usable tar archive: {error}") from None
        yield next((path.parent for path in Path(folder).glob("*/vocabulary.txt")), Path(folder))


def _read_vocabulary(path: Path) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise NicoError(f"can't read the vocabulary {path} as UTF-8 text: {error}") from None
    return [line.strip() for line in lines if line.strip()]


def _read_episodes(folder: Path, vocabulary: Sequence[str]) -> Iterator[tuple[Label, Frames]]:
    found = {
        split: sorted(
            {
                (path.parent.name, path.name)
                for kind in KINDS
                for path in folder.glob(f"target/{kind}_{split}/*/target*.txt")
                if re.fullmatch(r"target\d+\.txt", path.name)
            }
        )
        for split in SPLITS
    }
    days = sorted({day for names in found.values() for day, _ in names})
    widths = {"language": len(vocabulary)}
    for split, fold in SPLITS.items():
        if not found[split]:
            raise NicoError(f"{folder} has no target/behavior_{split}/DATE/targetNNNNNN.txt files.")
        for day, name in found[split]:
            paths = [folder / "target" / f"{kind}_{split}" / day / name for kind in KINDS]
            joints, features, one_hot = tables = [_read_table(path) for path in paths]
            for kind, path, table in zip(KINDS, paths, tables, strict=True):
                if table.shape[1] != widths.setdefault(kind, table.shape[1]):
                    raise NicoError(
                        f"{path} has {table.shape[1]} columns, where "
                        f"{'vocabulary.txt has' if kind == 'language' else 'earlier files have'} "
                        f"{widths[kind]}."
                    )
            if len(joints) != len(features) or not 2 <= len(joints) <= MAX_EPISODE_FRAMES:
                raise NicoError(
                    f"{paths[0]} has {len(joints)} rows and {paths[1]} has {len(features)}; they "
                    f"must have the same number, from 2 to {MAX_EPISODE_FRAMES:,}."
                )
            sentences = _sentences(one_hot, vocabulary, paths[2])
            pattern, repeat = int(name[6:-4]), days.index(day)
            task = sentences[np.random.default_rng([pattern, repeat]).integers(len(sentences))]
            following = np.concatenate([joints[1:], joints[-1:]])
            frames = {STATE: joints, ACTION: following, FEATURES: features}
            plan = Plan(fold, pattern, repeat, descriptions=sentences)
            yield Label(plan=plan, length=len(joints), descriptions=sentences, task=task), frames


def _read_table(path: Path) -> np.ndarray:
    if not path.is_file():
        raise NicoError(f"{path} is missing; each episode needs a file for {', '.join(KINDS)}.")
    try:
        with warnings.catch_warnings(action="error"):  # numpy only warns of an empty file
            table = np.loadtxt(path, np.float32, ndmin=2, encoding="utf-8-sig")
    except (ValueError, UserWarning) as error:
        cause = str(error).split(";")[0]
        raise NicoError(f"{path} is not an even table of numbers and spaces: {cause}") from None
    if not np.isfinite(table).all():
        raise NicoError(f"{path} holds a number that is not finite.")
    return table


def _sentences(one_hot: np.ndarray, vocabulary: Sequence[str], path: Path) -> tuple[str, ...]:
    tokens = one_hot.argmax(1)
    if (
        (one_hot != np.eye(len(vocabulary))[tokens]).any()
        or tokens[[0, -1]].any()
        or not tokens.any()
    ):
        raise NicoError(
            f"{path} must hold one-hot rows, with token 0 before and after each sentence."
        )
    pieces = np.split(tokens, np.flatnonzero(tokens == 0))
    sentences = (" ".join(vocabulary[token] for token in piece[1:]) for piece in pieces)
    return tuple(dict.fromkeys(filter(None, sentences)))
