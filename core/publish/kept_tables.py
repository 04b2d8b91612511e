"""Tables that are kept in the project, with the user's headings, and worked out from the latest data."""

import json
from dataclasses import replace
from typing import Literal, cast

from puzzlebox.core.analysis.explore import model
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.charts import model_tables, views
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.charts.levels import SUBJECT, subject_levels
from puzzlebox.core.project import figures
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.contents import ChartContent
from puzzlebox.core.publish.figures.kept import study_looks
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.recipe import Panel
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.core.publish.figures.wording import Wording
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress
from puzzlebox.models.base.settings import Settings


class TableRecipe(Settings):
    name: str = "Table"
    source: ChartSource
    analysis: Literal["", "effects", "means", "contrasts"] = ""  # a table from under that chart
    headings: dict[str, str] = {}  # noqa: RUF012 - a column -> what to print over it
    hidden: tuple[str, ...] = ()
    opening: str = ""  # the user's own words, before the caption


def kept_tables(project: Project) -> dict[int, TableRecipe]:
    return {
        stored.id: TableRecipe.checked({**json.loads(stored.recipe), "name": stored.name})
        for stored in figures.all_of(project, "table")
    }


def keep_table(editor: Editor, table_id: int | None, recipe: TableRecipe) -> int:
    return figures.save(
        editor, "table", table_id, recipe.name, recipe.model_dump_json(exclude={"name"})
    )


def _analysis(
    content: ChartContent, recipe: TableRecipe, on_progress: OnProgress, apart: bool
) -> Chart:
    if "findings" not in content.memory:
        view, cells = recipe.source.view, content.cells
        data = content.dataset or gather(views.cells_for(view, cells), views.spec_of(view, cells))
        content.memory["findings"] = model_tables.findings(model.fit(data, on_progress, apart))
    findings = cast(model_tables.Findings, content.memory["findings"])
    return cast(Chart, getattr(findings, recipe.analysis))


def whole_table(
    project: Project,
    recipe: TableRecipe,
    loader: Loader,
    on_progress: OnProgress = ignore_progress,
    apart: bool = False,
) -> ShownTable:
    """With all its columns, and with the names that subjects have in the study's figures."""
    content = loader.content(project, recipe.source, on_progress)
    if not isinstance(content, ChartContent):
        raise PuzzleboxError(content.caption)
    table = ShownTable.of(
        _analysis(content, recipe, on_progress, apart) if recipe.analysis else content.chart
    )
    looks = {name: one for name, one in study_looks(project).items() if name == SUBJECT}
    subjects = list(subject_levels(content.runs).values())
    wording = Wording(Panel(id=0, source=recipe.source), looks, {}, subjects)
    values = [
        [wording.with_names(v) if isinstance(v, str) else v for v in row] for row in table.values
    ]
    return replace(table, values=values)


def edited(table: ShownTable, recipe: TableRecipe) -> ShownTable:
    shown = [n for n, name in enumerate(table.headings) if name not in recipe.hidden]
    return ShownTable(
        [recipe.headings.get(table.headings[n], table.headings[n]) for n in shown],
        [[row[n] for n in shown] for row in table.values],
        f"{recipe.opening.strip()} {table.caption}".strip(),
        table.note,
    )
