"""A run as a page."""

import json
from pathlib import Path

from dataset.corpus import Corpus
from dataset.display.pages import INDEX, page_folder, replacing_page, write_page
from dataset.skills.library import SkillFiles
from pvae.evaluation import EVALUATION, evaluate, figures
from pvae.run import Run

VISIONS = {
    "objects": "objects",
    "separated": "separated CAE",
    "regular": "regular CAE",
    None: "the corpus's own features",
}


def view_run(
    run: Run, out: str | Path | None = None, corpus: str | None = None, skills: SkillFiles = ()
) -> Path:
    """Evaluate the run, write the page, and give its path."""
    opened = run.open_corpus(corpus)
    folder = page_folder(out, f"{run.folder.resolve()}-run")
    with replacing_page(folder) as draft:
        _build(run, opened, draft, skills)
    return folder / INDEX


def _build(run: Run, opened: Corpus, folder: Path, skills: SkillFiles) -> None:
    record = run.record
    metrics = evaluate(run, opened, folder / "evaluation", replays=True, skills=skills)
    steps = sum(curve[-1]["step"] for curve in record.curves.values())
    described = "Held-out episodes described"
    if metrics["leaks"]:
        described += ", from a corpus that leaks"
    write_page(
        folder,
        Path(__file__).with_name("templates") / "run.html.jinja",
        title=run.folder.resolve().name,
        facts={
            "Model": record.model.upper(),
            "Vision": VISIONS[record.vision],
            "Training": f"{steps:,.0f} steps, seed {record.seed}",
            "Held out": f"fold {record.fold} of {Path(opened.location).resolve().name}",
        },
        tiles={
            described: metrics["describe"]["test_accuracy"],
            "Held-out combinations carried out": metrics["execute"].get("success"),
            "Wordings covered by sampling": metrics["describe"]["wordings_covered"],
            "Joint error from the first frame": metrics["nrmse"]["first_frame"],
        },
        figures=figures(metrics),
        replays=metrics["execute"].get("replays"),
        plots=metrics["plots"],
        sentences=json.loads((folder / "evaluation" / EVALUATION).read_bytes())["sentences"],
    )
