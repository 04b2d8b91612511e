"""The commands that chart and analyse any measure by any variables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from puzzlebox.core.analysis.explore import model
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.explore.spec import MARKS, ChartSpec
from puzzlebox.core.analysis.naming import load_cells
from puzzlebox.core.charts import model_tables
from puzzlebox.core.cli.common import PATH, progress_bar, project_argument, warn
from puzzlebox.core.cli.exporting import real_runs, run_option, save_composition
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.compose import compose
from puzzlebox.core.publish.figures.contents import ChartContent
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.core.publish.figures.style import PRESETS, FigureStyle
from puzzlebox.core.publish.writers import Table, write_table
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

BOXES = ("x", "colour", "rows", "columns")
y_option = click.option(
    "--y",
    "measure",
    metavar="VARIABLE",
    default="",
    help="A measure, a column such as correct, or COLUMN=LEVEL [the main measure].",
)
where_option = click.option(
    "--where",
    "filters",
    metavar="NAME=VALUE",
    multiple=True,
    help="Only trials with this value, or in a range such as 1..10. Can be repeated.",
)
unit_option = click.option(
    "--unit",
    type=click.Choice(["session", "item"]),
    help="What gets one score [the measure's own].",
)


def _spec(filters: Sequence[str], **boxes: Any) -> ChartSpec:
    where: dict[str, list[str]] = {}
    for entry in filters:
        name, has_value, value = entry.partition("=")
        if not has_value:
            raise PuzzleboxError(
                f"“{entry}” is no filter. Write it as NAME=VALUE, such as phase=probe."
            )
        where.setdefault(name.strip(), []).append(value.strip())
    return ChartSpec.checked(
        {"where": where, **{name: value for name, value in boxes.items() if value}}
    )


@click.command()
@project_argument
@click.argument("out", type=PATH)
@y_option
@click.option("--x", metavar="VARIABLE", help="What goes along the x axis.")
@click.option("--colour", "--color", metavar="VARIABLE")
@click.option("--rows", metavar="VARIABLE", help="A row of panels for each level.")
@click.option("--columns", metavar="VARIABLE", help="A column of panels for each level.")
@where_option
@unit_option
@click.option("--mark", type=click.Choice(MARKS), help="[bars]")
@click.option(
    "--bin", type=click.IntRange(1), metavar="N", help="Values of a numbered x in one bin."
)
@click.option("--preset", type=click.Choice(list(PRESETS)), help="A journal's sizes [nature].")
@click.option("--width-mm", type=click.FloatRange(20, 500))
@click.option("--height-mm", type=click.FloatRange(20, 500))
@click.option("--greyscale", is_flag=True, default=None)
@run_option
def chart(
    path: Path, out: Path, run_ids: Sequence[int], filters: Sequence[str], **options: Any
) -> None:
    """Chart a measure by any variables. OUT is a figure, such as .pdf, or a table, such as .csv."""
    style = {name: options.pop(name) for name in ("preset", "width_mm", "height_mm", "greyscale")}
    given = FigureStyle.checked({name: value for name, value in style.items() if value is not None})
    with Project(path) as project, progress_bar() as on_progress:
        ids = tuple(run.id for run in real_runs(project, run_ids))
        source = ChartSource(chart=_spec(filters, **options), runs=ids)
        composition = compose(project, Recipe.of(source, style=given), on_progress=on_progress)
    save_composition(composition, out)
    [part] = composition.parts.values()
    if isinstance(part.content, ChartContent) and part.content.dataset:
        for note in part.content.dataset.notes:
            warn(note)


@click.command()
@project_argument
@click.argument("out", type=PATH)
@click.argument("further", nargs=-1, metavar="")
@y_option
@click.option("--by", metavar="VARIABLE", multiple=True, required=True, help="Up to four factors.")
@where_option
@unit_option
@run_option
def analyse(
    path: Path,
    out: Path,
    further: Sequence[str],
    by: Sequence[str],
    run_ids: Sequence[int],
    filters: Sequence[str],
    **options: Any,
) -> None:
    """Write the main effects and interactions of a mixed model to the table OUT."""
    factors = list(dict.fromkeys([*by, *further]))  # as in --by a b
    if len(factors) > len(BOXES):
        raise PuzzleboxError(f"An analysis can have at most {len(BOXES)} factors.")
    spec = _spec(filters, **options, **dict(zip(BOXES, factors, strict=False)))
    with Project(path) as project, progress_bar() as on_progress:
        data = gather(load_cells(project, real_runs(project, run_ids)), spec, on_progress)
    fitted = model.fit(data)
    if not fitted.effects:
        raise PuzzleboxError(" ".join(["No effect can be tested.", *fitted.remarks]))
    count = write_table(Table.of(model_tables.effect_rows(fitted)), out)
    for note in (*data.notes, *fitted.remarks):
        warn(note)
    click.echo(model_tables.sentence(fitted))
    click.echo(f"Wrote {count_text(count, 'row')} to {out}.")


COMMANDS = (chart, analyse)
