"""The tables that can be exported."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, fields
from itertools import chain
from typing import Any

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.audit.verdicts import Finding, audit
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.scoring import plain
from puzzlebox.core.analysis.session_scores import session_rows
from puzzlebox.core.analysis.summary import Summary, summarise
from puzzlebox.core.analysis.trial_table import (
    crossed_variables,
    derived_values,
    variables_of,
    whole_rows,
)
from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.arc.measures import ATTEMPT, BRANCH, LEVEL, OUTDATED, STEP, TASK, TEST
from puzzlebox.core.project import arc_tasks, session_log, stimuli, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, frozen_design
from puzzlebox.core.publish.writers import Table
from puzzlebox.core.trials.columns import INDIVIDUAL, STANDARD
from puzzlebox.core.trials.variables import Variable

WHOSE = ("run", "experiment", "subject", "simulated", "pilot", "condition")
SUMMARY = (
    *WHOSE, "measure", "n_sessions", "unit", "n", "mean", "sd", "ci_low", "ci_high", "t", "df", "p",
    "p_holm", "verdict", "test",
)  # fmt: skip


# Scripts rely on these, so every export has them, in this place, whatever was run.
ALWAYS = (
    series.PAIR,
    series.DISTANCE,
    series.PAIR_TYPE,
    series.CORRECT_SIDE,
    series.STAGE,
    series.SHOWING,
    TASK,
    TEST,
    ATTEMPT,
)
LATER = (OUTDATED, STEP, LEVEL, BRANCH)  # which must not push other paradigms' columns along


def _exported_variables(project: Project, runs: Sequence[Run]) -> dict[str, str]:
    """Each column of the trials export -> what it means. Newer columns come after older ones."""
    standard = list(STANDARD.values())
    names = list(STANDARD)
    outcomes, newer = names.index("stop_reason"), names.index("options")
    recorded: list[Variable] = []
    derived: list[Variable] = []
    crossed: list[Variable] = []
    in_use: set[str] = set()  # standard columns
    for run in runs:
        frozen = frozen_design(project, run)
        known = variables_of(frozen)
        in_use.update(name for name in STANDARD if known[name] is STANDARD[name])
        recorded += [known[name] for name in trials.variable_names(project, run.id)]
        if any(description.derive for description in frozen.descriptions.values()):
            found = (derived_values(frozen, one) for one in trials.each_trial(project, run.id))
            derived += [known[name] for name in dict.fromkeys(chain.from_iterable(found))]
        crossed += crossed_variables(frozen.design).values()
    ordered = [
        *standard[:outcomes],
        *ALWAYS,
        *standard[outcomes:newer],
        *(variable for variable in recorded + derived if variable not in LATER),
        *standard[newer:],
        *crossed,
        *(variable for variable in recorded + derived if variable in LATER),
    ]
    meanings: dict[str, dict[str, None]] = defaultdict(dict)
    for variable in ordered:
        meanings[variable.name][variable.meaning] = None
    for name, variable in STANDARD.items():
        if runs and name not in in_use:  # every run has a column of its own by that name
            del meanings[name][variable.meaning]
    return {name: " ".join(texts) for name, texts in meanings.items()}


def trials_table(project: Project, runs: Sequence[Run]) -> Table:
    codebook = _exported_variables(project, runs)
    rows = (row for run in runs for row in whole_rows(project, run))
    return Table(list(codebook), rows, codebook)


def codebook_table(project: Project, runs: Sequence[Run]) -> Table:
    codebook = _exported_variables(project, runs)
    return Table.of([{"column": name, "meaning": meaning} for name, meaning in codebook.items()])


def stimulus_table(project: Project, runs: Sequence[Run]) -> Table:
    def rows() -> Iterator[dict[str, Any]]:
        for words in stimuli.word_lists(project).values():
            for rank, item in enumerate(words.items, 1):
                place = rank if words.ranked else None
                yield {"set": words.name, "kind": "item", "name": item, "rank": place}
        for name in stimuli.task_sets(project).values():
            for task in arc_tasks.load_tasks(project, name):
                counts = {"n_train": len(task.train), "n_test": len(task.test)}
                yield {"set": name, "kind": "arc_task", "name": task.name, **counts}

    return Table(("set", "kind", "name", "rank", "n_train", "n_test"), rows())


def _cells(project: Project, runs: Sequence[Run]) -> Iterator[Cell]:
    return (cell for run in runs for cell in trial_table.load(project, run).cells)


def _whose(cell: Cell) -> dict[str, Any]:
    run = cell.run
    values = run.id, run.experiment, run.subject, run.simulated, run.pilot, cell.condition
    return dict(zip(WHOSE, values, strict=True))


def _summary_row(cell: Cell, summary: Summary) -> dict[str, Any]:
    measure, estimate, test = summary.measure, summary.estimate, summary.test
    low, high = estimate.interval or (None, None)
    row = {
        **_whose(cell),
        "measure": measure.name,
        "n_sessions": estimate.n
        if estimate.unit == "session"
        else int(cell.trials["session"].nunique()),
        "unit": estimate.unit,
        "n": estimate.n,
        "mean": estimate.mean,
        "sd": estimate.sd,
        "ci_low": low,
        "ci_high": high,
        "p_holm": summary.p_holm,
    }
    if test:
        row |= {"t": test.t, "df": test.df or None, "p": test.p, "verdict": test.verdict}
        row["test"] = None if test.p is None else test.method
    return row


def summary_table(project: Project, runs: Sequence[Run]) -> Table:
    cells = _cells(project, runs)
    return Table(SUMMARY, (_summary_row(cell, one) for cell in cells for one in summarise(cell)))


def sessions_table(project: Project, runs: Sequence[Run]) -> Table:
    """Excluded sessions too, marked."""
    fixed = (*WHOSE, "session", "n_trials", "finished", "copy", "excluded", "excluded_because")
    levels: dict[str, None] = {}
    measures: dict[str, None] = {}
    individuals: dict[str, None] = {}  # its one column, if any session has an individual
    rows = []
    for run in runs:
        logged = session_log.sessions(project, run.id)
        codes = {(one.condition, one.number): one.individual for one in logged if one.individual}
        individuals |= {INDIVIDUAL.name: None} if codes else {}
        table, reasons = trial_table.load(project, run), session_log.reasons(project, run.id)
        crossed = [variable.name for variable in crossed_variables(run.design).values()]
        levels |= dict.fromkeys(crossed)
        if not len(table.trials):
            continue
        for cell in table.cells_of(table.trials):
            own = _whose(cell) | {name: plain(cell.trials[name].iloc[0]) for name in crossed}
            for one in session_rows(cell):
                scores = {
                    f"{name} (measure)" if name in fixed else name: score
                    for name, score in one.scores.items()
                }
                measures |= dict.fromkeys(scores)
                reason = reasons.get((cell.condition, one.number))
                facts = one.number, one.trials, one.finished, one.copy, one.excluded, reason
                rows.append(own | dict(zip(fixed[len(WHOSE) :], facts, strict=True)) | scores)
                if codes:
                    rows[-1][INDIVIDUAL.name] = codes.get((cell.condition, one.number))
    return Table((*WHOSE, *levels, *fixed[len(WHOSE) :], *measures, *individuals), rows)


def audit_table(project: Project, runs: Sequence[Run]) -> Table:
    cells = _cells(project, runs)
    rows = (_whose(cell) | asdict(found) for cell in cells for found in audit(cell))
    return Table((*WHOSE, *(f.name for f in fields(Finding))), rows)


TABLES: dict[str, Callable[[Project, Sequence[Run]], Table]] = {
    "trials": trials_table,
    "summary": summary_table,
    "sessions": sessions_table,
    "audit": audit_table,
    "stimuli": stimulus_table,
    "codebook": codebook_table,
}
