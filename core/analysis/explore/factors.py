"""The variables that results can be split or filtered by, and their levels."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import pandas as pd

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore import derived
from puzzlebox.core.analysis.naming import subject_names
from puzzlebox.core.analysis.scoring import plain
from puzzlebox.core.trials.columns import PHASE, SESSION, STANDARD
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text

OF_CELLS = ("subject", "condition", "experiment", "run", "simulated", "pilot")
MOST_UNBINNED = 20
BINS = 12
LONGEST_LABEL = 60
SPAN = re.compile(r"(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)")
YES_NO = {"true": ("yes", "1"), "false": ("no", "0")}


@dataclass(frozen=True)
class Factor:
    variable: Variable
    levels: Sequence[Any]  # in order; of a binned variable, the list of values in each bin
    labels: Sequence[str]
    places: Sequence[float] = ()  # on a number line, if it is a number
    bin: float = 0

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def phrase(self) -> str:
        """Its label within a sentence."""
        label = self.variable.label
        return label[0].lower() + label[1:] if label[1:2].islower() else label

    def value(self, level: int) -> Any:
        """As the trials export has it."""
        return self.labels[level] if self.bin else self.levels[level]

    def title(self, level: int) -> str:
        """A level's name where the variable's is not beside it."""
        is_bare = self.variable.kind is not VariableKind.CATEGORY
        return f"{self.variable.label}: {self.labels[level]}" if is_bare else self.labels[level]


def of_cells(cells: Sequence[Cell], name: str, beside: Collection[str] = ()) -> dict[Cell, Any]:
    """A variable of `OF_CELLS`. `beside` names the others that results are split by."""
    if name == "subject":
        names = subject_names([cell.run for cell in cells])
        return {
            cell: cell.run.subject if names[cell.run.id] == cell.run.label else names[cell.run.id]
            for cell in cells
        }
    if name == "condition":
        is_clear = "experiment" in beside
        return {
            cell: cell.condition if is_clear else cell.title or cell.condition for cell in cells
        }
    return {cell: getattr(cell.run, "id" if name == "run" else name) for cell in cells}


def variable_of(cells: Sequence[Cell], name: str) -> Variable:
    known = {one.name: one for one in derived.FACTORS}
    for cell in reversed(cells):
        known |= cell.variables
    if name not in known or known[name].kind is VariableKind.TEXT:
        names = some_text([one.name for one in offered(cells)], 30)
        raise PuzzleboxError(
            f"These runs have no variable “{name}” to split by. They have: {names}."
        )
    if name == "subject":
        return replace(
            known[name], level_labels={cell.run.subject: cell.run.label for cell in cells}
        )
    if name == "phase" and "phase_name" in known:  # whose phases have names of their own
        return replace(known[name], label="Kind of phase")
    return known[name]


def offered(cells: Sequence[Cell]) -> list[Variable]:
    """Subject and condition, and whatever else has more than one level in these cells."""
    names = ["subject", "condition"]
    if len({cell.run.experiment for cell in cells}) > 1:
        names.append("experiment")
    crossed = (name for cell in cells for name in cell.variables if name.startswith("condition_"))
    own = (
        variable.name
        for cell in cells
        for variable in cell.description.variables
        if variable.role in (Role.FACTOR, Role.ITEM) and variable.kind is not VariableKind.TEXT
    )
    others = dict.fromkeys(
        [*crossed, *own, PHASE.name, "individual", "repeat", "trial", SESSION.name]
    )
    names += [name for name in others if name not in names and _varies(cells, name)]
    known = {
        name: variable for cell in reversed(cells) for name, variable in cell.variables.items()
    }
    found = [known.get(name) or STANDARD[name] for name in names]
    if _varies(cells, "_chance"):
        found.append(derived.OPTION_COUNT)
    if any(cell.has_values("reinforced") for cell in cells):
        found.append(derived.AFTER_REWARD)
    return found


def _varies(cells: Iterable[Cell], name: str) -> bool:
    seen: set[Any] = set()
    for cell in cells:
        seen.update(cell.trials[name].dropna().unique()[:2].tolist() if name in cell.trials else ())
        if len(seen) > 1:
            return True
    return False


def values_of(cells: Sequence[Cell], name: str) -> list[Any]:
    """Those that occur, in order."""
    if name in OF_CELLS:
        return list(dict.fromkeys(of_cells(cells, name).values()))
    tables = (derived.with_columns(cell, [name]).trials for cell in cells)
    found = (table[name].dropna().unique() for table in tables if name in table)
    return variable_of(cells, name).in_order(map(plain, chain.from_iterable(found)))


def level_text(value: Any) -> str:
    """As a filter names it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def level_label(variable: Variable, value: Any) -> str:
    if value not in variable.level_labels and isinstance(value, bool):
        return "Yes" if value else "No"
    label = " ".join(variable.level_labels.get(value, level_text(value)).split())
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"


def matching(variable: Variable, values: Iterable[Any], wanted: str) -> list[Any]:
    """Those of the values that a filter's entry names: by itself, by its label, or in a range."""
    values = list(values)
    if exact := [value for value in values if level_text(value) == wanted]:
        return exact
    span = SPAN.fullmatch(wanted)

    def is_named(value: Any) -> bool:
        if isinstance(value, bool):
            return wanted.casefold() in (level_text(value), *YES_NO[level_text(value)])
        if isinstance(value, int | float):
            if span:
                return float(span[1]) <= value <= float(span[2])
            return bool(pd.to_numeric(wanted, errors="coerce") == value)
        return wanted.casefold() in (value.casefold(), level_label(variable, value).casefold())

    return list(filter(is_named, values))


def filter_text(variable: Variable, values: Sequence[Any], entries: Iterable[str]) -> str:
    """What a filter lets through, in words."""
    names = []
    for entry in entries:
        found = [] if SPAN.fullmatch(entry) else matching(variable, values, entry)
        names.append(level_label(variable, found[0]) if found else entry.replace("..", " to "))
    return some_text(names, 6, " or ")


def _round_size(least: float) -> int:
    sizes = (size * 10**power for power in count() for size in (1, 2, 4, 5))
    return int(next(size for size in sizes if size >= least))


def factor_of(variable: Variable, values: Sequence[Any], size: float = 0) -> Factor:
    """`values` are in order. A long series of numbers is gathered into bins."""
    if variable.kind is not VariableKind.NUMBER or not values:
        return Factor(variable, values, [level_label(variable, value) for value in values])
    low, span = values[0], values[-1] - values[0]
    is_whole = all(float(value).is_integer() for value in values)
    if not size and len(values) > MOST_UNBINNED and variable.role is not Role.UNIT:
        size = _round_size((span + 1) / BINS) if is_whole else span / BINS * (1 + 1e-9)
    if not size or (is_whole and size == 1):
        return Factor(variable, values, [level_label(variable, value) for value in values], values)
    start = 1 + (low - 1) // size * size if is_whole and low > 0 else low
    bins: dict[float, list[Any]] = {}
    for value in values:
        bins.setdefault((value - start) // size, []).append(value)
    ends = [(one[0], one[-1]) for one in bins.values()]
    labels = [
        "–".join(dict.fromkeys(f"{end:.12g}" if is_whole else f"{end:.3g}" for end in pair))
        for pair in ends
    ]
    return Factor(variable, list(bins.values()), labels, [sum(pair) / 2 for pair in ends], size)
