"""The report for Word: Methods, prompts, results, the five principles and the checklist."""

from collections.abc import Sequence
from itertools import groupby, takewhile
from operator import itemgetter
from pathlib import Path

from puzzlebox.core.analysis.audit import claims, principles
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.comparisons import comparison_sentences
from puzzlebox.core.analysis.naming import load_cells
from puzzlebox.core.analysis.trial_search import trial_messages
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import views
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish import methods
from puzzlebox.core.publish.record import run_record
from puzzlebox.core.publish.word import Paper
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress

OF_SESSIONS = (
    "The session was the unit of analysis, and unfinished sessions were left out. {what} with a "
    "two-sided t test on session scores{equivalence}. The standard error was taken to be at least "
    "what one changed answer would give, and near ceiling or floor an interval to reach at least as "
    "far as the exact binomial one; a test that these limits decided is called conservative. "
    "Where every session scored 0 or 1, but not all the same, the test was exact binomial. Further "
    "measures and comparisons have Holm's correction."
)
WITH_ITEMS = (
    "Items recurred between sessions, so errors were clustered by item as well as by session, and "
    "a condition with a single session was tested over its items."
)
OVER_ITEMS = (
    "For “{title}” the unit was the {unit}, with exact binomial intervals where each scored 0 or 1, "
    "and otherwise t intervals. Comparisons of such scores were exact sign tests, and all have "
    "Holm's correction."
)
ITEMS_TESTED = (
    "Their scores, averaged over sessions, were tested against the baseline in the same way."
)
SHOWN_TURNS = 6
FIGURES = ("accuracy", "distance", "learning", "factors", "arc-solved", "arc-failures")
DESCRIBED = ("distance", "learning")  # the others' sentences open the section


def _statistics(cell: Cell) -> str:
    measure = cell.measure
    if measure.over_items:
        text = OVER_ITEMS.format(title=measure.title, unit=measure.unit_name)
        return text if measure.baseline is None else f"{text} {ITEMS_TESTED}"
    text = OF_SESSIONS.format(
        what="Accuracy among answered trials was tested against chance"
        if measure.is_accuracy
        else "A measure that has a baseline was tested against it",
        equivalence=", and for equivalence within ±.10 with two one-sided tests"
        * measure.is_proportion,
    )
    sample = cell.sample(measure)
    return f"{text} {WITH_ITEMS}" if sample.crossed or sample.unit != "session" else text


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


def _same_design(run: Run, groups: Sequence[Sequence[Cell]]) -> int | None:
    """The first run before this one in the report that gave the very same trials."""
    earlier = takewhile(lambda other: other != run, (group[0].run for group in groups))
    same = (other.id for other in earlier if other.fingerprint == run.fingerprint)
    return next(same, None) if run.can_go_on else None


def _results(paper: Paper, cells: Sequence[Cell], on_progress: OnProgress) -> None:
    paper.heading("Results", 1)
    for sentence in [*map(main_sentence, cells), *comparison_sentences(cells)]:
        paper.say(sentence)
    names = [*FIGURES, "measures", "arc-table"]
    if any(cell.trials["rating"].notna().any() for cell in cells):
        names.append("arc-reasoning")
    for name in names:
        on_progress(Progress("Drawing the figures"))
        if suitable := views.cells_for(name, cells):
            paper.chart(views.draw(name, cells))
            for sentence in views.VIEWS[name].describe(suitable) if name in DESCRIBED else ():
                paper.say(sentence)


def _appendix(paper: Paper, project: Project, group: Sequence[Cell], same_as: int | None) -> None:
    run = group[0].run
    for part, facts in groupby(run_record(project, run), itemgetter(0)):
        if not (same_as and part.startswith("Condition")):
            paper.heading(part, 3)
            paper.table(["Setting", "Value"], (fact[1:] for fact in facts))
    paper.heading("Prompts", 3)
    if same_as:
        paper.say(f"The conditions and prompts were those of run {same_as}.")
    for cell in () if same_as else group:
        _prompts(paper, project, cell)


def write_report(
    project: Project, chosen: Sequence[Run], path: Path, on_progress: OnProgress = ignore_progress
) -> None:
    if path.suffix.lower() != ".docx":
        raise PuzzleboxError("A report's file name must end in .docx.")
    if not (cells := load_cells(project, chosen)):
        raise PuzzleboxError("There are no trials to report. Run an experiment first.")
    paper, groups = Paper(), principles.by_run(cells)
    parts = [
        (
            f"Run {run.id}: {run.label}, {run.experiment}",
            group,
            methods.facts_of(project, run, group),
            _same_design(run, groups),
        )
        for group in groups
        for run in [group[0].run]
    ]
    paper.heading(project.path.stem, 0)
    paper.say(
        "A draft, written from the record of what was run. Check it, and put it in your own words."
    )

    paper.heading("Methods", 1)
    for name, _, known, same_as in parts:
        paper.heading(name, 2)
        paper.say(known.subject, known.access)
        paper.say(
            known.design,
            f"The procedure was that of run {same_as}."
            if same_as
            else f"{known.procedure} {known.memory}".strip(),
        )
        paper.say(known.responses, known.reading, known.exclusions)
    paper.heading("Statistics", 2)
    paper.say(*dict.fromkeys(map(_statistics, cells)))

    _results(paper, cells, on_progress)

    paper.heading("The five principles", 1)
    paper.say(claims.RULED_OUT)
    for name, group, *_ in parts:
        on_progress(Progress("Playing the shortcuts"))
        paper.heading(name, 2)
        findings = principles.findings(group).items()
        paper.table(["Principle", "Finding"], ((k, "\n".join(v)) for k, v in findings))

    for name, group, known, same_as in parts:
        on_progress(Progress("Writing the appendices"))
        paper.heading(f"Appendix. {name}", 1, new_page=True)
        if was_run_here := group[0].run.can_go_on:
            _appendix(paper, project, group, same_as)
        paper.heading("GUIDE-LLM checklist", 3)
        paper.table(["Item", "Topic", "In this run"], methods.checklist(known, was_run_here))
    with replacing(path) as draft:
        paper.document.save(str(draft))
