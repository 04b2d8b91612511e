"""The templates, as tiles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QScrollArea

from puzzlebox.core.templates import Template, templates
from puzzlebox.gui.theme import SPACE
from puzzlebox.gui.widgets import STRETCH, column, label, scrolled, tile

COLUMNS = 3


def gallery(choose: Callable[[Template], None]) -> QScrollArea:
    tiles = QGridLayout()
    tiles.setSpacing(2 * SPACE)
    for index, template in enumerate(templates().values()):
        one = tile(template.title, template.question, template.source, partial(choose, template))
        one.setMinimumHeight(128)
        tiles.addWidget(one, *divmod(index, COLUMNS))
        tiles.setColumnStretch(index % COLUMNS, 1)
    about = label("Each runs as it is, and every setting and prompt can be changed.", "muted", True)
    heading = column(label("Start from a template", "title"), about, spacing=4)
    return scrolled(column(heading, tiles, STRETCH, spacing=2 * SPACE, margin=3 * SPACE))
