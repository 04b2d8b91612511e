"""Slow work on another thread, with its results delivered on the interface thread."""

import threading
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Generic, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from puzzlebox.gui.common.dialogs import tell
from puzzlebox.models.base.errors import CancelledError, PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress

T = TypeVar("T")
QUIET_MS = 400  # work shorter than this shows no dialog
_running: set["Job[Any]"] = set()


class _Courier(QObject):
    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()


_courier = cache(_Courier)


def on_refusal(show: Callable[[str], object]) -> Callable[[BaseException], None]:
    """A job's `failed`: it shows a refusal, ignores a cancellation, and raises anything else."""

    def failed(error: BaseException) -> None:
        if isinstance(error, PuzzleboxError):
            show(str(error))
        elif not isinstance(error, CancelledError):
            raise error

    return failed


show_failure = on_refusal(partial(tell, None))


class Job(Generic[T]):
    """`work` must touch no widget, and must open its own connection to the project."""

    def __init__(
        self,
        owner: QObject,
        work: Callable[[OnProgress], T],
        done: Callable[[T], object],
        failed: Callable[[BaseException], object] = show_failure,
        progress: Callable[[Progress], object] = lambda _: None,
    ) -> None:
        self._owner, self._progress, self._courier = owner, progress, _courier()
        self._cancelled = False
        self._reported_at = 0.0
        self.thread = threading.Thread(target=self._work, args=(work, done, failed), daemon=True)
        _running.add(self)
        self.thread.start()

    def cancel(self) -> None:
        self._cancelled = True

    def _report(self, progress: Progress) -> None:
        if self._cancelled:
            raise CancelledError
        if time.monotonic() - self._reported_at > 0.1:
            self._reported_at = time.monotonic()
            self._courier.sent.emit(partial(self._call, self._progress, progress))

    def _work(
        self,
        work: Callable[[OnProgress], T],
        done: Callable[[T], object],
        failed: Callable[[BaseException], object],
    ) -> None:
        try:
            ending = partial(self._end, done, work(self._report))
        except BaseException as error:
            ending = partial(self._end, failed, error)
        self._courier.sent.emit(ending)

    def _end(self, receiver: Callable[[Any], object], value: Any) -> None:
        self.thread.join()  # so that the last reference to a widget is never dropped on it
        _running.discard(self)
        self._call(receiver, value)

    def _call(self, receiver: Callable[[Any], object], value: Any) -> None:
        if shiboken6.isValid(self._owner):
            receiver(value)


def is_idle() -> bool:
    return not _running


def stop_all(patience: float = 5.0) -> None:
    jobs, deadline = list(_running), time.monotonic() + patience
    for job in jobs:
        job.cancel()
    for job in jobs:
        job.thread.join(max(deadline - time.monotonic(), 0))


class Latest(Generic[T]):
    """Keeps a display up to date: one job at a time, and of those waiting only the newest."""

    def __init__(
        self,
        owner: QObject,
        done: Callable[[T], object],
        failed: Callable[[BaseException], object] = show_failure,
        progress: Callable[[Progress], object] = lambda _: None,
    ) -> None:
        self._owner, self._done, self._failed, self._progress = owner, done, failed, progress
        self._job: Job[T] | None = None
        self._next: Callable[[OnProgress], T] | None = None
        self._stale = False

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[OnProgress], T], supersede: bool = True) -> None:
        """Unless it is superseded, the job under way still delivers its result."""
        if self._job is None:
            self._stale = False
            ended = partial(self._ended, self._done), partial(self._ended, self._failed)
            self._job = Job(self._owner, work, *ended, self._progress)
            return
        self._next = work
        if supersede:
            self._stale = True
            self._job.cancel()

    def _ended(self, receiver: Callable[[Any], object], value: Any) -> None:
        stale, work, self._job, self._next = self._stale, self._next, None, None
        if not stale:
            receiver(value)
        if work and self._job is None:
            self.start(work)
