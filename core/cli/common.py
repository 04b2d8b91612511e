"""What the commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import click
from tqdm import tqdm

from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.files import AlreadyThereError, creating
from puzzlebox.models.base.progress import OnProgress, Progress

T = TypeVar("T")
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


def in_project(path: Path, work: Callable[[Project], T], may_create: bool = True) -> T:
    """A new project appears only once the work has succeeded in it.

    If another command has made it in the meantime, the work is done again there.
    """
    if may_create and not path.exists():
        with suppress(AlreadyThereError), creating(path) as draft, Project.create(draft) as new:
            return work(new)
    with Project(path) as project:
        return work(project)
