"""What a view of the results is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.charts import chart as c
from puzzlebox.models.base.progress import OnProgress


@dataclass(frozen=True)
class View:
    """One way of looking at results."""

    group: str
    title: str
    draw: Callable[[Sequence[Cell], bool], c.Chart]  # (cells, whether to add published values)
    describe: Callable[[Sequence[Cell]], list[str]]
    has_published: bool = False
    suits: Callable[[Cell], bool] = lambda cell: True
    for_any_paradigm: bool = False  # otherwise only for one whose description names it
    prepare: Callable[[Cell, OnProgress], object] | None = None  # slow work, which can be cancelled
    # What to show while that work goes on; it returns None once there is nothing to wait for.
    sketch: Callable[[Sequence[Cell]], c.Chart | None] = lambda cells: None
