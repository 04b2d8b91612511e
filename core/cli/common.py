"""What the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from tqdm import tqdm

from puzzlebox.core.project.file import Project
from puzzlebox.models.base.progress import OnProgress, Progress

PATH = click.Path(path_type=Path)
project_argument = click.argument("path", metavar="PROJECT", type=PATH)


def warn(text: str) -> None:
    click.echo(f"Warning: {text}", err=True)


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """Appears once the work has taken a second. In a log file it is redrawn seldom."""
    with tqdm(
        total=1,
        bar_format="{percentage:3.0f}%|{bar:20}| {desc}",
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        miniters=0,
        leave=False,
    ) as bar:

        def on_progress(progress: Progress) -> None:
            bar.set_description_str(progress.text, refresh=False)
            bar.update((progress.done / progress.total if progress.total else 0) - bar.n)

        yield on_progress


@contextmanager
def opened_or_new(path: Path, may_create: bool = True) -> Iterator[Project]:
    """A project made for a command that is then refused is removed again."""
    is_new = may_create and not path.exists()
    project = Project.create(path) if is_new else Project(path)
    try:
        yield project
    finally:
        unused = is_new and project.is_empty()
        project.close()
        if unused:
            path.unlink()
