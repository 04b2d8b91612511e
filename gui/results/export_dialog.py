"""Export a figure, with a preview drawn by the same code as the file."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QPlainTextEdit,
    QWidget,
)

from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.project import figures
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures import compose
from puzzlebox.core.publish.figures.kept import keep_figure, kept_figures
from puzzlebox.core.publish.figures.recipe import Part, Recipe
from puzzlebox.core.publish.figures.style import FORMATS, FigureStyle
from puzzlebox.gui.common import dialogs, theme
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row, scrolled, tabbed
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Dialog, Name, Notice, button, label, named
from puzzlebox.gui.results.figure_parts import PartsPage
from puzzlebox.gui.results.wording_page import WordingPage
from puzzlebox.models.base.progress import OnProgress

T = TypeVar("T")
PREVIEW_DPI = 220


class Sheet(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview of the figure")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colours["hover"])
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
                return
            ratio = self.devicePixelRatioF()
            room = (self.size().toSizeF() - QSizeF(32, 32)) * ratio
            fitted = self.image.scaled(
                room.toSize().boundedTo(self.image.size()),
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            fitted.setDevicePixelRatio(ratio)
            area = QRectF(0, 0, fitted.width() / ratio, fitted.height() / ratio)
            area.moveCenter(QRectF(self.rect()).center())
            painter.drawImage(area.topLeft().toPoint(), fitted)


class ExportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        recipe: Recipe,
        on_offer: Sequence[Part],
        figure_id: int | None = None,
    ) -> None:
        super().__init__(parent, "Export figure", 1180, 720)
        self.study, self.recipe, self.figure_id = study, recipe, figure_id
        self.charts: dict[Part, Chart] = {}
        self._latest = Latest[Any](
            self, self._show, on_refusal(lambda reason: self.problems.say(reason))
        )
        self.name = Name(lambda name: self._change(name=name))
        self.form = Form(FigureStyle, self._change_style, label_width=110)
        self.parts = PartsPage(study, on_offer, lambda parts: self._change(parts=parts))
        self.wording = WordingPage(
            lambda old, new: self._change(wording={**self.recipe.wording, old: new})
        )
        self.caption = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Draft caption")
        style = scrolled(column(self.form, STRETCH))
        pages, stack = tabbed(
            {"Style": style, "Panels": self.parts, "Wording": self.wording, "Caption": self.caption}
        )
        settings = holder(column(self.name, pages, (stack, 1)))
        settings.setFixedWidth(340)
        self.sheet = Sheet()
        self.facts = label(role="muted", wrap=True)
        self.problems = Notice("warning")
        self.companions = QCheckBox("Save the caption and source data beside it")
        self.delete = button("Delete…", self._delete, "trash-can-outline")
        self.lay_out(
            (row(settings, (column((self.sheet, 1), self.problems, self.facts), 1), spacing=16), 1),
            buttons=[
                button("Keep in the study", self._keep, "bookmark-outline"),
                self.delete,
                button("Copy", self._copy, "content-copy"),
                self.companions,
                button("Save…", self._save, "content-save-outline", "primary"),
            ],
            close="Close",
        )
        self.delete.setVisible(figure_id is not None)
        self._redraw()

    def _change(self, **values: Any) -> None:
        if (recipe := self.recipe.changed(**values)) != self.recipe:
            self.recipe = recipe
            self._redraw()

    def _change_style(self, name: str, levels: list[Any]) -> None:
        self._change(style=self.recipe.style.changed(**{name: levels[0]}))

    def _drawing(self, then: Callable[[Chart, FigureStyle], T]) -> Callable[[OnProgress], T]:
        """Work for another thread. Each part is drawn from the project once."""
        recipe, known = self.recipe, self.charts

        def work(project: Project, on_progress: OnProgress) -> T:
            for part in recipe.parts:
                if part not in known:
                    known[part] = compose.draw_part(project, part, on_progress)
            return then(
                compose.finish([known[part] for part in recipe.parts], recipe), recipe.style
            )

        return self.study.elsewhere(work)

    def _redraw(self) -> None:
        self.name.show_name(self.recipe.name)
        self.form.show_values(dict(self.recipe.style))
        self.parts.show_parts(self.recipe.parts)
        self._latest.start(
            self._drawing(
                lambda chart, style: (chart, _export().render(chart, style, "png", PREVIEW_DPI))
            )
        )

    def _show(self, result: tuple[Chart, Any]) -> None:
        chart, rendered = result
        self.sheet.image = QImage.fromData(rendered.data)
        self.sheet.update()
        self.facts.setText(
            f"{rendered.width_mm:g} × {rendered.height_mm:g} mm, set in {rendered.font}."
        )
        self.problems.say(*rendered.warnings)
        self.caption.setPlainText(f"{chart.caption} {chart.note}")
        plain = compose.finish(
            [self.charts[part] for part in self.recipe.parts], self.recipe.changed(wording={})
        )
        self.wording.show_texts(compose.texts_in(plain), self.recipe.wording)

    def _keep(self) -> None:
        self.figure_id = keep_figure(self.study.editor, self.figure_id, self.recipe)
        self.recipe = kept_figures(self.study.project)[self.figure_id]
        self.name.show_name(self.recipe.name)
        self.delete.show()
        self.facts.setText(
            "Kept under Figures on the Results tab. It is redrawn from the latest data."
        )

    def _delete(self) -> None:
        if self.figure_id and dialogs.ask(
            self,
            f"Delete the figure “{self.recipe.name}” from the study? Files saved from it stay.",
            "Delete",
        ):
            figures.delete(self.study.editor, self.figure_id)
            self.reject()

    def _copy(self) -> None:
        work = self._drawing(lambda chart, style: _export().render(chart, style, "png"))
        QApplication.clipboard().setImage(
            QImage.fromData(with_progress(self, "Drawing", work).data)
        )
        self.facts.setText("Copied.")

    def _save(self) -> None:
        kinds = {f".{ending}": name for ending, name in FORMATS.items()}
        with_companions = self.companions.isChecked()
        if path := dialogs.save_file(self, "Save the figure", self.recipe.name, kinds):

            def save(chart: Chart, style: FigureStyle) -> None:
                _export().save_figure(chart, style, path)
                if with_companions:
                    compose.write_companions(chart, path)

            with_progress(self, "Saving the figure", self._drawing(save))
            self._keep()
            self.facts.setText(f"Saved as {path}, and kept in the study.")


def _export() -> Any:
    """matplotlib takes a second to import, which the interface thread should not wait for."""
    from puzzlebox.core.publish.figures import export

    return export
