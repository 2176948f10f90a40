"""The dialogue in a terminal or a pipe, typed or spoken."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from dataset.plumbing.errors import NicoError
from grounding.dialogue import GREETING, HELP, Dialogue, Line
from grounding.talk.hearing import Ear, read_sound, record_sound


def converse(
    dialogue: Dialogue,
    ear: Ear,
    microphone: bool = False,
    speak: Callable[[str], None] | None = None,
) -> None:
    """Hold the conversation until "done" or the end of the input.

    With `microphone`, an empty line makes the robot listen for one word.
    """

    def show(lines: list[Line]) -> None:
        for line in lines:
            print(line, flush=True)
            if speak and line.spoken:
                speak(line.text)

    show([Line(GREETING)])
    for text in _input_lines(dialogue, microphone):
        command, _, argument = text.strip().partition(" ")
        if (command.lower() == "hear" and argument) or (microphone and not command):
            show(_listen(dialogue, ear, argument.strip(" \"'")))
        else:
            show(dialogue.respond(text))
        if dialogue.finished:
            return
    show(dialogue.respond("done"))


def _listen(dialogue: Dialogue, ear: Ear, file: str) -> list[Line]:
    try:
        sound = read_sound(Path(file).expanduser()) if file else record_sound()
        word = ear.recognise(sound, dialogue.words())
    except NicoError as error:
        return [Line(f"(Nothing heard: {error})", spoken=False)]
    if word is None:
        return [Line("(Beep.) I didn't catch that. Please say it again.")]
    return dialogue.respond(word)


def _input_lines(dialogue: Dialogue, microphone: bool) -> Iterator[str]:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
        yield from sys.stdin
        return
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter

    def words() -> list[str]:
        usages = ", ".join([*HELP, *dialogue.world.help]).split(", ")
        commands = [usage.split()[0] for usage in usages if not usage.isupper()]
        return sorted({*dialogue.words(), *commands})

    hint = "Type help for the commands."
    print(f"{hint} Press Enter to speak a word." if microphone else hint)
    session: PromptSession[str] = PromptSession(
        completer=WordCompleter(words, ignore_case=True, sentence=True), complete_while_typing=False
    )
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield session.prompt("You: ")
