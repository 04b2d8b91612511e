"""Editing a figure."""

from statistics import median

from benchmarks.timing import say, timed
from benchmarks.window import gaps, opened
from support import lab
from support.driving import settle, until
from support.figures import built, figure, view

from puzzlebox.core.project.editing import Editor
from puzzlebox.core.publish.figures.kept import keep_figure
from puzzlebox.core.publish.figures.looks import Look, Looks
from puzzlebox.core.publish.figures.recipe import Marking, Scale
from puzzlebox.core.publish.figures.sources import ProcedureSource, TaskSource
from puzzlebox.core.stimuli.arc.library import PAPER


def edits(project):
    """The clock runs from saving an edit until the six panels are painted and checked."""
    made = [lab.run(project, lab.design(), name) for name in ("elo", "betasort", "random")]
    premises = lab.run(project, lab.design("premises-paper"), "end-anchor")
    recipe = figure(
        [
            ProcedureSource(run=made[0].id, with_instructions=False),
            TaskSource(task_set=PAPER, task="25ff71a9"),
        ],
        [view("learning", *made), view("inner-pairs", *made), built(*made, x="subject")],
        view("distance", premises),
    )
    keep_figure(Editor(project), None, recipe)
    with opened(project) as window:
        page = window.workspace.reveal("Figures").figure_page
        settle()
        draft = page.draft
        kinds = {
            "A label": lambda n: draft.change_panel(3, texts={"y": f"Label {n}"}),
            "Limits": lambda n: draft.change_panel(4, y=Scale(high=1.1 + n / 100)),
            "Marks": lambda n: draft.change_panel(
                4, marking=Marking(mark=("dots", "boxes")[n % 2])
            ),
            "A colour": lambda n: draft.save_looks(
                "subject", Looks(levels={made[0].label: Look(colour=f"#{n:02}3456")})
            ),
            "The page's width": lambda n: draft.change(
                style=draft.recipe.style.changed(width_mm=170 + n)
            ),
        }

        def shown(edit, number):
            before = page.drawing
            edit(number)
            until(lambda: page.drawing.scene is not before.scene)
            page.repaint()

        with gaps() as measured:
            for name, edit in kinds.items():
                seconds = [timed(shown, edit, number) for number in range(10)]
                say(
                    f"{name}: median and slowest of 10",
                    f"{median(seconds):.2f} s, {max(seconds):.2f} s",
                )
    say("Longest stall", f"{max(measured()):.0f} ms")
