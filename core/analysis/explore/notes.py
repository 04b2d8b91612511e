"""What a reader of a built chart must be told was left out, or averaged over."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from puzzlebox.core.analysis.caveats import doubt_sentences
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.exclusions import exclusion_sentences
from puzzlebox.core.analysis.explore import factors
from puzzlebox.core.analysis.explore.factors import OF_CELLS
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.trials.measures import Measure
from puzzlebox.models.base.units import count_text, some_text


def notes_of(
    chosen: Sequence[Cell],
    drawn: Sequence[tuple[Cell, Measure]],
    controls: Sequence[Cell],
    spec: ChartSpec,
) -> Iterator[str]:
    cells = [cell for cell, _ in drawn]
    if controls:
        names = some_text(list(dict.fromkeys(cell.condition for cell in controls)), 4, "; ")
        yield f"Controls are left out, since they are not crossed with the rest: {names}."
    shown = {(cell.run.id, cell.condition) for cell in (*cells, *controls)}
    if missing := [
        cell_name(cell) for cell in chosen if (cell.run.id, cell.condition) not in shown
    ]:
        yield f"Left out for having no such trials: {some_text([f'“{one}”' for one in missing], 4, '; ')}."
    if pooled := pooled_text(cells, spec):
        yield f"Each mean is over {pooled}."
    unfinished = sum(
        len(cell.unfinished & cell.left_out)
        for cell, measure in drawn
        if not cell.is_of_items(measure)
    )
    if unfinished:
        yield f"Sessions that were not finished are left out: {unfinished:,}."
    if missing_answers := sum(cell.unanswered(measure)[0] for cell, measure in drawn):
        yield f"Trials without an answer are left out: {missing_answers:,}."
    yield from exclusion_sentences(cells)
    yield from doubt_sentences(drawn)


def pooled_text(cells: Sequence[Cell], spec: ChartSpec) -> str:
    return " and ".join(
        filter(None, (_merged(cells, name, spec) for name in ("subject", "condition")))
    )


def _merged(cells: Sequence[Cell], name: str, spec: ChartSpec) -> str:
    """How many subjects or conditions the chart does not tell apart, if several."""
    apart = [factors.of_cells(cells, one) for one in spec.by if one in OF_CELLS]
    crossed = [one for one in spec.by if one.startswith("condition_")]
    groups = defaultdict(set)
    for cell, value in factors.of_cells(cells, name).items():
        levels = (cell.trials[one].iloc[0] for one in crossed)
        groups[*(values[cell] for values in apart), *levels].add(value)
    sizes = {len(group) for group in groups.values()}
    return (
        ""
        if sizes == {1}
        else f"{'up to ' if len(sizes) > 1 else ''}{count_text(max(sizes), name)}"
    )
