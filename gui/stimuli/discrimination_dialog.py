"""Choose which of a set's pictures a new experiment is to reward."""

from PySide6.QtWidgets import QWidget

from puzzlebox.core.design import ready_made
from puzzlebox.core.running import study as lab
from puzzlebox.core.stimuli.pictures.sets import TAGGED, PictureSet
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Choice, Dialog, button, captioned, label, spin_box
from puzzlebox.models.base.errors import PuzzleboxError

ABOUT = (
    "Each trial offers two pictures, and one of them is correct. A tag gives another of its pictures "
    "on every trial. The design then opens in the builder, where you can change any of it."
)


class DiscriminationDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, name: str, pictures: PictureSet) -> None:
        super().__init__(parent, "Make a discrimination", 560)
        self.study, self._name = study, name
        offered = {"": "Any one picture for each session"} | pictures.selections()
        self.rewarded = Choice("Rewarded", offered)
        self.unrewarded = Choice("Not rewarded", offered)
        for choice, tag in zip((self.rewarded, self.unrewarded), pictures.categories, strict=False):
            choice.select(TAGGED + tag)
        self.trials = spin_box("Trials in a session", 1, 10_000)
        self.sessions = spin_box("Sessions", 1, 10_000)
        self.trials.setValue(20)
        self.sessions.setValue(10)
        self.lay_out(
            label(ABOUT, "muted", wrap=True),
            captioned(self.rewarded, self.unrewarded),
            captioned(self.trials, self.sessions),
            buttons=[button("Make the experiment", self._accept, role="primary")],
        )

    def _accept(self) -> None:
        if self.rewarded.value and self.rewarded.value == self.unrewarded.value:
            raise PuzzleboxError("The same pictures cannot be both rewarded and not rewarded.")
        design = ready_made.discrimination(
            self._name, self.rewarded.value, self.unrewarded.value, self.trials.value()
        )
        design = design.changed(sessions=self.sessions.value())
        added = lab.add_experiment(
            self.study.editor, f"Discrimination with {self._name}", "", design
        )
        self.accept()
        self.study.reveal.emit("Experiments", ("experiments", added.id))
