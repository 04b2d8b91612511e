"""The rows of a table that a trial type is given for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from puzzlebox.core.paradigms.built.placeholders import names_in
from puzzlebox.core.paradigms.built.trial_types import TrialType
from puzzlebox.core.stimuli.sets import Stimuli


class ItemRow(NamedTuple):
    number: int  # in its table, from 1
    cells: Mapping[str, str]


NO_ROW = ItemRow(0, {})  # the only row of a trial type that has no table


def columns_of(trial_type: TrialType, stimuli: Stimuli) -> tuple[str, ...]:
    table = stimuli.item_tables.get(trial_type.table)
    return table.columns if table else ()


def all_rows(trial_type: TrialType, stimuli: Stimuli) -> list[ItemRow]:
    """Those that any session may get."""
    if not trial_type.table:
        return [NO_ROW]
    table = stimuli.item_tables.get(trial_type.table)
    column = trial_type.only_column
    return [
        ItemRow(number, cells)
        for number, cells in (table.items.items() if table else ())
        if not column or cells.get(column) in trial_type.only_levels
    ]


def versions(trial_type: TrialType, stimuli: Stimuli) -> list[list[ItemRow]]:
    """Each item's rows. Every session asks, so the table remembers them."""
    table = stimuli.item_tables.get(trial_type.table)
    known = table.remembered if table else {}
    if trial_type not in known:
        known[trial_type] = _versions(trial_type, stimuli)
    found: list[list[ItemRow]] = known[trial_type]
    return found


def _versions(trial_type: TrialType, stimuli: Stimuli) -> list[list[ItemRow]]:
    """Their conditions are in one order for every item, however the table is sorted."""
    rows = all_rows(trial_type, stimuli)
    if trial_type.dealt_by not in columns_of(trial_type, stimuli):
        return [[row] for row in rows]
    by_item = defaultdict(list)
    for row in rows:
        by_item[row.cells[trial_type.dealt_by]].append(row)
    items = list(by_item.values())
    conditions = [
        column
        for column in columns_of(trial_type, stimuli)
        if len({tuple(sorted(row.cells[column] for row in item)) for item in items}) == 1
    ]
    hidden = hidden_columns(trial_type, stimuli)
    conditions.sort(key=lambda column: column not in hidden)
    return [
        sorted(item, key=lambda row: [row.cells[column] for column in conditions]) for item in items
    ]


def dealt(trial_type: TrialType, stimuli: Stimuli, session: int, draw: Random) -> list[ItemRow]:
    """One session's rows, in the table's order."""
    items = versions(trial_type, stimuli)
    numbers: Sequence[int] = range(len(items))
    if trial_type.table and 0 < trial_type.sample < len(items):
        numbers = sorted(draw.sample(numbers, trial_type.sample))
    return [items[n][(n + session - 1) % len(items[n])] for n in numbers]


def block_size(trial_type: TrialType, stimuli: Stimuli) -> int:
    """Its trials in one block."""
    rows = len(versions(trial_type, stimuli))
    return trial_type.count * min(rows, trial_type.sample or rows)


def hidden_columns(trial_type: TrialType, stimuli: Stimuli) -> list[str]:
    """Those that fill no placeholder and name no item, and so are there only as factors."""
    texts = [
        text
        for step in trial_type.steps
        for text in (
            step.text,
            step.right,
            step.answer,
            *(one.text for one in step.options),
            *(one.feedback for one in step.outcomes),
        )
    ]
    used = {trial_type.dealt_by, *(name for text in texts for name in names_in(text))}
    return [column for column in columns_of(trial_type, stimuli) if column not in used]
