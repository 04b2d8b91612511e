"""Tools, colours and the grids they draw on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QStackedWidget, QToolButton, QWidget

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.drawing import Pen, Tool
from puzzlebox.core.stimuli.arc.task_edits import Side
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Grid
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.widgets import (
    Action,
    fill_menu,
    icon_button,
    label,
    more_button,
)
from puzzlebox.gui.stimuli.canvas import ZOOM_STEP, Canvas
from puzzlebox.gui.stimuli.grid_pane import PairPanes
from puzzlebox.gui.stimuli.swatch import Swatch, swap_icon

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
    "object": (
        "Select an object",
        "shape-outline",
        "O",
        "Click or drag an object. Shift adds one, Ctrl drags a copy, and a double click takes "
        "all that touches.",
    ),
    "colour": (
        "Select a colour",
        "select-color",
        "W",
        "Click a cell to select every cell of its colour. Shift adds another colour.",
    ),
    "pick": ("Pick a colour", "eyedropper", "I", "Click a cell of either grid to take its colour."),
}
LOCKED = "This grid cannot be changed, but you can select and copy from it."
FLOATING = (
    "Drag it or use the arrow keys. Space stamps a copy, Enter puts it down, and Escape drops it."
)


class GridEditor(QWidget):
    commanded = Signal()  # a command has changed the active grid

    def __init__(
        self, commit: Callable[[Side, Grid, str], None], undo: Action, redo: Action
    ) -> None:
        super().__init__()
        self.pen = Pen()
        self.pair = PairPanes(self.pen, commit)
        self.input, self.output = self.pair.panes
        self.pages = QStackedWidget()
        self.pages.addWidget(self.pair)
        self.place = label(role="muted")
        self.place.setMinimumWidth(120)
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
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
        first = row(*tools, STRETCH, *self.swatches, STRETCH, *history, spacing=0)
        second = row(*self._commands(), STRETCH, *self._zooming(), self._view_menu(), spacing=0)
        self.hint.setMinimumHeight(2 * self.hint.fontMetrics().lineSpacing())
        last = row((self.hint, 1), self.place)
        self.setLayout(column(first, (self.pages, 1), second, last, spacing=4))
        self.adopt(self.pair)
        self.activate(self.canvas)

    def adopt(self, pair: PairPanes) -> None:
        """Lets the tools and commands work on these grids too."""
        for pane in pair.panes:
            pane.canvas.used.connect(partial(self.activate, pane.canvas))
            pane.canvas.pointed.connect(partial(self._show_place, pane.canvas))

    def _zooming(self) -> list[QToolButton]:
        return [
            self._command(
                "Zoom out", "magnify-minus-outline", lambda: self.canvas.zoom_by(1 / ZOOM_STEP), "-"
            ),
            self._command(
                "Zoom in", "magnify-plus-outline", lambda: self.canvas.zoom_by(ZOOM_STEP), "+", "="
            ),
            self._command("Fit the grid", "fit-to-screen-outline", lambda: self.canvas.fit(), "Z"),
        ]

    def _show_place(self, canvas: Canvas) -> None:
        cell = canvas.pointer
        if cell and cell in edits.whole(canvas.drawing.shown):
            self.place.setText(f"Row {cell[0] + 1}, column {cell[1] + 1}")
        else:
            self.place.clear()

    def set_transparent(self, is_on: bool) -> None:
        self.pen.transparent = is_on
        self.buttons["Transparent background"].setChecked(is_on)

    def _commands(self) -> list[QToolButton]:
        def transform(change: Callable[[Grid], Grid], name: str) -> Action:
            return lambda: self.canvas.drawing.transform(change, name)

        self._shortcut("Ctrl+A", lambda: self.canvas.drawing.select_all())
        swap = self._command("Swap colours", "swap-horizontal", lambda: None)
        swap.setMenu(menu := QMenu(swap))
        swap.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu.aboutToShow.connect(partial(self._offer_swaps, menu))
        see_through = self._command(
            "Transparent background",
            "checkerboard",
            lambda: self.set_transparent(not self.pen.transparent),
            "T",
        )
        see_through.setCheckable(True)
        see_through.setChecked(self.pen.transparent)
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
            self._command("Stamp", "stamper", lambda: self.canvas.drawing.stamp(), "M"),
            self._command(
                "Recolour", "palette-outline", lambda: self.canvas.drawing.recolour(), "P"
            ),
            swap,
            see_through,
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
        canvas, before = self.canvas, self.canvas.drawing.shown
        canvas.do(action)
        if canvas.drawing.shown != before:
            self.commanded.emit()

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
        others = (other for other in range(len(COLOUR_NAMES)) if other != mine)
        for other, action in zip(others, menu.actions(), strict=True):
            action.setIcon(swap_icon(mine, other))

    def _take(self, tool: Tool) -> None:
        self.canvas.drawing.put_down()
        self.pen.take(tool)

    def _dip(self, colour: int) -> None:
        self.pen.colour = colour
        self._do(lambda: None)

    def _step_back(self) -> None:
        (self.canvas.drawing.cancel if self.canvas.drawing.floating else self._undo)()

    def activate(self, canvas: Canvas) -> None:
        before, self.canvas = self.canvas, canvas
        for one in (before, canvas):
            one.active = one is canvas
            one.update()
        self._show_place(canvas)
        for tool, (name, *_) in TOOLS.items():
            self.buttons[name].setChecked(tool == self.pen.tool)
        for swatch in self.swatches:
            swatch.setChecked(swatch.colour == self.pen.colour)
        hint = FLOATING if canvas.drawing.floating else TOOLS[self.pen.tool][3]
        self.hint.setText(LOCKED if canvas.drawing.locked else hint)

    def lock(self, is_locked: bool) -> None:
        for pair in self.findChildren(PairPanes):
            pair.transfer.setEnabled(not is_locked)
            for pane in pair.panes:
                pane.lock(is_locked)
        self.activate(self.canvas)

    def put_down(self) -> None:
        """Before another pair is shown."""
        for canvas in self.findChildren(Canvas):
            canvas.drawing.put_down()
            canvas.drawing.cancel()
