"""The tables that can be exported."""

from collections.abc import Callable, Iterator, Sequence

from puzzlebox.core.analysis import data, stats
from puzzlebox.core.analysis.wording import CHANCE
from puzzlebox.core.exports.writers import Table
from puzzlebox.core.project import stimuli, trials
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.runs import Run
from puzzlebox.resources import read_toml

SUMMARY = (
    "run", "experiment", "subject", "simulated", "pilot", "condition", "measure", "n_sessions",
    "unit", "n", "mean", "sd", "ci_low", "ci_high", "t", "df", "p", "verdict",
)  # fmt: skip


def trial_table(project: Project, runs: Sequence[Run]) -> Table:
    codebook = read_toml("codebook.toml")
    factors = [name for run in runs for name in trials.factor_names(project, run.id)]
    rows = (row for run in runs for row in trials.each_trial(project, run.id))
    return Table(list(dict.fromkeys([*codebook, *factors])), rows, codebook)


def codebook_table(project: Project, runs: Sequence[Run]) -> Table:
    return Table.of([{"column": c, "meaning": m} for c, m in read_toml("codebook.toml").items()])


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


def summary_rows(cells: Sequence[data.Cell]) -> Iterator[Row]:
    for cell in cells:
        run = cell.run
        for measure in run.design.kind.measures:
            if (scores := cell.scores(measure)).empty:
                continue
            estimate, by_session = stats.estimate(scores), measure.unit == "session"
            low, high = estimate.interval or (None, None)
            row = {
                "run": run.id,
                "experiment": run.experiment,
                "subject": run.subject,
                "simulated": run.simulated,
                "pilot": run.pilot,
                "condition": cell.condition,
                "measure": measure.name,
                "n_sessions": estimate.n if by_session else int(cell.trials["session"].nunique()),
                "unit": measure.unit,
                "n": estimate.n,
                "mean": estimate.mean,
                "sd": estimate.sd,
                "ci_low": low,
                "ci_high": high,
            }
            if by_session:
                test = stats.compare_with(scores, CHANCE)
                row.update(t=test.t, df=test.df or None, p=test.p, verdict=test.verdict)
            yield row


def summary_table(project: Project, runs: Sequence[Run]) -> Table:
    return Table(
        SUMMARY, (row for r in runs for row in summary_rows(data.load(project, r).cells()))
    )


TABLES: dict[str, Callable[[Project, Sequence[Run]], Table]] = {
    "trials": trial_table,
    "summary": summary_table,
    "stimuli": stimulus_table,
    "codebook": codebook_table,
}
