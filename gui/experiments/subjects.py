"""The page on which an experiment's subjects are ticked."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from puzzlebox.core.design.applicability import USUAL_STRATEGIES
from puzzlebox.core.project import subjects
from puzzlebox.core.running.forecast import strategies_of
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.sidebar import Sidebar
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import button, fill_menu, label, menu_button
from puzzlebox.gui.models.entries import subject_entries
from puzzlebox.models.base.units import some_text


class SubjectsPage(QWidget):
    def __init__(self, study: Study, toggle: Callable[[int], None]) -> None:
        super().__init__()
        self._study = study
        self._toggle = toggle
        self._list = Sidebar("Subjects to run")
        self._list.toggled.connect(lambda key: guarded(partial(toggle, key[1]))())
        self._left_out = label(role="help", wrap=True)
        add = button("Add a model", lambda: study.reveal.emit("Models", "add"), "plus", "quiet")
        self._simulate = menu_button("Add a simulated subject", {}, "plus")
        self.setLayout(
            column((self._list, 1), self._left_out, row(add, STRETCH, self._simulate), margin=SPACE)
        )

    def show_subjects(self, ticked: Collection[int], guessing: Collection[str]) -> None:
        """A strategy that could only guess is left out, unless it is ticked already."""
        everyone = subjects.all_subjects(self._study.project)
        unfit = [
            one for one in everyone if one.id not in ticked and strategies_of([one]) & set(guessing)
        ]
        self._list.show_entries(
            subject_entries([one for one in everyone if one not in unfit], ticked)
        )
        names = some_text([one.name for one in unfit])
        self._left_out.setText(f"Not offered, since they could only guess in this design: {names}.")
        self._left_out.setVisible(bool(unfit))
        further = [
            name for name in USUAL_STRATEGIES if name not in {*guessing, *strategies_of(everyone)}
        ]
        menu = self._simulate.menu()
        assert isinstance(menu, QMenu)
        fill_menu(menu, {STRATEGIES[name].title: partial(self._add, name) for name in further})
        self._simulate.setVisible(bool(further))

    def _add(self, strategy: str) -> None:
        added = subjects.add(
            self._study.editor, STRATEGIES[strategy].title, SimulatedSpec(strategy=strategy)
        )
        self._toggle(added.id)
