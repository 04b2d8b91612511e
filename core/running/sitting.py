"""A person sitting one session of a run: one trial at a time, each saved as it is answered."""

from dataclasses import replace
from typing import Any

from puzzlebox.core.design.session import Session
from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.project import claims, recording, runs, session_log
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.project.session_log import LoggedSession
from puzzlebox.core.running import seats
from puzzlebox.core.running.briefing import briefing
from puzzlebox.core.running.runner import checked_plan, versions
from puzzlebox.core.trials.columns import INDIVIDUAL
from puzzlebox.core.trials.formats import Answer, ResponseFormat
from puzzlebox.core.trials.trial import Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.request import Request


class Sitting:
    def __init__(
        self, project: Project, run_id: int, code: str, takes_uncoded: bool = False
    ) -> None:
        self.project = project
        self.run = run = runs.get(project, run_id)
        assert isinstance(run.spec, PersonSpec)
        self.spec = run.spec
        self._frozen = runs.frozen_design(project, run)
        self._formats = checked_plan(run, self._frozen).formats
        with project.writing():
            self._seat = seat = seats.seat_for(project, run, code, takes_uncoded)
            self._saved = list(
                recording.stored_trials(project, run_id, seat.condition, seat.number)
            )
            self.session = self._session_as_saved()
            runs.resume(project, run_id)
            claim = claims.claim_next(project, versions(), run_id)
            if claim is None:
                raise PuzzleboxError("This run is finished, or is in use in another window.")
            self.claim = claim
            recording.record_subject(project, claim, {"access": "person"}, {})
        self._code = next((one.individual for one in self._logged() if one.individual), code)
        if self.session.ended:
            self._save(SessionEvent.of(self.session, None))

    def _session_as_saved(self) -> Session:
        session = Session(self._frozen, self._seat.condition, self._seat.number)
        session.replay(self._saved)
        session.instructions = briefing(self.spec.instructions, session.instructions, self._formats)
        return session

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
        try:
            self._save(SessionEvent.of(self.session, record._replace(trial=trial)))
        except PuzzleboxError:  # the trial is still on the screen, and can be answered again
            self.session = self._session_as_saved()
            raise
        self._saved.append(record)
        return record.outcome.feedback

    def keep_claim(self) -> None:
        """While a person thinks, so that another computer does not take the run as abandoned."""
        recording.commit(self.project, self.claim, [], "")

    def close(self, withdraws: bool = False) -> None:
        with self.project.writing():
            if withdraws:
                for own in self._logged():
                    session_log.close(self.project, own.id)
            run = runs.get(self.project, self.run.id)
            state = RunState.FINISHED
            if seats.has_more(self.project, run):
                state = run.requested_state or RunState.PAUSED
            claims.release(self.project, self.claim.launch_id, state)
