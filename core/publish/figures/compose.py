"""Put a recipe's charts and grids together as one figure with lettered panels."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.naming import load_cells
from puzzlebox.core.charts import built_chart, views
from puzzlebox.core.charts import chart as c
from puzzlebox.core.project import runs, stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.recipe import Part, Recipe
from puzzlebox.core.publish.figures.style import PRESETS
from puzzlebox.core.publish.writers import Table, write_table
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress

MOST_PANELS = 26  # one for each letter


def task_chart(task: Task) -> c.Chart:
    """Each input above its output."""
    tallest = max(len(pair.input) for pair in task.pairs)
    gap = max(tallest / 4, 1)
    marks: list[c.Mark] = []
    x = bottom = 0.0
    for index, pair in enumerate(task.pairs):
        grids = [(grid, y) for grid, y in ((pair.input, 0), (pair.output, tallest + gap)) if grid]
        width = max(len(grid[0]) for grid, _ in grids)
        marks += [c.GridMark(grid, x + (width - len(grid[0])) / 2, y) for grid, y in grids]
        marks.append(c.Label(x + width / 2, -gap / 5, task.pair_name(index)))
        x, bottom = x + width + gap, max(bottom, *(y + len(grid) for grid, y in grids))
    across = c.Axis("", (-gap / 2, x - gap / 2), [])
    down = c.Axis("", (bottom + gap / 4, -1.6 * gap), [])
    caption = f"ARC task {task.name}, with each input above its output."
    return c.Chart(task.name, [c.Panel(task.name, across, down, marks, bare=True)], caption=caption)


def draw_part(project: Project, part: Part, on_progress: OnProgress = ignore_progress) -> c.Chart:
    if part.view:
        existing = [run for run in runs.all_runs(project) if run.id in part.runs]
        cells = load_cells(project, existing, part.conditions)
        if part.chart:
            data = gather(cells, part.chart, on_progress)
            chart, drawn = built_chart.draw(data), [one.cell for one in data.sources]
        else:
            chart = views.draw(part.view, cells, part.published, on_progress)
            drawn = views.cells_for(part.view, cells)
        names = dict.fromkeys(cell.run.experiment for cell in drawn)
        return replace(chart, caption=f"{'; '.join(names)}. {chart.caption}")
    for entry in stimuli.task_entries(project, part.task_set):
        if entry.name == part.task:
            return task_chart(stimuli.load_task(project, entry))
    raise PuzzleboxError(f"The set “{part.task_set}” has no task called “{part.task}”.")


def _shared_notes(notes: Sequence[tuple[str, str]]) -> str:
    """Each clause once, with the panels that it is true of unless it is true of all."""
    spans = defaultdict(list)
    for span, note in notes:
        sentences = re.sub(r"; (\w)", lambda match: f". {match[1].upper()}", note)
        for sentence in sentences.removesuffix(".").split(". "):
            spans[sentence].append(span)
    return " ".join(
        f"{sentence}." if len(where) == len(notes) else f"{sentence} ({', '.join(where)})."
        for sentence, where in sorted(spans.items(), key=lambda entry: entry[0].startswith("n = "))
    )


def combine(charts: Sequence[c.Chart], capitals: bool) -> c.Chart:
    if len(charts) == 1:
        return charts[0]
    panels = [panel for chart in charts for panel in chart.panels]
    if len(panels) > MOST_PANELS:
        raise PuzzleboxError(f"A figure of several parts can have at most {MOST_PANELS} panels.")
    alphabet = iter(ascii_uppercase if capitals else ascii_lowercase)
    spans = ["".join(islice(alphabet, len(chart.panels))) for chart in charts]
    named = [
        (s if len(s) < 2 else f"{s[0]}–{s[-1]}", chart)
        for s, chart in zip(spans, charts, strict=True)
    ]
    meanings = {(key.label, key.appearance.colour) for chart in charts for key in chart.keys}
    clash = not len(meanings) == len(dict(meanings)) == len({colour for _, colour in meanings})
    keys: dict[tuple[str, type], c.Key] = {}
    for span, chart in named:
        for key in chart.keys:  # where one colour means two things, the legend says in which panel
            label = f"{span}: {key.label}" if clash else key.label
            keys.setdefault((label, key.kind), replace(key, label=label))
    return c.Chart(
        "Figure",
        panels,
        2 if len(panels) in (2, 4) else 3,
        list(keys.values()),
        _shared_notes([(span, chart.note) for span, chart in named if chart.note]),
        " ".join(f"({span}) {chart.caption}" for span, chart in named),
        [{"panel": span, **row} for span, chart in named for row in chart.data],
    )


def reworded(chart: c.Chart, change: Callable[[str], str]) -> c.Chart:
    """With `change` applied to its titles, labels, legend, and those ticks that are not numbers."""

    def axis(old: c.Axis) -> c.Axis:
        ticks = [
            (at, change(text) if re.search(r"[^\d.,−]", text) else text) for at, text in old.ticks
        ]
        return c.Axis(change(old.label), old.limits, ticks)

    keys = [replace(key, label=change(key.label)) for key in chart.keys]
    panels = [replace(p, title=change(p.title), x=axis(p.x), y=axis(p.y)) for p in chart.panels]
    return replace(chart, keys=[key for key in keys if key.label], panels=panels)


def texts_in(chart: c.Chart) -> list[str]:
    found: dict[str, str] = {}
    reworded(chart, lambda text: found.setdefault(text, text))
    return list(filter(None, found))


def finish(charts: Sequence[c.Chart], recipe: Recipe) -> c.Chart:
    def change(text: str) -> str:
        new = recipe.wording.get(text, text)
        marks = re.search(r"\((simulated|pilot|simulated, pilot)\)", text)
        lost = [mark for mark in (marks[1].split(", ") if marks else ()) if mark not in new.lower()]
        return (
            f"{new} ({', '.join(lost)})".strip() if lost else new
        )  # these marks cannot be edited away

    chart = reworded(combine(charts, PRESETS[recipe.style.preset]["letters"] == "upper"), change)
    return replace(
        chart, columns=min(recipe.style.columns or chart.columns, max(len(chart.panels), 1))
    )


def write_companions(chart: c.Chart, figure: Path) -> None:
    """A draft caption and the plotted values, beside the figure's file."""
    with replacing(figure.with_name(f"{figure.stem} caption.txt")) as draft:
        draft.write_text(f"{chart.caption} {chart.note}".strip() + "\n", encoding="utf-8")
    if chart.data:
        write_table(Table.of(chart.data), figure.with_name(f"{figure.stem} data.csv"))
