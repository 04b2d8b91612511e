"""How ARC tasks fared as originals and as variants: the first paper's second principle."""

from collections.abc import Sequence

import pandas as pd

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.sample import difference
from puzzlebox.core.analysis.wording import against_zero
from puzzlebox.core.paradigms.arc.measures import (
    CHANGE,
    ORIGINAL,
    OUTDATED,
    SOLVED_WITH_VARIANTS,
    TASK,
)
from puzzlebox.core.trials.measures import Measure
from puzzlebox.models.base.units import count_text

UNCHANGED = "original"


def _variants(cell: Cell) -> pd.DataFrame:
    if CHANGE.name not in cell.trials or OUTDATED.name not in cell.trials:
        return pd.DataFrame(columns=[CHANGE.name, ORIGINAL.name, TASK.name])
    current = cell.where({OUTDATED.name: False})
    return current[current[CHANGE.name].ne(UNCHANGED)]


def has_variants(cell: Cell) -> bool:
    """That are not out of date."""
    return len(_variants(cell)) > 0


def changes_in(cell: Cell) -> list[str]:
    return list(_variants(cell)[CHANGE.name].unique())


def of_originals(cell: Cell) -> Measure:
    """Of those tasks whose variants were run too."""
    varied = list(_variants(cell)[ORIGINAL.name].unique())
    return SOLVED_WITH_VARIANTS.narrowed(change=UNCHANGED, original=varied)


def of_variants(changes: list[str]) -> Measure:
    return SOLVED_WITH_VARIANTS.narrowed(change=changes, outdated=False)


def outdated_count(cells: Sequence[Cell]) -> int:
    tables = (cell.where({OUTDATED.name: True}) for cell in cells if OUTDATED.name in cell.trials)
    return len({name for table in tables if len(table) for name in table[TASK.name]})


def outdated_sentence(cells: Sequence[Cell]) -> str:
    if not (count := outdated_count(cells)):
        return ""
    variants = count_text(count, "variant was", "variants were")
    return f"{variants} made before the original was last edited, and left out of this comparison."


def robustness_sentence(cell: Cell) -> str:
    originals = cell.sample(of_originals(cell))
    variants = cell.sample(of_variants(changes_in(cell)))
    count = count_text(_variants(cell)[TASK.name].nunique(), "variant")
    robust = count_text(int((variants.values == 1).sum()), "task was", "tasks were")
    sentences = [
        f"Over {count} of {count_text(len(variants), 'task')}, the share solved was "
        f"{decimal(variants.mean)}, and {robust} "
        "solved in every variant."
    ]
    if len(originals):
        drops = difference(originals, variants)
        sentences.append(
            f"It solved {originals.values.sum():.4g} of {count_text(len(originals), 'original')}."
        )
        if len(drops) > 1:
            what = "The drop from an original to its variants"
            sentences.append(against_zero(what, drops, cell.is_withheld(cell.measure)))
    else:
        sentences.append("Their originals were not run.")
    return " ".join(filter(None, [*sentences, outdated_sentence([cell])]))
