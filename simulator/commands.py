"""The commands that run the simulator."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from dataset.plumbing.console import JsonOption, LicenceOption, SeedOption, report
from dataset.plumbing.errors import NicoError

app = typer.Typer()


@app.command()
def generate(
    colours: Annotated[
        Literal["3", "6"] | None,
        typer.Option("--colours", "--colors", help="One of the paper's experiments. [default: 6]"),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(help="A TOML file, or shapes, randomised or compositional.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Episodes for each pattern.")] = 6,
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

        path = draw(source, out, seed=seed, renderer=renderer)
        return report({"path": str(path)}, as_json, f"Drew {path}")
    from simulator import generation

    made = generation.generate(
        source,
        out,
        repeats=repeats,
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
