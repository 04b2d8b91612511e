"""The manual, as it ships with the program."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QWidget

from puzzlebox.gui.common.layouts import STRETCH, card, row
from puzzlebox.gui.common.widgets import Dialog, button, label, search_box
from puzzlebox.models.base.units import count_text
from puzzlebox.resources import FOLDER

PICTURE_WIDTH = 800


def manual_folder() -> Path:
    """A wheel carries the manual among its resources; a checkout has it at the top level."""
    installed = FOLDER / "docs"
    return installed if installed.is_dir() else FOLDER.resolve().parent / "docs"


def _mentions(page: Path, words: str) -> bool:
    document = QTextDocument()
    document.setMarkdown(page.read_text(encoding="utf-8"))
    return not document.find(words).isNull()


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
        self.search, self._outcome = search_box("Search the manual"), label(role="muted")
        self.search.returnPressed.connect(self._find_next)
        self.search.textChanged.connect(self._outcome.clear)
        back = button("Back", self.pages.backward, "arrow-left")
        home = button("Contents", self.pages.home)
        moving = row(back, home, STRETCH, self._outcome, (self.search, 1))
        self.lay_out(moving, (card(self.pages), 1), close="Close")

    def _find_next(self) -> None:
        """On this page, and then on the pages after it."""
        words, here = self.search.text().strip(), Path(self.pages.source().toLocalFile())
        having = [page for page in sorted(manual_folder().glob("*.md")) if _mentions(page, words)]
        self._outcome.setText(
            f"On {count_text(len(having), 'page')}. Enter finds the next."
            if having
            else "Not found."
        )
        if having and not self.pages.find(words):
            following = next((page for page in having if page > here), having[0])
            self.pages.setSource(QUrl.fromLocalFile(following))
            self.pages.moveCursor(QTextCursor.MoveOperation.Start)
            self.pages.find(words)
