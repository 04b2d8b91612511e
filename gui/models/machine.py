"""What belongs to the computer and not the study: its devices, and downloads under way."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from puzzlebox.gui.common.background import Job
from puzzlebox.models.base import keys
from puzzlebox.models.base.errors import CancelledError, PuzzleboxError
from puzzlebox.models.base.progress import Progress
from puzzlebox.models.helper.process import ask_once
from puzzlebox.models.library.hub import TokenNeededError
from puzzlebox.models.local.placement import Survey
from puzzlebox.models.local.source import is_ready, obtain
from puzzlebox.models.local.spec import LocalSpec


def ask_for_token(parent: QWidget, error: TokenNeededError) -> bool:
    dialog = QInputDialog(parent.window())
    dialog.setWindowTitle("Hugging Face token")
    dialog.setLabelText(str(error).replace(". ", ".\n"))
    dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
    given = bool(dialog.exec() and dialog.textValue().strip())
    if given:
        keys.save(keys.hub_address(), dialog.textValue())
    dialog.deleteLater()
    return given


class Machine(QObject):
    changed = Signal()  # the devices are known, or a download has started or ended
    progressed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._widget = parent
        self.survey: Survey | None = None
        self.survey_problem = ""
        self.progress: dict[str, Progress] = {}  # by library name, for downloads under way
        self.problems: dict[str, str] = {}
        self._jobs: dict[str, Job[None]] = {}

    def look_at_devices(self) -> None:
        Job(
            self,
            lambda on_progress: ask_once("survey", on_progress=on_progress),
            self._surveyed,
            self._not_surveyed,
        )

    def _surveyed(self, survey: Survey) -> None:
        self.survey, self.survey_problem = survey, ""
        self.changed.emit()

    def _not_surveyed(self, error: BaseException) -> None:
        self.survey_problem = str(error)
        self.changed.emit()

    def download(self, spec: LocalSpec) -> None:
        name = spec.weights
        if name in self._jobs or is_ready(spec):
            return
        self.problems.pop(name, None)
        self.progress[name] = Progress("Starting")
        ended = partial(self._ended, spec)
        self._jobs[name] = Job(self, partial(obtain, spec), ended, ended, partial(self._note, name))
        self.changed.emit()

    def pause(self, name: str) -> None:
        if name in self._jobs:
            self._jobs[name].cancel()

    def _note(self, name: str, progress: Progress) -> None:
        self.progress[name] = progress
        self.progressed.emit()

    def _ended(self, spec: LocalSpec, error: BaseException | None) -> None:
        del self._jobs[spec.weights], self.progress[spec.weights]
        if isinstance(error, PuzzleboxError):
            self.problems[spec.weights] = str(error)
        self.changed.emit()
        if isinstance(error, TokenNeededError) and ask_for_token(self._widget, error):
            self.download(spec)
        elif error and not isinstance(error, PuzzleboxError | CancelledError):
            raise error
