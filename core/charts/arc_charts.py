"""Charts for ARC."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from puzzlebox.core.analysis import stats, variant_scores
from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import Cell, passing
from puzzlebox.core.analysis.sample import Sample
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.axes import category_axis, heat_axes, proportion_axis
from puzzlebox.core.charts.plotting import (
    Canvas,
    by_condition,
    side_by_side,
    values_in,
)
from puzzlebox.core.charts.published import SOURCE
from puzzlebox.core.paradigms.arc.failures import FAILURES
from puzzlebox.core.paradigms.arc.measures import SOLVED
from puzzlebox.core.paradigms.arc.settings import CHAIN
from puzzlebox.core.stimuli.arc.library import PAPER_EXAMPLE, TAGS_NOTE, paper_numbers
from puzzlebox.core.stimuli.arc.task import PRIORS
from puzzlebox.core.stimuli.arc.variation import DONE
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.recorded import Soundness
from puzzlebox.core.trials.trial import Phase
from puzzlebox.models.base.units import count_text, some_text

COUNTS_NOTE = "Labels are tasks solved of tasks run; lines are 95% CIs."
MOST_TASKS = 60
BLUES = 0.5  # where the scale of a heat map turns from white to blue


def _solved_axis(canvas: Canvas) -> c.Axis:
    """Most models solve few tasks, so the axis ends above the highest interval."""
    highest = max((row["ci_high"] or row["mean"] for row in canvas.data), default=0)
    top = next(top for top in (0.25, 0.5, 1) if highest <= top or top == 1)
    return c.Axis(
        "Proportion of tasks solved",
        (0, top * 1.12),
        [(top * n / 5, f"{top * n / 5:.2f}") for n in range(6)],
    )


def _count_bar(
    canvas: Canvas, cell: Cell, x: float, width: float, name: str, measure: Measure
) -> None:
    sample = cell.sample(measure)
    if estimate := canvas.bar(cell, x, width, name, sample, measure.where):
        top = estimate.interval[1] if estimate.interval else estimate.mean
        canvas.add(c.Label(x, top, f"{round(sample.values.sum(), 2):.4g}/{len(sample)}"))


def counting_notes(cells: Sequence[Cell]) -> list[str]:
    """What counts as one task, and what does not count."""
    notes = [cell.measure.definition for cell in cells]
    counting = []
    for cell in cells:
        is_chained = cell.run.can_go_on and dict(cell.settings)["prompting"] == CHAIN
        if is_chained or passing(cell.unscored, {"phase": Phase.EXAMPLE}).any():
            notes.append("A worked example is not counted.")
        elif not cell.run.can_go_on and len(cell.where({"task_id": PAPER_EXAMPLE})):
            counting.append(cell.condition)
    if stale := variant_scores.outdated_count(cells):
        variants = count_text(stale, "out-of-date variant")
        notes.append(f"The scores include {variants}, which the views of variants leave out.")
    if counting:
        conditions = some_text(list(dict.fromkeys(counting)), 3, "; ")
        notes.append(f"Task {PAPER_EXAMPLE} counts as a test in: {conditions}.")
    return list(filter(None, dict.fromkeys(notes)))


def solved(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Table 1 of Galanti and Baron, with every encoding shown and not only the best."""
    canvas = Canvas(cells, unit="task")
    experiments = defaultdict(list)
    for cell in cells:
        experiments[cell.run.experiment].append(cell)
    for name, group in experiments.items():
        conditions = list(dict.fromkeys(cell.condition for cell in group))
        for x, condition in enumerate(conditions):
            for cell, offset, width in side_by_side(
                [cell for cell in group if cell.condition == condition]
            ):
                _count_bar(canvas, cell, x + offset, width, condition, cell.measure)
        canvas.finish_panel(
            name if len(experiments) > 1 or published else "",
            category_axis("", conditions),
            proportion_axis(),
        )
    greys = c.Appearance("#BBBBBB", 2), c.Appearance("#666666", 3)
    if published:
        for credit, models in SOURCE["arc"].items():
            for x, counts in enumerate(models.values()):
                for offset, count, appearance in zip((-0.2, 0.2), counts, greys, strict=True):
                    canvas.add(
                        c.Bars([x + offset], [count / 50], 0.37, appearance),
                        c.Label(x + offset, count / 50, f"{count}/50"),
                    )
            canvas.finish_panel(credit, category_axis("", list(models)), proportion_axis())
            canvas.credits += map(
                c.Key, ("Published: zero-shot", "Published: chain of thought"), greys
            )
    canvas.share_y(_solved_axis(canvas))
    caption = " ".join(["Tasks solved in at least one attempt.", *counting_notes(cells)])
    return canvas.chart("Tasks solved", caption, COUNTS_NOTE, columns=1)


def solved_table(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    def line(subject: str, condition: str, scores: Sequence[float], source: str) -> dict[str, Any]:
        count, tasks = sum(scores), len(scores)
        interval = stats.estimate(stats.proportions(scores)).interval
        return {
            "Subject": subject,
            "Condition": condition,
            "Solved": f"{count:.4g}",
            "Of": tasks,
            "95% CI": interval and f"[{interval[0]:.0%}, {interval[1]:.0%}]",
            "Note": source,
        }

    rows = []
    for cell in cells:
        scores = cell.scores(cell.measure)
        missing = cell.items_not_run(cell.measure)
        notes = [f"{missing:,} not run"] if missing > 0 else []
        notes += [
            f"replies in {ENCODINGS[e].title.lower()}"
            for e in values_in([cell], "encoding", {})
            if e in ENCODINGS
        ]
        rows.append(line(cell.subject, cell.condition, list(scores), "; ".join(notes)))
    if published:
        for credit, models in SOURCE["arc"].items():
            for model, counts in models.items():
                rows += [
                    line(model, how, [1] * n + [0] * (50 - n), credit)
                    for how, n in zip(("Zero-shot", "Chain of thought"), counts, strict=True)
                ]
    caption = "Tasks solved in at least one attempt, for every condition that was run."
    return c.Chart(
        "Tasks solved",
        [],
        caption=caption,
        note=" ".join(
            [
                "Intervals are over tasks, and exact where each scored 0 or 1.",
                *counting_notes(cells),
            ]
        ),
        data=rows,
    )


def _blues(values: Sequence[Sequence[float | None]], texts: Sequence[Sequence[str]]) -> c.Heat:
    """From white at 0, since there is no chance level to diverge from."""
    return c.Heat([[v if v is None else BLUES + v / 2 for v in row] for row in values], texts)


class TaskRow(NamedTuple):
    name: str
    cell: Cell
    measure: Measure


def _task_map(cells: Sequence[Cell], rows: Sequence[TaskRow], title: str, opening: str) -> c.Chart:
    canvas = Canvas(cells, unit="task")
    scores = [row.cell.scores(row.measure) for row in rows]
    totals = (
        pd.concat(scores)
        .groupby(level=0, observed=True)
        .sum()
        .sort_values(ascending=False, kind="stable")
    )
    names = list((totals[totals > 0] if totals.any() else totals).index[:MOST_TASKS])
    values = [[float(own[name]) if name in own else None for name in names] for own in scores]
    for y, (row, own) in enumerate(zip(rows, values, strict=True)):
        for x, (name, value) in enumerate(zip(names, own, strict=True)):
            if value is not None:
                where = {**row.measure.where, row.measure.unit.name: name}
                canvas.note(
                    row.cell, x, y, name, stats.Estimate(value, 1, None, unit="task"), where
                )
                if row.measure.member:
                    canvas.data[-1]["version"] = row.name.rpartition(": ")[2]
    texts = [[task_mark(value) for value in own] for own in values]
    canvas.add(_blues(values, texts))
    canvas.finish_panel("", *heat_axes("Task", names, "", [row.name for row in rows]))
    caption = (
        f"{opening} Of {count_text(len(totals), 'task')} run, {int((totals > 0).sum()):,} had a "
        "success."
    )
    if len(names) < len(totals):
        caption += f" The {len(names)} most often solved are shown."
    return replace(
        canvas.chart(title, caption, "", [], 1),
        note="✓ is solved and × is not; a number is the share solved. An empty cell was not run.",
        heat_scale=c.HeatScale("Proportion solved", BLUES),
    )


def task_mark(score: float | None) -> str:
    return "" if score is None else {0.0: "×", 1.0: "✓"}.get(score, decimal(score))


def tasks(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Table 2 of Galanti and Baron."""
    rows = [TaskRow(cell_name(cell), cell, SOLVED) for cell in cells]
    return _task_map(cells, rows, "Tasks", "Who solved which task.")


def _grouped(cells: Sequence[Cell], groups: Callable[[Cell], Mapping[str, Measure]]) -> Canvas:
    canvas = Canvas(cells, unit="task")
    names = [
        name
        for name in groups(cells[0])
        if any(len(cell.where(groups(cell)[name].where)) for cell in cells)
    ]
    for title, group in by_condition(cells).items():
        for cell, offset, width in side_by_side(group):
            for x, name in enumerate(names):
                _count_bar(canvas, cell, x + offset, width, name, groups(cell)[name])
        canvas.finish_panel(title, category_axis("", names), proportion_axis())
    canvas.share_y(_solved_axis(canvas))
    return canvas


def _change_name(change: str) -> str:
    return "Several changes" if ", " in change else change.capitalize()


def controls(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    usual = list(DONE.values())
    found = {change for cell in cells for change in variant_scores.changes_in(cell)}
    changes: dict[str, list[str]] = defaultdict(list)
    for change in [*(one for one in usual if one in found), *sorted(found.difference(usual))]:
        changes[_change_name(change)].append(change)

    def groups(cell: Cell) -> dict[str, Measure]:
        varied = {name: variant_scores.of_variants(own) for name, own in changes.items()}
        return {"Original": variant_scores.of_originals(cell), **varied}

    caption = (
        "Tasks against their variants, which have the same rule. A task's variants of one kind count "
        "by the share solved. Solving only the original suggests recall. "
        + variant_scores.outdated_sentence(list(cells))
    )
    return _grouped(cells, groups).chart("Variants by change", caption.strip(), COUNTS_NOTE)


def variants(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = []
    for cell in cells:
        varied = variant_scores.of_variants(variant_scores.changes_in(cell))
        if len(cell.sample(originals := variant_scores.of_originals(cell))):
            rows.append(TaskRow(f"{cell_name(cell)}: original", cell, originals))
        rows.append(TaskRow(f"{cell_name(cell)}: variants", cell, varied))
    chart = _task_map(
        cells,
        rows,
        "Variants by task",
        "Each task beside the share of its variants that was solved.",
    )
    return replace(
        chart, note=f"{chart.note} {variant_scores.outdated_sentence(list(cells))}".strip()
    )


def priors(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    def groups(cell: Cell) -> dict[str, Measure]:
        tags = values_in([cell], "priors", {})
        tagged = {prior.capitalize(): [one for one in tags if prior in one] for prior in PRIORS}
        named = {**tagged, "Not tagged": [""]}
        return {name: cell.measure.narrowed(priors=own) for name, own in named.items()}

    sentences = [
        "Tasks solved, by the core knowledge that they are tagged with on the Stimuli tab. A task can "
        "have several.",
        *counting_notes(cells),
    ]
    tagged = (cell.trials[cell.trials["priors"].ne("")]["original"] for cell in cells)
    if any(name in paper_numbers() for names in tagged for name in names.unique()):
        sentences.append(TAGS_NOTE)
    return _grouped(cells, groups).chart("Core knowledge", " ".join(sentences), COUNTS_NOTE)


def _by_task(cell: Cell, values: "pd.Series[Any]") -> Sample:
    means = values.astype(float).groupby(cell.trials[cell.measure.unit.name], observed=True).mean()
    return stats.proportions(means.dropna(), "task")


def failures(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells, unit="task")
    seen = values_in(cells, "failure", {})
    kinds = {kind: name for kind, name in FAILURES.items() if kind in seen}
    values: list[list[float | None]] = [[] for _ in cells]
    for y, cell in enumerate(cells):
        for x, (kind, name) in enumerate(kinds.items()):
            estimate = stats.estimate(_by_task(cell, cell.trials["failure"].eq(kind)))
            canvas.note(cell, x, y, name, estimate, {"failure": kind})
            values[y].append(estimate.mean)
    canvas.add(
        _blues(values, [[decimal(value) if value else "" for value in row] for row in values])
    )
    canvas.finish_panel(
        "", *heat_axes("", list(kinds.values()), "", [cell_name(cell) for cell in cells])
    )
    caption = (
        "What became of the attempts. Each has one type: the first from the left that applies."
    )
    marks = "Cells are shares of attempts, averaged over tasks."
    chart = canvas.chart("Failure types", caption, marks, [], 1)
    return replace(chart, heat_scale=c.HeatScale("Share of attempts", BLUES))


def cell_accuracy(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells, unit="task")
    names = {"cell_accuracy": "The answer", "copy_accuracy": "Copying the input"}
    for title, group in by_condition(cells).items():
        for cell, offset, width in side_by_side(group):
            both = cell.trials[list(names)].astype(float).dropna()
            for x, (column, name) in enumerate(names.items()):
                canvas.bar(
                    cell,
                    x + offset,
                    width,
                    name,
                    _by_task(cell, both[column]),
                    {"status": "answered"},
                )
        canvas.finish_panel(
            title,
            category_axis("", list(names.values())),
            proportion_axis("Proportion of cells right"),
        )
    caption = (
        "Cell accuracy beside what copying the input would score, for attempts where input, "
        "answer and solution have one size."
    )
    return canvas.chart("Cell accuracy", caption, "Means with 95% CIs.")


def reasoning(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = []
    for cell in cells:
        right = passing(cell.trials, {"correct": True})
        for answer, table in (("Right", cell.trials[right]), ("Not right", cell.trials[~right])):
            counts = {rating.label: int(table["rating"].eq(rating).sum()) for rating in Soundness}
            rows.append(
                {
                    "Subject": cell.subject,
                    "Condition": cell.condition,
                    "Answer": answer,
                    **counts,
                    "Not rated": len(table) - sum(counts.values()),
                }
            )
    caption = (
        "The first rater's ratings of the reasoning, from the Review page. A right answer can "
        "have wrong reasoning."
    )
    return c.Chart("Reasoning", [], caption=caption, note="The numbers count attempts.", data=rows)
