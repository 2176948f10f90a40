import shutil
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from dataset.plumbing.errors import NicoError
from grounding.dialogue import Dialogue
from grounding.model import Model
from grounding.talk.hearing import BLOCK_S, RATE_HZ, Ear, read_sound, record_sound
from grounding.talk.terminal import converse
from grounding.talk.vocabulary import PAPER_PAIRS
from grounding.talk.voice import Voice

pytest.importorskip("soundfile", reason="the speech extra is not installed")
needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is missing")


@needs_espeak
def test_a_spoken_conversation(dials, tmp_path, monkeypatch, capsys):
    pytest.importorskip("transformers", reason="the speech extra is not installed")
    monkeypatch.chdir(tmp_path)
    words = ("heavy", "banana", "light")
    for word in words:
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", f"{word}.wav", word])
    (tmp_path / "script").write_text("".join(f"hear {word}.wav\n" for word in (*words, "absent")))
    dialogue = Dialogue(Model(PAPER_PAIRS), dials)
    with (tmp_path / "script").open() as script:
        monkeypatch.setattr(sys, "stdin", script)
        converse(dialogue, Ear("openai/whisper-tiny"), speak=Voice(tmp_path / "replies"))
    assert capsys.readouterr().out.splitlines()[1:] == [
        "NICO: Heavy.",
        "NICO: (Beep.) I didn't catch that. Please say it again.",
        "NICO: Light.",
        "(Nothing heard: there is no recording at absent.wav.)",
        "NICO: Goodbye.",
    ]
    assert [lesson.adjective for lesson in dialogue.model.lessons] == ["heavy", "light"]
    replies = [read_sound(path) for path in sorted((tmp_path / "replies").iterdir())]
    assert len(replies) == 5
    assert all(reply.std() > 0.01 for reply in replies)


def test_silence_is_no_word():
    assert Ear("never loaded").recognise(np.zeros(RATE_HZ), ["heavy"]) is None


def test_a_file_that_is_no_sound_is_named(tmp_path):
    (tmp_path / "word.wav").write_text("heavy")
    with pytest.raises(NicoError, match="not a WAV file"):
        read_sound(tmp_path / "word.wav")


def test_the_microphone_stops_after_a_pause(monkeypatch):
    rate_hz, rng = 48_000, np.random.default_rng(0)
    room = rng.normal(0, 0.004, 10 * rate_hz)
    room[rate_hz : 2 * rate_hz] += 0.3 * np.sin(np.arange(rate_hz) / 20)
    blocks = iter(room.reshape(-1, int(BLOCK_S * rate_hz), 1))
    stream = SimpleNamespace(samplerate=float(rate_hz), read=lambda _: (next(blocks), False))
    device = SimpleNamespace(InputStream=lambda **_: nullcontext(stream), PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    assert len(record_sound()) / RATE_HZ == pytest.approx(2.7, abs=0.06)
