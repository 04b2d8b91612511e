"""Published results, matched to the conditions that they can be set beside."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.sample import Sample, combine
from puzzlebox.core.analysis.wording import estimate_columns
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.plotting import Canvas
from puzzlebox.core.paradigms.series import ALL_PAIRS
from puzzlebox.resources import read_toml

SOURCE = read_toml("published.toml")


def matches(cell: Cell, entry: Mapping[str, Any]) -> bool:
    """Controls and imported data never do: they are not what was published."""
    design = cell.run.design
    if design.paradigm != entry["paradigm"] or not cell.run.can_go_on:
        return False
    condition = cell.frozen.conditions[cell.condition]
    is_control = any(control.id == condition.id for control in design.controls)
    return not is_control and all(
        getattr(cell.settings, k) == v for k, v in entry["settings"].items()
    )


def overlay(canvas: Canvas, name: str, group: Sequence[Cell], first_x: int) -> None:
    for entry in SOURCE["overlays"][name]:
        if any(matches(cell, entry) for cell in group):
            appearance = c.Appearance(pattern=list(SOURCE["credits"]).index(entry["credit"]))
            values = entry["values"]
            canvas.add(c.Published(range(first_x, first_x + len(values)), values, appearance))
            canvas.credits.append(
                c.Key(SOURCE["credits"][entry["credit"]], appearance, c.Published)
            )


def _pooled(parts: Sequence[Sample]) -> Sample:
    """Each session's mean over the conditions."""
    having = [part for part in parts if len(part)]
    pooled = combine([(1 / len(having), part) for part in having])
    pooled = replace(pooled, answers=sum(part.answers for part in having))
    if any(part.crossed for part in having):  # they ask about the same items
        return replace(pooled, questions=max(part.questions for part in having))
    return replace(pooled, questions=sum(part.questions for part in having))


def table_1(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = []
    for entry in SOURCE["table_1"]:
        pooled = defaultdict(list)
        for cell in cells:
            if matches(cell, entry):
                pooled[cell.run].append(cell.sample(ALL_PAIRS.narrowed(**entry.get("where", {}))))
        for run, parts in pooled.items():
            if len(pooled_sample := _pooled(parts)):
                names = {"Task": entry["task"], "Subject": run.label, "Run": run.id}
                theirs = (
                    {"GPT-4o": entry["accuracy"], "GPT-4o SD": entry["sd"]} if published else {}
                )
                rows.append({**names, **estimate_columns(stats.estimate(pooled_sample)), **theirs})
    caption = "Accuracy on the tasks of Rane et al.'s Table 1, pooled over operators and wordings."
    note = "SD and n are of sessions."
    if published:
        note += (
            " GPT-4o's values are from Rane et al. (2025); its n-term SD appears to be of trials."
        )
    return c.Chart("Table 1", [], caption=caption, note=note, data=rows)
