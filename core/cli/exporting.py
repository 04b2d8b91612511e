"""The commands that write tables and figures."""

from collections.abc import Sequence
from pathlib import Path

import click

from puzzlebox.core.analysis import data, views
from puzzlebox.core.cli.common import PATH, progress_bar, project_argument, warn
from puzzlebox.core.exports.tables import TABLES
from puzzlebox.core.exports.writers import write_table
from puzzlebox.core.figures.style import PRESETS, FigureStyle
from puzzlebox.core.project import runs
from puzzlebox.core.project.file import Project
from puzzlebox.models.units import count_text

run_option = click.option(
    "--run", "run_ids", type=int, metavar="N", multiple=True, help="Only this run. Can be repeated."
)


def chosen_runs(project: Project, run_ids: Sequence[int]) -> list[runs.Run]:
    return [runs.get(project, n) for n in dict.fromkeys(run_ids)] or runs.all_runs(project)


@click.command()
@project_argument
@click.argument("table", type=click.Choice(list(TABLES)))
@click.argument("out", type=PATH)
@run_option
def export(path: Path, table: str, out: Path, run_ids: Sequence[int]) -> None:
    """Write a table to OUT, which ends in .csv, .xlsx, .jsonl or .tex."""
    with Project(path) as project, progress_bar() as report:
        count = write_table(TABLES[table](project, chosen_runs(project, run_ids)), out, report)
    click.echo(f"Wrote {count_text(count, 'row')} to {out}.")


@click.command(epilog=f"NAME is one of: {', '.join(views.VIEWS)}.")
@project_argument
@click.argument("name")
@click.argument("out", type=PATH)
@click.option("--preset", type=click.Choice(list(PRESETS)), help="A journal's sizes [nature].")
@click.option("--width-mm", type=click.FloatRange(20, 500))
@click.option("--height-mm", type=click.FloatRange(20, 500))
@click.option("--greyscale", is_flag=True, default=None)
@run_option
def figure(path: Path, name: str, out: Path, run_ids: Sequence[int], **style: object) -> None:
    """Draw a figure to OUT, which ends in .pdf, .svg, .eps, .tiff or .png."""
    from puzzlebox.core.figures.export import save_figure  # matplotlib is slow to import

    with Project(path) as project:
        chosen = chosen_runs(project, run_ids)
        if not run_ids:
            chosen = [run for run in chosen if not run.pilot] or chosen
        chart = views.draw(name, data.all_cells([data.load(project, run) for run in chosen]))
    given = {key: value for key, value in style.items() if value is not None}
    saved = save_figure(chart, FigureStyle.checked(given), out)
    for warning in saved.warnings:
        warn(warning)
    click.echo(f"Wrote {out}: {saved.width_mm:g} × {saved.height_mm:g} mm, in {saved.font}.")


COMMANDS = (export, figure)
