"""Spoken replies, through eSpeak NG."""

import shutil
import subprocess
from itertools import count
from pathlib import Path

from grounding.errors import GroundingError


class Voice:
    """Says each text aloud, or writes it to the next free reply-NNN.wav in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        if not shutil.which("espeak-ng"):
            raise GroundingError(
                "spoken replies need the program espeak-ng. Install it with apt or Homebrew."
            )
        self.folder = folder
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, text: str) -> None:
        command = ["espeak-ng", "-v", "en-us", "-s", "160", "--stdin"]
        if self.folder:
            paths = (self.folder.resolve() / f"reply-{number:03}.wav" for number in count(1))
            command += ["-w", str(next(path for path in paths if not path.exists()))]
        result = subprocess.run(command, input=text, text=True, capture_output=True)
        # Without a sound card it still exits with 0.
        if result.returncode or "error:" in result.stderr:
            cause = (result.stderr.strip().splitlines() or ["no message"])[-1]
            raise GroundingError(f"espeak-ng failed ({cause}). Try --speak-to FOLDER.")
