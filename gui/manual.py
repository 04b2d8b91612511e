"""The manual, as it ships with the program."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QWidget

from puzzlebox.gui.layouts import STRETCH, card, row
from puzzlebox.gui.widgets import Dialog, button
from puzzlebox.resources import FOLDER

PICTURE_WIDTH = 800


def manual_folder() -> Path:
    """A wheel carries the manual among its resources; a checkout has it at the top level."""
    installed = FOLDER / "docs"
    return installed if installed.is_dir() else FOLDER.resolve().parent / "docs"


class Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not content:
            return content
        image = QImage.fromData(content)
        image.setDevicePixelRatio(max(image.width() / PICTURE_WIDTH, 1))
        return image


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Puzzlebox manual", 920, 720)
        self.pages = Pages(openExternalLinks=True)
        self.pages.setSource(QUrl.fromLocalFile(manual_folder() / "README.md"))
        moving = row(
            button("Back", self.pages.backward, "arrow-left"),
            button("Contents", self.pages.home),
            STRETCH,
        )
        self.lay_out(moving, (card(self.pages), 1), close="Close")
