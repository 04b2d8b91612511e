"""Tools, colours and the grids they draw on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QAbstractButton, QMenu, QToolButton, QWidget

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.drawing import Drawing, Pen, Tool
from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.core.stimuli.arc.task_edits import Side
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, LARGEST_SIDE, Grid, blank, shape
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.widgets import (
    Action,
    fill_menu,
    icon_button,
    label,
    more_button,
    spin_box,
)
from puzzlebox.gui.stimuli.canvas import Canvas

TOOLS: dict[Tool, tuple[str, str, str, str]] = {  # name, icon, key, hint
    "draw": (
        "Draw",
        "pencil",
        "D",
        "Drag to paint. The right button erases, and Alt picks a colour.",
    ),
    "fill": ("Fill", "format-color-fill", "F", "Click to fill the cells of one colour that touch."),
    "line": ("Line", "vector-line", "L", "Drag from one end to the other."),
    "rectangle": (
        "Rectangle",
        "rectangle-outline",
        "B",
        "Drag out a box. With Shift it is hollow.",
    ),
    "select": (
        "Select",
        "selection-drag",
        "S",
        "Drag to select; then drag it, or use the arrow keys.",
    ),
    "pick": ("Pick a colour", "eyedropper", "I", "Click a cell of either grid to take its colour."),
}
FLOATING = "Drag it or use the arrow keys. Enter puts it down, and Escape drops it."


class Swatch(QAbstractButton):
    def __init__(self, colour: int) -> None:
        super().__init__(checkable=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.colour = colour
        self.setAccessibleName(COLOUR_NAMES[colour].capitalize())
        self.setToolTip(f"{COLOUR_NAMES[colour].capitalize()} ({colour})")

    def sizeHint(self) -> QSize:
        return QSize(32, 32)

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = grids.palette()[self.colour]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.isChecked() or self.hasFocus():
                painter.setPen(QPen(theme.colours["text" if self.isChecked() else "accent"], 2))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 7, 7)
            painter.setPen(theme.colours["strong_border"])
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(self.rect().adjusted(4, 4, -4, -4), 4, 4)
            painter.setPen(grids.ink_on(fill))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, str(self.colour))


class GridPane(QWidget):
    """A grid under its name and size."""

    def __init__(self, name: str, drawing: Drawing) -> None:
        super().__init__()
        self.canvas = Canvas(f"{name} grid", drawing)
        self.rows, self.columns = (
            spin_box(f"{name} {what}", 1, LARGEST_SIDE) for what in ("rows", "columns")
        )
        for box in (self.rows, self.columns):
            box.setFixedWidth(58)
            box.valueChanged.connect(
                guarded(lambda: drawing.resize(self.rows.value(), self.columns.value()))
            )
        sizes = label("Rows", "muted"), self.rows, label("Columns", "muted"), self.columns
        heading = row(STRETCH, label(f"{name}  ", "heading"), *sizes, STRETCH, spacing=6)
        self.setLayout(column(heading, (self.canvas, 1), spacing=4))

    def show_grid(self, grid: Grid, missing: bool = False) -> None:
        self.canvas.drawing.load(grid)
        self.canvas.missing = missing
        for box, size in zip((self.rows, self.columns), shape(grid), strict=True):
            with QSignalBlocker(box):
                box.setValue(size)
        self.canvas.update()


class GridEditor(QWidget):
    def __init__(
        self, commit: Callable[[Side, Grid, str], None], undo: Action, redo: Action
    ) -> None:
        super().__init__()
        self.pen = Pen()
        self.input = GridPane("Input", Drawing(self.pen, partial(commit, "input")))
        self.output = GridPane("Output", Drawing(self.pen, partial(commit, "output")))
        self.canvas = self.input.canvas  # the one that the commands act on
        self.hint = label(role="help", wrap=True)
        self.buttons: dict[str, QToolButton] = {}
        self._undo = undo
        tools = [
            self._command(*TOOLS[tool][:2], partial(self._take, tool), TOOLS[tool][2])
            for tool in TOOLS
        ]
        for tool in tools:
            tool.setCheckable(True)
        self.swatches = [Swatch(colour) for colour in range(10)]
        for swatch in self.swatches:
            swatch.clicked.connect(guarded(partial(self._dip, swatch.colour)))
            self._shortcut(str(swatch.colour), partial(self._dip, swatch.colour))
        history = (
            self._command("Undo", "undo", self._step_back),
            self._command("Redo", "redo", redo),
        )
        transfer = icon_button(
            "Copy input to output", "arrow-right-bold-outline", self._copy_across
        )
        self.buttons["Copy input to output"] = transfer
        first = row(*tools, STRETCH, *self.swatches, STRETCH, *history, spacing=0)
        second = row(*self._commands(), (self.hint, 1), self._view_menu(), spacing=0)
        self.hint.setContentsMargins(12, 0, 0, 0)
        both = row((self.input, 1), transfer, (self.output, 1), spacing=0)
        self.setLayout(column(first, (both, 1), second))
        for pane in (self.input, self.output):
            pane.canvas.used.connect(partial(self._activate, pane.canvas))
        self._activate(self.canvas)

    def _commands(self) -> list[QToolButton]:
        def transform(change: Callable[[Grid], Grid], name: str) -> Action:
            return lambda: self.canvas.drawing.transform(change, name)

        self._shortcut("Ctrl+A", lambda: self.canvas.drawing.select_all())
        swap = self._command("Swap colours", "swap-horizontal", lambda: None)
        swap.setMenu(menu := QMenu(swap))
        swap.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu.aboutToShow.connect(partial(self._offer_swaps, menu))
        return [
            self._command("Cut", "content-cut", lambda: self.canvas.cut(), "Ctrl+X"),
            self._command("Copy", "content-copy", lambda: self.canvas.copy(), "C", "Ctrl+C"),
            self._command("Paste", "content-paste", lambda: self.canvas.paste(), "V", "Ctrl+V"),
            self._command(
                "Clear", "eraser", lambda: self.canvas.drawing.clear(), "Del", "Backspace"
            ),
            self._command(
                "Flip left to right", "flip-horizontal", transform(edits.mirrored, "Flip"), "X"
            ),
            self._command(
                "Flip top to bottom", "flip-vertical", transform(edits.upside_down, "Flip"), "Y"
            ),
            self._command("Rotate", "rotate-right", transform(edits.rotated, "Rotate"), "R"),
            self._command("Crop", "crop", lambda: self.canvas.drawing.crop(), "K"),
            swap,
        ]

    def _view_menu(self) -> QToolButton:
        result = self.buttons["View"] = more_button("Digits and colour-blind palette", {})
        result.setIcon(theme.icon("eye-outline"))
        digits, safe = (
            result.menu().addAction(text)
            for text in ("Digits in the cells", "Colour-blind palette")
        )
        for action, state in ((digits, grids.shows_digits()), (safe, grids.is_colour_blind())):
            action.setCheckable(True)
            action.setChecked(state)
            action.triggered.connect(
                lambda: grids.set_options(digits.isChecked(), safe.isChecked())
            )
        return result

    def _shortcut(self, keys: str, action: Action) -> None:
        shortcut = QShortcut(
            QKeySequence(keys), self, context=Qt.ShortcutContext.WidgetWithChildrenShortcut
        )
        shortcut.activated.connect(partial(self._do, action))

    def _command(self, name: str, icon: str, action: Action, *keys: str) -> QToolButton:
        result = self.buttons[name] = icon_button(
            name, icon, partial(self._do, action), keys[0] if keys else ""
        )
        for one in keys:
            self._shortcut(one, action)
        return result

    def _do(self, action: Action) -> None:
        self.canvas.setFocus()
        self.canvas.do(action)

    def _offer_swaps(self, menu: QMenu) -> None:
        mine = self.pen.colour
        fill_menu(
            menu,
            {
                f"Swap {COLOUR_NAMES[mine]} with {name}": partial(
                    self._do, partial(self.canvas.drawing.swap_colours, mine, other)
                )
                for other, name in enumerate(COLOUR_NAMES)
                if other != mine
            },
        )

    def _take(self, tool: Tool) -> None:
        self.canvas.drawing.put_down()
        self.pen.take(tool)

    def _dip(self, colour: int) -> None:
        self.pen.colour = colour
        self._do(lambda: None)

    def _step_back(self) -> None:
        (self.canvas.drawing.cancel if self.canvas.drawing.floating else self._undo)()

    def _copy_across(self) -> None:
        self.input.canvas.drawing.put_down()
        self.output.canvas.drawing.replace_all(
            self.input.canvas.drawing.grid, "Copy input to output"
        )
        self.output.canvas.setFocus()

    def _activate(self, canvas: Canvas) -> None:
        self.canvas = canvas
        for pane in (self.input, self.output):
            pane.canvas.active = pane.canvas is canvas
            pane.canvas.update()
        for tool, (name, *_) in TOOLS.items():
            self.buttons[name].setChecked(tool == self.pen.tool)
        for swatch in self.swatches:
            swatch.setChecked(swatch.colour == self.pen.colour)
        self.hint.setText(FLOATING if canvas.drawing.floating else TOOLS[self.pen.tool][3])

    def put_down(self) -> None:
        """Before another pair is shown."""
        for pane in (self.input, self.output):
            pane.canvas.drawing.put_down()
            pane.canvas.drawing.cancel()

    def show_pair(self, pair: Pair) -> None:
        self.input.show_grid(pair.input)
        self.output.show_grid(pair.output or blank(*shape(pair.input)), missing=pair.output is None)
        self.update()
