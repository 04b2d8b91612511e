"""A study's pictures on the screen, by themselves and within a text."""

import re

from cachetools import LRUCache
from PIL import Image, ImageOps
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import QTextEdit

from puzzlebox.core.project import pictures
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.pictures.rendering import PANEL_SIDE
from puzzlebox.core.stimuli.pictures.sets import ENDINGS
from puzzlebox.core.trials.drawings import SIDE, rows_in
from puzzlebox.models.protocol.content import Content, Picture, Text

PICTURE_FILES = f"Pictures ({' '.join(f'*{ending}' for ending in ENDINGS)})"
REMEMBERED_BYTES = 200_000_000
SMALLEST = 96  # of the room for a picture in a sitting. With less, the trial scrolls
EDGE = "#B8BEC6"  # so that a white picture can be told from a white page
_shown: LRUCache[tuple[str, int, int], QImage] = LRUCache(REMEMBERED_BYTES, QImage.sizeInBytes)


def fitted(project: Project, picture: Picture, width: int, height: int, ratio: float) -> QImage:
    """As large as fits. `ratio` is the screen's pixels to a point."""
    size = max(round(width * ratio), 8), max(round(height * ratio), 8)
    key = picture.sha256, *size
    if key not in _shown:
        _shown[key] = _drawn(project, picture, size)
    _shown[key].setDevicePixelRatio(ratio)
    return _shown[key]


def _drawn(project: Project, picture: Picture, size: tuple[int, int]) -> QImage:
    is_a_panel = rows_in(picture) > 0
    scale = max(size) / (PANEL_SIDE if is_a_panel else SIDE)
    image = ImageOps.contain(
        pictures.image_of(project, picture, scale), size, Image.Resampling.LANCZOS
    )
    if not is_a_panel:
        image = ImageOps.expand(image, 1, EDGE)
    return QImage(image.tobytes(), *image.size, 3 * image.width, QImage.Format.Format_RGB888).copy()


def insert_picture(cursor: QTextCursor, image: QImage) -> None:
    """With the words beside it level with its middle."""
    document, name = cursor.document(), str(image.cacheKey())
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    look, size = QTextImageFormat(), image.deviceIndependentSize()
    look.setName(name)
    look.setWidth(size.width())
    look.setHeight(size.height())
    look.setVerticalAlignment(QTextImageFormat.VerticalAlignment.AlignMiddle)
    cursor.insertImage(look)


def spaced(text: str) -> str:
    """So that a label between two pictures is seen to belong to the second."""
    return re.sub(r"^ (\w+): $", "\u2003\u2003\\1:\xa0", text)


class ContentView(QTextEdit):
    """What a trial shows, centred, with its pictures as large as there is room for."""

    def __init__(self, project: Project) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName("The trial")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setStyleSheet("border: none; font-size: 20px")
        self._project = project
        self._content: Content = ()

    def show_content(self, content: Content) -> None:
        self._content = content
        self.clear()
        cursor, centred = QTextCursor(self.document()), QTextBlockFormat()
        centred.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        cursor.setBlockFormat(centred)
        for part in content:
            if isinstance(part, Text):
                cursor.insertText(spaced(part.text), QTextCharFormat())
            else:
                insert_picture(
                    cursor, fitted(self._project, part, *self._room(), self.devicePixelRatioF())
                )

    def _room(self) -> tuple[int, int]:
        """For one picture: the fullest line must fit across, and all the lines down."""
        marked = "".join(part.text if isinstance(part, Text) else "\0" for part in self._content)
        counts = [line.count("\0") for line in marked.split("\n")]
        line = self.fontMetrics().lineSpacing()
        across = (self.width() - 2 * line) // max(counts) - 4 * line
        down = (self.height() - line * (counts.count(0) + 1)) // (len(counts) - counts.count(0)) - 4
        return max(across, SMALLEST), max(down, SMALLEST)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._content and self.isVisible():
            self.show_content(self._content)
