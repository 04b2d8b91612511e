import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog
from support.driving import settle

from puzzlebox.gui.common import background, theme
from puzzlebox.gui.window import Window


@pytest.fixture
def bare_window(qtbot):
    """The window on its start page. A test fails if it leaves a job or a worker running."""
    gc.disable()  # as in the application, widgets are collected on this thread only
    if not QApplication.instance().styleSheet():
        theme.apply()
    window = Window()
    window.show()
    window.activateWindow()
    yield window
    workers = list(window.workspace.study.supervisor.workers) if window.workspace else []
    for worker in workers:
        worker.process.kill()
        worker.process.wait()
    for open_one in window.findChildren(QDialog):
        open_one.reject()
    settle()
    if window.workspace:
        window.workspace.study.close()
    window.hide()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect()
    assert background.is_idle()


@pytest.fixture
def window(bare_window, project):
    bare_window.open(project.path)
    settle()
    return bare_window
