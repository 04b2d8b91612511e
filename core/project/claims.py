"""The claims by which a process holds a run, and how a dead process loses its own."""

import json
import os
import socket
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import NamedTuple

import psutil

from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, RunState, end_open_sessions, get, launches, waiting
from puzzlebox.core.project.values import now, to_json
from puzzlebox.models.protocol.spec import Place, SubjectSpec, places_overlap

SILENCE = timedelta(seconds=90)  # after this, a claim made on another computer is taken as dead


DIED = "The process running it ended unexpectedly. Every trial shown is saved; Resume carries on."


@dataclass
class Claim:
    run: Run
    launch_id: int
    place: Place
    # What its process last saved, by which an older copy of the file can be told from the real one.
    heartbeat_at: str = ""
    newest_trial: int = 0


class Holder(NamedTuple):
    """The launch that holds a run, and its process."""

    launch_id: int
    run_id: int
    host: str
    pid: int
    process_started: float
    heartbeat_at: str
    place: str  # JSON

    @property
    def where(self) -> Place:
        return tuple(json.loads(self.place))

    @property
    def is_here(self) -> bool:
        return self.host == socket.gethostname()


def _holders(project: Project) -> list[Holder]:
    rows = project.tuples(
        "select l.id, run_id, host, pid, process_started, heartbeat_at, place "
        "from runs r join launches l on l.id = r.launch_id"
    )
    return list(map(Holder._make, rows))


def holder_pids(project: Project) -> dict[int, int]:
    """Run id -> the process on this computer that holds it."""
    return {holder.run_id: holder.pid for holder in _holders(project) if holder.is_here}


def _is_alive(holder: Holder) -> bool:
    if not holder.is_here:
        return datetime.now(UTC) - datetime.fromisoformat(holder.heartbeat_at) < SILENCE
    try:
        process = psutil.Process(holder.pid)
        same = abs(process.create_time() - holder.process_started) < 30  # ids are reused
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def dead_claims(project: Project) -> list[Holder]:
    return [holder for holder in _holders(project) if not _is_alive(holder)]


def release_dead_claims(project: Project, message: str = DIED) -> list[int]:
    """Mark as interrupted the runs whose process has gone, and return them."""
    dead = dead_claims(project)
    return [
        one.run_id for one in dead if release(project, one.launch_id, RunState.INTERRUPTED, message)
    ]


def release_own_claims(project: Project) -> None:
    """For a process that is running nothing: an older copy of the file may say that it still is."""
    for holder in _holders(project):
        if holder.is_here and holder.pid == os.getpid():
            release(project, holder.launch_id, RunState.WAITING)


def next_runnable(
    project: Project, among: Collection[int] | None = None
) -> tuple[Run, Place] | None:
    """The first waiting run that has a free place, with that place."""
    busy = _busy_places(project)
    for run in waiting(project):
        if (among is None or run.id in among) and (free := _free_places(run, busy)):
            return run, free[0]
    return None


def _busy_places(project: Project) -> list[Place]:
    return [holder.where for holder in _holders(project) if holder.is_here]


def _free_places(run: Run, busy: list[Place]) -> list[Place]:
    return [one for one in run.spec.places() if not any(places_overlap(one, b) for b in busy)]


def _with_spare_places(project: Project, run: Run, place: Place) -> Place:
    """A run that could go on any of several cards takes all that are free, unless another waits."""
    widest = tuple(chain.from_iterable(_free_places(run, _busy_places(project)))) or place
    return place if must_share(project, run, widest) else widest


def must_share(project: Project, run: Run, place: Place) -> bool:
    """Whether it holds more than it needs, and a waiting run could start if it did not."""
    own = [one for one in run.spec.places() if places_overlap(one, place)]
    if len(own) < 2:
        return False
    busy = [own[0], *(other for other in _busy_places(project) if other != place)]
    wanted = (
        one for other in waiting(project) if other.id != run.id for one in _free_places(other, busy)
    )
    return any(places_overlap(one, place) for one in wanted)


def are_cards_busy(project: Project, spec: SubjectSpec) -> bool:
    """Whether a run may have filled the graphics cards on which this subject would be loaded."""
    return any(
        places_overlap(holder.where, place)
        and launches(project, holder.run_id)[-1].conditions.get("cards")
        for holder in _holders(project)
        if holder.is_here
        for place in spec.places()[:1]
    )


def is_owed_a_place(project: Project, run_id: int) -> bool:
    """Whether it should wait for a moment, while another run gives up a card."""
    if next_runnable(project, [run_id]):
        return False
    return any(
        must_share(project, get(project, holder.run_id), holder.where)
        for holder in _holders(project)
        if holder.is_here and _is_alive(holder)
    )


def claim_next(
    project: Project, versions: Mapping[str, str], only: int | None = None
) -> Claim | None:
    """Take the next run. The write lock makes sure that only one process gets it.

    A run that is asked for by number starts even if its place is in use.
    """
    with project.writing():
        release_dead_claims(project)
        found = next_runnable(project, None if only is None else [only])
        if (
            found is None
            and only is not None
            and (run := get(project, only)).state == RunState.WAITING
        ):
            found = run, next(iter(run.spec.places()), ())
        if found is None:
            return None
        run, place = found
        place = _with_spare_places(project, run, place)
        launch = {
            "run_id": run.id,
            "started_at": now(),
            "heartbeat_at": now(),
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "process_started": psutil.Process().create_time(),
            "place": to_json(place),
            "versions": to_json(versions),
        }
        launch_id = project.insert("launches", launch)
        project.update("runs", run.id, state=RunState.RUNNING, message="", launch_id=launch_id)
    return Claim(run, launch_id, place, str(launch["heartbeat_at"]))


def release(project: Project, launch_id: int, state: RunState, message: str = "") -> bool:
    """End a launch, if it still holds its run."""
    with project.writing():
        run_id = project.value("select id from runs where launch_id = ?", launch_id)
        if run_id is not None:
            if state == RunState.WAITING:  # unless the user has just asked for something else
                state = get(project, run_id).requested_state or state
            cleared = {"launch_id": None, "requested_state": None}
            project.update("runs", run_id, state=state, message=message, **cleared)
            if state == RunState.STOPPED:
                end_open_sessions(project, run_id)
    return run_id is not None
