"""A Word document in the plain style of a manuscript."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell

from puzzlebox.core.analysis.wording import decimal
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.publish.figures.export import render
from puzzlebox.core.publish.figures.style import FigureStyle

TEXT_MM = 165
SIZES = {
    "Normal": 11, "Caption": 10, "Title": 20, "Heading 1": 15, "Heading 2": 12, "Heading 3": 11,
    "Heading 4": 11,
}  # fmt: skip


def _printable(value: object) -> str:
    """Word's files cannot hold control characters."""
    text = decimal(value) if isinstance(value, float) else "" if value is None else str(value)
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def _border(cell: _Cell, side: str) -> None:
    line = f'<w:tcBorders {nsdecls("w")}><w:{side} w:val="single" w:sz="6"/></w:tcBorders>'
    cell._tc.get_or_add_tcPr().append(parse_xml(line))


def _widths(rows: Sequence[Sequence[str]]) -> list[float]:
    """In mm. A column has room for its longest word, and what is left goes to those that wrap."""
    columns = list(zip(*rows, strict=True))
    words = [
        max((len(w) for text in column for w in text.split()), default=1) for column in columns
    ]
    least = [5.5 + 1.6 * min(longest, 20) for longest in words]
    wanted = [
        min(max(map(len, c)), 100) - min(w, 20) + 1 for c, w in zip(columns, words, strict=True)
    ]
    if (spare := TEXT_MM - sum(least)) < 0:
        return [mm * TEXT_MM / sum(least) for mm in least]
    return [mm + spare * more / sum(wanted) for mm, more in zip(least, wanted, strict=True)]


class Paper:
    def __init__(self) -> None:
        self.document = Document()
        self._captions = Counter[str]()
        self.document.core_properties.author = self.document.core_properties.comments = ""
        for section in self.document.sections:
            section.page_width, section.page_height = Mm(210), Mm(297)
            section.left_margin = section.right_margin = Mm((210 - TEXT_MM) / 2)
        for name, size in SIZES.items():
            font = self.document.styles[name].font
            font.element.get_or_add_rPr()._remove_rFonts()  # the theme's font would win
            font.name, font.size, font.color.rgb = "Times New Roman", Pt(size), RGBColor(0, 0, 0)
        self.document.styles["Caption"].font.bold = False

    def heading(self, text: str, level: int, new_page: bool = False) -> None:
        if new_page and not (last := self.document.paragraphs[-1]).text:
            self.document.element.body.remove(last._p)  # a table's spacer could fill a page alone
        heading = self.document.add_heading(_printable(text), level)
        heading.paragraph_format.page_break_before = new_page

    def say(self, *sentences: str) -> None:
        if text := " ".join(filter(None, sentences)):
            self.document.add_paragraph(_printable(text))

    def quote(self, speaker: str, text: str) -> None:
        paragraph = self.document.add_paragraph()
        paragraph.paragraph_format.space_after = Pt(4)
        paragraph.add_run(f"{speaker}\n").bold = True
        font = paragraph.add_run(_printable(text)).font
        font.name, font.size = "Courier New", Pt(9)

    def table(self, headings: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        """With a rule under the headings and at the end, as APA asks."""
        texts = [list(map(_printable, row)) for row in (headings, *rows)]
        table, widths = self.document.add_table(0, len(headings)), _widths(texts)
        for number, row in enumerate(texts):
            for cell, text, mm in zip(table.add_row().cells, row, widths, strict=True):
                cell.width, [paragraph] = Mm(mm), cell.paragraphs
                paragraph.paragraph_format.space_after = Pt(2)
                paragraph.paragraph_format.keep_with_next = number == 0
                font = paragraph.add_run(text).font
                font.size, font.bold = Pt(9), number == 0
                if number in (0, len(texts) - 1):
                    _border(cell, "bottom")
        for column, mm in zip(table.columns, widths, strict=True):
            column.width = Mm(mm)
        self.document.add_paragraph()

    def chart(self, chart: Chart) -> None:
        """A figure above its caption, or a table below its own."""
        if chart.panels:
            style = FigureStyle(preset="apa", font_pt=8, with_note=False)
            picture, paragraph = render(chart, style, "png", 300), self.document.add_paragraph()
            paragraph.add_run().add_picture(io.BytesIO(picture.data), Mm(picture.width_mm))
            paragraph.paragraph_format.keep_with_next = True
            self._caption("Figure", chart)
        elif chart.data:
            self._caption("Table", chart)
            self.table(list(chart.data[0]), (row.values() for row in chart.data))

    def _caption(self, kind: str, chart: Chart) -> None:
        self._captions[kind] += 1
        paragraph = self.document.add_paragraph(style="Caption")
        paragraph.add_run(f"{kind} {self._captions[kind]}. ").bold = True
        paragraph.add_run(_printable(f"{chart.caption} {chart.note}"))
        paragraph.paragraph_format.keep_with_next = kind == "Table"
