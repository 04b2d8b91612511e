"""Make up coloured shapes or arrays of dots."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from puzzlebox.core.project import pictures
from puzzlebox.core.stimuli.pictures.making import PictureRecipe
from puzzlebox.core.stimuli.pictures.reading import as_png
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Dialog, button
from puzzlebox.gui.stimuli.cue_table import CueTable
from puzzlebox.gui.stimuli.thumbnails import Thumbnails
from puzzlebox.models.protocol.content import Picture

Take = Callable[[str, Sequence[PictureEntry]], None]  # a name for them, and the pictures


class MakePicturesDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, take: Take) -> None:
        super().__init__(parent, "Make pictures", 1020, 640)
        self.recipe, self.study, self._take = PictureRecipe(), study, take
        self.entries: list[PictureEntry] = []
        self.form = Form(PictureRecipe, self._change, label_width=110)
        self.form.setFixedWidth(400)
        small = lru_cache(200)(self._small)
        self.preview = Thumbnails(
            "The pictures", QSize(132, 140), lambda n: small(self.entries[n].picture)
        )
        self.preview.setWrapping(True)
        self.cues = CueTable()
        self.cues.setFixedWidth(400)
        self.add = button("Add the pictures", self._accept, role="primary")
        self.form.validity_changed.connect(lambda: self.add.setEnabled(self.form.is_valid))
        self.lay_out(
            (row(column(self.form, STRETCH, self.cues), (self.preview, 1), spacing=16), 1),
            buttons=[self.add],
        )
        self._change("seed", [self.recipe.seed])

    def _small(self, picture: Picture) -> bytes:
        return as_png(pictures.image_of(self.study.project, picture, 0.4))

    def _change(self, name: str, levels: list[Any]) -> None:
        recipe = self.recipe.changed(**{name: levels[0]})
        self.entries = recipe.make()
        self.recipe = recipe
        self.form.forget_errors()
        self.form.show_values(dict(recipe))
        self.preview.show_captions([entry.name for entry in self.entries])
        self.cues.show_pictures(self.entries)

    def _accept(self) -> None:
        self._take(self.recipe.title, self.entries)
        self.accept()
