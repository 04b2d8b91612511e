"""Start the window: puzzlebox [PROJECT]."""

import gc
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from puzzlebox.gui.common import background, dialogs, theme
from puzzlebox.gui.window import Window
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.folders import data_folder

_told: set[str] = set()


def report_exception(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Qt would only print an exception raised in a slot, where no user looks."""
    if isinstance(error, PuzzleboxError):
        dialogs.tell(None, str(error))
        return
    details = "".join(traceback.format_exception(kind, error, trace))
    if sys.stderr:
        sys.stderr.write(details)
    if details in _told:  # an error in a timer or a painter comes again and again
        return
    _told.add(details)
    with suppress(OSError), (data_folder("logs") / "window.log").open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now().isoformat()}\n{details}\n")
    dialogs.tell(
        None,
        "Something went wrong inside Puzzlebox. Your study is safe, since every edit and trial is "
        "saved at once. If it happens again, copy the details into a bug report.",
        details,
    )


def collect_garbage_here(app: QApplication) -> None:
    """Only on this thread: a widget that Python collects on another one crashes Qt."""
    gc.disable()
    # Each call into Qt hands Python to a busy thread, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    modules = 0

    def collect() -> None:
        nonlocal modules
        if modules != (modules := len(sys.modules)):
            gc.freeze()  # searching what pandas and statsmodels define would stall the window
        gc.collect(2 if gc.get_count()[2] > 20 else 1)

    timer = QTimer(app, interval=1000)
    timer.timeout.connect(collect)
    timer.start()


class Opener(QObject):
    """macOS hands over a file that was double-clicked as an event, and not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            dialogs.guarded(partial(self._window.open, Path(event.file())))()
        return isinstance(event, QFileOpenEvent)


def main() -> int:
    if sys.argv[1:2] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    app = QApplication(sys.argv)
    app.setApplicationName("Puzzlebox")
    app.setDesktopFileName("puzzlebox")
    app.setWindowIcon(theme.app_icon())
    sys.excepthook = report_exception
    collect_garbage_here(app)
    theme.apply()
    app.styleHints().colorSchemeChanged.connect(theme.apply)
    window = Window()
    window.show()
    if sys.platform == "darwin":
        app.installEventFilter(Opener(window))
    if files := app.arguments()[1:]:
        QTimer.singleShot(0, dialogs.guarded(lambda: window.open_or_create(Path(files[0]))))
    status = app.exec()
    background.stop_all()
    return status


if __name__ == "__main__":
    sys.exit(main())
