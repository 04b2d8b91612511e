"""The example study: a built design, the papers' experiments, ARC tasks, a kept chart and a figure."""

from dataclasses import replace
from pathlib import Path

from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.templates import template
from puzzlebox.core.project import experiments, stimuli, subjects
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.publish.figures import arranging
from puzzlebox.core.publish.figures.kept import keep_chart, keep_figure
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import ChartSource, ProcedureSource, TaskSource
from puzzlebox.core.running import study
from puzzlebox.core.running.runner import run_queue
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.core.trials.grids.grid import unpacked
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.resources import read_toml

LAPSE = 0.2
PUZZLES = "Our own puzzles"
BANDIT = "Two-armed bandit"


def example_study(path: Path, on_progress: OnProgress = ignore_progress) -> None:
    """Its subjects are all simulated, and guess on one trial in five."""
    with replacing(path) as draft, study.new_study(draft) as project:
        editor = Editor(project)
        stimuli.add_task_set(editor, PUZZLES, _puzzles())
        plans = _plans()
        ran = {}
        for done, (name, (question, design, strategies)) in enumerate(plans.items()):
            on_progress(Progress("Simulating the example study", done, len(plans)))
            chosen = [_lapsing(editor, strategy) for strategy in strategies]
            experiments.add(editor, name, question, design, tuple(one.id for one in chosen))
            ran[name] = tuple(study.enqueue(project, name, design, chosen))
            run_queue(project)
        _add_figures(editor, ran[BANDIT])


def _plans() -> dict[str, tuple[str, Design, tuple[str, ...]]]:
    """An experiment's name -> its question, its design and its subjects' strategies."""
    n_term, premises, arc, bandit = map(
        template, ("n-term-paper", "premises-paper", "arc-paper", "bandit")
    )
    puzzles = arc.design.with_value("task_set", PUZZLES).with_value("prompting", "zero-shot")
    gaps = bandit.design.with_levels(
        "phases.1.trial_types.1.steps.1.outcomes.2.probability", [0.25, 0.6], ["Easy", "Hard"]
    )
    return {
        n_term.title: (
            n_term.question,
            n_term.design.changed(sessions=12),
            ("logical", "end-anchor", "random"),
        ),
        premises.title: (
            premises.question,
            premises.design.changed(sessions=6),
            ("logical", "end-anchor"),
        ),
        PUZZLES: ("Which of our own ARC tasks can be solved?", puzzles, ("random",)),
        BANDIT: (
            "Is the better option still found when the other pays nearly as often?",
            gaps.changed(sessions=12),
            ("win-stay-item", "q-chosen"),
        ),
    }


def _puzzles() -> list[Task]:
    tasks = []
    for name, entry in read_toml("example_puzzles.toml").items():
        *train, test = (
            Pair(*(unpacked(grid.replace(" ", "\n")) for grid in pair)) for pair in entry["pairs"]
        )
        tasks.append(Task(name, tuple(train), (test,), notes=entry["rule"]))
    return tasks


def _lapsing(editor: Editor, strategy: str) -> SubjectEntry:
    name, spec = STRATEGIES[strategy].title, SimulatedSpec(strategy=strategy, lapse=LAPSE)
    for subject in subjects.all_subjects(editor.project):
        if subject.name == name:
            subjects.save(editor, changed := replace(subject, spec=spec))
            return changed
    return subjects.add(editor, name, spec)


def _add_figures(editor: Editor, runs: tuple[int, ...]) -> None:
    by_condition = ChartSource(chart=ChartSpec(x="condition", colour="subject"), runs=runs)
    curve = ChartSpec(
        x="trial_in_phase", colour="subject", mark="lines", where={"condition": ("Easy",)}
    )
    keep_chart(editor, None, "Choice by condition and subject", by_condition)
    figure = Recipe.of(ProcedureSource(run=runs[0]), name="The bandit")
    for source in (by_condition, ChartSource(chart=curve, runs=runs)):
        figure = arranging.added(figure, source)
    diagram, bars, _ = (panel.id for panel in figure.panels)
    figure = arranging.moved(figure, bars, "right", diagram)
    keep_figure(editor, None, figure)
    task = TaskSource(task_set=PUZZLES, task=next(iter(read_toml("example_puzzles.toml"))))
    keep_figure(editor, None, Recipe.of(task, name="A puzzle of our own"))
