"""The Results section: a sentence for each of a few means, and a table for many."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from puzzlebox.core.analysis import apa, caveats, series_effects, stats, wording
from puzzlebox.core.analysis.audit import claims
from puzzlebox.core.analysis.audit.verdicts import Explanation, audit
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.comparisons import comparison_sentences
from puzzlebox.core.analysis.explore.model import Model
from puzzlebox.core.analysis.summary import baseline_test, summarise
from puzzlebox.core.analysis.variant_scores import has_variants, robustness_sentence
from puzzlebox.core.charts import learning_charts, model_tables, tables, views
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.publish.report.experiments import Experiment, in_mid_sentence, listed
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.core.trials.measures import CHANCE
from puzzlebox.models.base.progress import OnProgress

FEW_CELLS = 4  # more than this are given in a table
VERDICTS = {
    "above": "above {}",
    "below": "below {}",
    "equivalent": "equivalent to {}",
    "inconclusive": "not reliably different from {}",
    "withheld": "given no verdict",
    "": "not tested",
}


def has_few(cells: Sequence[Cell]) -> bool:
    return len(cells) <= FEW_CELLS


def _verdict(cell: Cell) -> str:
    sample = cell.sample(cell.measure)
    test = baseline_test(cell, cell.measure, sample) if len(sample) else None
    return test.verdict if test and (len(sample) > 1 or test is stats.WITHHELD) else ""


def _in_conditions(cells: Sequence[Cell], everywhere: Sequence[Cell]) -> str:
    planned = len(everywhere[0].run.plan)
    if planned == 1:
        return ""
    if len(cells) == planned:
        return " in every condition"
    return (
        f" in {listed([cell.condition for cell in cells])}"
        if len(cells) < 3
        else f" in {len(cells)} conditions"
    )


def _overview(experiment: Experiment) -> Iterator[str]:
    for run in experiment.runs:
        cells = experiment.cells_of(run)
        for name in dict.fromkeys(cell.measure.name for cell in cells):
            own = [cell for cell in cells if cell.measure.name == name]
            measure = own[0].measure
            means = [sample.mean for cell in own if len(sample := cell.sample(cell.measure))]
            if not means:
                yield f"{experiment.names[run.id]} had no answered trials to give {measure.quantity}."
                continue
            by_verdict = defaultdict(list)
            for cell in own:
                by_verdict[_verdict(cell)].append(cell)
            baseline = "chance" if measure.baseline == CHANCE else "its baseline"
            verdicts = [
                VERDICTS[v].format(baseline) + _in_conditions(c, cells)
                for v, c in by_verdict.items()
            ]
            if set(by_verdict) == {"inconclusive"}:
                verdicts = [verdicts[0].replace("in every", "in any")]
            span = " to ".join(dict.fromkeys(map(apa.decimal, (min(means), max(means)))))
            ending = "" if set(by_verdict) == {""} else f", which was {listed(verdicts)}"
            yield f"For {experiment.names[run.id]}, {measure.quantity} was {span}{ending}."


def _by_subject(experiment: Experiment, describe: Callable[[Cell], Sequence[str]]) -> Iterator[str]:
    """What is true of several of a subject's conditions is said once."""
    for run in experiment.runs:
        cells = experiment.cells_of(run)
        said = defaultdict(list)
        for cell in cells:
            for sentence in describe(cell):
                said[sentence].append(cell)
        for sentence, own in said.items():
            yield f"{experiment.names[run.id]}{_in_conditions(own, cells)}: {in_mid_sentence(sentence)}"


def _remarks(cell: Cell) -> list[str]:
    is_withheld = _verdict(cell) == "withheld"
    withheld = [wording.withheld_sentence(cell, cell.measure)] if is_withheld else []
    return [
        *wording.contrast_sentences(cell),
        *([robustness_sentence(cell)] if has_variants(cell) else []),
        *withheld,
        *caveats.side_warnings(cell),
        *caveats.cautions(cell),
    ]


def _further(cells: Sequence[Cell]) -> Iterator[str]:
    """Learning, the two effects that Rane et al. report, and robustness over variants."""
    of_views: dict[str, Callable[[Cell], str]] = {
        "learning": learning_charts.sentence,
        "distance": series_effects.slopes_sentence,
        "serial-position": series_effects.serial_position_sentence,
        "arc-controls": lambda cell: f"{wording.cell_name(cell)}: {robustness_sentence(cell)}",
    }
    for view, describe in of_views.items():
        trained = (
            c
            for c in views.cells_for(view, cells)
            if view != "learning" or len(c.where({"phase": "training"}))
        )
        yield " ".join(map(describe, trained))


def results_paragraphs(experiment: Experiment, fitted: Model | None) -> list[str]:
    cells = experiment.cells
    compared = model_tables.sentence(fitted) if fitted else ""
    if has_few(cells):
        pairs = comparison_sentences(cells) if len(cells) > 2 or not compared else []
        only = {cell.condition for cell in cells}
        is_unnamed = len(only) == 1 < len(cells[0].run.plan) and not cells[0].title
        return [
            f"Only the condition {only.pop()} has results." if is_unnamed else "",
            " ".join(map(wording.main_sentence, cells)),
            " ".join([compared, *pairs]).strip(),
            *_further(cells),
        ]
    return [" ".join(_overview(experiment)), compared, " ".join(_by_subject(experiment, _remarks))]


def _without_constants(chart: Chart, names: Sequence[str]) -> ShownTable:
    """A column that says the same in every row is left out."""
    constant = [name for name in names if len({row.get(name) for row in chart.data}) == 1]
    rows = [
        {name: value for name, value in row.items() if name not in constant} for row in chart.data
    ]
    return ShownTable.of(replace(chart, data=rows))


def results_tables(cells: Sequence[Cell]) -> Iterator[ShownTable]:
    if views.cells_for("arc-table", cells):
        rated = (
            ["arc-reasoning"] if any(cell.trials["rating"].notna().any() for cell in cells) else []
        )
        yield from (ShownTable.of(views.draw(name, cells)) for name in ("arc-table", *rated))
    elif not has_few(cells) or any(len(summarise(cell)) > 1 for cell in cells):
        chart = tables.measures(cells, only_main=not has_few(cells))
        if chart.data:
            only_condition = ["Condition"] if len(cells[0].run.plan) == 1 else []
            only_measure = [] if has_few(cells) else ["Trials", "Measure"]
            yield _without_constants(chart, ["Subject", *only_condition, *only_measure])


def _claim(cell: Cell) -> str:
    verdict = _verdict(cell)
    if verdict != "above":
        return "No verdict" if verdict in ("withheld", "") else "No evidence of the ability"
    if all(found.verdict is Explanation.RULED_OUT for found in audit(cell)):
        return "A functional ability"
    return "Above chance, but a shortcut is not ruled out"


def _counted(names: Iterable[str], total: int) -> str:
    """Each with the number of conditions that it is true of, unless that is all of them."""
    counts = Counter(names).items()
    return "; ".join(name if n == total else f"{name} ({n} of {total})" for name, n in counts)


def _without_shortcuts(verdicts: Sequence[Explanation]) -> str:
    """What a cell of the table says when it has no shortcut to name."""
    if all(verdict is Explanation.WITHHELD for verdict in verdicts):
        return "Withheld"
    return "Undecided" if Explanation.CANNOT_TELL in verdicts else "None"


def audit_table(experiment: Experiment, on_progress: OnProgress) -> ShownTable | None:
    """Of the conditions in which shortcuts can be played against accuracy."""
    rows = []
    for run in experiment.runs:
        cells = [
            c for c in experiment.cells_of(run) if c.measure.is_accuracy and audit(c, on_progress)
        ]
        findings = [found for cell in cells for found in audit(cell)]
        shortcuts = (
            _counted((found.title for found in findings if found.verdict is verdict), len(cells))
            or _without_shortcuts([found.verdict for found in findings])
            for verdict in (Explanation.CONSISTENT, Explanation.CANNOT_TELL)
        )
        if cells:
            rows.append(
                [experiment.names[run.id], *shortcuts, _counted(map(_claim, cells), len(cells))]
            )
    if not rows:
        return None
    return ShownTable(
        ["Subject", "Could explain its choices", "These trials cannot tell", "What may be claimed"],
        rows,
        "Simple shortcuts, played on the same trials, after Rane et al. (2025).",
        "Numbers count conditions, where it was not all of them. Any other shortcut was ruled out, "
        f"unless the verdict was withheld. {claims.RULED_OUT}",
    )
