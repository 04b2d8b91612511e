"""The command that makes variants of ARC tasks."""

from collections.abc import Sequence
from pathlib import Path

import click

from puzzlebox.core.cli.common import in_project, progress_bar, project_argument, warn
from puzzlebox.core.project import arc_tasks, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.arc.variants import USUAL_CHANGES, Wanted, make_variants, shortfall
from puzzlebox.core.stimuli.arc.variation import Change
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text


@click.command()
@project_argument
@click.argument("set_name", metavar="SET")
@click.option("--count", type=click.IntRange(1), required=True, help="How many of each task.")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option(
    "--change",
    "changes",
    type=click.Choice([change.value for change in Change]),
    multiple=True,
    help=f"Can be repeated [{', '.join(USUAL_CHANGES)}].",
)
@click.option(
    "--hold",
    type=click.Choice([*COLOUR_NAMES, "none"]),
    multiple=True,
    default=["black"],
    help="A colour that recolouring leaves alone. Can be repeated [black].",
)
@click.option("--together", is_flag=True, help="Give each variant every change, and not one.")
@click.option("--with-originals", is_flag=True, help="Copy the tasks themselves into the new set.")
def variants(
    path: Path,
    set_name: str,
    count: int,
    seed: int,
    changes: Sequence[str],
    hold: Sequence[str],
    together: bool,
    with_originals: bool,
) -> None:
    """Add the set "SET variants", with seeded variants of each ARC task in SET."""
    held = [COLOUR_NAMES.index(name) for name in hold if name != "none"]
    wanted = Wanted(count, seed, [*map(Change, changes)] or USUAL_CHANGES, held, together)

    def add(project: Project) -> tuple[str, dict[str, list[Task]]]:
        if set_name not in (known := stimuli.set_names(project, "arc")):
            raise PuzzleboxError(
                f"The study has no ARC set called “{set_name}”. It has: {', '.join(known)}."
            )
        tasks = arc_tasks.load_tasks(project, set_name)
        with progress_bar() as on_progress:
            made = make_variants(tasks, wanted, on_progress)
        new = [variant for own in made.values() for variant in own]
        if not new:
            raise PuzzleboxError("These changes make no difference to any of the tasks.")
        originals = [task for task in tasks if with_originals and task.name in made]
        set_id = stimuli.add_task_set(Editor(project), f"{set_name} variants", originals + new)
        return stimuli.set_name(project, set_id), made

    name, made = in_project(path, add)
    if missing := shortfall(made, wanted):
        warn(missing)
    added = count_text(sum(map(len, made.values())), "variant")
    click.echo(f"Added “{name}”: {added} of {count_text(len(made), 'task')}.")
