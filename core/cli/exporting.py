"""The commands that write tables and figures."""

from collections.abc import Sequence
from pathlib import Path

import click

from puzzlebox.core.charts import views
from puzzlebox.core.cli.common import PATH, progress_bar, project_argument, warn
from puzzlebox.core.project import codings, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish import table_files
from puzzlebox.core.publish.figures.compose import Composition, compose
from puzzlebox.core.publish.figures.kept import kept_charts, kept_figures
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.core.publish.figures.style import PRESETS
from puzzlebox.core.publish.kept_tables import TableRecipe, edited, kept_tables, whole_table
from puzzlebox.core.publish.tables import TABLES
from puzzlebox.core.publish.writers import WRITERS, Table, write_table
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import count_text

# Views that are newer than any figures kept under their names.
YIELDING = ("main", "sessions", "audit-numbers", "arc-table-1", "arc-table-2", "arc-variants")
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
    epilog=f"NAME is a figure, table or chart kept in the project, or one of: {', '.join(views.VIEWS)}."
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
    """Draw a figure to OUT (.pdf, .svg, .eps, .tiff, .png), or write a table (.docx, .xlsx, .tex, .csv)."""
    given = {key: value for key, value in style.items() if value is not None}
    with Project(path) as project, progress_bar() as on_progress:
        kept = _kept(project)
        if name in kept and (name not in views.VIEWS or name in YIELDING):
            recipe = kept[name]
        else:
            ids = tuple(run.id for run in real_runs(project, run_ids))
            source = ChartSource(view=name or "?", runs=ids, published=published)
            is_table = name in views.TABLES
            recipe = (
                TableRecipe(name=name, source=source) if is_table else Recipe.of(source, name=name)
            )
        if isinstance(recipe, TableRecipe):
            _save_table(project, recipe, out, on_progress)
            return
        recipe = recipe.changed(style=recipe.style.changed(**given))
        composition = compose(project, recipe, on_progress=on_progress)
    save_composition(composition, out, with_data)


def _kept(project: Project) -> dict[str, Recipe | TableRecipe]:
    charts = (Recipe.of(source, name=name) for name, source in kept_charts(project).values())
    everything: list[Recipe | TableRecipe] = [
        *charts,
        *kept_tables(project).values(),
        *kept_figures(project).values(),
    ]
    return {recipe.name: recipe for recipe in everything}


def _save_table(project: Project, recipe: TableRecipe, out: Path, on_progress: OnProgress) -> None:
    table = edited(whole_table(project, recipe, Loader(), on_progress), recipe)
    if not table.values:
        raise PuzzleboxError(f"“{recipe.name}” has no values to write for these runs.")
    if out.suffix.lower() not in table_files.KINDS:
        endings = ", ".join(table_files.KINDS)
        raise PuzzleboxError(
            f"“{recipe.name}” is a table. Give it a file name that ends in one of: {endings}."
        )
    table_files.save_table(table, recipe.name, out)
    click.echo(f"Wrote {count_text(len(table.values), 'row')} to {out}.")


def save_composition(composition: Composition, out: Path, with_data: bool = False) -> None:
    """As a figure, or as a table of its values."""
    composition.refuse_if_blank()
    if out.suffix.lower() in WRITERS:
        if not (data := composition.data):
            raise PuzzleboxError(f"“{composition.recipe.name}” has no values to write.")
        click.echo(f"Wrote {count_text(write_table(Table.of(data), out), 'row')} to {out}.")
        return
    from puzzlebox.core.publish.figures import export  # matplotlib is slow to import

    saved = export.save_figure(composition, out)
    if with_data:
        export.write_companions(composition, out)
    for warning in saved.warnings:
        warn(warning)
    click.echo(f"Wrote {out}: {saved.width_mm:g} × {saved.height_mm:g} mm, in {saved.font}.")
    click.echo(f"Draft caption: {composition.caption}")


@click.command("report")
@project_argument
@click.argument("out", type=PATH)
@run_option
def word_report(path: Path, out: Path, run_ids: Sequence[int]) -> None:
    """Write a draft of the Methods and Results to OUT, which ends in .docx."""
    from puzzlebox.core.publish.report.document import write_report  # slow to import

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
