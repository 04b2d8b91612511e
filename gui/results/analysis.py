"""What the Results tab shows, worked out away from the interface thread."""

from dataclasses import dataclass, field

from puzzlebox.core.analysis.naming import all_cells
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.charts import views
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.models.base.progress import OnProgress

TRIALS, REVIEW = "Trials", "Review"


FITTING = "Fitting the learners… Choose another view to stop."


@dataclass(frozen=True)
class Analysis:
    data: list[TrialTable]
    offered: list[str]
    view: str
    chart: Chart | None = None
    sentences: list[str] = field(default_factory=list)
    is_sketch: bool = False  # slow work is still to come


def analyse(
    tables: list[TrialTable],
    wanted: str,
    published: bool,
    may_sketch: bool,
    on_progress: OnProgress,
) -> Analysis:
    cells = all_cells(tables)
    offered = views.offered(cells)
    if any(cell.has(FormatKind.GRID) for cell in cells):
        offered.append(REVIEW)
    offered.append(TRIALS)
    view = wanted if wanted in offered else offered[0]
    if view not in views.VIEWS:
        return Analysis(tables, offered, view)
    suitable = views.cells_for(view, cells)
    if may_sketch and (sketch := views.VIEWS[view].sketch(suitable)):
        return Analysis(tables, offered, view, sketch, [FITTING], is_sketch=True)
    chart = views.draw(view, cells, published, on_progress)
    return Analysis(tables, offered, view, chart, views.VIEWS[view].describe(suitable))


def group_of(view: str) -> str:
    return views.VIEWS[view].group if view in views.VIEWS else view
