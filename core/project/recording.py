"""Write sessions and trials as they finish, and read them back to resume."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from puzzlebox.core.design.session import EndReason, Session
from puzzlebox.core.project.claims import Claim
from puzzlebox.core.project.file import ChangedFileError, Project, Row
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.project.trial_rows import record_of, row_of
from puzzlebox.core.project.values import now, to_json, user_name
from puzzlebox.core.trials.recorded import Record
from puzzlebox.models.base.errors import PuzzleboxError


class SessionEvent(NamedTuple):
    """A finished trial, or with no record the end of a session."""

    condition: str
    session: int
    instructions: str
    record: Record | None
    ended: EndReason | None
    time: str

    @classmethod
    def of(cls, session: Session, record: Record | None) -> "SessionEvent":
        return cls(
            session.condition.name,
            session.number,
            session.instructions,
            record,
            session.ended,
            now(),
        )


class OlderCopyError(ChangedFileError):
    def __init__(self, project: Project) -> None:
        super().__init__(
            f"An older copy was put in the place of {project.path.name} while this run was going on."
        )


def _newest_trial(project: Project, run_id: int) -> int:
    return int(project.value("select ifnull(max(id), 0) from trials where run_id = ?", run_id))


def check_nothing_is_lost(project: Project, claim: Claim) -> None:
    heard = project.value("select heartbeat_at from launches where id = ?", claim.launch_id)
    if heard != claim.heartbeat_at or _newest_trial(project, claim.run.id) < claim.newest_trial:
        raise OlderCopyError(project)


def requested_state(project: Project, claim: Claim) -> RunState | None:
    """What the user has asked of a run. Raises if the claim on it has been lost."""
    check_nothing_is_lost(project, claim)
    sql = "select requested_state from runs where id = ? and launch_id = ?"
    for row in project.query(sql, claim.run.id, claim.launch_id):
        return None if row["requested_state"] is None else RunState(row["requested_state"])
    raise PuzzleboxError("Another process has taken this run over.")


def commit(project: Project, claim: Claim, events: Sequence[SessionEvent], message: str) -> None:
    """Save finished trials, what the run is busy with, and a heartbeat, all or nothing."""
    with project.writing():
        requested_state(project, claim)
        append(project, claim.run.id, claim.launch_id, events)
        project.update("runs", claim.run.id, message=message)
        saved = now(), _newest_trial(project, claim.run.id)
        project.update("launches", claim.launch_id, heartbeat_at=saved[0])
    claim.heartbeat_at, claim.newest_trial = saved


def append(
    project: Project, run_id: int, launch_id: int | None, events: Sequence[SessionEvent]
) -> None:
    """In a few statements however many the events, so that a fast subject is not held up."""
    with project.writing():
        ids = _session_ids(project, run_id, events)
        rows = []
        for event in events:
            if event.record:
                row = row_of(event.record)
                row["run_id"] = run_id
                row["session_id"] = ids[event.condition, event.session]
                row["launch_id"] = launch_id
                row["finished_at"] = event.time
                rows.append(row)
        project.insert_all("trials", rows)
        endings = [(ids[e.condition, e.session], e.time, e.ended) for e in events if e.ended]
        project.query(
            "update sessions set ended_at = json_extract(e.value, '$[1]'), "
            "end_reason = json_extract(e.value, '$[2]') "
            "from json_each(?) e where sessions.id = json_extract(e.value, '$[0]')",
            to_json(endings),
        )
        if _has_gaps(project, [n for n, _, reason in endings if reason is EndReason.COMPLETED]):
            raise OlderCopyError(project)


def _has_gaps(project: Project, session_ids: Sequence[int]) -> bool:
    sql = (
        "select 1 from trials where session_id in (select value from json_each(?)) "
        "group by session_id having count(*) < max(number) limit 1"
    )
    return bool(session_ids and project.value(sql, to_json(session_ids)))


def _session_ids(
    project: Project, run_id: int, events: Sequence[SessionEvent]
) -> dict[tuple[str, int], int]:
    """(condition, number) -> id, for the events' sessions. New ones are added."""
    first: dict[tuple[str, int], SessionEvent] = {}
    for event in events:
        first.setdefault((event.condition, event.session), event)

    def known() -> dict[tuple[str, int], int]:
        listed = project.value(
            "select json_group_array(json_array(k.key, s.id)) from json_each(?) k cross join "
            "sessions s on s.run_id = ? and s.condition = json_extract(k.value, '$[0]') "
            "and s.number = json_extract(k.value, '$[1]')",
            to_json(keys := list(first)),
            run_id,
        )
        return {keys[index]: session_id for index, session_id in json.loads(listed)}

    begun = known()
    new = [_session_columns(run_id, event) for key, event in first.items() if key not in begun]
    project.insert_all("sessions", new)
    return known() if new else begun


def _session_columns(run_id: int, first: SessionEvent) -> Row:
    seconds = first.record.response.seconds if first.record else 0
    began = datetime.fromisoformat(first.time) - timedelta(seconds=seconds)
    return {
        "run_id": run_id,
        "condition": first.condition,
        "number": first.session,
        "instructions": first.instructions,
        "started_at": began.isoformat(timespec="milliseconds"),
        "experimenter": user_name(),
    }


def record_subject(
    project: Project, claim: Claim, identity: Mapping[str, Any], conditions: Mapping[str, Any]
) -> None:
    with project.writing():
        if claim.run.identity is None:
            project.update("runs", claim.run.id, subject_identity=to_json(identity))
        project.update("launches", claim.launch_id, conditions=to_json(conditions))


def session_endings(project: Project, run_id: int) -> dict[tuple[str, int], bool]:
    """(condition, number) -> whether it has ended, for each session that has begun."""
    sql = "select condition, number, end_reason is not null from sessions where run_id = ?"
    rows = project.tuples(sql, run_id)
    return {(condition, number): bool(ended) for condition, number, ended in rows}


def stored_trials(project: Project, run_id: int, condition: str, number: int) -> Iterator[Record]:
    """A session's trials as they were first read, since that is what decided its course."""
    rows = project.query(
        "select t.* from trials t join sessions s on s.id = t.session_id "
        "where s.run_id = ? and s.condition = ? and s.number = ? order by t.number",
        run_id,
        condition,
        number,
    )
    return map(record_of, rows)
