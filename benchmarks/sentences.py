"""Free sentences, end to end: `python -m benchmarks.sentences RUN [FILE] [--language MODEL]`.

RUN is of the open table. `sentences.csv` is model-written, by a model that had seen nothing of
the rules in `english.toml`, and nothing was tuned on it. A YAML file is CALVIN's annotations.
"""

import csv
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
import yaml

from benchmarks.measuring import header, row
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.judge import judge
from dataset.tasks.task import Step
from pvae.objects.language.thesaurus import Encoder
from pvae.objects.run import ObjectRun
from pvae.record import Pretrained
from pvae.run import Run
from pvae.settings import LEARNT
from pvae.table import Table
from simulator.tabletop.world import World, open_world

OWN = Path(__file__).with_suffix(".csv")
CALVIN_TASK = re.compile(r"(rotate|push|lift)_(\w+)_block_(left|right|table)")
CALVIN_SKILLS = {"rotate": "turn-{}", "push": "slide-{}", "lift": "lift"}


class Case(NamedTuple):
    group: str
    sentence: str
    table: list[str]  # left to right
    skill: str = ""  # none, if it should be refused
    objects: tuple[str, ...] = ()


def listed_cases(path: Path) -> Iterator[Case]:
    with path.open(encoding="utf-8", newline="") as file:
        for own in csv.DictReader(file):
            objects = tuple(filter(None, (own["object"], own["other"])))
            yield Case(
                own["group"], own["sentence"], own["table"].split(";"), own["skill"], objects
            )


def calvin_cases(path: Path) -> Iterator[Case]:
    """Those that ask for one of our skills, among CALVIN's three blocks."""
    chance = random.Random(0)
    for task, sentences in yaml.safe_load(path.read_text()).items():
        if found := CALVIN_TASK.fullmatch(task):
            verb, colour, side = found.groups()
            for sentence in sentences:
                table = chance.sample(["red cube", "blue cube", "pink cube"], 3)
                skill = CALVIN_SKILLS[verb].format(side)
                yield Case(f"CALVIN, {verb}", sentence, table, skill, (f"{colour} cube",))


def attempt(run: Run, world: World, case: Case, seed: int) -> tuple[str | None, str | None]:
    """The refusal if there is one, and the judge's fault. The model gets only the sentence."""
    table = Table(run, world, case.table, seed)
    table.lay(case.sentence)
    trial = table.do(case.sentence)
    task = (Step(case.skill, tuple(map(table.objects.index, case.objects))),) if case.skill else ()
    return trial.refused, judge(task, world.curriculum.skills, trial.recording.motion).reason


def measure(run: Run, cases: list[Case]) -> None:
    outcomes = defaultdict(list)
    with open_world(curriculum_of(run.record.scenario)) as world:
        for seed, case in enumerate(cases):
            refused, fault = attempt(run, world, case, seed)
            outcomes[case.group].append((bool(case.skill) and not fault, bool(refused)))
            if fault if case.skill else not refused:
                print(
                    f"{case.group}: {case.sentence}: {refused or fault or 'it acted'}",
                    file=sys.stderr,
                )
    header("Sentences", "Number", "Carried out", "Refused")
    for group, own in outcomes.items():
        row(group, len(own), *(f"{sum(part) / len(own):.1%}" for part in zip(*own, strict=True)))


def with_language(run: Run, language: str) -> Run:
    """An encoder has no part in training, so one run's weights serve for any."""
    needed = (
        None if language == LEARNT else Pretrained(name=language, sha256=Encoder(language).sha256)
    )
    other = ObjectRun(run.record.model_copy(update={"language": needed}), run.folder)
    other.load_state_dict(run.state_dict())
    return other


def main(run: Path, source: Annotated[Path, typer.Argument()] = OWN, language: str = "") -> None:
    model = with_language(Run.load(run), language) if language else Run.load(run)
    read = calvin_cases if source.suffix == ".yaml" else listed_cases
    measure(model, list(read(source)))


if __name__ == "__main__":
    typer.run(main)
