"""What the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from tqdm import tqdm

from puzzlebox.models.errors import Progress, Report

PATH = click.Path(path_type=Path)
project_argument = click.argument("path", metavar="PROJECT", type=PATH)


def warn(text: str) -> None:
    click.echo(f"Warning: {text}", err=True)


@contextmanager
def progress_bar() -> Iterator[Report]:
    """Appears once the work has taken a second. In a log file it is redrawn seldom."""
    with tqdm(
        total=1,
        bar_format="{percentage:3.0f}%|{bar:20}| {desc}",
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        miniters=0,
        leave=False,
    ) as bar:

        def report(progress: Progress) -> None:
            bar.set_description_str(progress.text, refresh=False)
            bar.update((progress.done / progress.total if progress.total else 0) - bar.n)

        yield report
