"""Static pages that work offline, from a folder."""

from pathlib import Path

import jinja2

from dataset.stored import require_new, write_atomically

TEMPLATES = Path(__file__).with_name("templates")
MARK = ".nico-view"


def page_folder(out: str | Path | None, source: str | Path) -> Path:
    """A folder that is new, empty or an earlier view."""
    folder = Path(out).expanduser() if out else Path("views", Path(source).resolve().name)
    if not (folder / MARK).is_file():
        require_new(folder)
        write_atomically(folder / MARK, b"")
    return folder


def write_page(folder: Path, template: Path, **values: object) -> Path:
    """Fill a template that extends `page.html.jinja`. All values are escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    write_atomically(
        folder / "index.html", environment.get_template(template.name).render(values).encode()
    )
    return folder / "index.html"
