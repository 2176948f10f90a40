"""A corpus as a page. Each episode is a script of its own, loaded only when it is looked at."""

import base64
import json
from pathlib import Path

import numpy as np

from dataset.corpus import Corpus, Episode
from dataset.display.pages import INDEX, TEMPLATES, page_folder, replacing_page, write_page
from dataset.plumbing.console import progress
from dataset.plumbing.writing import writing_to
from dataset.storage.columns import STATE
from dataset.summary import in_words, summarise


def view_corpus(corpus: Corpus, out: str | Path | None = None) -> Path:
    """Write the page, and give its path."""
    corpus.require_intact()
    folder = page_folder(out, corpus.location)
    with replacing_page(folder) as draft, writing_to(folder):
        _build(corpus, draft)
    return folder / INDEX


def _build(corpus: Corpus, folder: Path) -> None:
    cameras = [name for name, c in corpus.columns.items() if c.dtype == "image" and c.shape[2] == 3]
    (folder / "episodes").mkdir()
    wordings: dict[tuple[str, ...], int] = {}
    rows, colours = [], dict[str, str]()
    with progress("Writing the page", len(corpus)) as advance:
        for episode, cells in corpus.stream(corpus, [STATE, *cameras]):
            stem = folder / "episodes" / str(episode.index)
            stem.with_suffix(".js").write_bytes(_script(episode, cells, cameras))
            if cameras:
                stem.with_suffix(".png").write_bytes(cells[cameras[0]][episode.length * 3 // 4])
            bodies = episode.bodies if episode.steps else ()
            colours |= {body.name: body.rgb for body in bodies}
            rows.append(
                _labels(episode)
                | {
                    "fold": str(episode.fold) if episode.fold >= 0 else "training",
                    "repeat": episode.repeat,
                    "task": episode.task,
                    "table": episode.objects,
                    "wordings": wordings.setdefault(tuple(episode.descriptions), len(wordings)),
                }
            )
            advance(1)
    joints = corpus.columns[STATE]
    data = {
        "episodes": rows,
        "wordings": list(wordings),
        "cameras": [name.rpartition(".")[2] for name in cameras],
        "colours": list(colours.items()),
        "joints": joints.names or list(map(str, range(joints.shape[0]))),
        "unit": corpus.manifest.units.get(STATE, ""),
    }
    facts = in_words(summarise(corpus))
    write_page(
        folder,
        TEMPLATES / "corpus.html.jinja",
        title=Path(corpus.location).resolve().name,
        facts={name: facts[name] for name in ("Episodes", "Frames", "Language", "Made by")},
        data=data,
    )


def _labels(episode: Episode) -> dict[str, list[str]]:
    """What the page's menus find an episode by: the verb, object and speed of any of its steps."""
    if episode.combination:
        return {slot: [word] for slot, word in episode.combination.meaning._asdict().items()}
    objects = (episode.bodies[step.objects[0]] for step in episode.steps)
    return {
        "verb": [step.skill for step in episode.steps],
        "object": [f"{body.colour} {body.shape}" for body in objects],
        "speed": [step.speed for step in episode.steps if step.speed],
    }


def _script(episode: Episode, cells: dict[str, np.ndarray], cameras: list[str]) -> bytes:
    """A page opened from disk may not fetch data, but it may load scripts."""
    films = b",".join(
        b'["%b"]' % b'","'.join(map(base64.b64encode, cells[name])) for name in cameras
    )
    joints = json.dumps(cells[STATE].reshape(episode.length, -1).astype(float).round(4).T.tolist())
    return b"episodeLoaded(%d,%b,[%b]);" % (episode.index, joints.encode(), films)
