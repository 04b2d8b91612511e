"""The report for Word: Methods, prompts, results, the five principles and the checklist."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path

from docx import Document
from docx.shared import Mm, Pt

from puzzlebox.core.analysis import loading, tables, views
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.trial_search import trial_messages
from puzzlebox.core.analysis.wording import decimal, main_sentence
from puzzlebox.core.audit import principles, summary
from puzzlebox.core.exports import methods
from puzzlebox.core.exports.record import run_record
from puzzlebox.core.figures.chart import Chart
from puzzlebox.core.figures.export import render
from puzzlebox.core.figures.style import FigureStyle
from puzzlebox.core.files import replacing
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.models.errors import Progress, PuzzleboxError, Report, no_report

STATISTICS = (
    "The session was the unit of analysis. Accuracy among answered trials was tested against chance "
    "with a two-sided t test on session means, or a sign-flip test where every session scored the "
    "same, and for equivalence within ±.10 with two one-sided tests. Further measures and "
    "comparisons have Holm's correction. For ARC the unit was the task, with exact binomial "
    "intervals (t intervals where a task's sessions differed)."
)
SHOWN_TURNS = 6
FIGURES = ("accuracy", "distance", "factors", "arc-solved", "arc-failures")


def _printable(value: object) -> str:
    """Word's files cannot hold control characters."""
    text = decimal(value) if isinstance(value, float) else "" if value is None else str(value)
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


class Paper:
    def __init__(self) -> None:
        self.document = Document()
        self.document.core_properties.author = self.document.core_properties.comments = ""
        for section in self.document.sections:
            section.left_margin = section.right_margin = Mm(25)

    def heading(self, text: str, level: int) -> None:
        self.document.add_heading(_printable(text), level)

    def say(self, *sentences: str) -> None:
        self.document.add_paragraph(_printable(" ".join(filter(None, sentences))))

    def quote(self, speaker: str, text: str) -> None:
        paragraph = self.document.add_paragraph()
        paragraph.add_run(f"{speaker}\n").bold = True
        font = paragraph.add_run(_printable(text)).font
        font.name, font.size = "Courier New", Pt(9)

    def table(
        self, headings: Sequence[str], rows: Iterable[Iterable[object]], widths: Sequence[int] = ()
    ) -> None:
        table = self.document.add_table(0, len(headings), "Light List")
        for row in [headings, *rows]:
            for n, (cell, value) in enumerate(zip(table.add_row().cells, row, strict=True)):
                cell.paragraphs[0].add_run(_printable(value)).font.size = Pt(8)
                if widths:
                    cell.width = table.columns[n].width = Mm(widths[n])
        self.document.add_paragraph()

    def chart(self, chart: Chart) -> None:
        if chart.panels:
            picture = render(
                chart, FigureStyle(preset="apa", font_pt=8, with_note=False), "png", 200
            )
            self.document.add_picture(io.BytesIO(picture.data), Mm(picture.width_mm))
        elif chart.data:
            self.table(list(chart.data[0]), (row.values() for row in chart.data))
        self.document.add_paragraph(_printable(f"{chart.caption} {chart.note}"), "Caption")


def _prompts(paper: Paper, project: Project, cell: Cell) -> None:
    first_session = cell.trials[cell.trials["session"] == cell.trials["session"].min()]
    messages = trial_messages(project, int(first_session["id"].iloc[-1]))
    paper.heading(f"{cell.condition}: the last trial of the first session", 4)
    for number, message in enumerate(messages):
        if number < SHOWN_TURNS or number >= len(messages) - 2:
            paper.quote(message["role"].capitalize(), message["content"])
        elif number == SHOWN_TURNS:
            paper.say(
                f"[{len(messages) - SHOWN_TURNS - 2:,} more turns, which the trials export has in full]"
            )


def write_report(
    project: Project, chosen: Sequence[Run], path: Path, report: Report = no_report
) -> None:
    if path.suffix.lower() != ".docx":
        raise PuzzleboxError("A report's file name must end in .docx.")
    if not (cells := loading.load_cells(project, chosen)):
        raise PuzzleboxError("There are no trials to report. Run an experiment first.")
    paper, groups = Paper(), principles.by_run(cells)
    names = [
        f"Run {group[0].run.id}: {group[0].run.label}, {group[0].run.experiment}"
        for group in groups
    ]
    facts = [methods.facts_of(project, group[0].run, group) for group in groups]
    paper.heading(project.path.stem, 0)
    paper.say(
        "A draft, written from the record of what was run. Check it, and put it in your own words."
    )
    paper.heading("Methods", 1)
    for name, known in zip(names, facts, strict=True):
        paper.heading(name, 2)
        paper.say(*astuple(known))
    paper.heading("Statistics", 2)
    paper.say(STATISTICS)
    paper.heading("Results", 1)
    for sentence in [*map(main_sentence, cells), *tables.comparison_sentences(cells)]:
        paper.say(sentence)
    for view in (*FIGURES, "measures", "arc-table"):
        report(Progress("Drawing the figures"))
        if views.cells_for(view, cells):
            paper.chart(views.draw(view, cells))
    paper.heading("The five principles", 1)
    paper.say(summary.RULED_OUT)
    for name, group in zip(names, groups, strict=True):
        report(Progress("Playing the shortcuts"))
        paper.heading(name, 2)
        paper.table(
            ["Principle", "Finding"],
            ((k, "\n".join(v)) for k, v in principles.findings(group).items()),
            (40, 125),
        )
    for name, group, known in zip(names, groups, facts, strict=True):
        report(Progress("Writing the appendices"))
        paper.heading(f"Appendix. {name}", 1)
        if group[0].run.can_go_on:
            paper.heading("Settings", 3)
            paper.table(
                ["Part", "Setting", "Value"], run_record(project, group[0].run), (35, 50, 80)
            )
            paper.heading("Prompts", 3)
            for cell in group:
                _prompts(paper, project, cell)
        paper.heading("GUIDE-LLM checklist", 3)
        paper.table(["Item", "Topic", "In this run"], methods.checklist(known), (15, 45, 105))
    with replacing(path) as draft:
        paper.document.save(str(draft))
