"""Which session of a run a participant gets, and what becomes of one that was left."""

from typing import NamedTuple

from puzzlebox.core.project import recording, runs, session_log
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.project.session_log import LoggedSession
from puzzlebox.models.base.errors import PuzzleboxError

LONGEST_CODE = 40


class Seat(NamedTuple):
    condition: str
    number: int
    is_resumed: bool = False


def left_open(project: Project, run_id: int) -> list[LoggedSession]:
    """The sessions that someone has left, and may come back to."""
    logged = session_log.sessions(project, run_id)
    return [one for one in logged if not one.end_reason and one.excluded_because is None]


def _not_begun(project: Project, run: Run) -> Seat | None:
    """Session 1 of every condition, then session 2, so that the conditions fill evenly."""
    begun = recording.session_endings(project, run.id)
    seats = ((name, number) for number in range(1, run.sessions + 1) for name in run.plan)
    return next((Seat(*seat) for seat in seats if seat not in begun), None)


def seat_for(project: Project, run: Run, code: str, takes_uncoded: bool = False) -> Seat:
    """A participant's own open session, or else a new one.

    `takes_uncoded` is the experimenter's word that a session begun without a code was theirs.
    """
    if not 0 < len(code) <= LONGEST_CODE:
        raise PuzzleboxError(f"Give the participant a code of 1 to {LONGEST_CODE} characters.")
    waiting = left_open(project, run.id)
    for one in session_log.sessions(project, run.id):
        if one.individual.casefold() != code.casefold():
            continue
        if one in waiting:
            return Seat(one.condition, one.number, is_resumed=True)
        raise PuzzleboxError(
            f"“{one.individual}” has had session {one.number} already, and the statistics count "
            "each session as another person. Give a new code."
        )
    for one in waiting:
        if takes_uncoded and not one.individual:
            return Seat(one.condition, one.number, is_resumed=True)
    if seat := _not_begun(project, run):
        return seat
    raise PuzzleboxError(
        "Every session has been begun. For more, choose Add sessions in the run's menu."
    )


def close_session(project: Project, run_id: int, session_id: int) -> None:
    """For good, as when its participant has withdrawn."""
    with project.writing():
        session_log.close(project, session_id)
        run = runs.get(project, run_id)
        if run.state in runs.RESUMABLE and not has_more(project, run):
            runs.request(project, run_id, RunState.FINISHED)


def has_more(project: Project, run: Run) -> bool:
    return bool(_not_begun(project, run) or left_open(project, run.id))
