"""The session log, as a lab keeps one. Excluding a session hides its data and never deletes them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from puzzlebox.core.design.session import EndReason
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.values import now
from puzzlebox.models.base.errors import PuzzleboxError

INDIVIDUAL = (
    "select json_extract(variables, '$.individual') from trials where session_id = sessions.id "
    "order by number desc limit 1"
)


@dataclass(frozen=True)
class LoggedSession:
    id: int
    condition: str
    number: int
    started_at: str
    ended_at: str | None
    experimenter: str
    notes: str
    excluded_because: str | None
    end_reason: EndReason | None
    individual: str  # a participant's code, or an imported animal's name

    @property
    def ending(self) -> str:
        return self.end_reason.replace("_", " ").capitalize() if self.end_reason else "Not finished"


def sessions(project: Project, run_id: int) -> list[LoggedSession]:
    columns = ", ".join(column.name for column in fields(LoggedSession))
    rows = project.query(
        f"select {columns} from (select *, ifnull(({INDIVIDUAL}), '') as individual from sessions) "
        "where run_id = ? order by number, id",
        run_id,
    )
    for row in rows:
        row["end_reason"] = row["end_reason"] and EndReason(row["end_reason"])
    return [LoggedSession(**row) for row in rows]


def close(project: Project, session_id: int) -> None:
    """One that is unfinished, so that nobody can carry on in it."""
    sql = "update sessions set ended_at = ?, end_reason = ? where id = ? and end_reason is null"
    with project.writing():
        project.query(sql, now(), EndReason.STOPPED, session_id)


def annotate(
    project: Project, session_id: int, experimenter: str, notes: str, excluded_because: str | None
) -> None:
    if excluded_because is not None and not excluded_because.strip():
        raise PuzzleboxError("Give a reason for the exclusion; it goes into the report.")
    values = {"experimenter": experimenter, "notes": notes, "excluded_because": excluded_because}
    project.update("sessions", session_id, **values)


def exclude(project: Project, chosen: Iterable[tuple[int, str, int]], reason: str) -> None:
    """Sessions given by their run, condition and number."""
    sql = (
        "update sessions set excluded_because = ? where run_id = ? and condition = ? and number = ?"
    )
    with project.writing():
        for session in chosen:
            project.query(sql, reason, *session)


def reasons(project: Project, run_id: int) -> dict[tuple[str, int], str]:
    """(condition, number) -> why that session is excluded."""
    return {
        (one.condition, one.number): one.excluded_because
        for one in sessions(project, run_id)
        if one.excluded_because is not None
    }


def bring_back(project: Project, run_ids: Iterable[int], reason: str) -> None:
    """The sessions that were excluded for this reason."""
    sql = "update sessions set excluded_because = null where run_id = ? and excluded_because = ?"
    with project.writing():
        for run_id in run_ids:
            project.query(sql, run_id, reason)


def accuracy(project: Project, session_id: int) -> float | None:
    """Over all of its answered trials that had a right answer."""
    sql = "select avg(correct) from trial_view where id in (select id from trials where session_id = ?)"
    found: float | None = project.value(sql, session_id)
    return found
