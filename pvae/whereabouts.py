"""Finding what a run needs again, without the run saying where on a disk or a server that is."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import write_atomically
from dataset.storage.files import Files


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
    if not corpus.files.remote:
        remember_folder(corpus.location, corpus.fingerprint)


def remember_folder(folder: str | Path, sha256: str) -> None:
    """Note a path in this user's cache, which is never shared."""
    with suppress(NicoError, OSError):  # without the note, the folder can still be named or moved
        write_atomically(_note(sha256), os.fsencode(Path(folder).resolve()))


def find_encoder(run_folder: Path, name: str, sha256: str) -> str:
    """The folder of a language encoder, as noted or beside the run, or else its name on the Hub."""
    candidates = [os.fsdecode(_note(sha256).read_bytes())] if _note(sha256).is_file() else []
    return next(
        filter(os.path.isdir, [*candidates, str(run_folder.parent / Path(name).name)]), name
    )


def find_corpus(run_folder: Path, places: list[str], sha256: str) -> Corpus:
    """The corpus with a fingerprint. A run may be a stranger's, so no URL in it is fetched."""
    candidates = [os.path.normpath(run_folder.resolve() / place) for place in places]
    if _note(sha256).is_file():
        candidates.append(os.fsdecode(_note(sha256).read_bytes()))
    for candidate in filter(os.path.isdir, candidates):
        with suppress(NicoError):
            if (corpus := Corpus(candidate)).fingerprint == sha256:
                return corpus
    raise NicoError(
        f"the corpus of {run_folder} is not on this disk as it was "
        f"({Files(places[-1]).location}); name it with --corpus."
    )


def _note(sha256: str) -> Path:
    return user_cache_path("nico-tabletop") / "corpora" / sha256
