"""Tick the changes, look at the variants that they give, and drop any that will not do."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QWidget

from puzzlebox.core.project import task_sets
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.stimuli.arc.variants import USUAL_CHANGES, Wanted, make_variants, shortfall
from puzzlebox.core.stimuli.arc.variation import Change
from puzzlebox.core.trials.grids.objects import background_of
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Dialog, Notice, button, captioned, label, spin_box
from puzzlebox.gui.stimuli.swatch import Swatch
from puzzlebox.gui.stimuli.thumbnails import Thumbnails
from puzzlebox.models.base.units import count_text

CHANGES = {
    Change.COLOURS: "Permute the colours",
    Change.ROTATION: "Rotate",
    Change.REFLECTION: "Mirror",
    Change.SCALING: "Scale up",
    Change.PADDING: "Pad with background",
    Change.ORDER: "Reorder the examples",
}
CAUTION = (
    "Every grid of a variant is changed in the same way. Scaling and padding can break a rule "
    "that counts cells or uses the grid's edge, so look before you add them."
)


class VariantsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        set_name: str,
        tasks: Sequence[Task],
        added: Callable[[int], object],
    ) -> None:
        """`added` is told the set that the variants went to."""
        super().__init__(parent, "Make variants", 1060, 660)
        self._study, self._set_name, self._tasks, self._added = study, set_name, tasks, added
        self.variants: list[Task] = []
        self._latest = Latest(self, self._show, on_refusal(self._refuse))
        self.changes = {change: QCheckBox(text) for change, text in CHANGES.items()}
        for change in USUAL_CHANGES:
            self.changes[change].setChecked(True)
        self.together = QCheckBox("All changes in every variant")
        self.held = [Swatch(colour) for colour in range(10)]
        self.held[background_of(*tasks[0].grids) if len(tasks) == 1 else 0].setChecked(True)
        self.count = spin_box("Variants of each task", 1, 100)
        self.seed = spin_box("Seed", 0, 999_999)
        self.count.setValue(len(USUAL_CHANGES))
        self.seed.setValue(1)
        for box in self.changes.values():
            box.clicked.connect(self._give_each_a_turn)
        for switch in (*self.changes.values(), self.together, *self.held):
            switch.toggled.connect(guarded(self._make))
        for number in (self.count, self.seed):
            number.valueChanged.connect(guarded(self._make))
        self.preview = Thumbnails("Variants", QSize(236, 140), lambda n: self.variants[n].train[0])
        self.preview.setWrapping(True)
        self.preview.setSelectionMode(Thumbnails.SelectionMode.ExtendedSelection)
        QShortcut(
            QKeySequence("Del"), self.preview, self._drop, context=Qt.ShortcutContext.WidgetShortcut
        )
        self._whole: dict[str, Sequence[Pair]] = {}
        self._strips = {
            name: Thumbnails(name, QSize(184, 112), partial(self._pair_of, name))
            for name in ("Original", "Variant")
        }
        for strip in self._strips.values():
            strip.setFixedHeight(124)
            strip.setSelectionMode(Thumbnails.SelectionMode.NoSelection)
        self.preview.selectionModel().currentChanged.connect(self._show_whole)
        self.notice = Notice("warning")
        self.add = button("Add the variants", self._add, role="primary")
        choices = holder(
            column(
                label("Changes", "heading"),
                *self.changes.values(),
                self.together,
                label("Colours that stay as they are", "heading"),
                row(*self.held[:5], STRETCH, spacing=0),
                row(*self.held[5:], STRETCH, spacing=0),
                captioned(self.count, self.seed),
                label(CAUTION, "help", wrap=True),
                STRETCH,
            )
        )
        choices.setFixedWidth(270)
        self.lay_out(
            (
                row(
                    choices,
                    (column((self.preview, 1), *self._strips.values(), self.notice), 1),
                    spacing=16,
                ),
                1,
            ),
            buttons=[button("Drop the selected", self._drop), self.add],
        )
        self._make()

    def _give_each_a_turn(self) -> None:
        if not self.together.isChecked():
            self.count.setValue(max(self.count.value(), len(self._wanted().changes)))

    def _show_whole(self) -> None:
        """The variant that was clicked, under its original."""
        row = self.preview.currentIndex().row()
        variant = self.variants[row] if 0 <= row < len(self.variants) else None
        original = next(
            (task for task in self._tasks if variant and task.name == variant.original), None
        )
        for name, task in (("Original", original), ("Variant", variant)):
            self._whole[name] = task.pairs if task else ()
            captions = (
                [f"{name}, {task.pair_name(n)}" for n in range(len(task.pairs))] if task else []
            )
            self._strips[name].show_captions(captions)

    def _pair_of(self, name: str, index: int) -> Pair:
        return self._whole[name][index]

    def _wanted(self) -> Wanted:
        return Wanted(
            self.count.value(),
            self.seed.value(),
            [change for change, box in self.changes.items() if box.isChecked()],
            [swatch.colour for swatch in self.held if swatch.isChecked()],
            self.together.isChecked(),
        )

    def _make(self) -> None:
        self.add.setEnabled(False)
        self._latest.start(partial(make_variants, self._tasks, self._wanted()))

    def _show(self, made: dict[str, list[Task]]) -> None:
        self.notice.say(shortfall(made, self._wanted()))
        self._list([variant for own in made.values() for variant in own])

    def _refuse(self, reason: str) -> None:
        self.notice.say(reason)
        self._list([])

    def _list(self, variants: list[Task]) -> None:
        self.variants = variants
        self.preview.clearSelection()
        self.preview.show_captions([f"{task.original}: {task.change}" for task in variants])
        self.preview.selectionModel().setCurrentIndex(
            self.preview.captions.index(0), QItemSelectionModel.SelectionFlag.NoUpdate
        )
        self._show_whole()
        self.add.setText(f"Add {count_text(len(variants), 'variant')}")
        self.add.setEnabled(bool(variants))

    def _drop(self) -> None:
        dropped = set(self.preview.selected_rows())
        self._list([task for n, task in enumerate(self.variants) if n not in dropped])

    def _add(self) -> None:
        add = partial(
            task_sets.add_variants,
            set_name=self._set_name,
            originals=self._tasks,
            variants=self.variants,
        )
        self._added(self._study.edit_slowly(self, "Make variants", add))
        self.accept()
