"""Rows, columns and the frames that hold them."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from puzzlebox.gui.common.theme import SPACE

STRETCH = None
MOST_SLACK = 120  # pixels


# A widget or layout; the same with its share of spare room; or STRETCH for empty room.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


Box = TypeVar("Box", bound=QBoxLayout)


def _filled(box: Box, items: Iterable[Item], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for entry in items:
        item, share = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def row(*items: Item, spacing: int = SPACE, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = SPACE, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def holder(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def card(*items: Item, margin: int = 2 * SPACE) -> QFrame:
    return holder(column(*items, margin=margin), "card")


def scrolled(layout: QLayout) -> QScrollArea:
    area, inside = QScrollArea(), holder(layout)
    inside.setObjectName("scrolled")
    area.setWidget(inside)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def steadied(area: QScrollArea) -> QScrollArea:
    """Scrolled to its end, it would jump under the pointer whenever a message went away."""
    bar = area.verticalScrollBar()

    def keep_place(least: int, most: int) -> None:
        if 0 < bar.value() - most <= MOST_SLACK:
            bar.setMaximum(bar.value())

    bar.rangeChanged.connect(keep_place)
    return area


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)
        elif inner := item.layout():
            clear(inner)


def splitter(left: QWidget, right: QWidget, *widths: int) -> QSplitter:
    split = QSplitter(childrenCollapsible=False, handleWidth=12)
    split.setStyleSheet("QSplitter::handle { background: none }")
    split.addWidget(left)
    split.addWidget(right)
    split.setSizes(list(widths))
    return split


def tabbed(pages: Mapping[str, QWidget]) -> tuple[QTabBar, QStackedWidget]:
    """Tabs and the pages that they show, to be laid out apart."""
    bar, stack = QTabBar(expanding=False), QStackedWidget()
    for title, page in pages.items():
        bar.addTab(title)
        stack.addWidget(page)
    bar.currentChanged.connect(stack.setCurrentIndex)
    return bar, stack
