"""The templates, as tiles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QScrollArea

from puzzlebox.core.design.templates import Template, templates
from puzzlebox.gui.common.layouts import STRETCH, column, scrolled
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import label, tile_grid


def gallery(choose: Callable[[Template], None]) -> QScrollArea:
    tiles = tile_grid(
        (t.title, t.question, t.source, partial(choose, t)) for t in templates().values()
    )
    about = label("Each runs as it is, and every setting and prompt can be changed.", "muted", True)
    heading = column(label("Start from a template", "title"), about, spacing=4)
    return scrolled(column(heading, tiles, STRETCH, spacing=2 * SPACE, margin=3 * SPACE))
