"""How far a run has come, kept up to date by reading only its new trials."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.project.trials import Score
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.models.base.units import duration_text, points_text

RECENT = 12
MOST_POINTS = 200


class Totals(NamedTuple):
    """Of a run's trials so far."""

    trials: int = 0
    answered: int = 0
    scored: int = 0  # answered, and with a right answer
    correct: int = 0
    points: float | None = None

    def plus(self, score: Score) -> "Totals":
        return Totals(
            self.trials + 1,
            self.answered + score.answered,
            self.scored + (score.correct is not None),
            self.correct + bool(score.correct),
            self.points if score.points is None else (self.points or 0) + score.points,
        )


@dataclass(frozen=True)
class Snapshot:
    run: Run
    facts: list[str]
    share_done: float
    course: list[Totals]  # at even steps from the start, and now
    recent: list[tuple[RecordedTrial, str]]  # each with its item


def _conditions_now(project: Project, run: Run) -> Mapping[str, Any]:
    is_running = run.state is RunState.RUNNING and not run.by_person
    return runs.launches(project, run.id)[-1].conditions if is_running else {}


@dataclass
class Tracker:
    """One thread at a time may call `update`."""

    totals: Totals = field(default_factory=Totals)
    _last_id: int = 0
    _course: list[Totals] = field(default_factory=lambda: [Totals()])
    _stride: int = 1
    _pace: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=2000))
    _frozen: FrozenDesign | None = None

    def update(self, project: Project, run: Run) -> Snapshot:
        before = self.totals.trials
        for score in trials.scores(project, run.id, self._last_id):
            self._count(score)
        done = self.totals.trials
        if run.state is not RunState.RUNNING:
            self._pace.clear()
        elif done > before:
            self._pace.append((time.monotonic(), done))
        self._frozen = self._frozen or runs.frozen_design(project, run)
        recent = trials.latest(project, run.id, RECENT)
        items = [self._frozen.descriptions[one.condition].item_of(one.trial) for one in recent]
        return Snapshot(
            run,
            self._facts(run, recent, _conditions_now(project, run)),
            1.0 if run.state is RunState.FINISHED else done / max(run.planned_trials, 1),
            [*self._course, self.totals],
            list(zip(recent, items, strict=True)),
        )

    def _count(self, score: Score) -> None:
        self.totals = self.totals.plus(score)
        self._last_id = score.id
        if self.totals.trials % self._stride == 0:
            self._course.append(self.totals)
        if len(self._course) > MOST_POINTS:
            self._course = self._course[::2]
            self._stride *= 2

    def _facts(
        self, run: Run, recent: Sequence[RecordedTrial], conditions: Mapping[str, Any]
    ) -> list[str]:
        facts = []
        totals = self.totals
        is_finished = run.state is RunState.FINISHED
        if cards := conditions.get("cards"):
            facts.append(f"On {' and '.join(cards)}")
        if (at_once := conditions.get("sessions_at_once", 1)) > 1:
            facts.append(f"Up to {at_once} sessions at once")
        elif recent and not is_finished:
            last = recent[-1]
            facts.append(f"Session {last.session} of {run.sessions}")
            if last.condition != ONLY_CONDITION:
                facts.append(last.condition)
            most = run.plan[last.condition].trials
            facts.append(f"{last.trial.phase.capitalize()}, trial {last.record.number} of {most}")
        planned = "" if is_finished else f" of {run.planned_trials:,}"
        facts.append(f"{totals.trials:,}{planned} trials")
        if totals.scored:
            facts.append(f"{totals.correct / totals.scored:.0%} correct")
        if totals.points is not None:
            facts.append(points_text(totals.points))
        if totals.trials > totals.answered:
            facts.append(f"{totals.trials - totals.answered:,} without an answer")
        if len(self._pace) > 1 and self._pace[-1][0] - self._pace[0][0] > 3:
            (start, first), (end, latest) = self._pace[0], self._pace[-1]
            seconds = (run.planned_trials - latest) * (end - start) / (latest - first)
            facts.append(f"about {duration_text(seconds)} left")
        return facts
