"""Carry a run out, from wherever it stands. The window's worker and the command line share this."""

import platform
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache
from importlib import metadata
from itertools import islice

from puzzlebox.core.design import FrozenDesign
from puzzlebox.core.project import recording, runs
from puzzlebox.core.project.file import Project, ProjectError
from puzzlebox.core.project.recording import Entry
from puzzlebox.core.project.runs import Claim, Run
from puzzlebox.core.running.recorder import Recorder
from puzzlebox.core.running.rehearsal import make_plan
from puzzlebox.core.running.session import CONTEXT_FULL, ChangedProcedureError, Session
from puzzlebox.models.errors import CancelledError, PauseError, Progress, PuzzleboxError
from puzzlebox.models.subject import Subject

OnTrial = Callable[[], None]


@cache
def versions() -> dict[str, str]:
    packages = ("puzzlebox", "llama-cpp-python", "openai", "arckit", "numpy")
    found = {"python": platform.python_version(), "system": platform.platform()}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def run_queue(project: Project, only: int | None = None, on_trial: OnTrial = lambda: None) -> None:
    """Carry out waiting runs until none can start, or `only` the one."""
    while claim := runs.claim_next(project, versions(), only):
        state, message = runs.INTERRUPTED, runs.DIED
        try:
            state, message = _carry_out(project, claim, on_trial), ""
        except PuzzleboxError as error:
            state, message = (
                runs.PAUSED if isinstance(error, PauseError) else runs.FAILED,
                str(error),
            )
        except KeyboardInterrupt:
            state, message = runs.PAUSED, ""
            raise
        finally:
            try:
                runs.release(project, claim.launch_id, state, message)
            except ProjectError as error:  # the first error says more, if there was one
                raise ProjectError(
                    message if message not in ("", runs.DIED) else str(error)
                ) from None


def _carry_out(project: Project, claim: Claim, on_trial: OnTrial) -> str:
    """Returns the state in which the run is left."""
    run = claim.run
    with Recorder(project.path, claim) as recorder:
        frozen = runs.frozen_design(project, run)
        recorder.report(Progress("Preparing"))
        plan = make_plan(frozen)
        if plan.fingerprint != run.fingerprint:
            raise ChangedProcedureError
        try:
            with closing(run.spec.open(claim.place, recorder.report)) as subject:
                subject.check(plan.longest, frozen.design.kind.must_fit, recorder.stop)
                _check_identity(run, subject)
                recording.record_subject(project, claim, subject.identity(), subject.conditions())
                recorder.report(Progress("Waiting for the first response"))
                sessions = _unfinished_sessions(project, run, frozen, recorder)
                _advance(sessions, subject, recorder, on_trial)
        except CancelledError:
            return recorder.requested_state or runs.PAUSED
    return runs.FINISHED


def _check_identity(run: Run, subject: Subject) -> None:
    now = subject.identity()
    if changed := [key for key, value in (run.identity or {}).items() if now.get(key) != value]:
        what = "weights" if "sha256" in changed else changed[0].replace("_", " ")
        raise PuzzleboxError(
            f"{run.subject} is not the subject that began this run: there is a change in its "
            f"{what}. Put the original back and resume, or start a new run."
        )


def _unfinished_sessions(
    project: Project, run: Run, frozen: FrozenDesign, recorder: Recorder
) -> Iterator[Session]:
    """Session 1 of every condition, then session 2, so that an unfinished run is still balanced."""
    begun = recording.session_endings(project, run.id)
    for number in range(1, run.sessions + 1):
        for condition in frozen.conditions:
            if begun.get((condition, number)):
                continue
            session = Session(frozen, condition, number)
            if (condition, number) in begun:
                session.replay(recording.stored_trials(project, run.id, condition, number))
            if session.ended:
                recorder.add(Entry.of(session, None))
            else:
                yield session


def _advance(
    sessions: Iterator[Session], subject: Subject, recorder: Recorder, on_trial: OnTrial
) -> None:
    active: list[Session] = []
    while active := active + list(islice(sessions, subject.sessions_at_once - len(active))):
        if recorder.stop.is_set():
            raise CancelledError
        asked = [(s, number, request) for s in active for number, request in s.pending().items()]
        for index, response in subject.answer([request for *_, request in asked], recorder.stop):
            session, number, _ = asked[index]
            if record := session.record(number, response):
                recorder.add(Entry.of(session, record))
                on_trial()
        for session in active:
            if session.ended == CONTEXT_FULL:
                raise PuzzleboxError(
                    f"Session {session.number} no longer fitted in the subject's context, and was "
                    "ended rather than cut short. Its trials so far are saved. Resume goes on to "
                    "the next session; for complete ones, lengthen the context and start a new run."
                )
        active = [session for session in active if not session.ended]
