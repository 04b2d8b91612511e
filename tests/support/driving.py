"""Use the window as a person does: find things by what they say, then click and type."""

from contextlib import contextmanager

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QTabBar,
    QWidget,
)

from puzzlebox.gui.common import background
from puzzlebox.gui.common.sidebar import Sidebar
from puzzlebox.gui.experiments.apparatus import ApparatusDialog
from puzzlebox.gui.importing.dialog import ImportDialog

LEFT = Qt.MouseButton.LeftButton


def pause(milliseconds=10):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def until(condition, seconds=120):
    for _ in range(seconds * 100):
        if result := condition():
            return result
        pause()
    raise AssertionError("gave up waiting")


def settle():
    pause()
    until(background.is_idle)
    pause()


def visible(root, kind):
    return [widget for widget in root.findChildren(kind) if widget.isVisible()]


def find(root, name, kind=QWidget):
    def says(widget):
        text = widget.text().strip() if isinstance(widget, QAbstractButton) else None
        return name in (widget.accessibleName(), text)

    found = [widget for widget in visible(root, kind) if says(widget)]
    assert found, f"nothing called {name!r} is showing"
    return found[0]


def press(root, name):
    button = find(root, name, QAbstractButton)
    assert button.isEnabled(), f"{name!r} is disabled"
    spot = button.rect().center()
    spot.setX(min(spot.x(), 12))  # a check box is only as wide as its text
    QTest.mouseClick(button, LEFT, pos=spot)


def click(root, name):
    press(root, name)
    settle()


def pick(root, button, entry):
    """From a button's menu."""
    menu = find(root, button, QAbstractButton).menu()
    menu.aboutToShow.emit()
    [action] = [action for action in menu.actions() if action.text() == entry]
    assert action.isEnabled()
    action.trigger()
    settle()


def open_tab(root, title):
    for bar in visible(root, QTabBar):
        for index in range(bar.count()):
            if bar.tabText(index).removeprefix("⚠ ").split(" (")[0] == title:
                QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
                settle()
                return
    raise AssertionError(f"no tab called {title!r} is showing")


def click_row(view, row):
    index = view.model().index(row, 0)
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
    settle()


def choose(root, title):
    """An entry of a side list."""
    for bar in visible(root, Sidebar):
        for row, entry in enumerate(bar.entries):
            if entry.title == title and entry.key is not None:
                return click_row(bar, row)
    raise AssertionError(f"no entry called {title!r} is showing")


def enter(root, name, text):
    """Type over a field, then leave it."""
    field = find(root, name)
    field.window().activateWindow()
    field.setFocus()
    pause()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, str(text))
    field.clearFocus()
    settle()


def select(root, name, text):
    """From a drop-down list."""
    box = find(root, name)
    assert box.findText(text) >= 0, f"{name!r} does not offer {text!r}"
    box.setCurrentIndex(box.findText(text))
    settle()


def words(root):
    return "\n".join(label.text() for label in visible(root, QLabel))


def dialog(root, kind=QDialog):
    return until(lambda: visible(root, kind))[-1]


def message(root):
    """The text of the message that is showing, which is then dismissed."""
    box = dialog(root, QMessageBox)
    text = box.text()
    box.accept()
    settle()
    root.activateWindow()
    return text


@contextmanager
def when_shown(kind, action):
    """For dialogs that block until they are answered."""
    seen = []

    def look():
        widget = QApplication.activeModalWidget()
        if isinstance(widget, kind):
            timer.stop()
            seen.append(True)
            action(widget)

    timer = QTimer(interval=10)
    timer.timeout.connect(look)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
    assert seen, f"no {kind.__name__} appeared"


def answering(answer):
    return when_shown(QMessageBox, lambda box: press(box, answer))


def choosing(path):
    def type_name(chooser):
        chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        chooser.accept()

    return when_shown(QFileDialog, type_name)


def shown_tab(window):
    return window.workspace.tabs.currentWidget().currentWidget()


def start_from(window, template_title):
    open_tab(window, "Experiments")
    choose(window, "New from a template")
    click(window, template_title)


def run_with(window, *subjects, button="Run"):
    open_tab(window, "Subjects")
    for subject in subjects:
        choose(window, subject)
    timer = QTimer(interval=10)
    timer.timeout.connect(_run_anyway)
    timer.start()
    click(window, button)
    timer.stop()


def _run_anyway():
    if isinstance(shown := QApplication.activeModalWidget(), ApparatusDialog):
        press(shown, "Run anyway")


def until_done(window):
    study = window.workspace.study
    until(lambda: study.runs and not study.active_runs())
    settle()
    assert {run.state for run in study.runs} == {"finished"}, [run.message for run in study.runs]


def keys(widget, *sequences):
    widget.window().activateWindow()
    pause()
    for sequence in sequences:
        QTest.keySequence(QApplication.focusWidget() or widget, QKeySequence(sequence))
    settle()


def table_text(table):
    return [[str(cell) for cell in table.rows.fetch(n)] for n in range(table.rows.length)]


def double_click_row(view, row):
    click_row(view, row)
    QTest.mouseDClick(
        view.viewport(), LEFT, pos=view.visualRect(view.model().index(row, 0)).center()
    )
    settle()


def import_file(window, path):
    """With the Import button, taking the preview as it comes."""
    with choosing(path):
        pick(window, "Import", "A folder…" if path.is_dir() else "Files…")
    accept_import(window)


def accept_import(window):
    shown = dialog(window, ImportDialog)
    settle()
    click(shown, "Import")


def begin_sitting(window, code="P1"):
    """Returns the sitting, on its first trial."""
    click(window, "Test a participant")
    enter(dialog(window), "Participant code", code)
    click(dialog(window), "Begin")
    click(seat := dialog(window), "Start")
    return seat
