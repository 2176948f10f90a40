"""Static pages that work offline, from a folder."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jinja2

from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import is_litter, locked, require_new
from dataset.plumbing.urls import without_credentials
from dataset.plumbing.writing import write_atomically, writing_to

TEMPLATES = Path(__file__).with_name("templates")
INDEX = "index.html"
MARK = ".nico-view"  # lists the page's files, which tells them from the user's


def page_folder(out: str | Path | None, source: str | Path) -> Path:
    """A folder that is new, empty or an earlier view."""
    name = Path(without_credentials(str(source))).resolve().name
    folder = Path(out).expanduser() if out else Path("views", name)
    if not (folder / MARK).is_file():
        require_new(folder)
        _mark(folder, [INDEX])
    return folder


@contextmanager
def replacing_page(folder: Path) -> Iterator[Path]:
    """Gives an empty folder to build a page in. Once built, it takes the last page's place."""
    with locked(folder) as scratch:
        draft = scratch / "page"
        try:
            shutil.rmtree(draft, ignore_errors=True)  # of a process that was killed
            with writing_to(folder):
                draft.mkdir()
            yield draft
            with writing_to(folder):
                _swap(draft, folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def write_page(folder: Path, template: Path, **values: object) -> Path:
    """Fill a template that extends `page.html.jinja`. All values are escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template(template.name).render(values)
    write_atomically(folder / INDEX, page.encode())
    return folder / INDEX


def _swap(draft: Path, folder: Path) -> None:
    """The index goes first and comes last, so that no moment shows a mixture of two pages."""
    new, present = _files(draft), _files(folder)
    old = present & _listed(folder, present)
    for name in sorted(new & (present - old)):
        raise NicoError(f"{folder / name} is not the last page's; move it, or change --out.")
    _mark(folder, old | new)
    for name in [INDEX, *old]:
        (folder / name).unlink(missing_ok=True)
    for emptied in {(folder / name).parent for name in old}:
        with suppress(OSError):  # it holds other files
            emptied.rmdir()
    for name in sorted(new, key=lambda name: name == INDEX):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)
    _mark(folder, new)


def _files(folder: Path) -> set[str]:
    paths = (path for path in folder.rglob("*") if path.is_file() and not is_litter(path))
    return {path.relative_to(folder).as_posix() for path in paths}


def _listed(folder: Path, present: set[str]) -> set[str]:
    """The last page's files. Where its mark is empty, they are known by their names."""
    if listed := (folder / MARK).read_text("utf-8", "replace").splitlines():
        return set(listed)
    page = (folder / INDEX).read_text("utf-8", "replace") if INDEX in present else ""
    shown = re.findall(r'src="(evaluation/[^"]+)"', page)
    episodes = [name for name in present if re.fullmatch(r"episodes/\d+\.(js|png)", name)]
    return {INDEX, "evaluation/evaluation.json", *shown, *episodes}


def _mark(folder: Path, names: Iterable[str]) -> None:
    write_atomically(folder / MARK, "\n".join(sorted(names)).encode())
