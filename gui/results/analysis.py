"""What the Results tab shows, worked out away from the interface thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore import factors, measures, model
from puzzlebox.core.analysis.explore.dataset import Dataset, gather
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.naming import all_cells
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.charts import built_chart, model_tables, view_specs, views
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.charts.model_tables import Findings
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.variables import Variable
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress

TRIALS, REVIEW, BUILDER = "Trials", "Review", "Chart builder"
FITTING = "Fitting the learners… Choose another view to stop."


@dataclass(frozen=True)
class Wanted:
    view: str
    published: bool
    spec: ChartSpec | None  # the chart builder's, once it has one


@dataclass(frozen=True)
class Building:
    """What the chart builder's boxes hold and offer."""

    spec: ChartSpec
    measures: dict[str, str]
    factors: Sequence[Variable]
    dataset: Dataset | None = None
    problem: str = ""  # why there is no chart


@dataclass(frozen=True)
class Analysis:
    data: list[TrialTable]
    cells: list[Cell]
    offered: list[str]
    view: str
    chart: Chart | None = None
    sentences: list[str] = field(default_factory=list)
    is_sketch: bool = False  # slow work is still to come
    building: Building | None = None

    @property
    def has_a_model(self) -> bool:
        """If so, `explain` gives it, and the sentences too."""
        return self.chart is not None and (
            self.view == BUILDER or views.is_analysed(self.view, self.cells)
        )


@dataclass(frozen=True)
class Explanation:
    findings: Findings | None
    sentences: list[str]


def analyse(
    tables: list[TrialTable], wanted: Wanted, may_sketch: bool, on_progress: OnProgress
) -> Analysis:
    cells = all_cells(tables)
    offered = list(views.offered(cells))
    if cells:
        offered.append(BUILDER)
    if any(cell.has(FormatKind.GRID) for cell in cells):
        offered.append(REVIEW)
    offered.append(TRIALS)
    view = wanted.view if wanted.view in offered else offered[0]
    analysis = Analysis(tables, cells, offered, view)
    if view == BUILDER:
        return _built(analysis, wanted.spec or view_specs.main(cells), on_progress)
    if view not in views.VIEWS:
        return analysis
    suitable = views.cells_for(view, cells)
    if may_sketch and (sketch := views.VIEWS[view].sketch(suitable)):
        return replace(analysis, chart=sketch, sentences=[FITTING], is_sketch=True)
    analysis = replace(analysis, chart=views.draw(view, cells, wanted.published, on_progress))
    if analysis.has_a_model:
        return analysis
    return replace(analysis, sentences=views.VIEWS[view].describe(suitable))


def _built(analysis: Analysis, spec: ChartSpec, on_progress: OnProgress) -> Analysis:
    cells = analysis.cells
    spec = view_specs.adapted(spec, cells)
    building = Building(spec, measures.offered(cells), factors.offered(cells))
    try:
        dataset = gather(cells, spec, on_progress)
        chart = built_chart.draw(dataset)
    except PuzzleboxError as error:
        return replace(analysis, building=replace(building, problem=str(error)))
    return replace(analysis, chart=chart, building=replace(building, dataset=dataset))


def explain(analysis: Analysis, on_progress: OnProgress) -> Explanation:
    """The slower half: the mixed model, and the results in words."""
    if analysis.building and (dataset := analysis.building.dataset):
        return Explanation(model_tables.findings(model.fit(dataset, on_progress, apart=True)), [])
    suitable = views.cells_for(analysis.view, analysis.cells)
    try:
        dataset = gather(suitable, views.spec_of(analysis.view, suitable), on_progress)
    except PuzzleboxError:  # nothing is answered yet, as the sentences will say
        findings = None
    else:
        findings = model_tables.findings(model.fit(dataset, on_progress, apart=True))
    return Explanation(findings, views.VIEWS[analysis.view].describe(suitable))


def group_of(view: str) -> str:
    return views.VIEWS[view].group if view in views.VIEWS else view
