"""A person sitting a run: one trial at a time, each saved as it is answered."""

from dataclasses import replace
from typing import Any

from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.session import ChangedProcedureError, Session
from puzzlebox.core.project import claims, recording, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.running.runner import unfinished_sessions, versions
from puzzlebox.core.trials.formats import Answer, ResponseFormat
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.request import Request


class Sitting:
    def __init__(self, project: Project, run_id: int) -> None:
        self.project = project
        run = runs.get(project, run_id)
        frozen = runs.frozen_design(project, run)
        if make_plan(frozen).fingerprint != run.fingerprint:
            raise ChangedProcedureError
        with project.writing():
            runs.resume(project, run_id)
            claim = claims.claim_next(project, versions(), run_id)
        if claim is None:
            raise PuzzleboxError("This run is finished, or is being sat in another window.")
        self.claim = claim
        recording.record_subject(project, claim, {"access": "person"}, {})
        self._sessions = unfinished_sessions(project, run, frozen, self._save)
        self.session: Session | None = next(self._sessions, None)

    def _save(self, event: SessionEvent) -> None:
        recording.commit(self.project, self.claim, [event], "")

    @property
    def request(self) -> Request:
        """What the person is to be shown now. Like a model's, it does not hold the answer."""
        assert self.session is not None
        return next(iter(self.session.pending().values()))

    @property
    def response_format(self) -> ResponseFormat[Any]:
        assert self.session is not None
        return self.session.trials[next(iter(self.session.pending()))].response_format

    def respond(self, answer: Answer, seconds: float) -> str:
        """Record an answer. Returns the feedback, which is empty on a probe."""
        assert self.session is not None
        session = self.session
        response = replace(self.response_format.script(answer), seconds=seconds)
        record = session.record_whole(next(iter(session.pending())), response, answer)
        self._save(SessionEvent.of(session, record))
        if session.ended:
            self.session = next(self._sessions, None)
        return record.outcome.feedback

    def close(self) -> None:
        claims.release(
            self.project,
            self.claim.launch_id,
            RunState.PAUSED if self.session else RunState.FINISHED,
        )
