"""Name a built chart, keep it in the study, and open it again."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.project import figures
from puzzlebox.core.publish.figures.kept import keep_chart, kept_charts
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Action, button, fill_menu, menu_button
from puzzlebox.models.base.errors import PuzzleboxError


class KeptCharts:
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        current: Callable[[], tuple[ChartSource, str]],
        show: Callable[[ChartSource], object],
    ) -> None:
        """`current` gives the chart on show, and a name for it."""
        self.parent, self.study, self._current, self._show = parent, study, current, show
        self.opened: int | None = None
        self.keep = button("Keep…", self._keep, "bookmark-plus-outline")
        self.menu = menu_button("Kept charts", {})

    def refresh(self) -> None:
        kept = kept_charts(self.study.project)
        entries: dict[str, Action] = {name: partial(self.open, n) for n, (name, _) in kept.items()}
        if self.opened in kept:
            entries[f"Delete “{kept[self.opened][0]}”"] = partial(self._delete, self.opened)
        fill_menu(self.menu.menu(), entries)
        self.menu.setEnabled(bool(kept))

    def open(self, chart_id: int) -> None:
        if kept := kept_charts(self.study.project).get(chart_id):
            self.opened = chart_id
            self._show(kept[1])

    def _keep(self) -> None:
        source, suggested = self._current()
        kept = {name: n for n, (name, _) in kept_charts(self.study.project).items()}
        typed = dialogs.ask_text(self.parent, "Keep this chart", "Its name:", suggested)
        if typed is None:
            return
        if not (name := " ".join(typed.split())):
            raise PuzzleboxError("A kept chart needs a name.")
        answer = "Keep both"
        if name in kept:
            answer = (
                dialogs.ask(
                    self.parent,
                    f"A chart called “{name}” is kept already.",
                    "Replace it",
                    "Keep both",
                )
                or ""
            )
        if answer:
            replaced = kept[name] if answer == "Replace it" else None
            self.opened = keep_chart(self.study.editor, replaced, name, source)
            self.refresh()

    def _delete(self, chart_id: int) -> None:
        figures.delete(self.study.editor, "chart", chart_id)
