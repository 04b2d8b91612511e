"""Put the report together."""

from collections.abc import Sequence
from pathlib import Path

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.exclusions import escaped_sentences
from puzzlebox.core.analysis.trial_search import SPEAKERS, trial_messages
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.publish.figures.illustrations import illustrated
from puzzlebox.core.publish.report import procedure, results, subjects
from puzzlebox.core.publish.report.analysis import analysis_text, comparing_model
from puzzlebox.core.publish.report.checklist import checklist
from puzzlebox.core.publish.report.displays import Displays
from puzzlebox.core.publish.report.experiments import Experiment, experiments_in, listed
from puzzlebox.core.publish.report.responses import responses_text
from puzzlebox.core.publish.report.sessions import sessions_sentences
from puzzlebox.core.publish.word import Paper
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.protocol.content import Content, Piece, Text, joined, plain_text
from puzzlebox.models.protocol.request import content_of
from puzzlebox.resources import read_toml

FIRST_TURNS, LAST_TURNS = 4, 2
LONGEST_TURN = 1500  # characters
PICTURE_MM = 22
FROM_ELSEWHERE = "[The data were imported, so this is for the author to complete.]"


def _methods(paper: Paper, project: Project, experiment: Experiment) -> None:
    paper.heading("Subjects", 2)
    for paragraph in subjects.subjects_text(project, experiment):
        paper.say(paragraph)
    paper.heading("Stimuli", 2)
    is_known = experiment.was_run_here
    paper.say(procedure.stimuli_text(experiment.frozen) if is_known else FROM_ELSEWHERE)
    paper.heading("Procedure", 2)
    is_whole = not is_known or all(run.state is RunState.FINISHED for run in experiment.runs)
    paper.say(
        "" if is_whole else "This is the plan, which not every subject completed (see Analysis).",
        procedure.procedure_text(experiment.frozen) if is_known else FROM_ELSEWHERE,
    )

    def of_run(run: Run) -> list[str]:
        cells = experiment.cells_of(run)
        return [
            procedure.memory_text(run, cells),
            responses_text(project, run, cells) if cells else "",
            *procedure.reading_sentences(project, run, cells),
        ]

    for paragraph in experiment.of_each(of_run):
        paper.say(paragraph)


def _findings(
    paper: Paper,
    project: Project,
    experiment: Experiment,
    displays: Displays,
    on_progress: OnProgress,
) -> None:
    cells = experiment.cells
    fitted = comparing_model(cells, on_progress)
    paper.heading("Analysis", 2)
    counted = experiment.of_each(
        lambda run: sessions_sentences(project, run, experiment.cells_of(run))
    )
    paper.say(*counted, *escaped_sentences(cells))
    if cells:
        paper.say(analysis_text(cells, fitted, with_further=results.has_few(cells)))
    paper.heading("Results", 2)
    if not cells:
        paper.say("Every session was excluded, so there are no results.")
        return
    for paragraph in results.results_paragraphs(experiment, fitted):
        paper.say(paragraph)
    audited = results.audit_table(experiment, on_progress)
    tables = {
        displays.number("Table"): one
        for one in (*results.results_tables(cells), *filter(None, [audited]))
    }
    own, usual = displays.own_figures_of(experiment), ""
    if not own:
        usual = displays.number("Figure")
    paper.say(f"The results are shown in {listed([*(own or [usual]), *tables])}.")
    if usual:
        displays.add_usual_figure(usual, experiment)
    for title, table in tables.items():
        paper.captioned_table(title, table)


def _abridged(content: Content) -> Content:
    kept: list[Piece] = []
    room = LONGEST_TURN
    for part in content:
        text = plain_text((part,))
        if len(text) > room:
            return joined([*kept, text[:room] if isinstance(part, Text) else "", " […]"])
        kept.append((part,))
        room -= len(text)
    return content


def _example(paper: Paper, project: Project, cell: Cell) -> None:
    first_session = cell.trials[cell.trials["session"] == cell.trials["session"].min()]
    messages = trial_messages(project, int(first_session.sort_values("trial")["id"].iloc[-1]))
    for number, message in enumerate(messages):
        if number < FIRST_TURNS or number >= len(messages) - LAST_TURNS:
            parts = illustrated(project, _abridged(content_of(message)), PICTURE_MM)
            paper.quote(SPEAKERS.get(message["role"], message["role"]), *parts)
        elif number == FIRST_TURNS:
            paper.say(f"[{len(messages) - FIRST_TURNS - LAST_TURNS:,} more turns]")


def _appendix(paper: Paper, project: Project, experiment: Experiment) -> None:
    names = experiment.names
    paper.say(*(subjects.technical_text(project, run, names[run.id]) for run in experiment.runs))
    worded = {cell.settings.told: cell for cell in reversed(experiment.cells)}
    for cell in (one for one in experiment.cells if one in worded.values()):
        where = f" in {cell.condition}" if len(cell.run.plan) > 1 else ""
        paper.say(
            f"This is how {names[cell.run.id]} saw the last trial of its first session{where}."
        )
        _example(paper, project, cell)


def write_report(
    project: Project, chosen: Sequence[Run], path: Path, on_progress: OnProgress = ignore_progress
) -> None:
    if path.suffix.lower() != ".docx":
        raise PuzzleboxError("A report's file name must end in .docx.")
    if not (experiments := experiments_in(project, chosen, on_progress)):
        raise PuzzleboxError("There are no trials to report. Run an experiment first.")
    titles = [
        f"Experiment {number}: {one.name}" if len(experiments) > 1 else one.name
        for number, one in enumerate(experiments, 1)
    ]
    paper = Paper()
    displays = Displays(project, paper, [run.id for run in chosen], on_progress)
    paper.heading(project.path.stem, 0)
    paper.say(
        "A draft, written from the record of what was run. Check it, and put it in your own words."
    )
    for title, experiment in zip(titles, experiments, strict=True):
        on_progress(Progress(f"Writing “{experiment.name}”"))
        paper.heading(title, 1)
        _methods(paper, project, experiment)
        _findings(paper, project, experiment, displays, on_progress)
    if displays.figures or displays.tables:
        on_progress(Progress("Drawing the figures"))
        paper.heading("Figures and tables", 1)
        displays.add_own()
    introduction = (
        "The checklist is GUIDE-LLM (Feuerriegel et al., 2026), with its items in our own words."
    )
    cited = f"{paper.text} {introduction}"
    paper.heading("References", 1)
    for citation, entry in read_toml("references.toml").items():
        if citation in cited:
            paper.reference(entry)
    paper.heading("Reporting checklist", 1)
    paper.say(introduction)
    paper.table(checklist(experiments))
    if described := [
        (t, one) for t, one in zip(titles, experiments, strict=True) if one.was_run_here
    ]:
        paper.heading("Appendix", 1, new_page=True)
        paper.say(
            "The trials export has every prompt and reply, and a run's record has every setting."
        )
    for title, experiment in described:
        if len(experiments) > 1:
            paper.heading(title, 2)
        _appendix(paper, project, experiment)
    with replacing(path) as draft:
        draft.write_bytes(paper.as_bytes())
