"""The paper's Figure 3, for any two adjectives of a group."""

from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from dataset.display.lettering import Lettering
from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import write_atomically
from grounding.methods.robust import RobustBayes
from grounding.model import Model
from grounding.talk.vocabulary import adjectives, parse_group

MOST_SENSORS = 40
FORMATS = (".png", ".svg", ".pdf")


def draw_figure(model: Model, pair: str) -> Figure:
    """Bars of μa − μb with error bars of (σa² + σb²) / 2, beside the default method's weights."""
    fit, words = model.taught_fit(), adjectives(parse_group(pair))
    group = next((g for g, taught in fit.examples.items() if {*words} <= taught.keys()), None)
    if group is None or len(words) != 2:
        choices = ", ".join("/".join(taught) for taught in fit.examples.values())
        raise NicoError(f"{pair} is not a taught pair. Choose two adjectives from: {choices}.")
    a, b = (fit.examples[group][word] for word in words)
    classifier, weights = fit.classifiers[group], None
    if isinstance(classifier, RobustBayes):
        first, second = sorted(list(fit.examples[group]).index(word) for word in words)
        weights = classifier.contrasts[first, second].weights
    gap, variance = a.mean - b.mean, (a.variance + b.variance) / 2
    rank = np.abs(gap) / np.sqrt(variance + 1e-300) if weights is None else weights
    known = np.flatnonzero(a.count * b.count)
    shown = np.sort(known[np.argsort(-rank[known])[:MOST_SENSORS]])
    rows = np.arange(len(shown))

    panels = 1 if weights is None else 2
    figure = Figure(figsize=(5.5 + 2 * panels, 1.6 + 0.27 * len(shown)), layout="constrained")
    axes = figure.subplots(1, panels, sharey=True, squeeze=False, width_ratios=[3, 1][:panels])[0]
    title = f'"{words[0]}" vs "{words[1]}"'
    if len(shown) < len(known):
        title += f": the {len(shown)} clearest of {len(known)} sensors"
    sensors = [fit.sensors[j] for j in shown]
    lettering = Lettering([title, *sensors])
    labels = [lettering.legible(sensor) for sensor in sensors]
    figure.suptitle(lettering.legible(title), fontfamily=lettering.families, parse_math=False)
    axes[0].barh(rows, gap[shown], xerr=variance[shown], color="#4878a8", capsize=2)
    axes[0].axvline(0, color="black", linewidth=0.6)
    axes[0].set_yticks(rows, labels, fontfamily=lettering.families, parse_math=False)
    axes[0].invert_yaxis()
    axes[0].set_xlabel("difference of means ± mean variance, in each sensor's own unit")
    sizes = np.abs(gap[shown][gap[shown] != 0])
    if len(sizes) and max(sizes.max(), variance[shown].max()) > 100 * np.median(sizes):
        axes[0].set_xscale(
            "symlog", linthresh=10 ** np.floor(np.log10(np.median(sizes))), linscale=2
        )
        axes[0].xaxis.get_major_locator().set_params(numticks=9)
    if weights is not None:
        axes[1].barh(rows, 100 * weights[shown], color="#d08a3c")
        axes[1].set(xlabel="weight in the answer (%)", xlim=(0, 100))
    return figure


def save_figure(model: Model, pair: str, path: str | Path | None = None) -> Path:
    """Write the figure to a new file, by default a-b.png, and return its path."""
    figure = draw_figure(model, pair)
    path = Path(path or parse_group(pair).replace("/", "-") + ".png").expanduser()
    if path.exists():
        raise NicoError(f"{path} exists. Choose another name, or remove it.")
    if path.suffix.lower() not in FORMATS:
        raise NicoError(f"{path} must end in {' or '.join(FORMATS)}.")
    figure.savefig(picture := BytesIO(), format=path.suffix.lower()[1:], dpi=120)
    write_atomically(path, picture.getvalue())
    return path
