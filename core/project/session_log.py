"""The session log, as a lab keeps one. Excluding a session hides its data and never deletes them."""

from puzzlebox.core.project.file import Project, Row
from puzzlebox.models.base.errors import PuzzleboxError

END_REASONS = {
    None: "Not finished",
    "completed": "Completed",
    "context_full": "Context full",
    "stopped": "Stopped",
    "imported": "Imported",
}


def sessions(project: Project, run_id: int) -> list[Row]:
    return project.query("select * from sessions where run_id = ? order by id", run_id)


def annotate(
    project: Project, session_id: int, experimenter: str, notes: str, excluded_because: str | None
) -> None:
    if excluded_because is not None and not excluded_because.strip():
        raise PuzzleboxError("Give a reason for the exclusion; it goes into the report.")
    values = {"experimenter": experimenter, "notes": notes, "excluded_because": excluded_because}
    project.update("sessions", session_id, **values)
