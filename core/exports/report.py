"""The report for Word: Methods, prompts, results, the five principles and the checklist."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from puzzlebox.core.analysis import loading, tables, views
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.trial_search import trial_messages
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.audit import principles, summary
from puzzlebox.core.exports import methods
from puzzlebox.core.exports.record import run_record
from puzzlebox.core.exports.word import Paper
from puzzlebox.core.files import replacing
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.models.errors import Progress, PuzzleboxError, Report, no_report

STATISTICS = {  # by the unit of analysis
    "session": "The session was the unit of analysis. Accuracy among answered trials was tested against "
    "chance with a two-sided t test on session means, or a sign-flip test where every session scored "
    "the same, and for equivalence within ±.10 with two one-sided tests. Further measures and "
    "comparisons have Holm's correction.",
    "task": "For ARC the unit was the task, with exact binomial intervals (t intervals where a task's "
    "sessions differed). Comparisons were exact sign tests with Holm's correction.",
}
SHOWN_TURNS = 6
FIGURES = ("accuracy", "distance", "factors", "arc-solved", "arc-failures")


def _prompts(paper: Paper, project: Project, cell: Cell) -> None:
    first_session = cell.trials[cell.trials["session"] == cell.trials["session"].min()]
    messages = trial_messages(project, int(first_session.sort_values("trial")["id"].iloc[-1]))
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
        paper.say(known.subject, known.access)
        paper.say(known.design, known.procedure, known.memory)
        paper.say(known.responses, known.reading, known.exclusions)
    paper.heading("Statistics", 2)
    paper.say(*dict.fromkeys(STATISTICS[cell.measure.unit] for cell in cells))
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
        )
    for name, group, known in zip(names, groups, facts, strict=True):
        report(Progress("Writing the appendices"))
        paper.heading(f"Appendix. {name}", 1, new_page=True)
        if group[0].run.can_go_on:
            for part, facts_in_it in groupby(run_record(project, group[0].run), itemgetter(0)):
                paper.heading(part, 3)
                paper.table(["Setting", "Value"], (fact[1:] for fact in facts_in_it))
            paper.heading("Prompts", 3)
            for cell in group:
                _prompts(paper, project, cell)
        paper.heading("GUIDE-LLM checklist", 3)
        paper.table(
            ["Item", "Topic", "In this run"], methods.checklist(known, group[0].run.can_go_on)
        )
    with replacing(path) as draft:
        paper.document.save(str(draft))
