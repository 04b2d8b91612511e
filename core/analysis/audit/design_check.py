"""Before a run: which shortcuts would pass the main test, and how much power it has."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import always_right, preferring, rehearse
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.core.strategies.memory import Memory
from puzzlebox.core.strategies.observer import Follower
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.strategies.shortcuts import SHORTCUTS
from puzzlebox.core.strategies.subject import shortcut_chances
from puzzlebox.core.trials.measures import Measure
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.base.units import some_text

SESSIONS = 60  # more than most runs have, so that a shortcut that is merely lucky is not named
MOST_TRIALS = 5000  # of one condition; long sessions are played fewer times


@dataclass(frozen=True)
class Pass:
    """A shortcut that scores above chance on the main test."""

    strategy: str
    accuracy: float
    conditions: list[str]  # in which it does
    defeated_by: list[str]  # the design's own conditions in which it fails and the rule does not
    control: str | None  # failing those, a ready control that would defeat it
    fails_in: Sequence[str] = ()  # in a built design, where no one knows if the rule passes there

    @property
    def verdict(self) -> str:
        if self.fails_in:
            return "fails in some conditions"
        return "controlled" if self.defeated_by else "not controlled"

    @property
    def title(self) -> str:
        return SHORTCUTS[self.strategy].title


@dataclass(frozen=True)
class DesignCheck:
    measure: Measure
    passes: list[Pass]
    checked: int
    power: dict[float, float]  # true accuracy -> the chance of detecting it


@dataclass(frozen=True)
class Played:
    measure: Measure
    trials: float  # of the main test in a session
    chance: float
    passing: dict[str, float]  # strategy -> its accuracy


def play(
    frozen: FrozenDesign, condition: str, names: Sequence[str], on_progress: OnProgress
) -> Played:
    """Each strategy's expected accuracy, after the history of a subject who is always right."""
    measures = frozen.descriptions[condition].measures
    ways = {  # a free choice may decide whether the test is reached at all
        script: [record.trial for _, record in rehearse(frozen, condition, 1, script)]
        for script in (always_right, preferring(min), preferring(max))
    }
    script = max(ways, key=lambda one: sum(map(measures[0].counts, ways[one])))
    first = ways[script]
    measure = next((m for m in measures if any(m.counts(trial) for trial in first)), measures[0])
    scores: dict[str, list[float]] = {name: [] for name in names}
    for number in range(1, min(SESSIONS, max(MOST_TRIALS // max(len(first), 1), 12)) + 1):
        on_progress(Progress(f"Playing the shortcuts on {condition}"))
        follower, chances = Follower(Memory), defaultdict(list)
        for request, record in rehearse(frozen, condition, number, script):
            side = record.trial.right_position
            if side is not None and measure.counts(record.trial):
                memory = follower.observer_for(request)
                for name in names:
                    chances[name].append(
                        shortcut_chances(SHORTCUTS[name].rule, memory, request)[side]
                    )
        for name, session in chances.items():
            scores[name].append(fmean(session))
    choices = [trial for trial in first if trial.right_position is not None]
    tested = [trial for trial in choices if measure.counts(trial)] or choices
    if not tested:
        raise PuzzleboxError(f"The condition “{condition}” has no choice with a right answer.")
    chance = fmean(1 / len(trial.response_format.labels) for trial in tested)
    passing = {
        name: fmean(values)
        for name, values in scores.items()
        if len(values) > 1
        and fmean(values) >= chance + stats.MARGIN
        and stats.p_above_zero([v - chance for v in values], 0.01) < 0.001
    }
    return Played(measure, len(tested), chance, passing)


def check(
    project: Project, design: Design, on_progress: OnProgress = ignore_progress
) -> DesignCheck | None:
    """None for a design that has no shortcuts, or whose main test is not of accuracy."""
    frozen = stimuli.freeze(project, design)
    frozen.check()
    description = next(iter(frozen.descriptions.values()))
    shortcuts = [name for name in description.shortcuts if not SHORTCUTS[name].needs_lists]
    if not (shortcuts and description.measures[0].is_accuracy):
        return None
    names = ["logical", *shortcuts]
    own = {
        condition: play(frozen, condition, names, on_progress) for condition in frozen.conditions
    }

    @cache
    def with_control(name: str) -> Played | None:
        with suppress(PuzzleboxError):  # this design may leave no room for it
            extended = design.with_control(name, design.ready_controls()[name])
            return play(stimuli.freeze(project, extended), name, names, on_progress)
        return None

    def defeats(played: Played | None, shortcut: str) -> bool:
        if played is None or shortcut in played.passing:
            return False
        return "logical" in played.passing

    passes = []
    for name in shortcuts:
        if passed := {
            c: played.passing[name] for c, played in own.items() if name in played.passing
        }:
            defeated = [condition for condition, played in own.items() if defeats(played, name)]
            ready = (
                c
                for c in design.ready_controls()
                if not defeated and defeats(with_control(c), name)
            )
            others = [c for c in own if c not in passed and description.rule is TaskRule.OWN]
            passes.append(
                Pass(
                    name, fmean(passed.values()), list(passed), defeated, next(ready, None), others
                )
            )
    main = next(iter(own.values()))
    accuracies = [round(main.chance + gain, 2) for gain in (0.1, 0.2) if main.chance + gain < 1]
    power = {
        a: stats.power(a, design.sessions, main.trials, main.chance)
        for a in accuracies
        if not main.measure.over_items
    }
    return DesignCheck(
        main.measure, sorted(passes, key=lambda p: bool(p.defeated_by)), len(shortcuts), power
    )


def pass_text(found: Pass, conditions: int) -> str:
    if len(found.conditions) < conditions:
        where = f" in: {some_text(found.conditions, 3, '; ')}"
    else:
        where = " over all the conditions" if conditions > 1 else ""
    score = decimal(found.accuracy) + (" on average" if len(found.conditions) > 1 else "")
    text = f"{SHORTCUTS[found.strategy].about} It would score {score}{where}."
    if found.defeated_by:
        return f"{text} It fails in: {some_text(found.defeated_by, 3, '; ')}."
    if found.fails_in:
        return (
            f"{text} It fails in: {some_text(found.fails_in, 3, '; ')}. That controls for it "
            "only if the ability under test could still pass there."
        )
    return text if found.control else f"{text} No ready control defeats it."


def power_text(result: DesignCheck, sessions: int) -> str:
    if result.measure.over_items:
        return "The test is over items, so its power depends on how many there are, and not on sessions."
    if not result.power:
        return "Chance is too high for any accuracy to be told from it."
    if sessions < 2:
        return "One session allows no test against chance."
    parts = [
        f"of {decimal(accuracy)} in {power:.0%} of studies"
        for accuracy, power in result.power.items()
    ]
    return (
        f"{sessions:,} sessions would detect a true accuracy {', and '.join(parts)}, if sessions "
        "differ so much that, around a mean of .50, two in three lie between .27 and .73."
    )
