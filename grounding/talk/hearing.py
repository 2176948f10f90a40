"""Spoken words, from a file or a microphone, through Whisper held to the known words."""

import importlib
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dataset.plumbing.errors import NicoError

WHISPER = "openai/whisper-base"
RATE_HZ = 16_000
MAX_SECONDS = 30  # Whisper's window
LEAST_PROBABILITY = 0.5
QUIET = 0.003  # of full scale, root mean square
BLOCK_S = 0.05


class Ear:
    """Recognises one of a list of words. The model, a hub name or a folder, loads on first use."""

    def __init__(self, whisper: str = WHISPER) -> None:
        self.whisper = whisper

    def recognise(self, sound: np.ndarray, words: Sequence[str]) -> str | None:
        """The word spoken in `sound` (samples,), at 16 kHz, or None if it can't be made out."""
        if not len(sound) or np.abs(sound - sound.mean()).max() < 2 * QUIET:
            return None
        chances = self.probabilities(sound, words)
        return words[int(chances.argmax())] if chances.max() >= LEAST_PROBABILITY else None

    def probabilities(self, sound: np.ndarray, words: Sequence[str]) -> np.ndarray:
        """For each word, Whisper's probability (words,) that it is all that was said.

        They are not scaled to sum to 1: what is left is the chance of anything else, which is
        what lets the robot refuse. The words are given to Whisper as the preceding text.
        """
        processor, model = self._loaded
        tokenizer = processor.tokenizer
        padded = np.pad(sound / np.abs(sound).max() / 2, (RATE_HZ // 4, 0)).astype(np.float32)
        features = processor.feature_extractor(padded, sampling_rate=RATE_HZ, return_tensors="pt")
        heard = model.get_encoder()(features.input_features)

        def tokens(text: str) -> list[int]:
            return tokenizer.encode(text, add_special_tokens=False)

        context = tokens("".join(f" {word.capitalize()}." for word in words))[-200:]
        start = [tokenizer.convert_tokens_to_ids("<|startofprev|>"), *context]
        start += tokenizer.prefix_tokens

        def following(said: list[int]) -> np.ndarray:
            ids = features.input_features.new_tensor([start + said]).long()
            state = model.model.decoder(ids, encoder_hidden_states=heard.last_hidden_state)
            return model.proj_out(state.last_hidden_state[0, -1]).softmax(-1).numpy()

        first = following([])
        chances = np.zeros(len(words))
        for index, word in enumerate(words):
            for form in {word, word.capitalize(), word.upper()}:
                said = tokens(" " + form)
                chance = first[said[0]]
                for length in range(1, len(said)):
                    if chance > 1e-3:
                        chance *= following(said[:length])[said[length]]
                if chance > 1e-3:
                    after = following(said)
                    ending = after[tokenizer.eos_token_id]
                    for mark in tokens(".") + tokens("!") + tokens(","):
                        if after[mark] > 0.01:
                            ending += after[mark] * following([*said, mark])[tokenizer.eos_token_id]
                    chances[index] += chance * ending
        return chances

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        transformers = _extra("transformers")
        print(f"Loading {self.whisper}", file=sys.stderr)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            processor = transformers.WhisperProcessor.from_pretrained(self.whisper)
            model = transformers.WhisperForConditionalGeneration.from_pretrained(
                self.whisper, use_safetensors=True, dtype="float32"
            )
        except (OSError, ValueError) as error:
            raise NicoError(
                f"the speech model {self.whisper} can't be loaded ({str(error).splitlines()[0]}). "
                "Check the connection, or name a folder with --whisper."
            ) from None
        if getattr(model.generation_config, "is_multilingual", False):
            processor.tokenizer.set_prefix_tokens("english", "transcribe")
        return processor, model.eval().requires_grad_(False)


def read_sound(path: Path) -> np.ndarray:
    """A recording as mono samples (samples,) at 16 kHz."""
    soundfile = _extra("soundfile")
    if not path.is_file():
        raise NicoError(f"there is no recording at {path}.")
    try:
        if soundfile.info(path).duration > MAX_SECONDS:
            raise NicoError(f"{path} is over {MAX_SECONDS} seconds long. Record one word.")
        sound, rate_hz = soundfile.read(path, always_2d=True)
    except soundfile.SoundFileError as error:
        raise NicoError(f"{path} is not a WAV file ({error})") from None
    return _resampled(np.nan_to_num(sound).mean(axis=1), rate_hz)


def record_sound() -> np.ndarray:
    """One utterance (samples,) from the default microphone, at 16 kHz."""
    sounddevice = _extra("sounddevice")
    try:
        with sounddevice.InputStream(channels=1) as stream:
            print("Listening", file=sys.stderr)
            size = int(BLOCK_S * stream.samplerate)
            blocks = (stream.read(size)[0][:, 0] for _ in range(int(6 / BLOCK_S)))
            return _resampled(utterance(blocks), int(stream.samplerate))
    except sounddevice.PortAudioError as error:
        raise NicoError(f"no microphone works ({error}). Use `hear FILE.wav`.") from None


def utterance(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """The blocks up to the first pause of 0.7 s that follows a sound well above the background."""
    taken, levels, pause = [], [], round(0.7 / BLOCK_S)
    for block in blocks:
        taken.append(block)
        levels.append(float(np.std(block)))
        if len(levels) > pause and max(levels) > max(5 * max(levels[-pause:]), QUIET):
            break
    return np.concatenate(taken)


def _resampled(sound: np.ndarray, rate_hz: int) -> np.ndarray:
    from scipy.signal import resample_poly

    return resample_poly(sound, RATE_HZ, rate_hz) if len(sound) else sound


def _extra(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise NicoError(
            f'speech needs {module}. In a checkout, run: pip install ".[speech]"'
        ) from None
    except OSError as error:  # a missing C library
        raise NicoError(f"{error}. On Debian or Ubuntu, install libportaudio2.") from None
