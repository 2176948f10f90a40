"""The `nico` command: every package's commands in one program, with errors turned into messages."""

import sys

import typer

import dataset.commands
import grounding.commands
import pvae.commands
import simulator.commands
from dataset.errors import NicoError
from grounding.errors import GroundingError

app = typer.Typer(
    help="Embodied language learning with the NICO robot.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for package in (simulator, dataset, pvae, grounding):
    app.add_typer(package.commands.app)


def main() -> None:
    """Run the command line. An expected failure is one message and exit status 1."""
    try:
        app()
    except (NicoError, GroundingError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
