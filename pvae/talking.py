"""Talking to a model at its table, a line at a time."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from dataset.plumbing.console import aligned, note, report
from dataset.plumbing.errors import NicoError
from dataset.tasks.lexicon import normalise

if TYPE_CHECKING:
    from pvae.table import Table

HELP = "Type a sentence, or: describe, show, save FILE.gif, help, quit."


def talk(table: "Table", as_json: bool = False) -> None:
    """Answer each line of standard input, until it ends or says quit."""
    note(f"On the table, from left to right: {', '.join(table.objects)}.\n{HELP}")
    for line in _lines():
        if normalise(line) in ("quit", "exit"):
            break
        try:
            report(*_answer(table, line, as_json))
        except NicoError as error:
            report({"error": str(error)}, as_json, f"Error: {error}")
        sys.stdout.flush()


def carry_out(table: "Table", sentence: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Do a sentence, and give the outcome for JSON and as rows for people."""
    trial = table.do(sentence)
    described = None if trial.refused else table.describe()
    verdicts = {True: "yes", False: "no", None: "the judge can't know what was asked"}
    rows = {
        "Asked": trial.asked,
        "Refused": trial.refused,
        "Robot says": described,
        "Judge saw": trial.seen,
        "Success": verdicts[trial.success],
    }
    return trial.summary() | {"described": described}, {k: v for k, v in rows.items() if v}


def show(table: "Table") -> Path:
    """Open a film of the table in the system's viewer, and give its path."""
    path = Path(tempfile.mkdtemp(prefix="nico-film-"), "table.gif")
    table.save(path)
    typer.launch(str(path))
    return path


def _answer(table: "Table", line: str, as_json: bool) -> tuple[dict[str, Any], bool, str]:
    verb, _, name = line.partition(" ")
    if normalise(line) == "help":
        return {"help": HELP}, as_json, HELP
    if normalise(line) in ("describe", "what did you do"):
        described = table.describe()
        return {"described": described}, as_json, described
    if normalise(line) == "show":
        path = show(table)
        return {"saved": str(path)}, as_json, f"Showing {path}"
    if verb.lower() == "save":
        path = Path(name.strip().strip("\"'") or "FILE").expanduser()
        table.save(path)
        return {"saved": str(path)}, as_json, f"Saved {path}"
    result, rows = carry_out(table, line)
    return result, as_json, aligned(rows)


def _lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from filter(None, map(str.strip, sys.stdin))
        return
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    session: PromptSession[str] = PromptSession(output=create_output(sys.stderr))
    while True:
        try:
            line = session.prompt("> ").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if line:
            yield line
