"""Cells that are typed or pasted into a phase's grid of trial types."""

from collections.abc import Mapping, Sequence

from puzzlebox.core.design.building import following_renames, new_part, with_parts, with_setting
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.paths import with_value_at
from puzzlebox.core.paradigms.built import grid_rows
from puzzlebox.core.paradigms.built.protocol import MOST_PARTS
from puzzlebox.core.paradigms.built.rows import columns_of
from puzzlebox.core.paradigms.built.trial_types import TrialType
from puzzlebox.core.stimuli.item_table import Cells, ItemTable
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.errors import PuzzleboxError

GridRow = Mapping[str, str]  # by heading


def with_cells(
    design: Design, stimuli: Stimuli, path: str, top: int, left: int, cells: Cells
) -> Design:
    """`path` is that of the trial types, and `top` and `left` count from 0. The grid grows downwards."""
    headings = grid_rows.HEADINGS[left:]
    if any(len(row) > len(headings) for row in cells):
        raise PuzzleboxError("These cells reach past the grid's last column.")
    rows = [dict(zip(headings, row, strict=False)) for row in cells]
    return _with_rows(design, stimuli, path, top, rows)


def with_trial_types(design: Design, stimuli: Stimuli, path: str, table: ItemTable) -> Design:
    """One for each row, after those that there are."""
    rows = [grid_rows.by_heading(table.columns, row) for row in table.rows]
    return _with_rows(design, stimuli, path, len(design.locate(path).value), rows)


def _with_rows(
    design: Design, stimuli: Stimuli, path: str, top: int, rows: Sequence[GridRow]
) -> Design:
    if top + len(rows) > MOST_PARTS["trial_types"]:
        raise PuzzleboxError(
            f"A phase can have at most {MOST_PARTS['trial_types']} trial types. For more, use a "
            "table of items."
        )
    types: list[TrialType] = list(design.locate(path).value)
    types += (TrialType(name=f"Trial type {n}") for n in range(len(types) + 1, top + len(rows) + 1))
    for n, row in enumerate(rows, top):
        try:
            types[n] = _filled_in(design, stimuli, f"{path}.{n + 1}", types[n], row)
        except PuzzleboxError as error:
            where = f"Row {n + 1 - top} of the paste: " if len(rows) > 1 else ""
            raise PuzzleboxError(f"{where}{error}") from None
    names = [one.name for one in types]
    for name in names[top : top + len(rows)]:
        if not name.strip() or names.count(name) > 1:
            raise PuzzleboxError(
                f"Each trial type of a phase needs a name of its own, and “{name[:40]}” is not one."
            )
    edited = design.with_value(path, [one.model_dump(mode="json") for one in types])
    return following_renames(design, edited)


def _filled_in(
    design: Design, stimuli: Stimuli, path: str, trial_type: TrialType, row: GridRow
) -> TrialType:
    roles = [role["name"] for role in design.settings["roles"]]
    placeholders = [*roles, *columns_of(trial_type, stimuli)]
    for heading, text in row.items():
        values = trial_type.model_dump(mode="json")
        for inner, value in grid_rows.changes(trial_type, heading, text, placeholders).items():
            if any(f"{varied}.".startswith(f"{path}.{inner}.") for varied in design.factors):
                raise PuzzleboxError("This cell is varied. Change its levels under Conditions.")
            values = with_value_at(values, inner, value)
        trial_type = TrialType.checked(values)
    return trial_type


def with_items(design: Design, path: str, table: str, selected: int) -> Design:
    """The selected trial type, if it has no table yet, is given for each row. Else a new one is."""
    types = design.locate(path).value
    if 0 < selected <= len(types) and not types[selected - 1].table:
        return with_setting(design, f"{path}.{selected}.table", table)
    added = new_part(design, path) | {"table": table, "count": 1}
    return with_parts(design, path, [*range(1, len(types) + 1), added])
