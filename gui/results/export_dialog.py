"""Export a figure, with a preview drawn by the same code as the file."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.core.figures.chart import Chart
from puzzlebox.core.figures.style import FORMATS, FigureStyle
from puzzlebox.gui import dialogs, theme
from puzzlebox.gui.background import Latest, with_progress
from puzzlebox.gui.forms.form import Form
from puzzlebox.gui.widgets import STRETCH, Dialog, Notice, button, column, label, row, scrolled
from puzzlebox.models.errors import PuzzleboxError, Report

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
    def __init__(self, parent: QWidget, chart: Chart) -> None:
        super().__init__(parent, "Export figure", 1140, 700)
        self.chart, self.figure_style = chart, FigureStyle()
        self._latest = Latest[Any](self, self._show, self._refuse)
        self.form = Form(FigureStyle, self._change, label_width=110)
        self.sheet, self.facts, self.problems = (
            Sheet(),
            label(role="muted", wrap=True),
            Notice("warning"),
        )
        settings = scrolled(column(self.form, STRETCH))
        settings.setFixedWidth(330)
        self.save = button("Save…", self._save, "content-save-outline", "primary")
        self.lay_out(
            (row(settings, (column((self.sheet, 1), self.problems, self.facts), 1), spacing=16), 1),
            buttons=[button("Copy", self._copy, "content-copy"), self.save],
            close="Close",
        )
        self._redraw()

    def _change(self, name: str, levels: list[Any]) -> None:
        self.figure_style = self.figure_style.changed(**{name: levels[0]})
        self._redraw()

    def _redraw(self) -> None:
        chart, style = self.chart, self.figure_style
        self.form.show_values(dict(style))

        def work(report: Report) -> Any:
            from puzzlebox.core.figures.export import render

            return render(chart, style, "png", PREVIEW_DPI)

        self._latest.start(work)

    def _show(self, rendered: Any) -> None:
        self.sheet.image = QImage.fromData(rendered.data)
        self.sheet.update()
        self.facts.setText(
            f"{rendered.width_mm:g} × {rendered.height_mm:g} mm, set in {rendered.font}."
        )
        self.problems.say(*rendered.warnings)

    def _refuse(self, error: BaseException) -> None:
        if not isinstance(error, PuzzleboxError):
            raise error
        self.problems.say(str(error))

    def _copy(self) -> None:
        QApplication.clipboard().setImage(self.sheet.image)

    def _save(self) -> None:
        from puzzlebox.core.figures.export import save_figure

        kinds = {f".{ending}": name for ending, name in FORMATS.items()}
        path: Path | None = dialogs.save_file(self, "Save the figure", self.chart.title, kinds)
        if path:
            chart, style = self.chart, self.figure_style
            with_progress(self, "Saving the figure", lambda _: save_figure(chart, style, path))
            self.facts.setText(f"Saved as {path}.")
