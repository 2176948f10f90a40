"""The commands `teach`, `sense` and `figure`."""

import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dataset.plumbing.errors import NicoError

app = typer.Typer()


def _local(path: Path | None) -> Path | None:
    """Refuse a URL without printing it, since it may hold a password."""
    if path and re.match(r"[A-Za-z][\w+]+:[/\\]", str(path)):
        raise NicoError("logs and models are local files, not URLs. Download the file first.")
    return path


ModelPath = Annotated[
    Path, Argument(metavar="MODEL", callback=_local, help="A model that `teach` saved.")
]
LogPath = Annotated[
    Path | None, Option(metavar="FILE", callback=_local, help="A CSV or Parquet log of readings.")
]
Missing = Annotated[
    list[str] | None, Option(metavar="VALUES", help="Cells that mean no reading: -200,ERR.")
]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLUMNS", help="Columns that are no sensors: a,b.")
]
Group = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of recordings; windows never cross them.")
]
Orders = Annotated[
    list[str] | None, Option(metavar="ORDER", help="Set the simulated room: 'load 2 kg'.")
]
Seed = Annotated[int, Option(min=0, help="For the simulated room's noise.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


@app.command()
def teach(
    out: Annotated[
        Path,
        Option(
            metavar="MODEL", callback=_local, help="Where to save. A model there is taught further."
        ),
    ] = Path("adjectives.json"),
    pair: Annotated[
        list[str] | None, Option(metavar="A/B", help="Two or more adjectives. Can be repeated.")
    ] = None,
    method: Annotated[str | None, Option(help="robust (the default) or paper.")] = None,
    thresholds: Annotated[
        str | None, Option(metavar="GAPS", help="Gaps between beliefs. Default: 0.1,0.3,1.")
    ] = None,
    template: Annotated[
        list[str] | None, Option(help="One for each threshold, like 'More {a} than {b}'.")
    ] = None,
    log: LogPath = None,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The log's labels. Default: adjective.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        Option("--map", metavar="VALUE=ADJECTIVE", help="Translate labels: 1=occupied,0=empty."),
    ] = None,
    ignore: Ignore = None,
    missing: Missing = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="Sensors that look like times or row numbers."),
    ] = None,
    window: Annotated[
        int | None, Option(min=1, max=10**6, metavar="ROWS", help="Use means and spreads.")
    ] = None,
    group: Group = None,
    as_json: Json = False,
    world: Orders = None,
    seed: Seed = 0,
    microphone: Annotated[bool, Option("--microphone", help="Listen after each Enter.")] = False,
    speak: Annotated[bool, Option("--speak", help="Say the replies aloud.")] = False,
    speak_to: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the replies as WAV files.")
    ] = None,
    whisper: Annotated[
        str | None, Option(metavar="NAME", help="The speech model's hub name or folder.")
    ] = None,
) -> None:
    """Teach the robot adjectives, in a conversation or from a log."""
    from grounding.settings import open_model

    if log:
        from grounding.log_teaching import parse_mapping, teach_log

        _refuse("without --log", world=world, microphone=microphone, speak=speak or speak_to)
        model = open_model(
            out,
            pair or (),
            method=method,
            thresholds=thresholds,
            templates=template or (),
            window=window,
        )
        report = teach_log(
            model,
            log,
            label=label or "adjective",
            mapping=parse_mapping(_split(mapping)),
            ignore=_split(ignore),
            keep=_split(keep),
            recording=group,
            missing=_split(missing),
        )
        model.save(out)
        print(json.dumps(asdict(report)) if as_json else report)
        print(f"Saved {out}", file=sys.stderr)
        return

    from grounding.dialogue import Dialogue
    from grounding.simulated import simulated_world
    from grounding.talk.hearing import WHISPER, Ear
    from grounding.talk.terminal import converse
    from grounding.talk.vocabulary import PAPER_PAIRS
    from grounding.talk.voice import Voice

    _refuse("with --log", label=label, map=mapping, ignore=ignore, keep=keep, group=group)
    _refuse("with --log", json=as_json, window=window, missing=missing)
    pairs = [*(() if out.exists() else PAPER_PAIRS), *(pair or ())]
    model = open_model(out, pairs, method=method, thresholds=thresholds, templates=template or ())
    voice = Voice(speak_to) if speak or speak_to else None
    with simulated_world(seed + len(model.lessons), world or ()) as room:
        print(f"{'Continuing' if out.exists() else 'Saving to'} {out}", file=sys.stderr)
        model.save(out)
        converse(Dialogue(model, room, out), Ear(whisper or WHISPER), microphone, voice)


@app.command()
def sense(
    model: ModelPath,
    log: LogPath = None,
    ignore: Ignore = None,
    missing: Missing = None,
    group: Group = None,
    world: Orders = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Describe each row of a log, or the simulated room."""
    from grounding.model import Model
    from grounding.talk.phrases import statement

    taught = Model.load(model)
    taught.taught_fit()
    if log:
        from grounding.log_sensing import sense_log

        _refuse("without --log", world=world)
        described = sense_log(
            taught, log, ignore=_split(ignore), recording=group, missing=_split(missing)
        )
        if described.absent:
            print(f"Left out, as missing: {', '.join(described.absent)}", file=sys.stderr)
        sys.stdout.writelines(described.text(as_json))
        return

    from grounding.simulated import simulated_world

    _refuse("with --log", ignore=ignore, group=group, missing=missing)
    with simulated_world(seed, world or ()) as room:
        answers = taught.describe([room.read() for _ in range(taught.window)])
    if not answers:
        raise NicoError(f"{model} wasn't taught on the simulated senses. Give it a --log.")
    if as_json:
        print(json.dumps({name: asdict(answer) for name, answer in answers.items()}))
    else:
        print(statement({name: answer.phrase for name, answer in answers.items()}, answers))


@app.command()
def figure(
    model: ModelPath,
    pair: Annotated[str, Option(metavar="A/B", help="Two adjectives of one group.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="PNG, SVG or PDF. Default: a-b.png.")
    ] = None,
) -> None:
    """Draw which sensors tell two adjectives apart."""
    from grounding.figure import save_figure
    from grounding.model import Model

    print(save_figure(Model.load(model), pair, out))


def _split(options: list[str] | None) -> list[str]:
    return [part.strip() for option in options or () for part in option.split(",") if part.strip()]


def _refuse(condition: str, **options: object) -> None:
    for name, value in options.items():
        if value:
            raise NicoError(f"--{name} only works {condition}.")
