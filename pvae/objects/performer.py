"""Carrying out a sentence, a frame at a time, with the eye and the joints alone."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from dataset.display.pictures import Mark
from pvae.objects.language.hearing import Clause, Hearing
from pvae.objects.language.understanding import kind_of, objects_meant, require_possible
from pvae.objects.moving.aiming import Aim
from pvae.objects.moving.planning import Plan, plan_step
from pvae.objects.moving.reaching import at_home, visits
from pvae.objects.networks import Networks
from pvae.objects.seeing.outlines import Outlines
from pvae.objects.seeing.scene import Scenes, marks
from pvae.objects.seeing.vigil import Vigil
from pvae.performing import SETTLE_FRAMES, Moment, Refusal, Senses, WayBack

LOOK_EVERY = 3  # frames
FRESH_STARTS = 2
OTHER_COLOUR = 3.5  # the distance between looks, beyond which two objects are not one


@dataclass(frozen=True)
class Known:
    """An object, as the model would know it again."""

    looks: Tensor  # (F,)
    place: Tensor  # (2,)

    def among(self, scene: Scenes) -> int | None:
        """Its colours count most, since it may have been turned or toppled."""
        form, colour = (part.norm(dim=1) for part in (scene.looks[0] - self.looks).chunk(2, 1))
        apart = scene.distances(self.place[None])[0]
        best = int((2 * colour + 0.5 * form + 2 * apart).argmin())
        return best if scene.present[0, best] and colour[best] < OTHER_COLOUR else None


class ObjectPerformer:
    """It remembers the last object, and the way back if a step didn't end at home."""

    def __init__(self, networks: Networks, hearing: Hearing) -> None:
        self._nets, self._hearing = networks, hearing
        self._last: Known | None = None
        self._way_back = WayBack()

    @torch.no_grad()
    def perform(self, sentence: str, sense: Callable[[], Senses]) -> Iterator[Moment]:
        self._sense, clauses = sense, self._hearing.clauses(sentence)
        seen = self._look()
        for clause in clauses:
            kind_of(self._nets.listener, clause, seen[0])
        for number, clause in enumerate(clauses):
            way = self._way_back.take()
            yield from (Moment(own, returning=number == 0) for own in way)
            seen = self._look() if way or number else seen
            yield from self._step(clause, *seen, clauses[1:] if number == 0 else ())

    def _step(
        self, clause: Clause, scene: Scenes, outlines: Outlines, later: Sequence[Clause]
    ) -> Iterator[Moment]:
        nets = self._nets
        if not scene.present.any():
            raise Refusal("I see no object on the table.")
        objects = objects_meant(
            nets.listener, clause, scene, self._last.among(scene) if self._last else None
        )
        for own in later:
            require_possible(nets.listener, own, scene)
        latent = nets.sentence_encoder(clause.tokens).mean
        known = [Known(scene.looks[0, n], scene.places[0, n]) for n in objects.tolist() if n >= 0]
        for left in reversed(range(1 + FRESH_STARTS)):
            plan = plan_step(nets, latent, scene, outlines, objects, self._sense().joints_rad)
            named = objects[: len(known)]
            vigil = (
                Vigil(self._picture(), scene.pixels[0, named], outlines.colours[named])
                if left
                else None
            )
            if (yield from self._follow(plan, marks(scene, objects, nets.body.size), vigil)):
                break
            scene, outlines = self._look()
            found = [own.among(scene) for own in known]
            if None in found:
                raise Refusal(f'I have lost sight of what I was reaching for in "{clause.text}".')
            objects[: len(known)] = torch.tensor(found)
        self._last = known[0]
        if at_home(plan.hand_m[-1], plan.hand_m[0]):
            left_m = plan.hand_m[visits(plan.hand_m)[-1].stop - 1]
            self._last = Known(known[0].looks, nets.scaled_places(left_m))
            self._way_back = WayBack()

    def _follow(
        self, plan: Plan, gaze: Sequence[Mark], vigil: Vigil | None
    ) -> Generator[Moment, None, bool]:
        """Whether it went through. If an object moves first, it goes back for a clear view."""
        body, last_look = self._nets.body, plan.last_untouched_frame()
        looks = range(last_look, 0, -LOOK_EVERY)
        aim = Aim(self._nets, plan, looks)
        for frame in range(len(plan.hand_m)):
            if (vigil and frame in looks) or aim.needs_a_look(frame):
                picture = self._picture()
                hand_pixel = torch.from_numpy(body.pixels(body.hand_m(self._sense().joints_rad)))
                if vigil and frame in looks and vigil.sees_a_move(picture, hand_pixel):
                    yield from (Moment(own, gaze) for own in self._way_back.take())
                    return False
                if aim.needs_a_look(frame):
                    aim.see(picture, hand_pixel)
            yield (moment := Moment(self._way_back.add(aim.command_rad(frame)), gaze))
        yield from [moment] * SETTLE_FRAMES
        return True

    def _look(self) -> tuple[Scenes, Outlines]:
        return self._nets.see(self._picture())

    def _picture(self) -> Tensor:
        return self._nets.body.prepare(self._sense().image[None])
