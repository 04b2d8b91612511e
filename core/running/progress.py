"""How far a run has come, kept up to date by reading only its new trials."""

import time
from collections import deque
from dataclasses import dataclass, field

from puzzlebox.core.design.design import ONLY_CONDITION
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.runs import Run
from puzzlebox.models.base.units import duration_text

RECENT = 12
MOST_POINTS = 200


@dataclass(frozen=True)
class Snapshot:
    run: Run
    facts: list[str]
    share_done: float
    points: list[tuple[int, int]]  # (trials, correct responses) so far
    chance: float | None
    recent: list[Row]


@dataclass
class Tracker:
    """One thread at a time may call `update`."""

    done: int = 0
    answered: int = 0
    correct: int = 0
    _last_id: int = 0
    _points: list[tuple[int, int]] = field(default_factory=lambda: [(0, 0)])
    _stride: int = 1
    _pace: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=2000))
    _frozen: FrozenDesign | None = None

    def update(self, project: Project, run: Run) -> Snapshot:
        before = self.done
        for rows in trials.chunks(project, run.id, ("id", "correct"), self._last_id):
            for row in rows:
                self.done += 1
                self.answered += row["correct"] is not None
                self.correct += row["correct"] == 1
                if self.done % self._stride == 0:
                    self._points.append((self.done, self.correct))
            self._last_id = rows[-1]["id"]
            while len(self._points) > MOST_POINTS:
                self._points, self._stride = self._points[::2], self._stride * 2
        if run.state != runs.RUNNING:
            self._pace.clear()
        elif self.done > before:
            self._pace.append((time.monotonic(), self.done))
        recent = trials.latest(project, run.id, RECENT)
        self._add_inputs(project, run, recent)
        share = 1.0 if run.state == runs.FINISHED else self.done / max(run.planned_trials, 1)
        sizes = {len(row["options"]) for row in recent}
        chance = 1 / max(sizes) if len(sizes) == 1 and max(sizes) else None
        points = [*self._points, (self.done, self.correct)]
        return Snapshot(run, self._facts(run, recent), share, points, chance, recent)

    def _add_inputs(self, project: Project, run: Run, recent: list[Row]) -> None:
        for row in recent:
            if "task_id" in row:
                self._frozen = self._frozen or runs.frozen_design(project, run)
                task = self._frozen.tasks_by_name(row["condition"])[row["task_id"]]
                row["input"] = task.test[row["test"]].input

    def _facts(self, run: Run, recent: list[Row]) -> list[str]:
        facts = []
        if recent and run.state != runs.FINISHED:
            last = recent[-1]
            facts.append(f"Session {last['session']} of {run.sessions}")
            facts += [last["condition"]] if last["condition"] != ONLY_CONDITION else []
            facts.append(
                f"{last['phase'].capitalize()}, trial {last['trial']} of "
                f"{run.plan[last['condition']].trials}"
            )
        planned = "" if run.state == runs.FINISHED else f" of {run.planned_trials:,}"
        facts.append(f"{self.done:,}{planned} trials")
        if self.answered:
            facts.append(f"{self.correct / self.answered:.0%} correct")
        if self.done > self.answered:
            facts.append(f"{self.done - self.answered:,} without an answer")
        if len(self._pace) > 1 and self._pace[-1][0] - self._pace[0][0] > 3:
            (start, first), (end, latest) = self._pace[0], self._pace[-1]
            facts.append(
                "about "
                f"{duration_text((run.planned_trials - latest) * (end - start) / (latest - first))} left"
            )
        return facts
