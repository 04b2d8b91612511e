"""The commands that write tables and figures."""

from collections.abc import Sequence
from pathlib import Path

import click

from puzzlebox.core.charts import views
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.cli.common import PATH, progress_bar, project_argument, warn
from puzzlebox.core.project import codings, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures import compose
from puzzlebox.core.publish.figures.kept import kept_charts, kept_figures
from puzzlebox.core.publish.figures.recipe import Part, Recipe
from puzzlebox.core.publish.figures.style import PRESETS, FigureStyle
from puzzlebox.core.publish.tables import TABLES
from puzzlebox.core.publish.writers import WRITERS, Table, write_table
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

YIELDING = ("main", "sessions", "audit-numbers")  # views newer than figures kept under their names
run_option = click.option(
    "--run", "run_ids", type=int, metavar="N", multiple=True, help="Only this run. Can be repeated."
)


def chosen_runs(project: Project, run_ids: Sequence[int]) -> list[runs.Run]:
    return [runs.get(project, n) for n in dict.fromkeys(run_ids)] or runs.all_runs(project)


def real_runs(project: Project, run_ids: Sequence[int]) -> list[runs.Run]:
    """Pilots are left out, unless they are asked for or are all there is."""
    chosen = chosen_runs(project, run_ids)
    return [run for run in chosen if run_ids or not run.pilot] or chosen


@click.command()
@project_argument
@click.argument("table", type=click.Choice(list(TABLES)))
@click.argument("out", type=PATH)
@run_option
def export(path: Path, table: str, out: Path, run_ids: Sequence[int]) -> None:
    """Write a table to OUT, which ends in .csv, .xlsx, .jsonl or .tex."""
    with Project(path) as project, progress_bar() as on_progress:
        count = write_table(TABLES[table](project, chosen_runs(project, run_ids)), out, on_progress)
    click.echo(f"Wrote {count_text(count, 'row')} to {out}.")


@click.command(
    epilog=f"NAME is a figure or chart kept in the project, or one of: {', '.join(views.VIEWS)}."
)
@project_argument
@click.argument("name")
@click.argument("out", type=PATH)
@click.option("--preset", type=click.Choice(list(PRESETS)), help="A journal's sizes [nature].")
@click.option("--width-mm", type=click.FloatRange(20, 500))
@click.option("--height-mm", type=click.FloatRange(20, 500))
@click.option("--greyscale", is_flag=True, default=None)
@click.option("--published", is_flag=True, help="Add the papers' own values, with credit.")
@click.option("--with-data", is_flag=True, help="Also write a draft caption and the source data.")
@run_option
def figure(
    path: Path,
    name: str,
    out: Path,
    run_ids: Sequence[int],
    published: bool,
    with_data: bool,
    **style: object,
) -> None:
    """Draw a figure to OUT (.pdf, .svg, .eps, .tiff, .png), or write its values (.csv, .xlsx, .tex)."""
    with Project(path) as project, progress_bar() as on_progress:
        recipes = [*kept_charts(project).values(), *kept_figures(project).values()]
        kept = {recipe.name: recipe for recipe in recipes}
        part = Part(
            view=name or "?",
            runs=tuple(run.id for run in real_runs(project, run_ids)),
            published=published,
        )
        is_kept = name in kept and (name not in views.VIEWS or name in YIELDING)
        recipe = kept[name] if is_kept else Recipe(parts=(part,))
        given = {key: value for key, value in style.items() if value is not None}
        recipe = recipe.changed(style=recipe.style.changed(**given))
        chart = compose.finish(
            [compose.draw_part(project, part, on_progress) for part in recipe.parts], recipe
        )
    save_chart(chart, recipe.style, name, out, with_data)


def save_chart(chart: Chart, style: FigureStyle, name: str, out: Path, with_data: bool) -> None:
    """As a figure, or as a table of its values."""
    from puzzlebox.core.publish.figures.export import save_figure  # matplotlib is slow to import

    if out.suffix.lower() in WRITERS and chart.data:
        click.echo(f"Wrote {count_text(write_table(Table.of(chart.data), out), 'row')} to {out}.")
        return
    if not chart.panels:
        advice = (
            f"Give it a file name that ends in one of: {', '.join(WRITERS)}."
            if chart.data
            else "It has no rows here; see the report command."
        )
        raise PuzzleboxError(f"“{name}” is a table. {advice}")
    saved = save_figure(chart, style, out)
    if with_data:
        compose.write_companions(chart, out)
    for warning in saved.warnings:
        warn(warning)
    click.echo(f"Wrote {out}: {saved.width_mm:g} × {saved.height_mm:g} mm, in {saved.font}.")


@click.command("report")
@project_argument
@click.argument("out", type=PATH)
@run_option
def word_report(path: Path, out: Path, run_ids: Sequence[int]) -> None:
    """Write a draft of the Methods and Results to OUT, which ends in .docx."""
    from puzzlebox.core.publish.report import write_report  # matplotlib is slow to import

    with Project(path) as project, progress_bar() as on_progress:
        write_report(project, real_runs(project, run_ids), out, on_progress)
    click.echo(f"Wrote {out}.")


@click.command()
@project_argument
@run_option
def rescore(path: Path, run_ids: Sequence[int]) -> None:
    """Read the stored replies again with this version's rules. No model is called."""
    with Project(path) as project, progress_bar() as on_progress:
        changed = sum(
            codings.rescore(project, run, on_progress) for run in chosen_runs(project, run_ids)
        )
    click.echo(f"{count_text(changed, 'reading differs', 'readings differ')} from the first.")


COMMANDS = (export, figure, word_report, rescore)
