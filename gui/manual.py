"""The manual, as it ships with the program."""

import re
from itertools import product
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QWidget

from puzzlebox.gui.common import theme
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


def anchor_of(heading: str) -> str:
    """What a link to this heading has after its #."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _set_paragraphs(document: QTextDocument) -> None:
    """Qt's Markdown reader sets them tightly, and gives headings no anchors."""
    block = document.begin()
    while block.isValid():
        cursor = QTextCursor(block)
        form = block.blockFormat()
        if form.headingLevel():
            form.setTopMargin(20)
            form.setBottomMargin(8)
            anchor = QTextCharFormat()
            anchor.setAnchor(True)
            anchor.setAnchorNames([anchor_of(block.text())])
            cursor.movePosition(
                QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor
            )
            cursor.mergeCharFormat(anchor)
        elif not cursor.currentTable() and not form.nonBreakableLines():
            form.setBottomMargin(4 if block.textList() else 10)
            form.setTopMargin(4)
        cursor.setBlockFormat(form)
        block = block.next()


def _set_table(table: QTextTable) -> None:
    """With a rule under each row, and no other lines."""
    form = table.format()
    form.setBorderCollapse(True)
    form.setBorder(0)
    form.setCellPadding(6)
    form.setTopMargin(6)
    form.setBottomMargin(12)
    table.setFormat(form)
    for place in product(range(table.rows()), range(table.columns())):
        cell = table.cellAt(*place)
        ruled = cell.format().toTableCellFormat()
        ruled.setBottomBorder(1)
        ruled.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        ruled.setBottomBorderBrush(theme.colours["border"])
        cell.setFormat(ruled)


class Pages(QTextBrowser):
    def doSetSource(
        self,
        name: QUrl | str,
        type: QTextDocument.ResourceType = QTextDocument.ResourceType.UnknownResource,
    ) -> None:
        super().doSetSource(name, type)
        _set_paragraphs(self.document())
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _set_table(frame)
        self.scrollToAnchor(QUrl(name).fragment())

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not content:
            return content
        image = QImage.fromData(content)
        ratio = self.devicePixelRatio()
        width = round(min(image.width(), PICTURE_WIDTH) * ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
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
