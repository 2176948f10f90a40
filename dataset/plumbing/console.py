"""What commands have in common: results on standard output, progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
CorpusArgument = Annotated[str, typer.Argument(help="A corpus's folder, or a URL such as hf://…")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The seed of every draw.")]
LicenceOption = Annotated[
    str | None, typer.Option("--licence", "--license", help="For the card, as in cc-by-4.0.")
]
SkillsOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE.py", help="Run this file, for the skills in it. Can be repeated."),
]
PLAIN_PROGRESS_S = 10


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def report(result: Mapping[str, Any], as_json: bool, text: str) -> None:
    print(json.dumps(result, ensure_ascii=False) if as_json else text)


def aligned(rows: Mapping[str, object]) -> str:
    """Names and values in two columns."""
    width = max(map(len, rows))
    return "\n".join(f"{name:<{width}}  {value}" for name, value in rows.items())


@contextmanager
def progress(title: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances a bar; in a log, a line is written now and then instead."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=total, completed=done)
            yield lambda amount: bar.advance(task, amount)
        return
    last = time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last
        done += amount
        if time.monotonic() - last > PLAIN_PROGRESS_S:
            last = time.monotonic()
            note(f"{title}: {done / total:.0%}")

    yield advance
