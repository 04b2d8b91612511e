"""Read panels' contents from the project, and remember them until their data change."""

import threading
from collections.abc import Sequence

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.caveats import doubt_sentences
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.naming import all_cells
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.charts import built_chart, views
from puzzlebox.core.charts.levels import with_conditions
from puzzlebox.core.project import experiments, picture_sets, pictures, runs, stimuli, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.figures import illustrations
from puzzlebox.core.publish.figures.contents import ChartContent, Content, Missing, PictureContent
from puzzlebox.core.publish.figures.sources import (
    AttemptSource,
    ChartSource,
    ConversationSource,
    PictureSource,
    ProcedureSource,
    Source,
    StimuliSource,
    TaskSource,
)
from puzzlebox.core.stimuli.pictures.reading import read_picture
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress
from puzzlebox.models.base.units import some_text

MOST_REMEMBERED = 60


def chart_content(
    cells: Sequence[Cell], source: ChartSource, on_progress: OnProgress
) -> ChartContent:
    spec = source.chart or (views.main_spec(cells) if source.view == "main" else None)
    if spec:
        dataset = gather(
            views.cells_for("main", cells) if not source.chart else cells, spec, on_progress
        )
        chart = built_chart.draw(dataset)
        measured = [(one.cell, one.measure) for one in dataset.sources]
    else:
        dataset = None
        chart = views.draw(source.view, cells, source.published, on_progress)
        measured = [(cell, cell.measure) for cell in views.cells_for(source.view, cells)]
        chart = with_conditions(chart, [cell for cell, _ in measured])
    drawn = list(dict.fromkeys(cell.run for cell, _ in measured))
    names = some_text(list(dict.fromkeys(run.experiment for run in drawn)), 6, "; ")
    conditions = list(dict.fromkeys(cell.condition for cell, _ in measured))
    if set(conditions) < {name for run in drawn for name in run.plan}:
        names += f" ({some_text(conditions, 4, '; ')})"
    return ChartContent(
        caption=f"{names}. {chart.caption}".removesuffix(".") + ".",
        runs=drawn,
        chart=chart,
        cells=cells,
        dataset=dataset,
        cautions=doubt_sentences(measured),
    )


class Loader:
    """It can be used from any thread, with that thread's connection."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tables: dict[int, TrialTable] = {}
        self._contents: dict[str, tuple[object, Content]] = {}

    def content(
        self, project: Project, source: Source, on_progress: OnProgress = ignore_progress
    ) -> Content:
        """One that cannot be shown is `Missing`, so that the rest of its figure still can."""
        with self._lock:
            name, version = source.model_dump_json(), _version(project, source)
            known, content = self._contents.pop(name, (None, None))
            if content is None or known != version or isinstance(content, Missing):
                content = self._read(project, source, on_progress)
            self._contents[name] = version, content
            if len(self._contents) > MOST_REMEMBERED:
                del self._contents[next(iter(self._contents))]
            return content

    def _cells(self, project: Project, source: ChartSource, on_progress: OnProgress) -> list[Cell]:
        chosen = _runs_of(project, source)
        if source.runs and not chosen:
            raise PuzzleboxError("Its runs have been deleted.")
        for run in chosen:
            self._tables[run.id] = trial_table.load(
                project, run, self._tables.get(run.id), on_progress
            )
        return all_cells([self._tables[run.id] for run in chosen], source.conditions)

    def _read(self, project: Project, source: Source, on_progress: OnProgress) -> Content:
        cells: list[Cell] = []
        try:
            match source:
                case ChartSource():
                    cells = self._cells(project, source, on_progress)
                    return chart_content(cells, source, on_progress)
                case TaskSource():
                    return illustrations.task_content(project, source)
                case AttemptSource():
                    return illustrations.attempt_content(project, source)
                case ConversationSource():
                    return illustrations.conversation_content(project, source)
                case PictureSource():
                    image = read_picture(pictures.stored_file(project, source.sha256), source.name)
                    return PictureContent(caption="[Describe the picture here.]", image=image)
                case StimuliSource():
                    return illustrations.stimuli_content(project, source)
                case ProcedureSource():
                    return _procedure(project, source)
        except PuzzleboxError as error:
            return Missing(caption=str(error), cells=cells)


def _runs_of(project: Project, source: ChartSource) -> list[Run]:
    return [run for run in runs.all_runs(project) if run.id in source.runs]


def _procedure(project: Project, source: ProcedureSource) -> Content:
    for run in runs.all_runs(project):
        if run.id == source.run:
            return illustrations.procedure_content(
                project, run.experiment, runs.frozen_design(project, run), source
            )
    for one in experiments.all_experiments(project):
        if one.id == source.experiment:
            return illustrations.procedure_content(
                project, one.name, stimuli.freeze(project, one.design), source
            )
    raise PuzzleboxError("Its experiment has been deleted.")


def _version(project: Project, source: Source) -> object:
    """What changes whenever the source's content may have, short of a re-coding or an exclusion."""
    match source:
        case ChartSource():
            newest = trials.newest_ids(project)
            return tuple((run, newest[run.id]) for run in _runs_of(project, source))
        case PictureSource():
            return None
        case StimuliSource():
            name, _ = picture_sets.sizes(project).get(source.set_id, ("", 0))
            return name and (name, picture_sets.load(project, name))
        case ProcedureSource(run=run_id) if run_id:
            return any(run.id == run_id for run in runs.all_runs(project))
        case ProcedureSource():
            return [
                (one.name, one.design, stimuli.available(project, one.design))
                for one in experiments.all_experiments(project)
                if one.id == source.experiment
            ]
    return object()  # quick to read, and can be edited at any time
