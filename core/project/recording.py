"""Write sessions and trials as they finish, and read them back to resume."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from puzzlebox.core.arc.grid import as_grid
from puzzlebox.core.paradigms.base import Answer, Outcome
from puzzlebox.core.project.file import Project, Row, now, to_json, user_name
from puzzlebox.core.project.runs import Claim
from puzzlebox.core.running.session import Record, Session, Stored
from puzzlebox.models.errors import PuzzleboxError
from puzzlebox.models.subject import Shown, split_reasoning


@dataclass(frozen=True, slots=True)
class Entry:
    """A finished trial, or with no record the end of a session."""

    condition: str
    session: int
    instructions: str
    record: Record | None
    ended: str | None
    time: str

    @classmethod
    def of(cls, session: Session, record: Record | None) -> "Entry":
        return cls(
            session.condition, session.number, session.instructions, record, session.ended, now()
        )


def answer_text(answer: Answer | None) -> str | None:
    """An option is stored as it is written, and a grid as JSON."""
    return answer if answer is None or isinstance(answer, str) else to_json(answer)


def read_answer(text: str | None, is_grid: bool) -> Answer | None:
    return as_grid(json.loads(text)) if text and is_grid else text


def requested_state(project: Project, claim: Claim) -> str | None:
    """What the user has asked of a run. Raises if the claim on it has been lost."""
    sql = "select requested_state from runs where id = ? and launch_id = ?"
    for row in project.query(sql, claim.run.id, claim.launch_id):
        return None if row["requested_state"] is None else str(row["requested_state"])
    raise PuzzleboxError("Another process has taken this run over.")


def commit(project: Project, claim: Claim, entries: Sequence[Entry], message: str) -> None:
    """Save finished trials, what the run is busy with, and a heartbeat, all or nothing."""
    with project.writing():
        requested_state(project, claim)
        append(project, claim.run.id, claim.launch_id, entries)
        project.update("runs", claim.run.id, message=message)
        project.update("launches", claim.launch_id, heartbeat_at=now())


def append(project: Project, run_id: int, launch_id: int | None, entries: Sequence[Entry]) -> None:
    session_ids: dict[tuple[str, int], int] = {}
    rows = []
    with project.writing():
        for entry in entries:
            key = entry.condition, entry.session
            if key not in session_ids:
                session_ids[key] = _session_id(project, run_id, entry)
            if entry.record:
                owners = {"run_id": run_id, "session_id": session_ids[key], "launch_id": launch_id}
                rows.append({**owners, **_columns(entry.record), "finished_at": entry.time})
            if entry.ended:
                ending = {"ended_at": entry.time, "end_reason": entry.ended}
                project.update("sessions", session_ids[key], **ending)
        project.insert_all("trials", rows)


def _session_id(project: Project, run_id: int, entry: Entry) -> int:
    key = {"run_id": run_id, "condition": entry.condition, "number": entry.session}
    sql = "select id from sessions where run_id = ? and condition = ? and number = ?"
    known: int | None = project.value(sql, *key.values())
    seconds = entry.record.response.seconds if entry.record else 0
    began = (datetime.fromisoformat(entry.time) - timedelta(seconds=seconds)).isoformat(
        "T", "milliseconds"
    )
    start = {"instructions": entry.instructions, "started_at": began, "experimenter": user_name()}
    return known or project.insert("sessions", {**key, **start})


def _columns(record: Record) -> Row:
    trial, response, outcome = record.trial, record.response, record.outcome
    chances = response.probabilities
    return {
        "number": record.number,
        "phase": trial.phase,
        "factors": to_json(trial.factors),
        "prompt": trial.prompt,
        "options": to_json(trial.options),
        "shown": _shown_text(trial.shown) if trial.options else "{}",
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


@lru_cache(maxsize=256)
def _shown_text(shown: Shown) -> str:
    return to_json({name: value for name in shown.__slots__ if (value := getattr(shown, name))})


@lru_cache(maxsize=4096)
def read_shown(text: str) -> Shown:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return Shown(**{name: frozen(value) for name, value in json.loads(text).items()})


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
