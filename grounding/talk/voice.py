"""Spoken replies, through eSpeak NG."""

import shutil
import subprocess
import wave
from io import BytesIO
from itertools import count
from pathlib import Path

from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import write_atomically


class Voice:
    """Says each text aloud, or writes it to the next free reply-NNN.wav in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        if not shutil.which("espeak-ng"):
            raise NicoError(
                "spoken replies need the program espeak-ng. Install it with apt or Homebrew."
            )
        self.folder = folder
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, text: str) -> None:
        command = ["espeak-ng", "-v", "en-us", "-s", "160", "--stdin"]
        if self.folder:
            command.append("--stdout")  # with -w, it would not report a full disk
        result = subprocess.run(command, input=text.encode(), capture_output=True)
        messages = result.stderr.decode(errors="replace")
        # Without a sound card it still exits with 0.
        if result.returncode or "error:" in messages:
            cause = (messages.strip().splitlines() or ["no message"])[-1]
            raise NicoError(f"espeak-ng failed ({cause}). Try --speak-to FOLDER.")
        if self.folder and result.stdout:
            paths = (self.folder / f"reply-{number:03}.wav" for number in count(1))
            write_atomically(
                next(path for path in paths if not path.exists()), _sized(result.stdout)
            )


def _sized(streamed: bytes) -> bytes:
    """A WAV file whose header has the length that a stream's header lacks."""
    sound = BytesIO()
    with wave.open(BytesIO(streamed)) as source, wave.open(sound, "wb") as target:
        target.setparams(source.getparams()._replace(nframes=0))
        target.writeframes(source.readframes(len(streamed)))
    return sound.getvalue()
