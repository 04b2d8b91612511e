"""Beside the page: the settings of whatever is selected on it."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.contents import ChartContent
from puzzlebox.core.publish.figures.page.scene import PAGE, Thing
from puzzlebox.core.publish.figures.style import FigureStyle
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.layouts import STRETCH, column, discard, row, scrolled
from puzzlebox.gui.common.widgets import Choice, button, captioned, label, named
from puzzlebox.gui.figures.draft import Draft
from puzzlebox.gui.figures.drawing import Drawing
from puzzlebox.gui.figures.groups_page import GroupsPage, levels_in
from puzzlebox.gui.figures.panel_page import LABEL_WIDTH, PanelPage
from puzzlebox.gui.figures.text_fields import Entry

WIDTH = 316
CAPTION = Thing("page", name="caption")
KINDS = {
    "chart": "Chart",
    "task": "ARC task",
    "attempt": "ARC attempt",
    "conversation": "Conversation",
    "picture": "Picture",
    "stimuli": "Stimuli",
    "procedure": "Procedure",
}


def _panel_name(part: Part) -> str:
    content = part.content
    what = (
        content.chart.title if isinstance(content, ChartContent) else KINDS[part.panel.source.kind]
    )
    return f"Panel {part.span}: {what}" if part.letters else f"The panel: {what}"


def _owner(thing: Thing) -> Thing:
    """The entry of the list under which a thing is edited."""
    if thing.kind == "group":
        return Thing("group", name=thing.name)
    if thing.panel:
        return Thing("panel", thing.panel)
    return thing if thing == CAPTION else PAGE


class Inspector(QWidget):
    selected = Signal(object)  # a Thing

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.setFixedWidth(WIDTH)
        self.draft, self.thing = draft, PAGE
        self._drawing: Drawing | None = None
        self._own: PanelPage | GroupsPage | None = None  # the page that was made for the selection
        self._made_for: object = None
        self.choice = Choice("Selected")
        self.choice.on_change(lambda: self.select(self.choice.value))
        self.style_form = Form(FigureStyle, self._restyle, label_width=LABEL_WIDTH)
        self.opening = Entry("Your own opening", lambda text: draft.change(opening=text))
        self.caption = named(label(wrap=True), "The caption")
        about = label(
            "The rest is written from the data, and follows them. Reword a panel's part under its Text.",
            "help",
            wrap=True,
        )
        copy = row(button("Copy the caption", self._copy_caption, "content-copy", "quiet"), STRETCH)
        self._pages = QStackedWidget()
        self._pages.addWidget(scrolled(column(self.style_form, STRETCH)))
        self._pages.addWidget(
            scrolled(column(captioned(self.opening), about, self.caption, copy, STRETCH))
        )
        self.setLayout(column(captioned(self.choice), (self._pages, 1)))

    def show_recipe(self) -> None:
        """What needs no drawing, so that a style that cannot be drawn can be mended."""
        self.style_form.show_values(dict(self.draft.recipe.style))
        self.opening.show_text(self.draft.recipe.opening)
        if (
            self.thing.kind != "group"
            and self.thing.panel
            and not self.draft.recipe.panel(self.thing.panel)
        ):
            self.select(PAGE)

    def show_drawing(self, drawing: Drawing | None) -> None:
        self._drawing = drawing
        choices = {PAGE: "The page", CAPTION: "The caption"}
        if drawing:
            composition = drawing.composition
            self.caption.setText(composition.caption)
            choices |= {
                Thing("panel", n): _panel_name(part) for n, part in composition.parts.items()
            }
            choices |= {
                Thing("group", name=variable): f"Groups: {levels[0].variable_label}"
                for variable, levels in levels_in(composition).items()
            }
        self.choice.offer(choices)
        if _owner(self.thing) in choices:
            self._show(is_new=False)
        else:
            self.select(PAGE)

    def select(self, thing: Thing) -> None:
        focused = QApplication.focusWidget()
        if focused and self.isAncestorOf(focused) and focused is not self.choice:
            focused.clearFocus()  # which saves what was being typed
        self.thing = thing
        self.selected.emit(thing)
        self._show(is_new=True)

    def _show(self, is_new: bool) -> None:
        owner, drawing = _owner(self.thing), self._drawing
        self.choice.select(owner)
        panel = self.draft.recipe.panel(owner.panel)
        made_for = self.draft.id, owner, panel and panel.source.kind
        if made_for != self._made_for:
            self._made_for = made_for
            self._make(owner if drawing and (panel or not owner.panel) else PAGE)
        if isinstance(self._own, GroupsPage) and drawing:
            self._own.show_levels(drawing.composition, self.thing.level if is_new else "")
        elif isinstance(self._own, PanelPage) and drawing:
            self._own.show_part(drawing.composition.parts[owner.panel], drawing)
            if is_new:
                self._own.show_thing(self.thing)

    def _make(self, owner: Thing) -> None:
        if self._own:
            self._pages.removeWidget(self._own)
            discard(self._own)
        self._own = None
        if owner.kind == "page":
            self._pages.setCurrentIndex(int(owner == CAPTION))
            return
        self._own = (
            GroupsPage(self.draft, owner.name)
            if owner.kind == "group"
            else PanelPage(self.draft, owner.panel)
        )
        if isinstance(self._own, GroupsPage):
            self._own.chosen.connect(lambda level: self.selected.emit(owner._replace(level=level)))
        self._pages.setCurrentIndex(self._pages.addWidget(self._own))

    def _restyle(self, name: str, levels: list[Any]) -> None:
        self.draft.change(style=self.draft.recipe.style.changed(**{name: levels[0]}))

    def _copy_caption(self) -> None:
        QApplication.clipboard().setText(self.caption.text())
        self.draft.study.copied.emit("The caption is on the clipboard.")
