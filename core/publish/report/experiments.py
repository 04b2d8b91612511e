"""The runs of a report, gathered into experiments that one Methods section is true of."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.naming import all_cells, subject_names
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.charts.levels import SUBJECT
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.figures.kept import study_looks
from puzzlebox.core.publish.figures.looks import Look, Looks
from puzzlebox.core.publish.figures.wording import MARKS
from puzzlebox.models.base.progress import OnProgress, ignore_progress


def listed(names: Sequence[str]) -> str:
    """With semicolons between names that have commas of their own."""
    *most, last = names
    between = "; " if any("," in name for name in names) else ", "
    return f"{between.join(most)}{';' if between == '; ' else ''} and {last}" if most else last


def in_mid_sentence(text: str) -> str:
    return text[0].lower() + text[1:]


@dataclass(frozen=True)
class Experiment:
    name: str
    frozen: FrozenDesign
    runs: Sequence[Run]
    cells: Sequence[Cell]  # none for a run whose every session is excluded

    @property
    def was_run_here(self) -> bool:
        return self.runs[0].can_go_on

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the subjects, by their runs' ids."""
        return subject_names(self.runs)

    def cells_of(self, run: Run) -> list[Cell]:
        return [cell for cell in self.cells if cell.run.id == run.id]

    def of_each(self, describe: Callable[[Run], Sequence[str]]) -> list[str]:
        """Each sentence once, with the subjects that it is true of unless it is true of all."""
        said: dict[str, list[str]] = defaultdict(list)
        for run in self.runs:
            for sentence in dict.fromkeys(filter(None, describe(run))):
                said[sentence].append(self.names[run.id])
        groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for sentence, who in said.items():
            groups[tuple(who)].append(sentence)
        return [
            " ".join(own)
            if len(who) == len(self.runs)
            else f"For {listed(who)}: {in_mid_sentence(' '.join(own))}"
            for who, own in sorted(groups.items(), key=lambda entry: len(entry[0]) < len(self.runs))
        ]


def _version(table: TrialTable) -> object:
    """What must be the same for runs to share a description of their procedure."""
    run, design = table.run, table.run.design
    if not run.can_go_on:
        return run.experiment, design.paradigm
    settings = [(name, one.settings) for name, one in table.frozen.conditions.items()]
    return (
        run.experiment,
        settings,
        design.factors,
        design.controls,
        design.seed,
        table.frozen.stimuli,
    )


def _name(tables: Sequence[TrialTable], counts: Mapping[str, int]) -> str:
    name = tables[0].run.experiment
    if counts[name] == 1:
        return name
    numbers = [str(table.run.id) for table in tables]
    noun = "runs" if len(numbers) > 1 else "run"
    return f"{name} ({noun} {listed(numbers)})"


def _renamed(run: Run, looks: Looks) -> Run:
    """With the name that its subject has in the study's figures."""
    name = MARKS.sub("", looks.levels.get(run.label, Look()).name or "").strip()
    return replace(run, subject=name) if name else run


def experiments_in(
    project: Project, chosen: Sequence[Run], on_progress: OnProgress = ignore_progress
) -> list[Experiment]:
    """One that was edited between its runs counts as two. Runs without a trial are left out."""
    versions: list[object] = []
    groups: dict[int, list[TrialTable]] = defaultdict(list)
    looks = study_looks(project).get(SUBJECT, Looks())
    for run in chosen:
        table = trial_table.load(project, _renamed(run, looks), None, on_progress)
        if len(table.rows):
            if (version := _version(table)) not in versions:
                versions.append(version)
            groups[versions.index(version)].append(table)
    counts = Counter(tables[0].run.experiment for tables in groups.values())
    return [
        Experiment(
            _name(tables, counts), tables[0].frozen, [one.run for one in tables], all_cells(tables)
        )
        for tables in groups.values()
    ]
