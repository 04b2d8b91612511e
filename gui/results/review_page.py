"""Go through ARC attempts one by one: see how each failed, correct its reading, rate its reasoning."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from puzzlebox.core.analysis import review
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.paradigms.arc.failures import wrong_cells
from puzzlebox.core.paradigms.arc.measures import ATTEMPT
from puzzlebox.core.project import codings, trials
from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.core.trials.formats import GridAnswer
from puzzlebox.core.trials.grids.grid import Grid, blank
from puzzlebox.core.trials.recorded import Coder, RecordedTrial, Soundness, grids_of
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, card, column, holder, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import Action, Choice, Dialog, button, icon_button, label, named
from puzzlebox.gui.stimuli.answer_editor import AnswerEditor
from puzzlebox.gui.stimuli.thumbnails import Thumbnails


class GridView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.grid: Grid | None = None
        self.crossed: list[tuple[int, int]] = []
        self.setMinimumSize(120, 120)

    def show_grid(self, grid: Grid | None, against: Grid | None = None) -> None:
        self.grid, self.crossed = grid, wrong_cells(grid, against) if grid and against else []
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.grid:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No grid was read")
                return
            area = grids.place(self.grid, self.rect(), 40)
            area.moveTop(0)
            grids.paint(painter, self.grid, area)
            size = area.width() / len(self.grid[0])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for y, x in self.crossed:
                box = QRectF(
                    area.x() + (x + 0.25) * size, area.y() + (y + 0.25) * size, size / 2, size / 2
                )
                painter.setPen(
                    QPen(grids.ink_on(grids.palette()[self.grid[y][x]]), max(size / 12, 1))
                )
                painter.drawLine(box.topLeft(), box.bottomRight())
                painter.drawLine(box.topRight(), box.bottomLeft())


class ReviewPage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.study = study
        self.cells: list[Cell] = []
        self.ids: list[int] = []
        self.index = 0
        self.recorded: RecordedTrial | None = None
        self.puzzle = GridAnswer(blank(1, 1))
        self.selection = Choice(
            "Attempts to review", {k: v[0] for k, v in review.SELECTIONS.items()}
        )
        self.selection.setMinimumWidth(160)
        self.selection.on_change(self._choose)
        self.blind = QCheckBox("Hide the model")
        self.blind.setChecked(True)
        self.blind.toggled.connect(guarded(self._show))
        self.place, self.verdict = label(role="muted", wrap=True), label(role="heading", wrap=True)
        self.examples = Thumbnails(
            "Examples", QSize(150, 92), lambda n: Pair(*self.puzzle.examples[n])
        )
        self.examples.setFixedHeight(104)
        self.examples.setSelectionMode(Thumbnails.SelectionMode.NoSelection)
        self.views = {name: GridView(name) for name in ("Input", "Expected", "Answer")}
        self.reply = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The reply")
        self.reply.setFont(theme.fixed_font())
        self.ratings = {
            rating: button(f"{n}  {rating.label}", partial(self._rate, rating))
            for n, rating in enumerate(Soundness, 1)
        }
        keys: dict[str, Action] = {"Left": partial(self._step, -1), "Right": partial(self._step, 1)}
        for n, (rating, one) in enumerate(self.ratings.items(), 1):
            one.setCheckable(True)
            keys[str(n)] = partial(self._rate, rating)
        for key, action in keys.items():
            shortcut = QShortcut(QKeySequence(key), self, autoRepeat=False)
            shortcut.activated.connect(guarded(action))
        moving = (
            icon_button(f"{name} attempt", f"chevron-{key.lower()}", keys[key], key)
            for name, key in (("Previous", "Left"), ("Next", "Right"))
        )
        pictures = row(
            *(
                (column(row(STRETCH, label(name, "muted"), STRETCH), (view, 1)), 1)
                for name, view in self.views.items()
            )
        )
        correct = button(
            "Correct the reading…", lambda: ReadingDialog(self).open(), "pencil-outline", "quiet"
        )
        left = column(self.examples, (pictures, 1), row((self.verdict, 1), correct))
        right = column(
            (self.reply, 1), label("The reasoning is", "muted"), row(*self.ratings.values())
        )
        self._body = holder(row((left, 5), (right, 3), spacing=16))
        top = row(self.selection, *moving, (self.place, 1), self.blind)
        self.setLayout(column(top, (self._body, 1000), STRETCH))

    def show_cells(self, cells: Sequence[Cell]) -> None:
        """The list stays as it is while its attempts are being rated."""
        before, self.cells = self.cells, list(cells)
        if [(c.run.id, c.condition, len(c.trials)) for c in before] != [
            (c.run.id, c.condition, len(c.trials)) for c in cells
        ]:
            self._choose()

    def _choose(self) -> None:
        self.ids = review.attempts(self.cells, self.selection.value)
        shown = self.recorded.id if self.recorded else 0
        self.index = self.ids.index(shown) if shown in self.ids else 0
        self._show()

    def _step(self, step: int) -> None:
        self.index = max(min(self.index + step, len(self.ids) - 1), 0)
        self._show()

    def _show(self) -> None:
        recorded = trials.get(self.study.project, self.ids[self.index]) if self.ids else None
        self.recorded = recorded
        self._body.setVisible(recorded is not None)
        if recorded is None:
            self.place.setText("There are no such attempts.")
            return
        self.puzzle, expected, answer = grids_of(recorded)
        self.place.setText(self._place_text(recorded))
        self.examples.show_captions([f"Example {n + 1}" for n in range(len(self.puzzle.examples))])
        self.views["Input"].show_grid(self.puzzle.given)
        self.views["Expected"].show_grid(expected)
        self.views["Answer"].show_grid(answer, expected)
        self.verdict.setText(review.attempt_text(recorded))
        text = recorded.response.reply
        if recorded.response.reasoning not in text:
            text = f"{recorded.response.reasoning}\n\n{text}"
        self.reply.setPlainText(text.strip()[:200_000])
        for rating, one in self.ratings.items():
            one.setChecked(rating == recorded.soundness)

    def _place_text(self, recorded: RecordedTrial) -> str:
        cell = next(
            cell
            for cell in self.cells
            if (cell.run.id, cell.condition) == (recorded.run, recorded.condition)
        )
        parts = [
            f"{self.index + 1:,} of {len(self.ids):,}",
            f"Task {cell.description.item_of(recorded.trial)}",
        ]
        if not self.blind.isChecked():
            attempt = recorded.trial.variables.get(ATTEMPT.name, 1)
            parts.append(f"{cell.run.label}, {recorded.condition}, attempt {attempt}")
        return "  ·  ".join(parts)

    def _rate(self, rating: Soundness) -> None:
        if self.recorded:
            taken_back = rating == self.recorded.soundness
            codings.rate(self.study.project, self.recorded.id, None if taken_back else rating)
            self.changed(0 if taken_back else 1)

    def changed(self, step: int = 0) -> None:
        self._step(step)
        self.study.recoded.emit()


class ReadingDialog(Dialog):
    """The expected grid is left out, so that it cannot sway the reading."""

    def __init__(self, page: ReviewPage) -> None:
        super().__init__(page, "Which grid does the reply give as its answer?", 1180, 640)
        assert page.recorded is not None
        self.page = page
        self.recorded = page.recorded
        self.editor = AnswerEditor()
        reply = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The reply")
        reply.setPlainText(page.reply.toPlainText())
        hint = label(
            "Draw it, or copy it from the reply and paste it into the output with V.", "help"
        )
        restore = button("Use the automatic reading", self._restore)
        restore.setEnabled(self.recorded.recoded_by is Coder.PERSON)
        self.lay_out(
            (row((reply, 1), (card(self.editor, hint, margin=SPACE), 2)), 1),
            buttons=[
                restore,
                button("It gives none", partial(self._save, None)),
                button("Save", lambda: self._save(self.editor.answer()), role="primary"),
            ],
        )
        self.accepted.connect(guarded(page.changed))
        puzzle, _, answer = grids_of(self.recorded)
        self.editor.show_puzzle(puzzle.given, (), answer)

    def _save(self, grid: Grid | None) -> None:
        codings.code(self.page.study.project, self.recorded, grid)
        self.accept()

    def _restore(self) -> None:
        codings.uncode(self.page.study.project, self.recorded.id)
        self.accept()
