"""The tables that can be exported."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, fields
from itertools import islice

from puzzlebox.core.analysis import loading
from puzzlebox.core.analysis.audit.verdicts import Finding, audit
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.summary import summary_rows
from puzzlebox.core.project import stimuli, trials
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.runs import Run, frozen_design
from puzzlebox.core.publish.writers import Table
from puzzlebox.resources import read_toml

WHOSE = ("run", "experiment", "subject", "simulated", "pilot", "condition")
SUMMARY = (
    *WHOSE, "measure", "n_sessions", "unit", "n", "mean", "sd", "ci_low", "ci_high", "t", "df", "p",
    "p_holm", "verdict",
)  # fmt: skip


OCCASIONAL = read_toml("codebook.toml")["occasional"]
CODEBOOK = {**read_toml("codebook.toml")["always"], **OCCASIONAL}


def trial_table(project: Project, runs: Sequence[Run]) -> Table:
    def rows_of(run: Run) -> Iterator[Row]:
        frozen = frozen_design(project, run)
        return ({**row, **frozen.derived(row)} for row in trials.each_trial(project, run.id))

    codebook = CODEBOOK
    factors = [name for run in runs for name in trials.factor_names(project, run.id)]
    derived = [
        name
        for run in runs
        for row in islice(rows_of(run), 1)
        for name in row
        if name in OCCASIONAL
    ]
    columns = dict.fromkeys(
        [*(name for name in codebook if name not in OCCASIONAL), *factors, *derived]
    )
    return Table(list(columns), (row for run in runs for row in rows_of(run)), codebook)


def codebook_table(project: Project, runs: Sequence[Run]) -> Table:
    return Table.of([{"column": c, "meaning": m} for c, m in CODEBOOK.items()])


def stimulus_table(project: Project, runs: Sequence[Run]) -> Table:
    def rows() -> Iterator[Row]:
        for words in stimuli.word_lists(project).values():
            for rank, item in enumerate(words.items, 1):
                place = rank if words.ranked else None
                yield {"set": words.name, "kind": "item", "name": item, "rank": place}
        for name in stimuli.task_sets(project).values():
            for task in stimuli.load_tasks(project, name):
                counts = {"n_train": len(task.train), "n_test": len(task.test)}
                yield {"set": name, "kind": "arc_task", "name": task.name, **counts}

    return Table(("set", "kind", "name", "rank", "n_train", "n_test"), rows())


def _cells(project: Project, runs: Sequence[Run]) -> Iterator[Cell]:
    return (cell for run in runs for cell in loading.load(project, run).cells)


def summary_table(project: Project, runs: Sequence[Run]) -> Table:
    return Table(SUMMARY, (row for cell in _cells(project, runs) for row in summary_rows(cell)))


def audit_table(project: Project, runs: Sequence[Run]) -> Table:
    def rows() -> Iterator[Row]:
        for cell in _cells(project, runs):
            run = cell.run
            names = run.id, run.experiment, run.subject, run.simulated, run.pilot, cell.condition
            yield from (
                {**dict(zip(WHOSE, names, strict=True)), **asdict(found)} for found in audit(cell)
            )

    return Table((*WHOSE, *(f.name for f in fields(Finding))), rows())


TABLES: dict[str, Callable[[Project, Sequence[Run]], Table]] = {
    "trials": trial_table,
    "summary": summary_table,
    "audit": audit_table,
    "stimuli": stimulus_table,
    "codebook": codebook_table,
}
