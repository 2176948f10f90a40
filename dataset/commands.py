"""The commands that read and convert corpora."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from dataset.plumbing.console import (
    CorpusArgument,
    JsonOption,
    LicenceOption,
    SkillsOption,
    aligned,
    report,
)

app = typer.Typer()


@app.command()
def info(corpus: CorpusArgument, as_json: JsonOption = False) -> None:
    """Summarise a corpus."""
    from dataset.corpus import Corpus
    from dataset.summary import in_words, summarise

    summary = summarise(Corpus(corpus))
    report(summary, as_json, aligned(in_words(summary)))


@app.command()
def verify(
    corpus: CorpusArgument, skills: SkillsOption = None, as_json: JsonOption = False
) -> None:
    """Check a corpus's files, labels and split. Exits with 1 if it has faults."""
    from dataset import verification

    audit = verification.verify(corpus, skills or ())
    lines = [f"{fault.check}: {fault.file}: {fault.message}" for fault in audit.faults]
    lines += [f"{check}: skipped, since {why}" for check, why in audit.skipped.items()]
    passed = ", ".join(audit.passed) or "nothing"
    lines.append(f"Faults: {len(audit.faults) or 'none'}. Passed: {passed}.")
    report(asdict(audit) | {"ok": audit.ok}, as_json, "\n".join(lines))
    raise typer.Exit(0 if audit.ok else 1)


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(help="Holds target/ and vocabulary.txt, or their tar.")],
    out: Annotated[Path, typer.Option(help="The new corpus's folder.")],
    licence: LicenceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Convert a corpus from the text layout of the paper's authors."""
    from dataset.nico2blocks import import_corpus
    from dataset.summary import in_words, summarise

    summary = summarise(import_corpus(source, out, licence))
    report(summary, as_json, aligned({"Corpus": out} | in_words(summary)))
