"""Messages, questions and file choosers. All their text is plain text."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox, QWidget

from puzzlebox.core.stimuli.files import safe_name
from puzzlebox.gui.common import theme
from puzzlebox.models.base.errors import CancelledError, PuzzleboxError


def _box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "Puzzlebox", text, parent=parent.window() if parent else None)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def front_window() -> QWidget | None:
    shown = (widget for widget in QApplication.topLevelWidgets() if widget.isVisible())
    return QApplication.activeModalWidget() or QApplication.activeWindow() or next(shown, None)


def tell(parent: QWidget | None, text: str, details: str = "") -> None:
    box = _box(parent or front_window(), text, QMessageBox.Icon.Warning)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if box.parent():
        box.open()
    else:
        box.exec()


def ask(parent: QWidget, text: str, *answers: str) -> str | None:
    """The answer pressed, or None for Cancel, which is what Enter and Escape give."""
    box = _box(parent, text, QMessageBox.Icon.Question)
    buttons = {
        box.addButton(answer, QMessageBox.ButtonRole.AcceptRole): answer for answer in answers
    }
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return next(
        (answer for pressed, answer in buttons.items() if pressed is box.clickedButton()), None
    )


def ask_text(parent: QWidget, title: str, question: str, text: str = "") -> str | None:
    """None for Cancel. `question` is the program's own wording."""
    answer, given = QInputDialog.getText(parent.window(), title, question, text=text)
    return answer if given else None


def guarded(action: Callable[[], Any]) -> Callable[..., None]:
    """A slot that shows a refusal as a message, and ignores the signal's arguments."""

    def slot(*_: object) -> None:
        try:
            action()
        except CancelledError:
            pass
        except PuzzleboxError as error:
            tell(None, str(error))

    return slot


def _folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(str(theme.preferences().value("folder", documents)))


def _remember(path: Path) -> Path:
    theme.preferences().setValue("folder", str(path.parent))
    return path


def open_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(
        parent, title, str(_folder()), f"{kinds};;All files (*)"
    )
    return [_remember(Path(name)) for name in names]


def open_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), f"{kinds};;All files (*)")
    return _remember(Path(name)) if name else None


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_folder()))
    return _remember(Path(name)) if name else None


def save_file(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps each ending, such as ".csv", to its name. The path returned has one of them."""
    filters = {f"{name} (*{ending})": ending for ending, name in kinds.items()}
    suggestion = _folder() / (safe_name(stem) + next(iter(kinds)))
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
        if path.exists() and not ask(parent, f"{path.name} already exists.", "Replace"):
            return None
    return _remember(path)
