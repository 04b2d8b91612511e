"""One figure: its page, the check's findings, and the settings of what is selected."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from puzzlebox.core.project.editing import checked_name
from puzzlebox.core.project.figures import taken_names
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures import arranging, export
from puzzlebox.core.publish.figures.compose import Composition, compose
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.page.layout import lay_out
from puzzlebox.core.publish.figures.page.scene import PAGE, Thing
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import ChartSource, Source
from puzzlebox.core.publish.figures.style import FORMATS
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.background import QUIET_MS, Latest, on_refusal
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import card, column, row
from puzzlebox.gui.common.pictures import PICTURE_FILES
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import (
    Action,
    Bar,
    Name,
    button,
    empty_page,
    finish_typing,
    menu_button,
    more_button,
)
from puzzlebox.gui.figures import pickers
from puzzlebox.gui.figures.chart_data import are_of_arc, usual_runs
from puzzlebox.gui.figures.draft import Draft
from puzzlebox.gui.figures.drawing import Drawing, draw, image_of, with_remedies
from puzzlebox.gui.figures.inspector import Inspector
from puzzlebox.gui.figures.problem_list import ProblemList
from puzzlebox.gui.figures.sheet import Sheet
from puzzlebox.gui.figures.zoom import ZoomArea
from puzzlebox.models.base.progress import OnProgress

T = TypeVar("T")


class FigurePage(QWidget):
    def __init__(self, study: Study, loader: Callable[[], Loader], more: dict[str, Action]) -> None:
        """`more` are the tab's entries for this page's menu."""
        super().__init__()
        self.study, self._loader, self.draft = study, loader, Draft(study)
        self.drawing: Drawing | None = None
        self._to_select: Thing | None = None  # once it is drawn
        self.sheet, self.problems, self.inspector = Sheet(), ProblemList(), Inspector(self.draft)
        self.area, self._busy = ZoomArea(self.sheet), Bar()
        self._latest = Latest(self, self._show, on_refusal(self._fail))
        self._remedies = Latest(self, self._show_remedies)
        self._slow = QTimer(self, singleShot=True, interval=2 * QUIET_MS)
        self._slow.timeout.connect(self._busy.show)
        self._busy.show_share(0, 0)
        self._busy.setFixedWidth(60)
        self.name = Name(self._rename)
        self._exporting = button("Export…", self._export, "export-variant", "primary")
        entries: dict[str, Action] = {
            "Export with the caption and source data…": partial(self._export, with_companions=True),
            "Copy as a picture": self._copy,
        }
        top = row(
            (self.name, 1),
            self._busy,
            self.area.zoom,
            menu_button("Add a panel", self._panel_entries(), "plus"),
            more_button("More for this figure", entries | more),
            self._exporting,
        )
        self._views = QStackedWidget()
        self._views.addWidget(self.area)
        about = "Add a chart, a diagram of the procedure, stimuli, an ARC task or a conversation."
        self._views.addWidget(empty_page("image-outline", "An empty page", about))
        middle = row(
            (column((self._views, 1), self.problems), 1),
            card(self.inspector, margin=SPACE),
            spacing=12,
        )
        self.setLayout(column(top, (middle, 1), margin=12))
        self._busy.hide()
        for signal in (self.sheet.picked, self.problems.picked):
            signal.connect(self.inspector.select)
        for signal in (self.sheet.rearranged, self.problems.remedied):
            signal.connect(lambda recipe: guarded(partial(self._rearrange, recipe))())
        self.inspector.selected.connect(self._highlight)
        self.area.zoomed.connect(self._redraw)

    def _panel_entries(self) -> dict[str, Action]:
        study, add = self.study, self.add
        return {
            "A chart": self._add_chart,
            "A diagram of the procedure…": self._add_procedure,
            "Pictures from a set…": lambda: pickers.StimuliPicker(self, study, add).open(),
            "An ARC task…": lambda: pickers.TaskPicker(self, study, add).open(),
            "An ARC attempt…": lambda: pickers.TrialPicker(self, study, add, of_arc=True).open(),
            "Part of a conversation…": lambda: pickers.TrialPicker(
                self, study, add, of_arc=False
            ).open(),
            "A picture file…": self._browse_picture,
        }

    def show_figure(self, figure_id: int) -> None:
        is_another = figure_id != self.draft.id
        before = self.draft.recipe
        self.draft.load(figure_id)
        if is_another:
            self.drawing = None
            self.sheet.show_page(Recipe(), None, QImage())
            self.inspector.select(PAGE)
            self.inspector.show_drawing(None)
        recipe = self.draft.recipe
        self.name.show_name(recipe.name)
        self.inspector.show_recipe()
        self._views.setCurrentIndex(0 if recipe.panels else 1)
        self._exporting.setEnabled(bool(recipe.panels))
        self._redraw(supersede=is_another or recipe != before)

    def _redraw(self, supersede: bool = True) -> None:
        work = partial(draw, self.draft.recipe, self._loader(), self.area.pixels_per_mm)
        self._slow.start()
        self._latest.start(self.study.elsewhere(work), supersede)

    def _show(self, drawing: Drawing) -> None:
        self._slow.stop()
        self._busy.hide()
        self.drawing = drawing
        self.sheet.show_page(drawing.composition.recipe, drawing.scene, drawing.image)
        self.area.fit()
        self.problems.show_drawing(drawing, has_remedies=False)
        self.inspector.show_drawing(drawing)
        if self._to_select and self._to_select.panel in drawing.composition.parts:
            self.inspector.select(self._to_select)
            self._to_select = None
        if any(problem.is_of_room for problem in drawing.problems):
            self._remedies.start(lambda _: with_remedies(drawing))

    def _show_remedies(self, drawing: Drawing) -> None:
        if self.drawing and drawing.scene is self.drawing.scene:
            self.drawing = drawing
            self.problems.show_drawing(drawing, has_remedies=True)

    def _fail(self, reason: str) -> None:
        self._slow.stop()
        self._busy.hide()
        self.drawing = None
        self.sheet.show_page(Recipe(), None, QImage())
        self.inspector.show_drawing(None)
        self.problems.show_failure(reason)

    def _highlight(self, thing: Thing) -> None:
        self.sheet.selected = thing
        self.sheet.update()

    def _rearrange(self, recipe: Recipe) -> None:
        """It was made from the page on show, and so must not undo an edit that is not drawn yet."""
        if self.drawing and self.drawing.composition.recipe == self.draft.recipe:
            self.draft.save(recipe)

    def _rename(self, name: str) -> None:
        self.draft.change(
            name=checked_name(name, taken_names(self.study.project, "figure", self.draft.id))
        )

    def add(self, source: Source) -> None:
        recipe = arranging.added(self.draft.recipe, source)
        self._to_select = Thing("panel", recipe.panels[-1].id)
        self.draft.save(recipe)

    def _add_chart(self) -> None:
        """Of the same runs as the figure's last chart, if it has one."""
        charts = [p.source for p in self.draft.recipe.panels if isinstance(p.source, ChartSource)]
        runs = charts[-1].runs if charts else usual_runs(self.study)
        is_arc = are_of_arc(self.study, runs)
        self.add(ChartSource(view="arc-solved" if is_arc else "main", runs=runs))

    def _add_procedure(self) -> None:
        shown = [
            run for panel in self.draft.recipe.panels for run in getattr(panel.source, "runs", ())
        ]
        pickers.ProcedurePicker(self, self.study, self.add, shown).open()

    def _browse_picture(self) -> None:
        if path := dialogs.open_file(self, "Add a picture", PICTURE_FILES):
            self.add_picture(path)

    def add_picture(self, path: Path) -> None:
        self.add(pickers.picture_from(self, self.study, path))

    def _with_composition(self, title: str, use: Callable[[Composition], T]) -> T:
        finish_typing()
        recipe, loader = self.draft.recipe, self._loader()

        def work(project: Project, on_progress: OnProgress) -> T:
            return use(compose(project, recipe, loader, on_progress, apart=True))

        return with_progress(self, title, self.study.elsewhere(work))

    def _export(self, with_companions: bool = False) -> None:
        kinds = {f".{ending}": name for ending, name in FORMATS.items()}
        if path := dialogs.save_file(self, "Export the figure", self.draft.recipe.name, kinds):

            def save(composition: Composition) -> None:
                export.save_figure(composition, path)
                if with_companions:
                    export.write_companions(composition, path)

            self._with_composition("Exporting the figure", save)
            self.study.saved.emit(path)

    def _copy(self) -> None:
        def image(composition: Composition) -> QImage:
            style = composition.recipe.style
            return image_of(lay_out(composition), style.font, style.resolution / 25.4)

        QApplication.clipboard().setImage(self._with_composition("Drawing", image))
        self.study.copied.emit("The figure is on the clipboard, as a picture.")
