"""The `nico` command: every package's commands in one program, with errors turned into messages."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import dataset.commands
import grounding.commands
import pvae.commands
import simulator.commands
from dataset.plumbing.console import CorpusArgument, JsonOption, SeedOption, SkillsOption, report
from dataset.plumbing.errors import NicoError

app = typer.Typer(
    help="Embodied language learning with the NICO robot.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for package in (simulator, dataset, pvae, grounding):
    app.add_typer(package.commands.app)


@app.command()
def score(
    policy: Annotated[
        str, typer.Argument(help="A run's folder, FILE.py:Name, ws://HOST:PORT, expert or lookup.")
    ],
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE|CORPUS", help="[default: a run's own, or else open]"),
    ] = None,
    axis: Annotated[
        list[str] | None,
        typer.Option(
            help="plain, combinations, wording, clutter, light, table, camera, moved or chain. "
            "Can be repeated. [default: all]"
        ),
    ] = None,
    trials: Annotated[int | None, typer.Option(min=1, help="For each axis. [default: 200]")] = None,
    controls: Annotated[
        int | None,
        typer.Option(min=0, help="Pairs of trials for each control. [default: 24; 0 with --axis]"),
    ] = None,
    fold: Annotated[int | None, typer.Option(help="[default: a run's own, or else 0]")] = None,
    seed: SeedOption = 0,
    development: Annotated[
        bool, typer.Option("--development", help="Other trials than are reported, for tuning.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="[default: scores/NAME]")] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, help="Copies of the policy. [default: one a core; one for ws://]"),
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds that one answer may take.")] = 60,
    renderer: Annotated[
        Literal["raster", "cycles"] | None, typer.Option(help="[default: a corpus's, or raster]")
    ] = None,
    skills: SkillsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a policy on the benchmark, or finish doing so."""
    from simulator import scoring
    from simulator.benchmark.reports import score_text

    usual_controls = 0 if axis else min(scoring.CONTROL_PAIRS, trials or scoring.TRIALS)
    options: dict[str, Any] = {
        "axes": ",".join(axis or ["all"]).split(","),
        "trials": trials,
        "controls": usual_controls if controls is None else controls,
        "seed": seed,
        "development": development,
        "out": out or scoring.NEW_FOLDER,
        "workers": workers,
        "timeout_s": timeout,
        "renderer": renderer,
        "skills": skills or (),
    }
    if policy not in ("expert", "lookup") and Path(policy).expanduser().is_dir():
        from pvae import execution

        result = execution.score(policy, scenario, fold=fold, **options)
    else:
        result = scoring.score(policy, scenario or "open", fold=fold or 0, **options)
    summary = result.summary() | {"folder": str(result.folder)}
    report(summary, as_json, f"{score_text(summary)}\n\nThe trials are in {result.folder}.")


@app.command()
def view(
    source: Annotated[str, typer.Argument(help="A corpus's folder or URL, or a run's folder.")],
    out: Annotated[Path | None, typer.Option(help="[default: views/NAME]")] = None,
    corpus: pvae.commands.CorpusOption = None,
    skills: SkillsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a static page of a corpus or a run."""
    if "://" not in source and Path(source, "run.json").is_file():
        from pvae.run import Run
        from pvae.viewer import view_run

        page = view_run(Run.load(source), out, corpus, skills or ())
    else:
        from dataset.corpus import Corpus
        from dataset.viewer import view_corpus

        page = view_corpus(Corpus(source), out)
    report({"page": str(page)}, as_json, f"Open {page.resolve().as_uri()}")


@app.command()
def export(
    corpus: CorpusArgument,
    kind: Annotated[
        Literal["blend", "nico2blocks"],
        typer.Option("--format", help="An animated episode, or the authors' text layout."),
    ],
    out: Annotated[Path, typer.Option(help="A new .blend file, or a new folder.")],
    episode: Annotated[int, typer.Option(help="For blend: the episode's number.")] = 0,
    run: Annotated[Path | None, typer.Option(help="For nico2blocks: whose features.")] = None,
) -> None:
    """Save an episode for Blender, or a corpus for the code of the paper's authors."""
    from dataset.corpus import Corpus

    if kind == "blend":
        from simulator.exporting import export_blend

        export_blend(Corpus(corpus), episode, out)
    elif run is None:
        raise NicoError("that layout holds visual features, not images; name a run with --run.")
    else:
        from pvae.exporting import export_nico2blocks
        from pvae.run import Run

        export_nico2blocks(Corpus(corpus), Run.load(run), out)
    print(f"Wrote {out}")


def main() -> None:
    """Run the command line. An expected failure is one message and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that lacks a character
    # Figures only go to files. Matplotlib won't load if this names a backend that isn't installed,
    # as it does in every command that Jupyter starts.
    os.environ["MPLBACKEND"] = "agg"
    try:
        app()
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        sys.exit(
            "Error: this command needs PyTorch 2.6 or later, which isn't installed. pip has none "
            "for Intel Macs: there, install nico-tabletop in a conda environment that has "
            "conda-forge's pytorch."
        )
    except (NicoError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
