"""A person sitting one session of a run: one trial at a time, each saved as it is answered."""

from dataclasses import replace
from typing import Any, NamedTuple

from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.session import ChangedProcedureError, Session
from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.project import claims, recording, runs, session_log
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.project.session_log import LoggedSession
from puzzlebox.core.running.briefing import briefing
from puzzlebox.core.running.runner import versions
from puzzlebox.core.trials.columns import INDIVIDUAL
from puzzlebox.core.trials.formats import Answer, ResponseFormat
from puzzlebox.core.trials.trial import Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.request import Request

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
    for one in left_open(project, run.id):
        if one.individual.casefold() == code.casefold() or (takes_uncoded and not one.individual):
            return Seat(one.condition, one.number, is_resumed=True)
    for one in session_log.sessions(project, run.id):
        if one.individual.casefold() == code.casefold():
            raise PuzzleboxError(
                f"“{one.individual}” has had session {one.number} already, and the statistics count "
                "each session as another person. Give a new code."
            )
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
        if run.state in runs.RESUMABLE and not _has_more(project, run):
            runs.request(project, run_id, RunState.FINISHED)


def _has_more(project: Project, run: Run) -> bool:
    return bool(_not_begun(project, run) or left_open(project, run.id))


class Sitting:
    def __init__(
        self, project: Project, run_id: int, code: str, takes_uncoded: bool = False
    ) -> None:
        self.project = project
        self.run = run = runs.get(project, run_id)
        assert isinstance(run.spec, PersonSpec)
        self.spec = run.spec
        frozen = runs.frozen_design(project, run)
        plan = make_plan(frozen)
        if plan.fingerprint != run.fingerprint:
            raise ChangedProcedureError
        with project.writing():
            seat = seat_for(project, run, code, takes_uncoded)
            self.session = Session(frozen, seat.condition, seat.number)
            self.session.replay(recording.stored_trials(project, run_id, *seat[:2]))
            runs.resume(project, run_id)
            claim = claims.claim_next(project, versions(), run_id)
            if claim is None:
                raise PuzzleboxError("This run is finished, or is being sat in another window.")
            self.claim = claim
            recording.record_subject(project, claim, {"access": "person"}, {})
        self._code = next((one.individual for one in self._logged() if one.individual), code)
        self.session.instructions = briefing(
            self.spec.instructions, self.session.instructions, plan.formats
        )
        if self.session.ended:
            self._save(SessionEvent.of(self.session, None))

    def _logged(self) -> list[LoggedSession]:
        """Its own session, once that has a trial."""
        own = self.session.condition.name, self.session.number
        logged = session_log.sessions(self.project, self.run.id)
        return [one for one in logged if (one.condition, one.number) == own]

    def _save(self, event: SessionEvent) -> None:
        recording.commit(self.project, self.claim, [event], "")

    @property
    def number(self) -> int:
        """Of the present trial."""
        return next(iter(self.session.pending()))

    @property
    def total(self) -> int | None:
        """Of the session's trials, unless the answers decide that."""
        planned = self.run.plan[self.session.condition.name]
        return planned.trials if planned.fewest_trials == planned.trials else None

    @property
    def trial(self) -> Trial:
        return self.session.trials[self.number]

    @property
    def request(self) -> Request:
        """What the person is to be shown now. Like a model's, it does not hold the answer."""
        return next(iter(self.session.pending().values()))

    @property
    def response_format(self) -> ResponseFormat[Any]:
        return self.trial.response_format

    def respond(self, answer: Answer, seconds: float) -> str:
        """Record an answer. Returns the feedback, which is empty on a probe."""
        response = replace(self.response_format.script(answer), seconds=seconds)
        record = self.session.record_whole(self.number, response, answer)
        trial = record.trial.with_variables(**{INDIVIDUAL.name: self._code})
        self._save(SessionEvent.of(self.session, record._replace(trial=trial)))
        return record.outcome.feedback

    def close(self, withdraws: bool = False) -> None:
        with self.project.writing():
            for own in self._logged() if withdraws else ():
                session_log.close(self.project, own.id)
            has_more = _has_more(self.project, self.run)
            state = RunState.PAUSED if has_more else RunState.FINISHED
            claims.release(self.project, self.claim.launch_id, state)
