"""puzzlebox-cli: the same laboratory without the window, for GPU servers and Slurm."""

import signal
import sys

import click

from puzzlebox.core.cli import asking, exporting, importing, models, running, variants
from puzzlebox.models.base.errors import PuzzleboxError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="puzzlebox")
def cli() -> None:
    """Test language models the way comparative cognition labs test animals."""


for command in (
    *running.COMMANDS,
    *importing.COMMANDS,
    *exporting.COMMANDS,
    *asking.COMMANDS,
    models.models,
    variants.variants,
):
    cli.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a console may be unable to show a name's characters
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as Slurm sends at the time limit
    try:
        cli()
    except PuzzleboxError as error:
        sys.exit(f"Error: {error}")
