"""Everything about one panel, on tabs."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from puzzlebox.core.charts import views
from puzzlebox.core.publish.figures import arranging
from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.contents import CardsContent, GridsContent, StimuliContent
from puzzlebox.core.publish.figures.page.scene import Thing
from puzzlebox.core.publish.figures.recipe import Marking, Row
from puzzlebox.core.publish.figures.sources import (
    AttemptSource,
    ChartSource,
    PictureSource,
    StimuliSource,
    TaskSource,
)
from puzzlebox.core.publish.figures.styling import axis_slot
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.layouts import STRETCH, Item, column, row, scrolled, tabbed
from puzzlebox.gui.common.sidebar import Sidebar, SidebarItem
from puzzlebox.gui.common.widgets import Choice, button, captioned, icon_button, label, spin_box
from puzzlebox.gui.figures.axis_form import AxisForm
from puzzlebox.gui.figures.brackets_page import BracketsPage
from puzzlebox.gui.figures.chart_data import ChartData
from puzzlebox.gui.figures.draft import Draft
from puzzlebox.gui.figures.drawing import Drawing
from puzzlebox.gui.figures.text_fields import TextFields

LABEL_WIDTH = 96
TABS = {"x": "Axes", "y": "Axes", "legend": "Look", "brackets": "Tests", "text": "Text"}
OF_MEANS = ("mark", "spread", "dots")
OF_PLOTS = ("columns", "headings", "each_lettered")


def _page(*items: Item) -> QWidget:
    inside = column(*items, STRETCH, spacing=12)
    inside.setContentsMargins(0, 0, 4, 0)
    return scrolled(inside)


def _show_ticks(ticks: Sidebar, entries: list[SidebarItem]) -> None:
    ticks.show_entries(entries)
    ticks.setFixedHeight(min(ticks.count(), 8) * ticks.sizeHintForRow(0) + 6)


class PanelPage(QWidget):
    def __init__(self, draft: Draft, panel: int) -> None:
        super().__init__()
        self.draft, self.panel = draft, panel
        self._shown: tuple[Part, Drawing] | None = None
        self.texts = TextFields(partial(draft.reword, panel))
        self.share = spin_box("Share of its row", 5, 100)
        self.share.setSuffix("%")
        self.share.setFixedWidth(140)
        self.share.valueChanged.connect(guarded(self._resize))
        self.height_form = Form(Row, self._set_height, label_width=LABEL_WIDTH)
        share_label = label("Share of its row", wrap=True)
        share_label.setFixedWidth(LABEL_WIDTH)
        size = row(share_label, self.share, STRETCH), self.height_form
        is_a_chart = isinstance(draft.panel(panel).source, ChartSource)
        pages = self._chart_pages(size) if is_a_chart else self._other_pages(size)
        self.tabs, stack = tabbed({**pages, "Text": _page(self.texts)})
        self.tabs.setObjectName("narrow")
        self.tabs.currentChanged.connect(self._show_tests)
        moving = (
            icon_button(f"Move the panel {name}", icon, partial(self._step, step))
            for name, icon, step in (
                ("earlier", "arrow-top-left", -1),
                ("later", "arrow-bottom-right", 1),
            )
        )
        remove = button(
            "Remove",
            lambda: draft.save(arranging.removed(draft.recipe, panel)),
            "trash-can-outline",
            "quiet",
        )
        self.setLayout(
            column(
                self.tabs,
                (stack, 1),
                row(label("Move", "help"), *moving, STRETCH, remove, spacing=2),
            )
        )

    def _chart_pages(self, size: tuple[Item, ...]) -> dict[str, QWidget]:
        draft, panel = self.draft, self.panel
        self.data = ChartData(draft.study, self._set_chart)
        self.marking = Form(
            Marking, self._set_marking, [*OF_MEANS, "legend", *OF_PLOTS], LABEL_WIDTH
        )
        self.axes = {name: AxisForm(draft, panel, name) for name in ("y", "x")}
        self.p_values = Form(Marking, self._set_marking, ["p_values"])
        self.brackets = BracketsPage(
            draft, panel, lambda: self._set_chart(self.data.built()), self.p_values
        )
        return {
            "Data": _page(self.data),
            "Look": _page(self.marking, *size),
            "Axes": _page(*self.axes.values()),
            "Tests": self.brackets,
        }

    def _other_pages(self, size: tuple[Item, ...]) -> dict[str, QWidget]:
        source = self.draft.panel(self.panel).source
        self.options = Form(
            type(source),
            lambda name, levels: self._set_source(**{name: levels[0]}),
            None,
            LABEL_WIDTH,
        )
        self.condition = Choice("Condition")
        self.condition.on_change(lambda: self._set_source(condition=self.condition.value))
        self.pairs = Sidebar("Pairs")
        self.pairs.toggled.connect(lambda place: guarded(partial(self._toggle_pair, place))())
        self.tags = Sidebar("Tags")
        self.tags.toggled.connect(lambda tag: guarded(partial(self._toggle_tag, tag))())
        self._about_tags = label("Each ticked tag gets a row of its own.", "help", wrap=True)
        own: list[Item] = []
        if isinstance(source, TaskSource | AttemptSource):
            own = [self.pairs]
        elif isinstance(source, PictureSource):
            own = [label(f"The picture {source.name} is kept in the study.", "help", wrap=True)]
        elif isinstance(source, StimuliSource):
            own = [self._about_tags, self.tags]
        elif source.kind == "procedure":
            own = [captioned(self.condition)]
        return {"Content": _page(*own, self.options), "Size": _page(*size)}

    def show_thing(self, thing: Thing) -> None:
        names = [self.tabs.tabText(n) for n in range(self.tabs.count())]
        if (wanted := TABS.get(thing.kind)) in names:
            self.tabs.setCurrentIndex(names.index(wanted))
        if thing.kind == "text" and (entry := self.texts.entries.get(thing.name)):
            entry.setFocus()
            entry.selectAll()

    def show_part(self, part: Part, drawing: Drawing) -> None:
        self._shown = part, drawing
        recipe, panel = self.draft.recipe, part.panel
        own_row = recipe.rows[recipe.row_of(panel.id)]
        with QSignalBlocker(self.share):
            self.share.setValue(round(100 * arranging.share_of(recipe, self.draft.panel(panel.id))))
        self.share.setEnabled(len(own_row.panels) > 1)
        self.height_form.show_values(dict(own_row))
        slots = dict(part.wording.slots)
        self.texts.show_texts(
            {s: one for s, one in slots.items() if s.partition(" ")[0] not in ("x", "y")},
            panel.texts,
        )
        if isinstance(panel.source, ChartSource):
            self._show_chart(part, panel.source, drawing)
            return
        self.options.show_values(dict(panel.source))
        if isinstance(part.content, CardsContent) and part.content.conditions:
            self.condition.offer({name: name for name in part.content.conditions})
            self.condition.select(getattr(panel.source, "condition", ""))
        if isinstance(part.content, StimuliContent):
            ticked = getattr(panel.source, "tags", ())
            _show_ticks(
                self.tags, [SidebarItem(t, t, ticked=t in ticked) for t in part.content.tags]
            )
            self._about_tags.setVisible(bool(part.content.tags))
        if isinstance(part.content, GridsContent):
            left_out = getattr(panel.source, "left_out", ())
            pairs = enumerate(part.content.pairs)
            _show_ticks(
                self.pairs,
                [SidebarItem(n, one.heading, ticked=n not in left_out) for n, one in pairs],
            )

    def _show_chart(self, part: Part, source: ChartSource, drawing: Drawing) -> None:
        self.data.show_source(source, drawing.offers[self.panel])
        for form in (self.marking, self.p_values):
            form.show_values(dict(part.panel.marking))
        plots = part.chart.plots if part.chart else ()
        applies = {
            **dict.fromkeys(OF_MEANS, any(plot.means for plot in plots)),
            "columns": len(plots) > 1 and not (part.chart and part.chart.row_headings),
            "headings": bool(part.chart and part.chart.is_grid),
            "each_lettered": len(plots) > 1,
        }
        for name, is_shown in applies.items():
            self.marking.rows[name].whole.setVisible(is_shown)
        for axis in self.axes.values():
            axis.show_part(part, drawing.composition)
        self._show_tests()

    def _show_tests(self) -> None:
        if self._shown and self.tabs.tabText(self.tabs.currentIndex()) == "Tests":
            self.brackets.show_part(self._shown[0])

    def _set_chart(self, source: ChartSource) -> None:
        kept = self._edits_of_y(source)
        self.data.source = source  # which a further click may build on before it is drawn
        self.draft.change_panel(self.panel, source=source, **kept)

    def _edits_of_y(self, source: ChartSource) -> dict[str, Any]:
        """A view that is rebuilt with the same measure keeps the label and the limits of its y axis."""
        old, chart = self.data.source, self._shown and self._shown[0].chart
        is_rebuilt = not old.chart and old.view in views.ANALYSED and source == self.data.built()
        if not (is_rebuilt and chart and source.chart and source.chart.measure):
            return {}
        panel = self.draft.panel(self.panel)
        before = axis_slot("y", chart.plots[0].y)
        now = f"y {source.chart.measure}"
        texts = {now if slot == before else slot: text for slot, text in panel.texts.items()}
        return {"texts": texts, "y": panel.y.changed(of=now) if panel.y.of == before else panel.y}

    def _set_marking(self, name: str, levels: list[Any]) -> None:
        marking = self.draft.panel(self.panel).marking
        self.draft.change_panel(self.panel, marking=marking.changed(**{name: levels[0]}))

    def _set_source(self, **changes: Any) -> None:
        self.draft.change_panel(
            self.panel, source=self.draft.panel(self.panel).source.changed(**changes)
        )

    def _toggle_pair(self, place: int) -> None:
        left_out = set(getattr(self.draft.panel(self.panel).source, "left_out", ())) ^ {place}
        if len(left_out) < self.pairs.count():
            self._set_source(left_out=sorted(left_out))

    def _toggle_tag(self, tag: str) -> None:
        tags = getattr(self.draft.panel(self.panel).source, "tags", ())
        self._set_source(tags=[one for one in tags if one != tag] if tag in tags else [*tags, tag])

    def _resize(self) -> None:
        draft = self.draft
        draft.save(
            arranging.with_share(draft.recipe, draft.panel(self.panel), self.share.value() / 100)
        )

    def _set_height(self, name: str, levels: list[Any]) -> None:
        recipe = self.draft.recipe
        self.draft.save(arranging.with_height(recipe, recipe.row_of(self.panel), levels[0]))

    def _step(self, step: int) -> None:
        self.draft.save(arranging.stepped(self.draft.recipe, self.panel, step))
