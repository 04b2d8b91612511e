"""Make the manual's gallery by clicks in the real window: python tests/gallery.py [FOLDER]

It needs the starter model. With a folder, the figures are also left there as PDFs.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication
from support import lab
from support.driving import (
    choose,
    click,
    click_row,
    dialog,
    enter,
    open_tab,
    pause,
    pick,
    select,
    settle,
    table_text,
)
from support.figure_clicks import (
    add_chart,
    add_procedure,
    drag_beside,
    export,
    for_springer_in_grey,
    page_of,
    ten_requests,
)

from puzzlebox.core.project import stimuli, subjects
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.running.study import new_study
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.gui.common import theme
from puzzlebox.gui.window import Window
from puzzlebox.models.local.spec import LocalSpec

IMAGES = Path(__file__).parent.parent / "docs" / "images"
PIXELS_PER_MM = 5


def run_experiments(project):
    lapsing, starter = SimulatedSpec(strategy="logical", lapse=0.3), LocalSpec(weights="starter")
    subjects.add(Editor(project), "Logical with lapses", lapsing)
    subjects.add(Editor(project), "SmolLM2 135M", starter)
    stimuli.add_task_set(Editor(project), "Task 3", [library.load_set(library.PAPER)[3]])
    arc = lab.design("arc-paper", task_set="Task 3", max_tokens=120).changed(factors={})
    assert lab.run(project, arc, starter, name="ARC").state == "finished"
    lab.run(project, lab.design("three-term"), name="Three terms")
    lab.run(project, lab.design(), "elo", name="n-term task")
    for subject in (lapsing, "end-anchor"):
        lab.run(project, lab.design("premises-paper"), subject, name="Premises")


def keep(window, name, folder):
    drawing = page_of(window).drawing
    assert not drawing.problems, drawing.problems
    export(window, folder / f"{name}.pdf")
    export(window, folder / f"{name}.png")
    with Image.open(folder / f"{name}.png") as image:
        size = [round(mm * PIXELS_PER_MM) for mm in (drawing.scene.width, drawing.scene.height)]
        image.resize(size, Image.Resampling.LANCZOS).save(
            IMAGES / f"gallery-{name}.png", optimize=True
        )


def make_figures(window, folder):
    open_tab(window, "Figures")
    click(window, "New figure")
    for entry in ("Three terms, as in run 2", "Premises, as in run 4", "n-term task, as in run 3"):
        add_procedure(window, entry)
    drag_beside(window, 2, 1)
    keep(window, "procedures", folder)
    for_springer_in_grey(window)
    keep(window, "procedures-grey", folder)

    open_tab(window, "Results")
    click(window, "Tick none")
    choose(window, "Logical with lapses (simulated)")
    open_tab(window, "Distance")
    click(window, "Export figure…")
    select(window, "Journal", "Nature")
    add_chart(window, "Distance: Distance effect")
    keep(window, "distance", folder)
    for_springer_in_grey(window)
    keep(window, "distance-grey", folder)

    pick(window, "New", "A figure")
    select(window, "Journal", "Nature")
    pick(window, "Add a panel", "An ARC attempt…")
    trials = dialog(window).trials.table
    click_row(
        trials,
        next(n for n, row in enumerate(table_text(trials)) if "✗ Wrong" in row),
    )
    click(dialog(window), "Add")
    enter(window, "Lines of the reply", 8)
    keep(window, "attempt", folder)

    ten_requests(window, "n-term task, as in run 3", "Logical with lapses", "End anchor")
    keep(window, "requests", folder)
    window.workspace.exports.hide()
    pause(200)
    window.grab().save(str(IMAGES / "figures.png"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        with new_study(Path(scratch) / "Gallery.puzzlebox") as study:
            run_experiments(study)
        app = QApplication([])
        theme.apply()
        main = Window()
        main.resize(1280, 800)
        main.show()
        main.open(study.path)
        settle()
        make_figures(main, Path(sys.argv[1] if sys.argv[1:] else scratch))
        main.close()
