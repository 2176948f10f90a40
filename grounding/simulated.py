"""The simulated room as a world for the dialogue. Nothing else here imports the simulator."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image

from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import write_atomically
from grounding.model import Reading
from simulator.room.orders import HELP, OrderError, obey
from simulator.room.senses import Room


class SimulatedWorld:
    def __init__(self, room: Room) -> None:
        self._room = room
        self.help: Mapping[str, str] = HELP | {
            "world": "show how the room is set",
            "look FILE.png": "save what the robot sees",
        }

    def read(self) -> Reading:
        return self._room.read()

    def obey(self, order: str) -> str | None:
        command, _, argument = order.strip().partition(" ")
        if command.lower() == "look":
            return self._look(Path(argument.strip() or "eye.png").expanduser())
        if order.strip().lower() != "world":
            try:
                situation = obey(order, self._room.situation)
            except OrderError as error:
                raise NicoError(str(error)) from None
            if situation is None:
                return None
            self._room.situation = situation
        return str(self._room.situation)

    def _look(self, path: Path) -> str:
        if path.exists() or path.suffix.lower() != ".png":
            raise NicoError(f"{path} exists or doesn't end in .png. Choose another name.")
        Image.fromarray(self._room.look()).save(picture := BytesIO(), "PNG")
        write_atomically(path, picture.getvalue())
        return f"Wrote {path}"


@contextmanager
def simulated_world(seed: int = 0, orders: Iterable[str] = ()) -> Iterator[SimulatedWorld]:
    """An empty, lit room, changed by `orders`. It needs Blender."""
    with Room(seed) as room:
        world = SimulatedWorld(room)
        for order in orders:
            if world.obey(order) is None:
                raise NicoError(f"{order!r} is no order. Choose from: {'; '.join(HELP)}.")
        yield world
