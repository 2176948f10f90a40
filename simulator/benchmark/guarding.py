"""Turning a policy's errors and hangs into messages."""

import faulthandler
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from typing import IO

from dataset.plumbing.errors import NicoError

GRACE_S = 5  # after which a process that no signal reaches is ended
OURS = str(Path(__file__).parents[1])


class PolicyError(NicoError):
    """The policy raised, hung or gave nonsense."""


class _Late(BaseException):
    """No `except Exception` of a policy's can swallow it."""


class Guard:
    """With `last_words`, a file, a hang in native code ends this process and is noted there."""

    def __init__(self, timeout_s: float, last_words: IO[str] | None = None) -> None:
        self._timeout_s, self._last_words, self._armed = timeout_s, last_words, (0.0, 0.0)

    @contextmanager
    def on_duty(self) -> Iterator[None]:
        """The system's timer is the guard's within this, where there is one."""
        main = threading.current_thread() is threading.main_thread()
        self._alarms = main and hasattr(signal, "setitimer")
        self._alarms = self._alarms and not any(signal.getitimer(signal.ITIMER_REAL))
        before = signal.signal(signal.SIGALRM, _ring) if self._alarms else None
        try:
            yield
        finally:
            if self._alarms:
                signal.signal(signal.SIGALRM, before or signal.SIG_DFL)
            self.stand_down()

    def stand_down(self) -> None:
        """For work that is not the policy's, and may take long."""
        if self._last_words:
            faulthandler.cancel_dump_traceback_later()
            self._armed = 0, 0

    @contextmanager
    def watching(self, doing: Callable[[], str], patience: float = 1) -> Iterator[None]:
        limit_s = patience * self._timeout_s
        # Arming it starts a thread, which is too slow for each frame.
        if self._last_words and (
            time.monotonic() - self._armed[0] > 1 or limit_s != self._armed[1]
        ):
            faulthandler.dump_traceback_later(limit_s + GRACE_S, exit=True, file=self._last_words)
            self._armed = time.monotonic(), limit_s
        try:
            self._set_alarm(limit_s)
            try:
                yield
            finally:
                self._set_alarm(0)
        except _Late as error:
            raise PolicyError(
                f"the policy took over {limit_s:g} s {doing()}{_place(error)}. If it is only slow, "
                "raise --timeout."
            ) from None
        except NicoError as error:
            raise PolicyError(f"stopped {doing()}: {error}") from None
        except (Exception, SystemExit) as error:
            raise PolicyError(
                f"the policy failed {doing()}{_place(error)}: {type(error).__name__}: {error}"
            ) from error

    def _set_alarm(self, seconds: float) -> None:
        if self._alarms:
            signal.setitimer(signal.ITIMER_REAL, seconds)


def _ring(*_: object) -> None:
    raise _Late


def _place(error: BaseException) -> str:
    """The last line that ran of the file that was called first."""
    frames = [
        frame
        for frame in extract_tb(error.__traceback__)
        if not frame.filename.startswith((OURS, "<frozen"))
        and Path(frame.filename).name != "contextlib.py"
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
