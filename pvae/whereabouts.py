"""Finding a run's corpus again, without the run saying where on a disk or a server that is."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import write_atomically
from dataset.storage.files import Files


def fingerprint(corpus: Corpus) -> str:
    files = sorted((path, record.sha256) for path, record in corpus.manifest.files.items())
    return hashlib.sha256(repr(files).encode()).hexdigest()


def public_place(corpus: Corpus, run_folder: Path) -> str:
    """The way from a run to a corpus beside it or under `corpora/`, and else just its name."""
    if corpus.files.remote:
        return corpus.location.rpartition("/")[2]
    full = Path(corpus.location).resolve()
    with suppress(ValueError):  # on Windows, no way leads to another drive
        way = Path(os.path.relpath(full, run_folder.resolve()))
        if set(way.parent.parts) <= {"..", "corpora"}:
            return way.as_posix()
    return full.name


def remember(corpus: Corpus) -> None:
    """Note a local corpus's path in this user's cache, which is never shared."""
    if not corpus.files.remote:
        with suppress(NicoError, OSError):  # without the note, --corpus still works
            write_atomically(
                _note(fingerprint(corpus)), os.fsencode(Path(corpus.location).resolve())
            )


def find_corpus(run_folder: Path, places: list[str], sha256: str) -> Corpus:
    """The corpus with a fingerprint. A run may be a stranger's, so no URL in it is fetched."""
    candidates = [os.path.normpath(run_folder.resolve() / place) for place in places]
    if _note(sha256).is_file():
        candidates.append(os.fsdecode(_note(sha256).read_bytes()))
    for candidate in filter(os.path.isdir, candidates):
        with suppress(NicoError):
            if fingerprint(corpus := Corpus(candidate)) == sha256:
                return corpus
    raise NicoError(
        f"the corpus of {run_folder} is not on this disk as it was "
        f"({Files(places[-1]).location}); name it with --corpus."
    )


def _note(sha256: str) -> Path:
    return user_cache_path("nico-tabletop") / "corpora" / sha256
