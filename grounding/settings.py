"""Open a model for teaching, with the settings that the user gave."""

from collections.abc import Sequence
from pathlib import Path

from dataset.plumbing.errors import NicoError
from grounding.model import Model
from grounding.model_file import checked_method
from grounding.talk.phrases import revised_templates
from grounding.talk.vocabulary import PAPER_PAIRS


def open_model(
    path: Path,
    groups: Sequence[str] = (),
    *,
    method: str | None = None,
    thresholds: str | None = None,
    templates: Sequence[str] = (),
    window: int | None = None,
) -> Model:
    """The model at `path`, or a new one. Settings that aren't given stay as they were."""
    if path.exists():
        model = Model.load(path)
        if window not in (None, model.window):
            raise NicoError(
                f"{path} was taught with --window {model.window}, not {window}. Use another --out."
            )
    else:
        model = Model(() if groups else PAPER_PAIRS, window=window or 1)
    for group in groups:
        model.add_group(group)
    model.method = checked_method(method or model.method)
    model.templates = revised_templates(model.templates, thresholds, templates)
    return model
