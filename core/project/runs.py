"""Runs, which are also the queue."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

from puzzlebox.core.design.conditions import Condition
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import Plan, Planned
from puzzlebox.core.design.session import EndReason
from puzzlebox.core.design.subject_kinds import check_can_see, read_spec
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.project.values import now, to_json
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.spec import SubjectSpec


class RunState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    INTERRUPTED = "interrupted"  # its process died
    FAILED = "failed"
    STOPPED = "stopped"  # for good, by the user
    FINISHED = "finished"


RESUMABLE = (RunState.PAUSED, RunState.INTERRUPTED, RunState.FAILED)


@dataclass(frozen=True)
class Run:
    id: int
    experiment: str
    subject: str
    subject_kind: str
    colour: int
    pilot: bool
    sessions: int
    state: RunState
    message: str
    requested_state: RunState | None
    fingerprint: str
    design_json: str
    plan_json: str
    settings_json: str
    identity_json: str | None

    @cached_property
    def design(self) -> Design:
        return Design.checked(json.loads(self.design_json))

    @cached_property
    def plan(self) -> dict[str, Planned]:
        return {name: Planned(**planned) for name, planned in json.loads(self.plan_json).items()}

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        return FrozenDesign(self.design, Stimuli(), self.condition_names).conditions

    @property
    def condition_names(self) -> dict[str, str]:
        return {planned.id: name for name, planned in self.plan.items()}

    @cached_property
    def spec(self) -> SubjectSpec:
        return read_spec(self.subject_kind, json.loads(self.settings_json))

    @property
    def identity(self) -> dict[str, Any] | None:
        return json.loads(self.identity_json) if self.identity_json else None

    @property
    def planned_trials(self) -> int:
        return self.sessions * sum(planned.trials for planned in self.plan.values())

    @property
    def simulated(self) -> bool:
        return self.subject_kind == "simulated"

    @property
    def by_person(self) -> bool:
        return self.subject_kind == "person"

    @property
    def can_go_on(self) -> bool:
        """A run imported from a file has trials but no procedure behind them."""
        return bool(self.fingerprint)

    @property
    def label(self) -> str:
        """The subject's name, marked so that it is never taken for real data."""
        marks = [
            mark
            for mark, applies in (("simulated", self.simulated), ("pilot", self.pilot))
            if applies
        ]
        return f"{self.subject} ({', '.join(marks)})" if marks else self.subject


SELECT = """select id, experiment, subject, subject_kind, colour, pilot, sessions, state,
    message, requested_state, fingerprint, design as design_json, plan as plan_json,
    subject_settings as settings_json, subject_identity as identity_json from runs"""


def all_runs(project: Project) -> list[Run]:
    """In queue order."""
    return [_run(row) for row in project.query(f"{SELECT} order by position, id")]


def waiting(project: Project) -> list[Run]:
    rows = project.query(f"{SELECT} where state = ? order by position, id", RunState.WAITING)
    return [_run(row) for row in rows]


def get(project: Project, run_id: int) -> Run:
    for row in project.query(f"{SELECT} where id = ?", run_id):
        return _run(row)
    raise PuzzleboxError(f"The project has no run {run_id}.")


def _run(row: Row) -> Run:
    typed: Row = {
        "pilot": bool(row["pilot"]),
        "state": RunState(row["state"]),
        "requested_state": row["requested_state"] and RunState(row["requested_state"]),
    }
    return Run(**(row | typed))


def frozen_design(project: Project, run: Run) -> FrozenDesign:
    sql = (
        "select f.stimuli from frozen_stimuli f join runs r on r.stimuli = f.sha256 where r.id = ?"
    )
    return FrozenDesign(
        run.design, Stimuli.from_json(project.value(sql, run.id)), run.condition_names
    )


def as_run(design: Design, plan: Plan, spec: SubjectSpec) -> Design:
    """With what was left automatic decided for this subject."""
    how = design.responding
    if FormatKind.CHOICE not in plan.formats:  # any other answer can only be written
        how = how.changed(responses="free")
    elif how.responses == "automatic":
        how = how.changed(responses=spec.default_responses)
    if how.thinking == "automatic":
        how = how.changed(thinking="model" if FormatKind.GRID in plan.formats else "off")
    design = design.changed(responding=how)
    # A local model that is steered to its answer has no turn to think in.
    is_steered = all(condition.responding.is_steered for condition in design.conditions())
    if how.thinking == "model" and is_steered and spec.kind == "local":
        return design.changed(responding=how.changed(thinking="off"))
    return design


def enqueue(
    project: Project,
    experiment: str,
    frozen: FrozenDesign,
    plan: Plan,
    subject: SubjectEntry,
    pilot: bool = False,
) -> int:
    """Freeze a design and a subject as a waiting run."""
    if plan.picture:
        check_can_see(subject.name, subject.spec)
    design = as_run(frozen.design, plan, subject.spec)
    stimuli = frozen.stimuli.to_json()
    digest = hashlib.sha256(stimuli.encode(errors="replace")).hexdigest()
    with project.writing():
        project.query("insert or ignore into frozen_stimuli values (?, ?)", digest, stimuli)
        row = {
            "experiment": experiment,
            "design": design.model_dump_json(),
            "stimuli": digest,
            "plan": to_json({name: p.model_dump() for name, p in plan.conditions.items()}),
            "fingerprint": plan.fingerprint,
            "subject": subject.name,
            "subject_kind": subject.spec.kind,
            "subject_settings": subject.spec.model_dump_json(),
            "colour": subject.colour,
            "pilot": pilot,
            "sessions": design.sessions,
            "created_at": now(),
            "position": project.value("select coalesce(max(position), 0) + 1 from runs"),
            "state": RunState.WAITING if subject.spec.places() else RunState.PAUSED,
        }
        return project.insert("runs", row)


def end_open_sessions(project: Project, run_id: int) -> None:
    sql = "update sessions set ended_at = ?, end_reason = ? where run_id = ? and ended_at is null"
    project.query(sql, now(), EndReason.STOPPED, run_id)


def request(project: Project, run_id: int, state: RunState, message: str = "") -> None:
    """Pause or stop a run: at once if nothing holds it, and otherwise by asking its worker."""
    with project.writing():
        current = get(project, run_id).state
        if current == RunState.RUNNING:
            project.update("runs", run_id, requested_state=state)
        elif current not in (RunState.FINISHED, RunState.STOPPED):
            project.update("runs", run_id, state=state, message=message)
            if state == RunState.STOPPED:
                end_open_sessions(project, run_id)


def resume(project: Project, run_id: int) -> None:
    with project.writing():
        if get(project, run_id).state in RESUMABLE:
            project.update("runs", run_id, state=RunState.WAITING, message="")


def move(project: Project, run_id: int, step: int) -> None:
    """Swap a waiting run with its neighbour in the queue."""
    with project.writing():
        rows = project.query(
            "select id, position from runs where state = ? order by position", RunState.WAITING
        )
        for first, second in pairwise(rows if step > 0 else rows[::-1]):
            if first["id"] == run_id:
                project.update("runs", first["id"], position=second["position"])
                project.update("runs", second["id"], position=first["position"])


def add_sessions(project: Project, run_id: int, more: int) -> None:
    """Sessions depend on their number alone, so this gives what a longer run would have."""
    with project.writing():
        run = get(project, run_id)
        if run.state == RunState.RUNNING:
            raise PuzzleboxError("Pause the run before adding sessions to it.")
        total = run.design.changed(sessions=run.sessions + more).sessions
        project.update("runs", run_id, sessions=total, state=RunState.PAUSED, message="")


def delete(project: Project, run_id: int) -> None:
    with project.writing():
        if get(project, run_id).state == RunState.RUNNING:
            raise PuzzleboxError("Pause or stop the run before deleting it.")
        project.query("delete from runs where id = ?", run_id)
        project.query("delete from frozen_stimuli where sha256 not in (select stimuli from runs)")


@dataclass(frozen=True)
class Launch:
    """One start or resume of a run."""

    started_at: str
    heartbeat_at: str  # also when it ended
    versions: Mapping[str, str]
    conditions: Mapping[str, Any]  # what the subject said of how it was running


def launches(project: Project, run_id: int) -> list[Launch]:
    sql = "select started_at, heartbeat_at, versions, conditions from launches where run_id = ?"
    return [
        Launch(started, heard, json.loads(versions), json.loads(conditions))
        for started, heard, versions, conditions in project.tuples(f"{sql} order by id", run_id)
    ]
