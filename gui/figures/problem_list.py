"""Under the page: its size, and what the check has found, each with its remedy."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from puzzlebox.core.publish.figures.page.problems import Problem
from puzzlebox.gui.common.layouts import clear, column
from puzzlebox.gui.common.widgets import Notice, button, label
from puzzlebox.gui.figures.drawing import Drawing
from puzzlebox.models.base.units import count_text

MOST_SHOWN = 2


class ProblemList(QWidget):
    picked = Signal(object)  # a Thing
    remedied = Signal(object)  # the new Recipe

    def __init__(self) -> None:
        super().__init__()
        self.facts = label(role="muted", wrap=True)
        self._notices = column(spacing=4)
        self.setLayout(column(self._notices, self.facts, spacing=4))

    def show_failure(self, reason: str) -> None:
        clear(self._notices)
        self._notices.addWidget(notice := Notice("problem"))
        notice.say(reason)
        self.facts.clear()

    def show_drawing(self, drawing: Drawing, has_remedies: bool) -> None:
        scene, style, problems = drawing.scene, drawing.composition.recipe.style, drawing.problems
        found = (
            f"{count_text(len(problems), 'problem')} found." if problems else "No problems found."
        )
        self.facts.setText(
            f"{style.journal['title']}, {scene.width:g} × {scene.height:g} mm, in "
            f"{scene.face.fonts[0]} {style.text_pt:g} pt. {found}"
        )
        clear(self._notices)
        of_room = [problem for problem in problems if problem.is_of_room]
        groups = [
            *([of_room] if of_room else []),
            *([one] for one in problems if not one.is_of_room),
        ]
        for group in groups[:MOST_SHOWN]:
            self._add(group, has_remedies)

    def _add(self, problems: Sequence[Problem], has_remedies: bool) -> None:
        """They share a remedy."""
        first, *_, last = problems[0], problems[-1]
        buttons = [button("Show", partial(self.picked.emit, first.thing), role="quiet")]
        if first.remedy:
            buttons.append(
                button(first.remedy.text, partial(self.remedied.emit, first.remedy.recipe))
            )
        self._notices.addWidget(notice := Notice("warning", *buttons))
        ending = last.with_remedy if has_remedies and not last.remedy else last.text
        notice.say(*(problem.text for problem in problems[:-1]), ending)
