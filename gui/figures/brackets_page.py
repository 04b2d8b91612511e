"""Tick the contrasts that a chart is to show as brackets."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis.apa import p_text
from puzzlebox.core.analysis.stats import ALPHA
from puzzlebox.core.publish.figures import brackets
from puzzlebox.core.publish.figures.brackets import Bracket
from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.contents import ChartContent
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row
from puzzlebox.gui.common.sidebar import Sidebar, SidebarItem
from puzzlebox.gui.common.widgets import button, label
from puzzlebox.gui.figures.draft import Draft

ABOUT = "These are the model's contrasts between means in one plot, with Holm's correction."
NEEDS_BOXES = (
    "Brackets come from the mixed model of a chart that is built from a measure and factors. Rebuild "
    "this view as such a chart to get them."
)
NONE = "No two means in one plot can be tested. Under Results, the chart builder says why."


class BracketsPage(QWidget):
    def __init__(
        self, draft: Draft, panel: int, rebuild: Callable[[], object], options: QWidget
    ) -> None:
        super().__init__()
        self.draft, self.panel = draft, panel
        self.offered: Sequence[Bracket] = ()
        self._content: object = None
        self._with_names: Callable[[str], str] = str
        self._latest = Latest[list[Bracket]](self, self._show)
        self._about = label(role="help", wrap=True)
        self._rebuild = button("Rebuild the chart", rebuild)
        self.list = Sidebar("Brackets")
        self.list.setMinimumHeight(240)
        self.list.toggled.connect(lambda means: guarded(partial(self._toggle, means))())
        ticking = row(
            button("Tick the reliable ones", self._tick_reliable, role="quiet"),
            button("Tick none", lambda: draft.change_panel(panel, brackets=()), role="quiet"),
            STRETCH,
            spacing=0,
        )
        self._choosing = holder(column(ticking, (self.list, 1), options, spacing=4))
        self.setLayout(column(self._about, self._rebuild, (self._choosing, 1000), STRETCH))

    def show_part(self, part: Part) -> None:
        """The model is fitted only when this page is wanted."""
        content, self._with_names = part.content, part.wording.with_names
        can_be_tested = isinstance(content, ChartContent) and content.dataset is not None
        self._rebuild.setVisible(not can_be_tested)
        if not (isinstance(content, ChartContent) and can_be_tested):
            self._content = None
            self._about.setText(NEEDS_BOXES)
            self._choosing.hide()
        elif content is not self._content:
            self._content = content
            self._about.setText("Fitting the model…")
            self._choosing.hide()
            self._latest.start(
                lambda on_progress: brackets.on_offer(content, on_progress, apart=True)
            )
        elif not self._latest.busy:
            self._show(self.offered)

    def _show(self, offered: Sequence[Bracket]) -> None:
        panel = self.draft.recipe.panel(self.panel)
        if self._content is None or panel is None:
            return
        self.offered = offered
        self._about.setText(ABOUT if offered else NONE)
        self._choosing.setVisible(bool(offered))
        entries = []
        for one in offered:
            detail = ", ".join(filter(None, [p_text(one.p), self._with_names(one.where)]))
            entries.append(
                SidebarItem(
                    one.means,
                    self._with_names(one.name),
                    detail,
                    ticked=one.means in panel.brackets,
                )
            )
        self.list.show_entries(entries)

    def _toggle(self, means: tuple[str, str]) -> None:
        ticked = set(self.draft.panel(self.panel).brackets) ^ {tuple(means)}
        self.draft.change_panel(self.panel, brackets=sorted(ticked))

    def _tick_reliable(self) -> None:
        self.draft.change_panel(
            self.panel, brackets=[one.means for one in self.offered if one.p < ALPHA]
        )
