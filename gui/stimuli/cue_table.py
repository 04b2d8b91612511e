"""How far each cue other than number gives the larger of two arrays away."""

from collections.abc import Iterable

from PySide6.QtWidgets import QWidget

from puzzlebox.core.stimuli.pictures import cues
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.gui.common.layouts import column
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import label


class CueTable(QWidget):
    """Hidden unless there are arrays of different numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.table = TextTable("Cues other than number")
        row = self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(row * (len(cues.CUES) + 1) + 8)
        about = label(cues.ABOUT, "help", wrap=True)
        self.setLayout(
            column(label("Cues other than number", "heading"), self.table, about, spacing=4)
        )

    def show_pictures(self, entries: Iterable[PictureEntry]) -> None:
        rows = cues.table_rows(cues.in_all_pairs(entry.features for entry in entries))
        self.table.show_rows(cues.HEADINGS, rows)
        self.setVisible(bool(rows))
