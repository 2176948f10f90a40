"""The commands that train and use models."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from dataset.plumbing.console import JsonOption, SeedOption, SkillsOption, aligned, note, report

app = typer.Typer()

RunArgument = Annotated[Path, typer.Argument(help="A run's folder.")]
CorpusOption = Annotated[str | None, typer.Option(help="[default: the one it was trained on]")]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]


@app.command()
def train(
    corpus: Annotated[
        str | None, typer.Argument(help="A folder or URL. [default: the newest in corpora/]")
    ] = None,
    fold: Annotated[int, typer.Option(help="The fold that is held out.")] = 0,
    model: Annotated[Literal["pvae", "prae"], typer.Option(help="Variational or plain.")] = "pvae",
    vision: Annotated[
        Literal["auto", "objects", "separated", "regular"],
        typer.Option(
            help="Find objects, or encode whole frames with colour channels apart or together. "
            "auto is separated for the paper's two experiments, and else objects."
        ),
    ] = "auto",
    language: Annotated[
        str,
        typer.Option(
            metavar="learnt|MODEL",
            help="A Hugging Face encoder or its folder, to take words that the corpus lacks.",
        ),
    ] = "learnt",
    recipe: Annotated[
        Literal["fast", "paper"], typer.Option(help="paper is the published one, and takes hours.")
    ] = "fast",
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    out: Annotated[Path | None, typer.Option(help="[default: runs/NAME]")] = None,
    skills: SkillsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model and evaluate it on the held-out fold, or finish doing so."""
    from pvae import evaluation, training

    if corpus is None:
        corpus = str(training.newest_corpus())
        note(f"Training on {corpus}, the newest corpus.")
    run = training.train(
        corpus,
        out,
        fold=fold,
        model=model,
        vision=vision,
        language=language,
        recipe=recipe,
        seed=seed,
        device=device,
        skills=skills or (),
    )
    rows = {"Run": run.folder} | evaluation.figures(run.metrics)
    report({"run": str(run.folder)} | run.metrics, as_json, aligned(rows))


@app.command()
def evaluate(
    run: RunArgument,
    corpus: CorpusOption = None,
    out: Annotated[Path | None, typer.Option(help="[default: RUN/evaluation]")] = None,
    skills: SkillsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure both directions on held-out episodes, with controls, and draw the plots."""
    from pvae import evaluation
    from pvae.run import Run

    metrics = evaluation.evaluate(Run.load(run), corpus, out, skills=skills or ())
    report(metrics, as_json, aligned(evaluation.figures(metrics) | {"Plots": metrics["folder"]}))


@app.command()
def describe(
    run: RunArgument,
    episode: Annotated[int, typer.Option(help="The episode's number.")],
    corpus: CorpusOption = None,
    samples: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="Draw this many, not the likeliest.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Say what happens in an episode."""
    from pvae.run import Run

    model = Run.load(run)
    chosen = model.open_corpus(corpus).episode(episode)
    sentences = model.describe(chosen, samples or 0, seed)
    result = {"episode": episode, "sentences": sentences, "descriptions": chosen.descriptions}
    report(result, as_json, "\n".join(sentences))


@app.command()
def execute(
    run: RunArgument,
    sentence: Annotated[
        str | None,
        typer.Argument(
            help='As in "pull the scarlet cube quickly". [default: read one after another]'
        ),
    ] = None,
    objects: Annotated[
        str | None,
        typer.Option(
            help="Left to right, as in red,blue or 'red cube,blue bowl'. [default: drawn]"
        ),
    ] = None,
    seed: SeedOption = 0,
    out: Annotated[Path | None, typer.Option(help="Save a GIF here.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Open the GIF in a viewer.")] = False,
    skills: SkillsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Carry out a sentence in the simulator, or talk to the robot at one table."""
    from dataset.plumbing.folders import require_new_gif
    from pvae import talking
    from pvae.run import Run
    from pvae.table import open_table

    if out is not None:
        require_new_gif(out)
    names = objects.split(",") if objects is not None else None
    model = Run.load(run)
    with open_table(model, names, seed=seed, skills=skills or (), laid_for=sentence or "") as table:
        if sentence is None:
            talking.talk(table, as_json)
        else:
            result, rows = talking.carry_out(table, sentence)
            report(result, as_json, aligned({"Table": ", ".join(table.objects)} | rows))
        if out is not None:
            table.save(out)
        if show:
            talking.show(table)


@app.command()
def reproduce(
    out: Annotated[Path, typer.Option(help="Holds its corpora and runs.")] = Path("runs/table-2"),
    workers: Annotated[
        int | None, typer.Option(min=1, help="Models trained at once. [default: one a core]")
    ] = None,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Run the paper's Table II: each method on both experiments and all four folds."""
    from pvae import execution, reproduction

    workers = workers or execution.default_workers()
    rows = reproduction.reproduce(out, seed=seed, device=device, workers=workers)
    report({"rows": rows}, as_json, reproduction.as_markdown(rows))
