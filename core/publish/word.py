"""A Word document in the plain style of a manuscript."""

import io
import re
from collections.abc import Sequence

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from puzzlebox.core.analysis.apa import cell_text
from puzzlebox.core.publish.figures.contents import Inset
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.core.stimuli.pictures.reading import as_png

TEXT_MM = 165
TALLEST_MM = 200  # of a figure, so that its caption fits on its page
SYMBOLS = ("M", "SD", "n", "p", "F", "df", "d", "t")
SIZES = {
    "Normal": 11, "Caption": 10, "Title": 20, "Heading 1": 15, "Heading 2": 12, "Heading 3": 11,
    "Heading 4": 11,
}  # fmt: skip


def _printable(value: object) -> str:
    """Word's files cannot hold control characters."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", cell_text(value))


def _rule(cell: _Cell, sides: Sequence[str]) -> None:
    lines = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
    cell._tc.get_or_add_tcPr().append(
        parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>")
    )


def _widths(rows: Sequence[Sequence[str]], are_figures: Sequence[bool]) -> list[float]:
    """In mm. A column has room for its longest word, and what is left goes to those that wrap."""
    columns = list(zip(*rows, strict=True))
    words = [
        max((len(w) for text in column for w in text.split()), default=1) for column in columns
    ]
    whole = (max(map(len, column[1:]), default=0) for column in columns)  # an interval is one word
    words = [
        max(n, own) if is_figures else n
        for n, own, is_figures in zip(words, whole, are_figures, strict=True)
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

    def quote(self, speaker: str, *parts: str | Inset) -> None:
        paragraph = self.document.add_paragraph()
        paragraph.paragraph_format.space_after = Pt(4)
        paragraph.add_run(f"{speaker}\n").bold = True
        for part in parts:
            if isinstance(part, str):
                font = paragraph.add_run(_printable(part)).font
                font.name, font.size = "Courier New", Pt(9)
            else:
                height = min(part.height, TEXT_MM * part.image.height / part.image.width)
                paragraph.add_run().add_picture(io.BytesIO(as_png(part.image)), height=Mm(height))

    def table(self, shown: ShownTable) -> None:
        """With rules around the headings and at the end, as APA asks."""
        texts = [list(map(_printable, row)) for row in (shown.headings, *shown.texts)]
        table = self.document.add_table(0, len(shown.headings))
        widths = _widths(texts, shown.is_centred)
        for number, row in enumerate(texts):
            cells = zip(table.add_row().cells, row, widths, shown.is_centred, strict=True)
            for cell, text, mm, is_centred in cells:
                cell.width, [paragraph] = Mm(mm), cell.paragraphs
                paragraph.paragraph_format.space_after = Pt(2)
                paragraph.paragraph_format.keep_with_next = number == 0
                if is_centred:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
                font = paragraph.add_run(text).font
                font.size, font.bold = Pt(9), number == 0
                font.italic = number == 0 and text in SYMBOLS
                if number in (0, len(texts) - 1):
                    _rule(cell, ["bottom"] if number else ["top", "bottom"])
        for column, mm in zip(table.columns, widths, strict=True):
            column.width = Mm(mm)
        for whole in table.rows:
            whole._tr.get_or_add_trPr().append(parse_xml(f"<w:cantSplit {nsdecls('w')}/>"))
        header = parse_xml(f"<w:tblHeader {nsdecls('w')}/>")  # which repeats it on each page
        table.rows[0]._tr.get_or_add_trPr().append(header)
        paragraph = self.document.add_paragraph()
        if shown.note:
            paragraph.style = "Caption"
            paragraph.add_run("Note. ").italic = True
            paragraph.add_run(_printable(shown.note))

    def captioned_table(self, name: str, shown: ShownTable) -> None:
        self._caption(name, shown.caption).paragraph_format.keep_with_next = True
        self.table(shown)

    def figure(self, name: str, png: bytes, size_mm: tuple[float, float], caption: str) -> None:
        """At its own size, if the page has room for that."""
        width, height = size_mm
        scale = min(TEXT_MM / width, TALLEST_MM / height, 1)
        paragraph = self.document.add_paragraph()
        paragraph.add_run().add_picture(io.BytesIO(png), Mm(width * scale))
        paragraph.paragraph_format.keep_with_next = True
        self._caption(name, caption)

    def _caption(self, name: str, text: str) -> Paragraph:
        paragraph = self.document.add_paragraph(style="Caption")
        paragraph.add_run(f"{_printable(name)}. ").bold = True
        paragraph.add_run(_printable(text))
        return paragraph

    def reference(self, text: str) -> None:
        look = self.document.add_paragraph(text).paragraph_format
        look.left_indent, look.first_line_indent, look.space_after = Mm(10), Mm(-10), Pt(4)

    @property
    def text(self) -> str:
        return " ".join(paragraph.text for paragraph in self.document.paragraphs)

    def as_bytes(self) -> bytes:
        self.document.save(saved := io.BytesIO())
        return saved.getvalue()
