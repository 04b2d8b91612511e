"""The measures that can be charted: the design's own, and others that any trials allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell, passing
from puzzlebox.core.analysis.explore import derived
from puzzlebox.core.analysis.explore.factors import matching, values_of
from puzzlebox.core.paradigms.training import TRAINING
from puzzlebox.core.project.packed import ROLES
from puzzlebox.core.trials.columns import CHOSEN_ROLE, SESSION, STANDARD
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.measures import ANSWERED, Measure, Reducer
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text

MOST_ROLES = 12  # with more, the options are each session's own words
ACCURACY = Measure("correct", "Accuracy", {})
STAY = Measure(
    "stay",
    "Staying",
    {},
    derived.STAY,
    baseline=None,
    axis="Proportion staying",
    definition="To stay is to choose as on the last trial that had the same options.",
)
SHIFT = replace(
    STAY,
    name="shift",
    title="Shifting",
    equals=False,
    axis="Proportion shifting",
    definition="To shift is to choose otherwise than on the last trial that had the same options.",
)
MENU_TITLES = {"chose_first": "Choice of the first option", "answered": "Trials answered"}
D_PRIME = "d_prime"
COLUMNS = (
    "p_correct",
    "p_choice",
    "option_share",
    "response_value",
    "points",
    "reinforced",
    "seconds",
    "reply_tokens",
)
AXES = {"seconds": "Latency (s)", "reinforced": "Proportion reinforced"}


def _of_column(variable: Variable) -> Measure:
    axis = AXES.get(variable.name, variable.label)
    return Measure(variable.name, variable.label, {}, variable, baseline=None, axis=axis)


def _of_role(role: str) -> Measure:
    name = f"{CHOSEN_ROLE.name}={role}"
    title = f"Choice of {role}"
    return Measure(
        name,
        title,
        {derived.OFFERS + role: True},
        CHOSEN_ROLE,
        role,
        axis=f"Proportion choosing {role}",
    )


def _d_prime(cell: Cell) -> Measure:
    if role := derived.yes_role(cell):
        reducer, how = (
            Reducer.D_PRIME,
            "z(hits) − z(false alarms)" + f", with “{role}” as the signal",
        )
    else:
        reducer, how = (
            Reducer.D_PRIME_FORCED,
            "for two alternatives: (z(hits) − z(false alarms)) / √2, by position",
        )
    return Measure(
        D_PRIME,
        "d′",
        {},
        derived.DETECTION,
        reducer=reducer,
        baseline=0,
        axis="d′",
        definition=f"d′ is {how}.",
    )


def _own(cell: Cell) -> Iterator[Measure]:
    """With the measures of the paradigm's charts, which may have no place among its tests."""
    description = cell.description
    yield from description.measures
    yield from (one.measure for one in description.breakdowns)
    if any(variable.name == "showing" for variable in description.variables):
        yield TRAINING


def _titles(cell: Cell) -> Iterator[tuple[str, str]]:
    for measure in _own(cell):
        if passing(cell.trials, measure.where).any():
            yield measure.name, measure.title
    general = [ACCURACY] if cell.trials["correct"].notna().any() else []
    if cell.has(FormatKind.CHOICE):
        general += [*map(_of_role, _roles(cell)), FIRST_OPTION]
        general += [STAY, SHIFT] if cell.has_values("in_history") else []
    general += [_of_column(STANDARD[name]) for name in COLUMNS if cell.has_values(name)]
    general += [
        _of_column(variable)
        for variable in cell.description.variables
        if variable.role is Role.MEASURE
        and variable.kind in (VariableKind.NUMBER, VariableKind.YES_NO)
    ]
    for measure in [*general, ANSWERED]:
        is_twin = measure.title in {one.title for one in _own(cell)} or measure is ACCURACY
        if measure.name not in {one.name for one in _own(cell)}:
            title = MENU_TITLES.get(measure.name, measure.title)
            if is_twin:
                title += " (all trials)"
            yield measure.name, title
    if (cell.trials["correct"].notna() & cell.trials["_chance"].eq(1 / 2)).any():
        yield D_PRIME, "d′ (sensitivity)"


def _roles(cell: Cell) -> list[str]:
    roles = sorted({role for offered in cell.first_values(ROLES) for role in offered or ()})
    return roles if len(roles) <= MOST_ROLES else []


def offered(cells: Sequence[Cell]) -> dict[str, str]:
    """Name -> title."""
    found: dict[str, str] = {}
    for cell in {(cell.run.id, cell.measure.name): cell for cell in cells}.values():
        for name, title in _titles(cell):
            if not _needs_unknown_sides(cell, name):
                found.setdefault(name, title)
    return found


def _needs_unknown_sides(cell: Cell, name: str) -> bool:
    by_position = name.partition("=")[0] == FIRST_OPTION.name or (
        name == D_PRIME and not derived.yes_role(cell)
    )
    return by_position and not cell.sides_known


def _find(cell: Cell, name: str) -> Measure | None:
    if _needs_unknown_sides(cell, name):
        return None
    general = (ACCURACY, FIRST_OPTION, STAY, SHIFT, ANSWERED)
    for measure in (*_own(cell), *general):
        if measure.name == name:
            return measure
    if name == D_PRIME:
        return _d_prime(cell)
    column, has_level, level = name.partition("=")
    if (variable := cell.variables.get(column)) is None or variable.kind is VariableKind.TEXT:
        return None
    if column == CHOSEN_ROLE.name and has_level:
        return _of_role(level)
    if has_level:
        values = matching(variable, values_of([cell], column), level) or [level]
        return Measure(name, f"{variable.label}: {level}", {}, variable, values[0], baseline=None)
    return (
        _of_column(variable)
        if variable.kind in (VariableKind.NUMBER, VariableKind.YES_NO)
        else None
    )


def is_known(cells: Sequence[Cell], name: str) -> bool:
    return any(_find(cell, name) for cell in cells)


def resolve(cells: Sequence[Cell], name: str) -> dict[Cell, Measure]:
    """Each cell's own version of a measure, for those that have it."""
    name = name or cells[0].measure.name
    found = {cell: measure for cell in cells if (measure := _find(cell, name))}
    if not found:
        example = (
            f" To count one of its levels, write {name}=LEVEL."
            if name in cells[0].variables
            else ""
        )
        names = some_text(list(offered(cells)), 30)
        raise PuzzleboxError(f"These runs have no measure “{name}”.{example} They have: {names}.")
    first = next(iter(found.values()))
    return {cell: one for cell, one in found.items() if one.axis_label == first.axis_label}


def item_of(cell: Cell) -> Variable | None:
    """What the unit is, if it is to be the item."""
    description = cell.description
    own = (variable for variable in description.variables if variable.role is Role.ITEM)
    candidates = (*(description.items if len(description.items) == 1 else ()), *own)
    return next(
        (
            one
            for one in candidates
            if one.name in cell.trials and cell.trials[one.name].notna().any()
        ),
        None,
    )


def with_unit(cell: Cell, measure: Measure, unit: str) -> Measure:
    if unit == "session" and measure.over_items:
        steps = tuple(replace(step, by=(*step.by, measure.unit)) for step in measure.steps)
        return replace(measure, unit=SESSION, steps=steps)
    if unit != "item" or measure.over_items:
        return measure
    if measure.reducer is not Reducer.MEAN or measure.needs_whole_sessions:
        raise PuzzleboxError(
            f"“{measure.title}” is a score for a whole session, so its unit cannot be the item."
        )
    if (item := item_of(cell)) is None:
        raise PuzzleboxError(
            f"The trials of “{cell.run.experiment}” have no items, such as the rows of a table, so "
            "the unit must be the session."
        )
    return replace(measure, unit=item)
