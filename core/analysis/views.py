"""The standard views of results, by the names that paradigms and scripts use for them."""

from collections.abc import Sequence

from puzzlebox.core.analysis import arc_charts, choice_charts, series_charts, wording
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.plotting import View
from puzzlebox.core.figures.chart import Chart
from puzzlebox.models.errors import PuzzleboxError

VIEWS = {
    "accuracy": View("Accuracy", "By pair type", choice_charts.accuracy, wording.main_sentences),
    "distance": View("Distance", "All pairs", series_charts.distance, wording.main_sentences),
    "distance-effect": View(
        "Distance", "Distance effect", series_charts.distance_effect, wording.main_sentences
    ),
    "learning": View("Learning", "Curve", series_charts.learning, wording.main_sentences),
    "arc-solved": View("Accuracy", "Tasks solved", arc_charts.solved, wording.main_sentences),
    "replies": View("Errors", "Replies", choice_charts.replies, wording.main_sentences),
}


def cells_for(name: str, cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if name in cell.run.design.kind.figures]


def draw(name: str, cells: Sequence[Cell], published: bool = False) -> Chart:
    if name not in VIEWS:
        raise PuzzleboxError(f"There is no figure “{name}”. Choose from: {', '.join(VIEWS)}.")
    if suitable := cells_for(name, cells):
        return VIEWS[name].draw(suitable, published)
    possible = [other for other in VIEWS if cells_for(other, cells)]
    advice = f"They allow: {', '.join(possible)}." if possible else "Run an experiment first."
    raise PuzzleboxError(f"These runs have no trials for the figure “{name}”. {advice}")
