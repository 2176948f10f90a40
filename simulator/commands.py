"""The commands that run the simulator."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from dataset.plumbing.console import JsonOption, LicenceOption, SeedOption, SkillsOption, report
from dataset.plumbing.errors import NicoError

app = typer.Typer()


@app.command()
def generate(
    colours: Annotated[
        Literal["3", "6"] | None,
        typer.Option("--colours", "--colors", help="One of the paper's experiments. [default: 6]"),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(help="A TOML file, or open, shapes, randomised or compositional.")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(min=1, help="Episodes for each pattern. [default: 6]")
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="Episodes in all, on the open table. [default: 4000]")
    ] = None,
    skills: SkillsOption = None,
    seed: SeedOption = 0,
    out: Annotated[Path | None, typer.Option(help="[default: corpora/NAME]")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Blender processes. [default: one a core]")
    ] = None,
    renderer: Annotated[
        Literal["raster", "cycles"], typer.Option(help="Rasterise, or path-trace.")
    ] = "raster",
    ray: Annotated[str | None, typer.Option(help="A Ray cluster's address, or local.")] = None,
    licence: LicenceOption = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Draw a contact sheet, and no corpus.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Generate a corpus, or finish one that was interrupted."""
    if colours and scenario:
        raise NicoError("give --colours or --scenario, not both.")
    source = scenario or f"colours-{colours or 6}"
    if preview:
        from simulator.preview import preview as draw

        path = draw(source, out, seed=seed, renderer=renderer, skills=skills or ())
        return report({"path": str(path)}, as_json, f"Drew {path}")
    from simulator import generation

    made = generation.generate(
        source,
        out,
        repeats=repeats,
        episodes=episodes,
        skills=skills or (),
        seed=seed,
        renderer=renderer,
        workers=workers,
        ray=ray,
        licence=licence,
    )
    text = f"{made.path} is already finished; there is nothing to do."
    if not made.already_finished:
        text = (
            f"Wrote {made.path}: {made.episodes:,} episodes, {made.frames:,} frames, in "
            f"{made.seconds:.0f} s ({made.new_frames / made.seconds:,.0f} frames a second; "
            f"{made.redraws} draws rejected)."
        )
    report(asdict(made) | {"path": str(made.path)}, as_json, text)


@app.command()
def check(
    skills: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.py]...", help="Run these. [default: the built-in skills]"),
    ] = None,
    scenario: Annotated[str, typer.Option(help="An open table to try them on.")] = "open",
    draws: Annotated[int, typer.Option(min=1, max=10_000, help="For each skill.")] = 40,
    as_json: JsonOption = False,
) -> None:
    """Try skills, and say what is wrong with them. Exits with 1 if one has a problem."""
    from simulator.checking import check_skills

    reports, lines = check_skills(skills or (), scenario, draws), []
    for name, found in reports.items():
        lines.append(f"{name}: {found.first_draw_success:.0%} of {draws} first draws pass")
        lines += [f"  {count} failed like this: {fault}" for fault, count in found.faults.items()]
        lines += [
            f"  {count} also count as {other}" for other, count in found.also_credited.items()
        ]
        lines += [f"  Problem: {problem}." for problem in found.problems]
    sound = not any(found.problems for found in reports.values())
    result = {"ok": sound, "skills": {name: asdict(found) for name, found in reports.items()}}
    report(result, as_json, "\n".join(lines))
    raise typer.Exit(0 if sound else 1)


@app.command()
def compare(
    scores: Annotated[
        list[str],
        typer.Argument(metavar="[NAME=]SCORE...", help="Scores' folders. One NAME pools several."),
    ],
    as_json: JsonOption = False,
) -> None:
    """Set scores side by side, each paired by trial with the first."""
    from simulator.benchmark import comparing
    from simulator.benchmark.reports import comparison_text

    result = comparing.compare(comparing.named(scores))
    report(result, as_json, comparison_text(result))


@app.command()
def replay(
    score: Annotated[Path, typer.Argument(help="A score's folder.")],
    trial: Annotated[str, typer.Argument(help="Its name in trials.parquet, as in light-3.")],
    out: Annotated[Path | None, typer.Option(help="[default: TRIAL.gif]")] = None,
    as_json: JsonOption = False,
) -> None:
    """Save a scored trial as a GIF."""
    from simulator.benchmark import replaying

    path = replaying.replay(score, trial, out or f"{trial}.gif")
    report({"path": str(path)}, as_json, f"Wrote {path}")
