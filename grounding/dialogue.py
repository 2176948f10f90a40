"""The conversation of the paper's section 5.1, a line at a time, apart from any terminal."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from dataset.plumbing.errors import NicoError
from grounding.methods.lessons import Lesson
from grounding.model import Model, Reading
from grounding.reasons import questions, why
from grounding.talk.phrases import sentence, statement
from grounding.talk.vocabulary import DIALOGUE_WORDS, adjectives, meanings, plain, qualified

GREETING = (
    "Please demonstrate and then say adjectives. "
    "Say 'predict' to move to the prediction phase, or 'done' to finish."
)
HELP = {
    "ADJECTIVE": "teach it, with the world as it is now",
    "predict": "describe the world",
    "why [ADJECTIVE]": "name the sensors behind the last answer",
    "undo": "take back the last demonstration or new group",
    "pair cold/warm/hot": "add a group of two or more adjectives",
    "ask": "have the robot ask for what it needs to be shown",
    "taught": "list the groups and count their demonstrations",
    "figure heavy/light FILE": "draw what was learned for a pair",
    "hear FILE.wav": "take the next word from a recording",
    "done": "finish",
}


class World(Protocol):
    """Where readings come from. `help` explains the orders that `obey` takes."""

    help: Mapping[str, str]

    def read(self) -> Reading: ...

    def obey(self, order: str) -> str | None:
        """Carry out an order and report the result, or return None if the text is no order."""


@dataclass(frozen=True)
class Line:
    """Something the robot says, or a remark of the program's if not `spoken`."""

    text: str
    spoken: bool = True

    def __str__(self) -> str:
        return f"NICO: {self.text}" if self.spoken else self.text


@dataclass(frozen=True)
class _Doubt:
    """A word in several groups, and what was sensed when it was said."""

    choices: list[tuple[str, str]]
    readings: list[Reading]


class Dialogue:
    """Teaches `model` from `world`, and saves it to `path` after every change."""

    def __init__(self, model: Model, world: World, path: Path | None = None) -> None:
        self.model, self.world, self.path = model, world, path
        self.finished = False
        self._predicting = False
        self._answered: list[Reading] | None = None
        self._doubt: _Doubt | None = None
        self._asked: set[tuple[str, frozenset[str]]] = set()
        self._history: list[tuple[str, tuple[str, ...], tuple[Lesson, ...]]] = []

    def words(self) -> list[str]:
        """The single words that the robot listens for."""
        known = [word for group in self.model.groups for word in adjectives(group)]
        return list(dict.fromkeys([*known, *DIALOGUE_WORDS]))

    def respond(self, text: str) -> list[Line]:
        """The reply to one line. A line that fails changes nothing."""
        if not plain(text) or text.lstrip().startswith("#"):
            return []
        before, lines = (self.model.groups, self.model.lessons, [*self._history]), []
        doubt, self._doubt = self._doubt, None
        try:
            if doubt and (choice := _chosen(plain(text), doubt.choices)):
                return self._learn(*choice, doubt.readings)
            if doubt:
                lines = [Line(f"Then I won't learn from that '{doubt.choices[0][1]}'.")]
                if plain(text) == "undo":
                    return lines
            return lines + self._dispatch(text.strip())
        except (NicoError, OSError) as error:
            self.model.groups, self.model.lessons, self._history = before
            return [*lines, Line(f"(Nothing changed: {error})", spoken=False)]

    def _dispatch(self, text: str) -> list[Line]:
        if found := meanings(text, self.model.groups):
            if len(found) == 1:
                return self._learn(*found[0], self._sense())
            self._doubt = _Doubt(found, self._sense())
            options = " or ".join(f"({n}) {group}" for n, (group, _) in enumerate(found, 1))
            return [Line(f"Do you mean '{found[0][1]}' as in {options}? Say its opposite.")]
        bare: Mapping[str, Callable[[], list[Line]]] = {
            "predict": self._predict,
            "done": self._done,
            "undo": self._undo,
            "ask": self._ask,
            "taught": self._taught,
            "help": self._help,
        }
        if plain(text) in bare:
            return bare[plain(text)]()
        command, argument = _first_word(text)
        with_argument = {"why": self._why, "pair": self._add, "figure": self._figure}
        if plain(command) in with_argument:
            return with_argument[plain(command)](argument)
        if report := self.world.obey(text):
            return [Line(f"({report})", spoken=False)]
        return [Line("(Beep.) I don't know that word. Please say it again, or say 'help'.")]

    def _sense(self) -> list[Reading]:
        return [self.world.read() for _ in range(self.model.window)]

    def _learn(self, group: str, word: str, readings: list[Reading]) -> list[Line]:
        name = qualified(word, group, self.model.groups)
        self._history.append((name, self.model.groups, self.model.lessons))
        self.model.demonstrate(group, word, readings)
        self._save()
        lines = [Line(sentence([name]))]
        for question in questions(self.model):
            topic = group, frozenset(question.senses)
            if question.group == group and topic not in self._asked:
                self._asked.add(topic)
                return [*lines, Line(str(question))]
        return lines

    def _predict(self) -> list[Line]:
        if not self._predicting:
            self._predicting = True
            return [Line("OK. Please configure me as desired and say 'predict' again.")]
        readings = self._sense()
        said = {group: answer.phrase for group, answer in self.model.describe(readings).items()}
        if not said:
            return [Line("I can't say yet. Please show me both adjectives of a pair.")]
        self._answered = readings
        return [Line(statement(said, self.model.groups))]

    def _why(self, word: str) -> list[Line]:
        if self._answered is None:
            return [Line("I haven't answered yet. Say 'predict'.")]
        answers, lines = self.model.describe(self._answered), []
        for group, reasons in why(self.model, self._answered).items():
            if not word or plain(word) in (group, *adjectives(group)):
                grounds = "; ".join(map(str, reasons)) or "no sensor favours either"
                lines.append(Line(sentence([f"{answers[group].phrase}, because {grounds}"])))
        return lines or [Line("I have said nothing about that.")]

    def _undo(self) -> list[Line]:
        if self._history:
            name, self.model.groups, self.model.lessons = self._history.pop()
        else:
            name = str(self.model.undo().adjective)
        self._save()
        return [Line(f"I have forgotten the last '{name}'.")]

    def _add(self, text: str) -> list[Line]:
        before = self.model.groups, self.model.lessons
        group = self.model.add_group(text)
        if self.model.groups == before[0]:
            return [Line(f"I already know {group}.")]
        self._history.append((group, *before))
        self._save()
        return [Line(f"Now I know the words {group}. Please demonstrate them.")]

    def _ask(self) -> list[Line]:
        return [Line(str(next(questions(self.model), "I have no questions.")))]

    def _taught(self) -> list[Line]:
        lines = []
        for group in self.model.groups:
            counts = dict.fromkeys(adjectives(group), 0)
            for lesson in self.model.lessons:
                if lesson.group == group and lesson.adjective:
                    counts[lesson.adjective] += lesson.rows
            lines.append(Line(", ".join(f"{w} {n}" for w, n in counts.items()), spoken=False))
        return lines

    def _figure(self, argument: str) -> list[Line]:
        from grounding.figure import save_figure

        pair, path = _first_word(argument)
        return [Line(f"(Wrote {save_figure(self.model, pair, path or None)})", spoken=False)]

    def _help(self) -> list[Line]:
        commands = {**HELP, **self.world.help}
        width = max(map(len, commands))
        rows = [f"  {usage:{width}}  {purpose}" for usage, purpose in commands.items()]
        return [Line("\n".join([*rows, f"Groups: {', '.join(self.model.groups)}"]), spoken=False)]

    def _done(self) -> list[Line]:
        self.finished = True
        return [Line("Goodbye.")]

    def _save(self) -> None:
        if self.path:
            self.model.save(self.path)


def _chosen(answer: str, choices: list[tuple[str, str]]) -> tuple[str, str] | None:
    """The one meaning that an answer picks, by its number, its group or an opposite."""
    picked = [
        (group, word)
        for number, (group, word) in enumerate(choices, 1)
        if answer in (str(number), group)
        or answer.removeprefix("not ") in set(adjectives(group)) - {word}
        or (answer != word and (group, word) in meanings(answer, [group]))
    ]
    return picked[0] if len(picked) == 1 else None


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = *text.split(maxsplit=1), "", ""
    return first, rest
