"""The session log, as a lab keeps one. Excluding a session hides its data and never deletes them."""

from dataclasses import dataclass, fields

from puzzlebox.core.design.session import EndReason
from puzzlebox.core.project.file import Project
from puzzlebox.models.base.errors import PuzzleboxError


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

    @property
    def ending(self) -> str:
        return self.end_reason.replace("_", " ").capitalize() if self.end_reason else "Not finished"


def sessions(project: Project, run_id: int) -> list[LoggedSession]:
    columns = ", ".join(column.name for column in fields(LoggedSession))
    rows = project.query(f"select {columns} from sessions where run_id = ? order by id", run_id)
    for row in rows:
        row["end_reason"] = row["end_reason"] and EndReason(row["end_reason"])
    return [LoggedSession(**row) for row in rows]


def annotate(
    project: Project, session_id: int, experimenter: str, notes: str, excluded_because: str | None
) -> None:
    if excluded_because is not None and not excluded_because.strip():
        raise PuzzleboxError("Give a reason for the exclusion; it goes into the report.")
    values = {"experimenter": experimenter, "notes": notes, "excluded_because": excluded_because}
    project.update("sessions", session_id, **values)
