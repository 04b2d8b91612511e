"""Wait for slow work behind a progress dialog that can cancel it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QWidget

from puzzlebox.gui.common.background import QUIET_MS, Job
from puzzlebox.gui.common.widgets import Bar, Dialog, label
from puzzlebox.models.base.errors import CancelledError
from puzzlebox.models.base.progress import OnProgress, Progress

T = TypeVar("T")


class ProgressDialog(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title, 460)
        self.text, self.bar = label("Working…", "muted", wrap=True), Bar()
        self.bar.show_share(0, 0)
        self.lay_out(label(title, "heading", wrap=True), self.bar, self.text)

    def show_progress(self, progress: Progress) -> None:
        self.text.setText(progress.text)
        self.bar.show_share(progress.done, progress.total)


def with_progress(parent: QWidget, title: str, work: Callable[[OnProgress], T]) -> T:
    """Wait for `work` behind a progress dialog. Raises what it raises, or CancelledError."""
    dialog, waiting = ProgressDialog(parent, title), QEventLoop()
    outcome: list[tuple[Any, BaseException | None]] = []

    def end(result: Any, error: BaseException | None) -> None:
        outcome.append((result, error))
        waiting.quit()
        dialog.accept()

    job = Job(dialog, work, lambda r: end(r, None), lambda e: end(None, e), dialog.show_progress)
    QTimer.singleShot(QUIET_MS, waiting, waiting.quit)
    waiting.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if not outcome:
        dialog.exec()
    if not outcome:
        job.cancel()
        raise CancelledError
    result, error = outcome[0]
    if error:
        raise error
    return cast(T, result)
