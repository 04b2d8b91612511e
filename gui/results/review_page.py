"""Go through ARC attempts one by one: see how each failed, correct its reading, rate its reasoning."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from puzzlebox.core.analysis import review
from puzzlebox.core.analysis.agreement import agreement_sentences
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.charts.chart import Target
from puzzlebox.core.paradigms.arc.measures import ATTEMPT
from puzzlebox.core.project import ratings, trials
from puzzlebox.core.project.ratings import Rater
from puzzlebox.core.trials.recorded import RecordedTrial, Soundness, grids_of
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.forms.fields import TextBox
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row, tabbed
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.transcript import Transcript
from puzzlebox.gui.common.widgets import Action, button, icon_button, label, named
from puzzlebox.gui.results.attempt_grids import ExamplesView, GridView
from puzzlebox.gui.results.reading_dialog import ReadingDialog
from puzzlebox.gui.results.review_filters import ReviewFilters


class ReviewPage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.study = study
        self.cells: list[Cell] = []
        self.ids: list[int] = []
        self.index = 0
        self.recorded: RecordedTrial | None = None
        self._rater = Rater.FIRST  # whose judgement is on show
        self.filters = ReviewFilters()
        self.filters.changed.connect(guarded(self._choose))
        self.agreement = label(role="help", wrap=True)
        self._agreeing: Latest[list[str]] = Latest(
            self, lambda said: self.agreement.setText(" ".join(said))
        )
        self.comment = TextBox("Comment", 2)
        self.comment.setPlaceholderText("Your comment on this attempt")
        self.comment.settled.connect(guarded(self._save_comment))
        self.blind = QCheckBox("Hide the model")
        self.blind.setChecked(True)
        self.blind.toggled.connect(guarded(self._show))
        self.place, self.verdict = label(role="muted", wrap=True), label(role="heading", wrap=True)
        self.examples = ExamplesView()
        self.views = {name: GridView(name) for name in ("Input", "Expected", "Answer")}
        self.reply = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The reply")
        self.reply.setFont(theme.fixed_font())
        self.steps = Transcript("The steps of the tree")
        self.tabs, texts = tabbed({"Reply": self.reply, "Steps of the tree": self.steps})
        self.ratings = {
            rating: button(f"{n}  {rating.label}", partial(self._rate, rating))
            for n, rating in enumerate(Soundness, 1)
        }
        keys: dict[str, Action] = {"Left": partial(self._step, -1), "Right": partial(self._step, 1)}
        for n, (rating, one) in enumerate(self.ratings.items(), 1):
            one.setCheckable(True)
            one.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a lit button would pass for a rating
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
        correct = button("Correct the reading…", self._correct, "pencil-outline", "quiet")
        left = column((self.examples, 1), (pictures, 1), row((self.verdict, 1), correct))
        right = column(
            self.tabs,
            (texts, 1),
            self.comment,
            label("Rate the reasoning, and go on to the next attempt", "muted"),
            row(*self.ratings.values()),
        )
        self._body = holder(row((left, 5), (right, 3), spacing=16))
        top = row(*moving, (self.place, 1), self.blind)
        self.setLayout(column(self.filters, top, (self._body, 1000), STRETCH, self.agreement))

    def show_cells(self, cells: Sequence[Cell]) -> None:
        """The list stays as it is while its attempts are being rated."""
        before, self.cells = self.cells, list(cells)
        self.filters.offer(cells)
        self._agreeing.start(lambda _: agreement_sentences(cells))
        if [(c.run.id, c.condition, len(c.trials)) for c in before] != [
            (c.run.id, c.condition, len(c.trials)) for c in cells
        ]:
            self._choose()

    def narrow(self, target: Target) -> None:
        """From when it is next shown."""
        self.filters.pick(target)
        self.cells = []

    def _choose(self) -> None:
        self.ids = review.attempts(self.study.project, self.cells, self.filters.wanted)
        shown = self.recorded.id if self.recorded else 0
        self.index = self.ids.index(shown) if shown in self.ids else 0
        self._show()

    def _step(self, step: int) -> None:
        self.index = max(min(self.index + step, len(self.ids) - 1), 0)
        self._show()

    def _show(self) -> None:
        self.comment.settle()  # while it is still plain whose comment it is, and on what
        recorded = trials.get(self.study.project, self.ids[self.index]) if self.ids else None
        self.recorded, self._rater = recorded, self.filters.rater.value
        self._body.setVisible(recorded is not None)
        if recorded is None:
            self.place.setText("There are no such attempts.")
            return
        puzzle, expected, answer = grids_of(recorded)
        self.place.setText(self._place_text(recorded))
        self.examples.show_examples(puzzle.examples)
        self.views["Input"].show_grid(puzzle.given)
        self.views["Expected"].show_grid(expected)
        self.views["Answer"].show_grid(answer, expected)
        self.verdict.setText(review.attempt_text(recorded))
        self.reply.setPlainText(review.whole_reply(recorded.response)[:200_000])
        steps = review.tree_of(self.study.project, recorded)
        self.steps.show_messages(steps)
        self.tabs.setVisible(bool(steps))
        if not steps:
            self.tabs.setCurrentIndex(0)
        own = ratings.judgement(self.study.project, recorded.id, self._rater)
        self.comment.show_text(own.comment)
        for rating, one in self.ratings.items():
            one.setChecked(rating == own.rating)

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
            project, trial_id = self.study.project, self.recorded.id
            taken_back = rating == ratings.judgement(project, trial_id, self._rater).rating
            ratings.rate(project, trial_id, None if taken_back else rating, self._rater)
            self.setFocus()
            self.changed(0 if taken_back else 1)

    def _save_comment(self) -> None:
        if self.recorded:
            ratings.comment(
                self.study.project, self.recorded.id, self.comment.toPlainText(), self._rater
            )

    def _correct(self) -> None:
        if self.recorded:
            dialog = ReadingDialog(self, self.study, self.recorded)
            dialog.accepted.connect(guarded(self.changed))
            dialog.open()

    def changed(self, step: int = 0) -> None:
        self._step(step)
        self.study.recoded.emit()
