"""The process behind a `Studio`: it builds the stage, then runs the calls that arrive by pipe."""

import os
import pickle
import queue
import sys
import threading
import traceback
from pathlib import Path
from shutil import rmtree
from typing import Any

from dataset.plumbing.errors import NicoError


def main() -> None:
    scratch = Path(sys.argv[1])
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Blender prints from C; all of it goes to the log
    # On Windows, a native library that is loading (numpy's, scipy's) inspects standard input, and
    # hangs if a thread is blocked on it. So the pipe moves to a descriptor of its own.
    pipe = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        """Pass requests on. The pipe closes when the parent ends, however that comes about."""
        try:
            while True:
                requests.put(pickle.load(pipe))
        except (EOFError, pickle.UnpicklingError):
            rmtree(scratch, ignore_errors=True)
            os._exit(0)

    def serve(renderer: Any) -> None:
        while True:
            function, arguments = pickle.loads(requests.get())
            try:
                reply = function(renderer, *arguments)
            except (NicoError, OSError) as error:
                reply = error
            except Exception:
                reply = RuntimeError(traceback.format_exc())
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
            del reply  # a whole shard, which would be held while the next is made

    threading.Thread(target=listen, daemon=True).start()
    from simulator.blender import cycles, raster, stage

    parts, renderer = pickle.loads(requests.get())
    if renderer == "cycles":
        serve(cycles.PathTracer(stage.Stage(parts), scratch))
    else:
        raster.run_engine(stage.Stage(parts), serve)


if __name__ == "__main__":
    try:
        main()
    except Exception:
        traceback.print_exc()
    os._exit(1)  # an orderly exit would abort on the thread that reads the pipe, and hide the cause
