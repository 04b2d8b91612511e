"""Carry a run out, from wherever it stands. The window's worker and the command line share this."""

import platform
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext, suppress
from functools import cache, partial
from importlib import metadata
from itertools import islice

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import Plan, make_plan
from puzzlebox.core.design.session import ChangedProcedureError, EndReason, Session
from puzzlebox.core.design.subject_kinds import open_subject
from puzzlebox.core.project import claims, recording, runs
from puzzlebox.core.project.claims import Claim
from puzzlebox.core.project.file import ChangedFileError, Project, ProjectError
from puzzlebox.core.project.pictures import Album
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.running import recovery
from puzzlebox.core.running.apparatus import Problem, problems, sample_of
from puzzlebox.core.running.recorder import TICK, Recorder
from puzzlebox.models.base.errors import CancelledError, PauseError, PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.subject import Subject
from puzzlebox.models.registry import MODEL_SPECS

OnTrial = Callable[[], None]
OnProblem = Callable[[Run, Problem], None]


@cache
def versions() -> dict[str, str]:
    packages = ("puzzlebox", "llama-cpp-python", "openai", "arckit", "numpy")
    found = {"python": platform.python_version(), "system": platform.platform()}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


class Loader:
    """Keeps a model loaded for as long as the next run wants the same one in the same place."""

    def __init__(self) -> None:
        self._subject: Subject | None = None
        self._loaded: object = None

    def subject_for(self, claim: Claim, with_pictures: bool, on_progress: OnProgress) -> Subject:
        """A model that has seen pictures is set up for them, and so is not used for text alone."""
        spec = claim.run.spec
        if address := addresses.unseen(spec):
            raise PauseError(
                f"This run sends its prompts to {address}, which has not been used on this "
                f"computer. If you trust it, press Resume, or use: resume --allow {address}"
            )
        wanted = spec, claim.place, with_pictures
        if not (self._subject and spec.kind == "local" and self._loaded == wanted):
            self.close()
            self._subject = open_subject(spec, claim.place, on_progress)
            self._loaded = wanted
        return self._subject

    def close(self) -> None:
        subject, self._subject = self._subject, None
        if subject:
            subject.close()


def run_queue(
    project: Project,
    only: int | None = None,
    on_trial: OnTrial = lambda: None,
    shared: Loader | None = None,
    on_problem: OnProblem | None = None,
) -> None:
    """Carry out waiting runs until none can start, or `only` the one.

    Given `on_problem`, a model's run begins with the apparatus check.
    """
    notices: dict[int, str] = {}
    with nullcontext(shared) if shared else closing(Loader()) as loader:
        again = None  # a run that has given up a card goes straight on, with those it has left
        while claim := (again and _next_claim(project, again)) or _next_claim(project, only):
            notice = notices.get(claim.run.id, "")
            work = partial(_carry_out, project, claim, loader, on_trial, on_problem, notice)
            try:
                state = _then_release(project, claim, work)
            except ChangedFileError as error:
                recovery.recover(project, claim.run, error)
                state, notices[claim.run.id] = RunState.WAITING, recovery.NOTICE
            again = claim.run.id if state == RunState.WAITING else None
            if state not in (RunState.FINISHED, RunState.STOPPED):
                loader.close()


def checked_plan(run: Run, frozen: FrozenDesign) -> Plan:
    """Refuses a run whose procedure has changed since it was queued."""
    plan = make_plan(frozen)
    if plan.fingerprint != run.fingerprint:
        raise ChangedProcedureError
    return plan


def _then_release(
    project: Project, claim: Claim, work: Callable[[], tuple[RunState, str]]
) -> RunState:
    """However the work ends, the run is left in a state that says so."""
    state = RunState.INTERRUPTED
    message = claims.DIED
    try:
        state, message = work()
    except ChangedFileError:
        raise
    except PuzzleboxError as error:
        state = RunState.PAUSED if isinstance(error, PauseError) else RunState.FAILED
        message = str(error)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):
            state, message = RunState.PAUSED, ""
        with suppress(ProjectError):
            claims.release(project, claim.launch_id, state, message)
        raise
    try:
        with project.writing():
            recording.check_nothing_is_lost(project, claim)
            claims.release(project, claim.launch_id, state, message)
    except ChangedFileError:
        raise
    except ProjectError as error:  # the first error says more, if there was one
        raise ProjectError(message or str(error)) from None
    return state


def _next_claim(project: Project, only: int | None) -> Claim | None:
    while only is not None and claims.is_owed_a_place(project, only):
        time.sleep(TICK)
    return claims.claim_next(project, versions(), only)


def _carry_out(
    project: Project,
    claim: Claim,
    loader: Loader,
    on_trial: OnTrial,
    on_problem: OnProblem | None,
    notice: str,
) -> tuple[RunState, str]:
    """Returns the state in which the run is left, and anything that the user should be told."""
    run = claim.run
    with Recorder(project.path, claim) as recorder:
        recorder.notice = notice
        frozen = runs.frozen_design(project, run)
        recorder.report(Progress("Preparing"))
        plan = checked_plan(run, frozen)
        try:
            subject = loader.subject_for(claim, bool(plan.picture), recorder.report)
            if plan.picture:
                subject.open_eyes(Album(project.path), plan.picture, recorder.stop)
            subject.check(plan.longest, frozen.design.definition.must_fit, recorder.stop)
            _check_identity(run, subject)
            on_change = partial(_note_change, project, claim, subject, recorder)
            subject.make_room(plan.longest, run.sessions * len(frozen.conditions), on_change)
            recording.record_subject(project, claim, subject.identity(), subject.conditions())
            if on_problem and isinstance(run.spec, MODEL_SPECS):
                recorder.report(Progress("Checking the apparatus"))
                for problem in _check_apparatus(run, frozen, subject, recorder):
                    on_problem(run, problem)
            recorder.report(Progress("Waiting for the first response"))
            sessions = unfinished_sessions(project, run, frozen, recorder.add)
            _advance(sessions, subject, recorder, on_trial)
        except CancelledError:
            return recorder.requested_state or RunState.PAUSED, recorder.notice
    return RunState.FINISHED, recorder.notice


def _note_change(
    project: Project, claim: Claim, subject: Subject, recorder: Recorder, notice: str
) -> None:
    recorder.notice = notice
    recording.record_subject(project, claim, subject.identity(), subject.conditions())


def _check_apparatus(
    run: Run, frozen: FrozenDesign, subject: Subject, recorder: Recorder
) -> list[Problem]:
    sample = sample_of(frozen)
    responses = subject.answer_all(sample.requests, recorder.stop)
    subject.start_afresh()
    return problems(sample, responses, can_start_answers=run.spec.kind == "local")


def _check_identity(run: Run, subject: Subject) -> None:
    now = subject.identity()
    if changed := [key for key, value in (run.identity or {}).items() if now.get(key) != value]:
        what = (
            "weights"
            if "sha256" in changed
            else changed[0].removesuffix("_sha256").replace("_", " ")
        )
        raise PuzzleboxError(
            f"{run.subject} is not the subject that began this run: there is a change in its "
            f"{what}. Put the original back and resume, or start a new run."
        )


def unfinished_sessions(
    project: Project, run: Run, frozen: FrozenDesign, save: Callable[[SessionEvent], None]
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
                save(SessionEvent.of(session, None))
            else:
                yield session


def _advance(
    sessions: Iterator[Session], subject: Subject, recorder: Recorder, on_trial: OnTrial
) -> None:
    waiting: deque[tuple[tuple[Session, int], Request]] = deque()
    unanswered: dict[Session, int] = {}
    overflowed: Session | None = None

    def offer(session: Session, lane: int) -> None:
        session.lane = lane
        pending = session.pending()
        unanswered[session] = len(pending)
        waiting.extend(((session, number), request) for number, request in pending.items())

    for lane, session in enumerate(islice(sessions, subject.sessions_at_once)):
        offer(session, lane)
    for (session, number), response in subject.serve(waiting, recorder.stop):
        if record := session.record(number, response):
            recorder.add(SessionEvent.of(session, record))
            on_trial()
        unanswered[session] -= 1
        if not unanswered[session]:
            del unanswered[session]
            overflowed = session if session.ended is EndReason.CONTEXT_FULL else overflowed
            if overflowed or (session.ended and len(unanswered) >= subject.sessions_at_once):
                continue  # a subject that runs short of memory takes fewer sessions from then on
            if following := next(sessions, None) if session.ended else session:
                offer(following, session.lane)
    if overflowed:
        raise PuzzleboxError(
            f"Session {overflowed.number} no longer fitted in the subject's context, and was "
            "ended rather than cut short. Its trials so far are saved. Resume goes on to "
            "the next session; for complete ones, lengthen the context and start a new run."
        )
