"""A person sitting a run: one trial at a time, each saved as it is answered."""

from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.session import ChangedProcedureError, Session
from puzzlebox.core.paradigms.base import Answer
from puzzlebox.core.project import claims, recording, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.running.runner import unfinished_sessions, versions
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.subject import Request, Response


class Sitting:
    def __init__(self, project: Project, run_id: int) -> None:
        self.project, run = project, runs.get(project, run_id)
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

    def _save(self, entry: SessionEvent) -> None:
        recording.commit(self.project, self.claim, [entry], "")

    @property
    def request(self) -> Request:
        """What the person is to be shown now. Like a model's, it does not hold the answer."""
        assert self.session is not None
        return next(iter(self.session.pending().values()))

    def respond(self, answer: Answer, seconds: float) -> str:
        """Record a choice or a grid. Returns the feedback, which is empty on a probe."""
        assert self.session is not None
        session, number = self.session, next(iter(self.session.pending()))
        if isinstance(answer, str):
            response = Response(answer, chosen=self.request.options.index(answer), seconds=seconds)
        else:
            response = Response(f"Output:\n{ENCODINGS['digits'].write(answer)}", seconds=seconds)
        record = session.record_whole(number, response)
        self._save(SessionEvent.of(session, record))
        if session.ended:
            self.session = next(self._sessions, None)
        return record.feedback

    def close(self) -> None:
        claims.release(
            self.project, self.claim.launch_id, runs.PAUSED if self.session else runs.FINISHED
        )
