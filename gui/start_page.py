"""What the window shows before a study is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLabel, QWidget

from puzzlebox.gui.common import theme
from puzzlebox.gui.common.layouts import STRETCH, clear, column, holder, row
from puzzlebox.gui.common.widgets import Action, button, label, plain_tip, tile

MOST_RECENT = 6


def recent_files() -> list[Path]:
    stored = str(theme.preferences().value("recent", "")).splitlines()
    return [Path(name) for name in stored if Path(name).is_file()]


def remember_file(path: Path) -> None:
    files = list(dict.fromkeys([path, *recent_files()]))[:MOST_RECENT]
    theme.preferences().setValue("recent", "\n".join(map(str, files)))


class StartPage(QWidget):
    def __init__(
        self, new: Action, browse: Action, example: Action, open_file: Callable[[Path], None]
    ) -> None:
        super().__init__()
        self._open_file = open_file
        logo = QLabel()
        logo.setPixmap(theme.app_icon().pixmap(72, 72))
        motto = label("Test language models the way you test pigeons and monkeys.", "muted")
        heading = row(
            logo,
            column(STRETCH, label("Puzzlebox", "hero"), motto, STRETCH, spacing=0),
            STRETCH,
            spacing=16,
        )
        tiles = [
            tile("New study", "One file holds your stimuli, experiments and every trial.", "", new),
            tile("Open…", "Carry on with a study on this computer.", "", browse),
            tile(
                "Open the example study",
                "Look around with simulated subjects. Nothing to download.",
                "",
                example,
            ),
        ]
        for one in tiles:
            one.setFixedSize(232, 104)
        self._recent = column(spacing=0)
        middle = holder(column(heading, row(*tiles, spacing=16), self._recent, spacing=32))
        self.setLayout(row(STRETCH, column(STRETCH, middle, STRETCH, STRETCH), STRETCH))

    def refresh(self) -> None:
        clear(self._recent)
        if files := recent_files():
            self._recent.addWidget(label("Recent studies", "heading"))
            self._recent.addSpacing(8)
        for path in files:
            link = button(path.stem[:50], partial(self._open_file, path), "file-outline", "quiet")
            link.setToolTip(plain_tip(str(path)))
            folder = str(path.parent)
            where = label(folder if len(folder) < 50 else f"…{folder[-48:]}", "help")
            self._recent.addLayout(row(link, where, STRETCH))
