"""Write sessions and trials as they finish, and read them back to resume."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from puzzlebox.core.design.session import Record, Session, Stored
from puzzlebox.core.paradigms.base import Outcome
from puzzlebox.core.project.claims import Claim
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.values import (
    answer_text,
    now,
    read_answer,
    shown_text,
    to_json,
    user_name,
)
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.subject import split_reasoning


@dataclass(frozen=True, slots=True)
class SessionEvent:
    """A finished trial, or with no record the end of a session."""

    condition: str
    session: int
    instructions: str
    record: Record | None
    ended: str | None
    time: str

    @classmethod
    def of(cls, session: Session, record: Record | None) -> "SessionEvent":
        return cls(
            session.condition, session.number, session.instructions, record, session.ended, now()
        )


def requested_state(project: Project, claim: Claim) -> str | None:
    """What the user has asked of a run. Raises if the claim on it has been lost."""
    sql = "select requested_state from runs where id = ? and launch_id = ?"
    for row in project.query(sql, claim.run.id, claim.launch_id):
        return None if row["requested_state"] is None else str(row["requested_state"])
    raise PuzzleboxError("Another process has taken this run over.")


def commit(project: Project, claim: Claim, entries: Sequence[SessionEvent], message: str) -> None:
    """Save finished trials, what the run is busy with, and a heartbeat, all or nothing."""
    with project.writing():
        requested_state(project, claim)
        append(project, claim.run.id, claim.launch_id, entries)
        project.update("runs", claim.run.id, message=message)
        project.update("launches", claim.launch_id, heartbeat_at=now())


def append(
    project: Project, run_id: int, launch_id: int | None, entries: Sequence[SessionEvent]
) -> None:
    """In a few statements however many the entries, so that a fast subject is not held up."""
    with project.writing():
        ids = _session_ids(project, run_id, entries)
        rows = [
            {
                "run_id": run_id,
                "session_id": ids[entry.condition, entry.session],
                "launch_id": launch_id,
                "finished_at": entry.time,
                **_columns(entry.record),
            }
            for entry in entries
            if entry.record
        ]
        project.insert_all("trials", rows)
        endings = [(ids[e.condition, e.session], e.time, e.ended) for e in entries if e.ended]
        project.query(
            "update sessions set ended_at = json_extract(e.value, '$[1]'), "
            "end_reason = json_extract(e.value, '$[2]') "
            "from json_each(?) e where sessions.id = json_extract(e.value, '$[0]')",
            to_json(endings),
        )


def _session_ids(
    project: Project, run_id: int, entries: Sequence[SessionEvent]
) -> dict[tuple[str, int], int]:
    """(condition, number) -> id, for the entries' sessions. New ones are added."""
    first: dict[tuple[str, int], SessionEvent] = {}
    for entry in entries:
        first.setdefault((entry.condition, entry.session), entry)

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
    new = [_session_columns(run_id, entry) for key, entry in first.items() if key not in begun]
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


def _columns(record: Record) -> Row:
    trial, response, outcome = record.trial, record.response, record.outcome
    chances = response.probabilities
    return {
        "number": record.number,
        "phase": trial.phase,
        "factors": to_json(trial.factors),
        "prompt": trial.prompt,
        "options": to_json(trial.options),
        "shown": shown_text(trial.shown) if trial.options else "{}",
        "expected": answer_text(trial.expected),
        "seed": record.seed,
        "reply": response.text,
        "reasoning": response.reasoning or split_reasoning(response.text)[0],
        "stop_reason": response.stop,
        "status": outcome.status,
        "choice": answer_text(outcome.choice),
        "correct": outcome.correct,
        "feedback": record.feedback,
        "acknowledgement": record.acknowledgement,
        "in_history": record.kept,
        "probabilities": to_json(chances) if chances else None,
        "p_correct": chances[trial.options.index(str(trial.expected))] if chances else None,
        "option_share": response.option_share,
        "prompt_tokens": response.prompt_tokens,
        "reply_tokens": response.reply_tokens,
        "seconds": response.seconds,
        "details": to_json(response.details) if response.details else "{}",
    }


def record_subject(
    project: Project, claim: Claim, identity: Mapping[str, Any], conditions: Mapping[str, Any]
) -> None:
    with project.writing():
        if claim.run.identity is None:
            project.update("runs", claim.run.id, subject_identity=to_json(identity))
        project.update("launches", claim.launch_id, conditions=to_json(conditions))


def session_endings(project: Project, run_id: int) -> dict[tuple[str, int], str | None]:
    """(condition, number) -> why it ended, for each session that has begun."""
    rows = project.query("select * from sessions where run_id = ?", run_id)
    return {(row["condition"], row["number"]): row["end_reason"] for row in rows}


def stored_trials(project: Project, run_id: int, condition: str, number: int) -> list[Stored]:
    """A session's trials as they were first read, since that is what decided its course."""
    rows = project.query(
        "select t.* from trials t join sessions s on s.id = t.session_id "
        "where s.run_id = ? and s.condition = ? and s.number = ? order by t.number",
        run_id,
        condition,
        number,
    )
    stored = []
    for row in rows:
        choice = read_answer(row["choice"], is_grid=row["options"] == "[]")
        outcome = Outcome(
            row["status"], choice, None if row["correct"] is None else bool(row["correct"])
        )
        said = row["feedback"], row["acknowledgement"]
        stored.append(Stored(row["number"], row["prompt"], row["reply"], outcome, *said))
    return stored
