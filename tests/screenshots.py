"""Retake the manual's screenshots, from the real window: python tests/screenshots.py"""

import json
import os
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

from PySide6.QtWidgets import QApplication, QScrollArea
from support import clicking, lab
from support.driving import (
    accept_import,
    begin_sitting,
    choose,
    click,
    dialog,
    double_click_row,
    find,
    open_tab,
    pause,
    pick,
    select,
    settle,
    shown_tab,
    until,
    visible,
)
from support.importing import saved
from support.pictures import folder_of_discs

from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.stimuli.arc.library import PAPER, load_set
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.gui.common import theme
from puzzlebox.gui.window import Window

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def take(widget, name):
    settle()
    pause(200)
    widget.grab().save(str(IMAGES / f"{name}.png"))


def take_builder(window, name):
    editor = shown_tab(window).pages.currentWidget()
    if name == "outcomes":
        [page] = visible(editor.pages, QScrollArea)
        page.ensureWidgetVisible(find(editor, "Answered by"))
    take(editor, f"build-{name}")


def take_pictures(window, name):
    if name == "roles":
        return
    page = shown_tab(window).pages.currentWidget()
    if name == "step":
        [area] = visible(page.pages, QScrollArea)
        area.ensureWidgetVisible(find(page, "Pictures are offered"))
    take(page, f"pictures-{name}")


def example_reply(folder):
    """Made up for the picture: the right answer with two cells spoiled."""
    task = load_set(PAPER)[19]
    grid = ENCODINGS["digits"].write(task.test[0].output).replace("1 1 1", "1 0 0", 1)
    reply = f"Every grey cell gets a blue ring around it.\n\nTest output:\n{grid}"
    row = {"model": "Example", "task_id": task.name, "attempt": 1, "reply": reply}
    (folder / "Example.jsonl").write_text(json.dumps(row))
    return folder / "Example.jsonl"


def take_import(window, folder):
    """Made up for the picture."""
    phases = ["shaping"] * 2 + ["training"] * 6 + ["test"] * 4
    rows = [["pigeon", "phase", "trial", "delay", "left", "right", "choice", "correct"]]
    for bird, (n, phase) in product((1, 2, 3), enumerate(phases, 1)):
        sides = ["red", "green"][:: 1 if n % 2 else -1]
        choice = "red" if n % (bird + 2) else "green"
        rows.append([f"P{bird}", phase, n, n % 3 * 5, *sides, choice, "red"])
    window.workspace.take_files([saved(folder / "Pigeons.csv", rows)])
    take(shown := dialog(window), "import")
    click(shown, "Cancel")


def take_sitting(window):
    study = window.workspace.study
    study.start([run_id := lab.queue(study.project, lab.design(sessions=2), PersonSpec())])
    window.workspace.reveal("Run", run_id)
    settle()
    seat = begin_sitting(window, "P01")
    seat.showNormal()
    seat.resize(900, 480)
    take(seat, "people")
    seat.accept()


def tour(window, folder):
    click(window, "Open the example study")
    until(lambda: window.workspace)
    window.workspace.reveal("Results", 1)
    take(window, "results")
    open_tab(window, "Audit")
    take(window, "audit")
    open_tab(window, "Chart builder")
    select(window, "Measure", "All pairs")
    select(window, "X", "Symbolic distance")
    select(window, "Marks", "Lines")
    take(window, "chart-builder")
    open_tab(window, "Experiments")
    open_tab(window, "Phases")
    take(window, "experiments")
    choose(window, "Premises, as published")
    open_tab(window, "Design check")
    take(window, "design-check")
    clicking.bandit(window, look=partial(take_builder, window))
    open_tab(window, "Stimuli")
    choose(window, PAPER)
    double_click_row(find(window, "Tasks"), 0)
    click(window, "Edit a copy")
    take(window, "editor")
    open_tab(window, "Stimuli")
    pick(window, "New", "Pictures of shapes or dots…")
    select(making := dialog(window), "Kind", "Arrays of dots")
    take(making, "make-pictures")
    click(making, "Cancel")
    clicking.picture_discrimination(
        window, folder_of_discs(folder, 512), 20, partial(take_pictures, window)
    )
    open_tab(window, "Run")
    take(window, "run")
    take_import(window, folder)
    window.workspace.take_files([example_reply(folder)])
    accept_import(window)
    settle()
    open_tab(window, "Review")
    take(window, "review")
    take_sitting(window)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PUZZLEBOX_HOME"] = home
        app = QApplication([])
        theme.set_mode("light")
        main = Window()
        main.show()
        IMAGES.mkdir(exist_ok=True)
        tour(main, Path(home))
        main.close()
