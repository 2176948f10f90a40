"""Whether an eye can tell a scenario's objects apart."""

from collections.abc import Hashable

import numpy as np
from PIL import ImageColor

from dataset.plumbing.errors import NicoError
from dataset.tasks.listed.scenario import ListedScenario, Object
from dataset.tasks.sampled.scenario import OpenScenario

MIN_COLOUR_DISTANCE = 3  # CIEDE2000, in which flat patches side by side begin to differ at about 1
MIN_SIZE_RATIO = 1.05


def check_colours(scenario: OpenScenario) -> None:
    """Refuse two colours that look the same."""
    names = list(scenario.colours)
    pairs, alike = _alike([paint.colour for paint in scenario.colours.values()])
    for a, b in pairs[alike]:
        raise NicoError(
            f"no eye can tell colours.{names[a]} from colours.{names[b]}; change one, or make "
            "them one colour with both words"
        )


def check_looks(scenario: ListedScenario) -> None:
    """Refuse two objects that may share the table and are alike in colour, shape and size."""
    names, things = list(scenario.objects), list(scenario.objects.values())
    sizes = np.log([thing.size_m for thing in things])
    pairs, alike = _alike([thing.colour for thing in things])
    alike &= np.ptp(sizes[pairs], axis=1) < np.log(MIN_SIZE_RATIO)
    forms = {number: _form(things[number]) for number in np.unique(pairs[alike])}
    groups = [set(group) for group in scenario.groups]
    for a, b in pairs[alike]:
        if forms[a] == forms[b] and any({names[a], names[b]} <= group for group in groups):
            raise NicoError(
                f"objects.{names[a]} ({things[a].colour}) and objects.{names[b]} "
                f"({things[b].colour}) may share the table, and no eye can tell them apart; give "
                "one another colour, shape or size_m, or put them in different groups"
            )


def _alike(colours: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of places (P, 2), and whether its colours look the same (P,)."""
    from skimage.color import deltaE_ciede2000, rgb2lab

    lab = rgb2lab(np.array([ImageColor.getrgb(colour) for colour in colours]) / 255)
    pairs = np.column_stack(np.triu_indices(len(colours), 1))
    return pairs, deltaE_ciede2000(lab[pairs[:, 0]], lab[pairs[:, 1]]) < MIN_COLOUR_DISTANCE


def _form(thing: Object) -> Hashable:
    """The shape, whatever order a mesh's file lists its vertices in."""
    if not thing.mesh:
        return thing.shape
    return frozenset(map(tuple, np.round(thing.mesh.vertices, 3).tolist()))
