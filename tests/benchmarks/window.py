"""How quickly the window starts and answers."""

import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from random import Random
from statistics import median

from benchmarks.timing import say, timed
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support import lab
from support.driving import (
    LEFT,
    choose,
    double_click_row,
    find,
    keys,
    open_tab,
    settle,
    shown_tab,
    until,
    until_done,
)

from puzzlebox.core.project import stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.stimuli.arc.edits import Region
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.trials.grids.grid import as_grid

QT = "from PySide6.QtWidgets import QApplication; app = QApplication([]); "
SHOWN = "; window.show(); app.processEvents(); import os; os._exit(0)"
BARE = QT + "import pyqtgraph; window = pyqtgraph.PlotWidget()" + SHOWN
OURS = (
    QT
    + "from puzzlebox.gui import app as _, window; from puzzlebox.gui.common import theme; "
    + "theme.apply(); window = window.Window()"
    + SHOWN
)


def start(project):
    bare, ours = (
        median(timed(subprocess.check_call, [sys.executable, "-c", code]) for _ in range(5))
        for code in (BARE, OURS)
    )
    say(
        "To the start page, against a bare pyqtgraph window",
        f"{ours:.2f} s and {bare:.2f} s: {ours / bare:.2f} x",
    )


@contextmanager
def opened(project):
    from puzzlebox.gui import app
    from puzzlebox.gui.common import theme
    from puzzlebox.gui.window import Window

    application = QApplication.instance() or QApplication([])
    app.collect_garbage_here(application)
    theme.apply()
    window = Window()
    window.show()
    window.open(project.path)
    settle()
    yield window
    window.close()


@contextmanager
def gaps():
    """The times between the interface thread's turns."""
    ticks, timer = [], QTimer(interval=1)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield lambda: [1000 * (later - earlier) for earlier, later in pairwise(ticks)]
    timer.stop()


def editor(project):
    draw = Random(1)

    def grid():
        return as_grid(draw.choices(range(10), k=30) for _ in range(30))

    pairs = tuple(Pair(grid(), grid()) for _ in range(4))
    stimuli.add_task_set(
        Editor(project), "Large", (Task(f"Task {n}", pairs[:3], pairs[3:]) for n in range(2000))
    )
    with opened(project) as window:
        open_tab(window, "Stimuli")
        say("Opening a set of 2,000 tasks", f"{timed(choose, window, 'Large'):.2f} s")
        view = find(window, "Tasks")

        def scroll(step):
            view.verticalScrollBar().setValue(step * 60)
            QApplication.processEvents()

        frames = sorted(1000 * timed(scroll, step) for step in range(200))
        say(
            "Scrolling it: median and slowest frame",
            f"{median(frames):.1f} ms, {frames[-1]:.1f} ms",
        )
        double_click_row(view, 0)
        canvas = find(window, "Input grid")

        def move(n):
            QTest.mouseMove(canvas, canvas.box(Region(n % 30, n * 7 % 30, 1, 1)).center())
            canvas.repaint()

        QTest.mousePress(canvas, LEFT)
        frames = sorted(1000 * timed(move, n) for n in range(200))
        say(
            "A stroke on 30 x 30: median and slowest frame",
            f"{median(frames):.1f} ms, {frames[-1]:.1f} ms",
        )
        say("Saving the stroke", f"{1000 * timed(QTest.mouseRelease, canvas, LEFT):.0f} ms")
        keys(canvas, "W")
        QTest.mousePress(canvas, LEFT)
        frames = sorted(1000 * timed(move, n) for n in range(200))
        say(
            "Dragging every cell of one colour: median and slowest frame",
            f"{median(frames):.1f} ms, {frames[-1]:.1f} ms",
        )
        QTest.mouseRelease(canvas, LEFT)


def stall(project):
    with opened(project) as window:
        study = window.workspace.study
        study.start([lab.queue(project, lab.design(sessions=800), "random")])
        open_tab(window, "Run")
        until(lambda: study.newest_trials[1])
        for tab, trials in (("Run", 40_000), ("Results", 80_000)):
            window.workspace.reveal(tab)
            until(lambda name=tab: name == "Run" or shown_tab(window).chart)
            with gaps() as measured:
                until(lambda last=trials: study.newest_trials[1] > last)
            say(
                f"Longest stall on the {tab} tab, with a run at full speed",
                f"{max(measured()):.0f} ms",
            )
        until_done(window)
