"""Cells that are typed or pasted into a phase's grid of trial types."""

from collections.abc import Mapping, Sequence

from puzzlebox.core.design.building import new_part, with_parts, with_setting
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.paths import with_value_at
from puzzlebox.core.design.rearranging import Part
from puzzlebox.core.paradigms.built import grid_rows
from puzzlebox.core.paradigms.built.protocol import MOST_PARTS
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
    existing = len(design.locate(path).value)
    added: list[Part] = []
    for number, row in enumerate(rows, top + 1):
        try:
            if number <= existing:
                design = _edited(design, stimuli, f"{path}.{number}", row)
            else:
                added.append(_new(design, stimuli, path, number, row))
        except PuzzleboxError as error:
            where = f"Row {number - top} of the paste: " if len(rows) > 1 else ""
            raise PuzzleboxError(f"{where}{error}") from None
    return with_parts(design, path, [*range(1, existing + 1), *added]) if added else design


def _placeholders(design: Design, stimuli: Stimuli, trial_type: TrialType) -> list[str]:
    table = stimuli.item_tables.get(trial_type.table)
    return [*(role["name"] for role in design.settings["roles"]), *(table.columns if table else ())]


def _edited(design: Design, stimuli: Stimuli, path: str, row: GridRow) -> Design:
    for heading, text in row.items():
        trial_type = design.locate(f"{path}.name").owner
        assert isinstance(trial_type, TrialType)
        names = _placeholders(design, stimuli, trial_type)
        for inner, value in grid_rows.changes(trial_type, heading, text, names).items():
            if any(
                varied == f"{path}.{inner}" or varied.startswith(f"{path}.{inner}.")
                for varied in design.factors
            ):
                raise PuzzleboxError("This cell is varied. Change its levels under Conditions.")
            design = with_setting(design, f"{path}.{inner}", value)
    return design


def _new(design: Design, stimuli: Stimuli, path: str, number: int, row: GridRow) -> Part:
    """Nothing refers to it yet, so it is filled in apart from the design."""
    trial_type = TrialType(name=f"Trial type {number}")
    names = _placeholders(design, stimuli, trial_type)
    for heading, text in row.items():
        values = trial_type.model_dump(mode="json")
        for inner, value in grid_rows.changes(trial_type, heading, text, names).items():
            values = with_value_at(values, inner, value)
        trial_type = TrialType.checked(values)
    return trial_type.model_dump(mode="json")


def with_items(design: Design, path: str, table: str, selected: int) -> Design:
    """The selected trial type, if it has no table yet, is given for each row. Else a new one is."""
    types = design.locate(path).value
    if 0 < selected <= len(types) and not types[selected - 1].table:
        return with_setting(design, f"{path}.{selected}.table", table)
    added = new_part(design, path) | {"table": table, "count": 1}
    return with_parts(design, path, [*range(1, len(types) + 1), added])
