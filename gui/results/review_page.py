"""Go through ARC attempts one by one: see how each failed, correct its reading, rate its reasoning."""

from collections.abc import Sequence
from functools import cache, partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from puzzlebox.core.analysis import review
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.paradigms.arc.failures import wrong_cells
from puzzlebox.core.project import codings, runs, trials
from puzzlebox.core.project.file import Row
from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.core.stimuli.arc.task_edits import new_task
from puzzlebox.core.trials.grids.grid import Grid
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
        self.study, self.cells = study, list[Cell]()
        self.ids, self.index = list[int](), 0
        self.trial: Row = {}
        self.task = new_task()
        self._frozen = cache(
            lambda n: runs.frozen_design(study.project, runs.get(study.project, n))
        )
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
            "Examples", QSize(150, 92), lambda n: Pair(*self.task.examples[n])
        )
        self.examples.setFixedHeight(104)
        self.examples.setSelectionMode(Thumbnails.SelectionMode.NoSelection)
        self.views = {name: GridView(name) for name in ("Input", "Expected", "Answer")}
        self.reply = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The reply")
        self.reply.setFont(theme.fixed_font())
        self.ratings = {
            rating: button(f"{n}  {name}", partial(self._rate, rating))
            for n, (rating, name) in enumerate(codings.RATINGS.items(), 1)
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
        if [(c.run.id, len(c.trials)) for c in before] != [
            (c.run.id, len(c.trials)) for c in cells
        ]:
            self._choose()

    def _choose(self) -> None:
        self.ids = review.attempts(self.cells, self.selection.value)
        self.index = self.ids.index(self.trial["id"]) if self.trial.get("id") in self.ids else 0
        self._show()

    def _step(self, step: int) -> None:
        self.index = max(min(self.index + step, len(self.ids) - 1), 0)
        self._show()

    def _show(self) -> None:
        found = trials.get(self.study.project, self.ids[self.index : self.index + 1])
        self._body.setVisible(bool(found))
        if not found:
            self.trial = {}
            self.place.setText("There are no such attempts.")
            return
        trial = self.trial = found[0]
        self.task = self._frozen(trial["run"]).tasks_by_name(trial["condition"])[trial["task_id"]]
        whose = runs.get(self.study.project, trial["run"]).label
        who = (
            ""
            if self.blind.isChecked()
            else f"  ·  {whose}, {trial['condition']}, attempt {trial['attempt']}"
        )
        self.place.setText(
            f"{self.index + 1:,} of {len(self.ids):,}  ·  Task {self.task.name}{who}"
        )
        self.examples.show_captions([f"Example {n + 1}" for n in range(len(self.task.train))])
        self.views["Input"].show_grid(self.task.test[trial["test"]].input)
        self.views["Expected"].show_grid(trial["expected"])
        self.views["Answer"].show_grid(trial["choice"], trial["expected"])
        self.verdict.setText(review.attempt_text(trial, self.task))
        apart = trial["reasoning"] * (trial["reasoning"] not in trial["reply"])
        self.reply.setPlainText(f"{apart}\n\n{trial['reply']}".strip()[:200_000])
        for rating, one in self.ratings.items():
            one.setChecked(rating == trial["rating"])

    def _rate(self, rating: str) -> None:
        if self.trial:
            taken_back = rating == self.trial["rating"]
            codings.rate(self.study.project, self.trial["id"], None if taken_back else rating)
            self.changed(0 if taken_back else 1)

    def changed(self, step: int = 0) -> None:
        self._step(step)
        self.study.recoded.emit()


class ReadingDialog(Dialog):
    """The expected grid is left out, so that it cannot sway the reading."""

    def __init__(self, page: ReviewPage) -> None:
        super().__init__(page, "Which grid does the reply give as its answer?", 1180, 640)
        self.page, self.trial_id, self.editor = page, page.trial["id"], AnswerEditor()
        reply = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The reply")
        reply.setPlainText(page.reply.toPlainText())
        hint = label(
            "Draw it, or copy it from the reply and paste it into the output with V.", "help"
        )
        restore = button("Use the automatic reading", self._restore)
        restore.setEnabled(page.trial["recoded_by"] == "person")
        self.lay_out(
            (row((reply, 1), (card(self.editor, hint, margin=SPACE), 2)), 1),
            buttons=[
                restore,
                button("It gives none", partial(self._save, None)),
                button("Save", lambda: self._save(self.editor.answer()), role="primary"),
            ],
        )
        self.accepted.connect(guarded(page.changed))
        self.editor.show_puzzle(page.task.test[page.trial["test"]].input, (), page.trial["choice"])

    def _save(self, grid: Grid | None) -> None:
        codings.code(self.page.study.project, self.trial_id, grid)
        self.accept()

    def _restore(self) -> None:
        codings.uncode(self.page.study.project, self.trial_id)
        self.accept()
