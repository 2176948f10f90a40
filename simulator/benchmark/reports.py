"""Scores and comparisons as text for people."""

from collections.abc import Mapping, Sequence
from typing import Any

from simulator.benchmark.chains import LENGTH
from simulator.benchmark.suite import AXES

Figures = Mapping[str, Any]


def score_text(summary: Figures) -> str:
    header = ["Trials", "Success", "95% interval", "Failures"]
    axes = summary["axes"] | ({"all": summary} if len(summary["axes"]) > 1 else {})
    parts = [_table(["Axis", *header], [_row(*pair) for pair in axes.items()])]
    if chain := summary["axes"].get("chain"):
        parts[0] += f"\nIn a chain it does {chain['in_a_row']:.2f} of {LENGTH} in a row."
    for axis, why in summary["skipped_axes"].items():
        parts[0] += f"\nNo axis {axis}: {why}."
    if skills := summary["skills"]:
        parts.append(_table(["Skill", *header], [_row(*pair) for pair in skills.items()]))
    if controls := summary["controls"]:
        rows = [
            [name, str(own["true"]["trials"]), _share(own["true"]), _share(own["altered"])]
            for name, own in controls.items()
        ]
        parts.append(
            _table(["Control", "Pairs", "Done when asked", "Done with this altered"], rows)
            + "\nA policy that does the task as often with a part altered ignores that part."
        )
    return "\n\n".join(parts)


def comparison_text(comparison: Figures) -> str:
    policies, reference = comparison["policies"], comparison["reference"]
    axes = {axis for own in policies.values() for axis in own["axes"]}
    header, rows = ["Axis"], [[axis] for axis in (*AXES, "all") if axis in axes]
    for name, own in policies.items():
        pooled = f" ({len(own['scores'])} pooled)" if len(own["scores"]) > 1 else ""
        header += (
            [name + pooled] if name == reference else [name + pooled, f"Lead over {reference}"]
        )
        for row in rows:
            figures = own["axes"].get(row[0], {})
            row.append(_share(figures) if figures else "")
            if "in_a_row" in figures:
                row[-1] += f", {figures['in_a_row']:.2f} in a row"
            if name != reference:
                row.append(_lead(figures["lead"]) if "lead" in figures else "no shared trials")
    return _table(header, rows)


def _row(name: str, figures: Figures) -> list[str]:
    failures = ", ".join(f"{cause} {count}" for cause, count in figures["failures"].items())
    interval = "{:.1%} to {:.1%}".format(*figures["interval_95"])
    return [name, str(figures["trials"]), f"{figures['success']:.1%}", interval, failures]


def _share(figures: Figures) -> str:
    low, high = (100 * end for end in figures["interval_95"])
    return f"{figures['success']:.1%} ({low:.0f} to {high:.0f})"


def _lead(lead: Figures) -> str:
    low, high = (100 * end for end in lead["interval_95"])
    return f"{100 * lead['mean']:+.1f} ({low:+.0f} to {high:+.0f}) on {lead['paired_trials']}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows))
