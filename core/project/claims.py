"""The claims by which a process holds a run, and how a dead process loses its own."""

import json
import os
import socket
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import psutil

from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, RunState, end_open_sessions, get, waiting
from puzzlebox.core.project.values import now, to_json
from puzzlebox.models.protocol.spec import places_overlap

SILENCE = timedelta(seconds=90)  # after this, a claim made on another computer is taken as dead


DIED = "The process running it ended unexpectedly. Every trial shown is saved; Resume carries on."


@dataclass(frozen=True)
class Claim:
    run: Run
    launch_id: int
    place: tuple[str, ...]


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


def next_runnable(
    project: Project, among: Collection[int] | None = None
) -> tuple[Run, tuple[str, ...]] | None:
    """The first waiting run that has a free place, with that place."""
    busy = [tuple(json.loads(holder.place)) for holder in _holders(project) if holder.is_here]
    for run in waiting(project):
        for place in run.spec.places() if among is None or run.id in among else ():
            if not any(places_overlap(place, other) for other in busy):
                return run, place
    return None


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
    return Claim(run, launch_id, place)


def release(project: Project, launch_id: int, state: RunState, message: str = "") -> bool:
    """End a launch, if it still holds its run."""
    with project.writing():
        run_id = project.value("select id from runs where launch_id = ?", launch_id)
        if run_id is not None:
            cleared = {"launch_id": None, "requested_state": None}
            project.update("runs", run_id, state=state, message=message, **cleared)
            if state == RunState.STOPPED:
                end_open_sessions(project, run_id)
    return run_id is not None
