"""The thread that commits a run's trials, sends its heartbeat and listens for a pause."""

import threading
import time
from collections import deque
from pathlib import Path
from typing import Self

from puzzlebox.core.project import claims, recording
from puzzlebox.core.project.claims import Claim
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.project.runs import RunState
from puzzlebox.models.base.errors import CancelledError
from puzzlebox.models.base.progress import Progress
from puzzlebox.models.base.units import duration_text

TICK = 0.2  # a commit costs about 20 ms, so trials are saved together, this often
HEARTBEAT = 5.0
BACKLOG = 4000  # a faster subject waits for the disk, so memory stays flat
PATIENCE = 60.0  # a run can afford to wait out someone else's long read


class Recorder:
    """A thread of its own, so that a finished trial is saved while the next is still being written."""

    def __init__(self, path: Path, claim: Claim) -> None:
        self.stop = threading.Event()  # set when the run should end
        self.requested_state: RunState | None = None
        self.notice = ""  # shown whenever there is no other news
        self._path, self._claim = path, claim
        self._events: deque[SessionEvent] = deque()
        self._message, self._news_at = "", time.monotonic()
        self._error: BaseException | None = None
        self._closing = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._keep_saving, name="recorder")

    def add(self, event: SessionEvent) -> None:
        self._events.append(event)
        self._message, self._news_at = "", time.monotonic()
        while len(self._events) >= BACKLOG and self._thread.is_alive():
            self._wake.set()
            time.sleep(0.005)

    def report(self, progress: Progress) -> None:
        """Show what the run is busy with before its first trial."""
        if self.stop.is_set():
            raise CancelledError
        share = f" ({progress.done / progress.total:.0%})" if progress.total else ""
        self._message, self._news_at = progress.text + share, time.monotonic()

    def _status(self) -> str:
        """A long wait is counted out, so that a slow model is not taken for a hung one."""
        waited = (time.monotonic() - self._news_at) // HEARTBEAT * HEARTBEAT
        what = self._message or "Waiting for the next response"
        if waited > HEARTBEAT:
            return f"{what}, {duration_text(waited)} so far"
        return self._message or self.notice

    def _keep_saving(self) -> None:
        try:
            with Project(self._path, PATIENCE) as project:
                saved_at, saved_message, last_round = time.monotonic(), "", False
                while not last_round:
                    self._wake.wait(TICK)
                    self._wake.clear()
                    last_round, message = self._closing, self._status()
                    events = [self._events.popleft() for _ in range(len(self._events))]
                    beat_due = time.monotonic() - saved_at > HEARTBEAT or last_round
                    if events or beat_due or message != saved_message:
                        recording.commit(project, self._claim, events, message)
                        saved_at, saved_message = time.monotonic(), message
                    if state := self._wanted_state(project):
                        self.requested_state = state
                        self.stop.set()
        except BaseException as error:  # raised again on the runner's thread
            self._error = error
            self.stop.set()

    def _wanted_state(self, project: Project) -> RunState | None:
        must_share = claims.must_share(project, self._claim.run, self._claim.place)
        asked = recording.requested_state(project, self._claim)
        return asked or (RunState.WAITING if must_share else None)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()
        if self._error:
            raise self._error
