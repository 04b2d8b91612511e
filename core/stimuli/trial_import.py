"""A table as Custom trials: a prompt, options and a correct answer in each row."""

import re
from collections.abc import Iterable, Mapping, Sequence

from puzzlebox.core.stimuli.item_table import ItemTable, split_options
from puzzlebox.core.stimuli.sets import TRAINED_IN_FORMAT_1, TrialRow
from puzzlebox.core.stimuli.sheets.cells import column_name, tidy
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text
from puzzlebox.resources import read_toml

MOST_TRIALS, MOST_OPTIONS = 20_000, 26
ALIASES = {
    "question": "prompt", "stimulus": "prompt", "text": "prompt", "choices": "options",
    "correct_answer": "correct", "answer": "correct", "expected": "correct",
    "correct_option": "correct", "stage": "phase", "correct_response": "correct",
    "corr_ans": "correct",
}  # fmt: skip
# A factor with one of these names is exported with factor_ before it. Scripts rely on the result,
# so no name may be added: a newer standard column gives way to a lab's own.
RESERVED = set(read_toml("stimuli.toml")["reserved_columns"].split())
# The phases whose feedback starts switched on.
TAUGHT = re.compile(rf"{TRAINED_IN_FORMAT_1.pattern}|reversal(?!.*(test|probe))")
UNTAUGHT = re.compile(r"\b(no|non|not|without|after|before|test|probe)\b")
OPTION = re.compile(r"(?:option|choice)_(\d+|[a-z])|left|right")


def column_names(headings: Sequence[str]) -> list[str]:
    """As Custom trials knows them."""
    names = list(map(column_name, headings))
    for other, name in ALIASES.items():
        if other in names and name not in names:
            names[names.index(other)] = name
    return names


def is_of_trials(table: ItemTable) -> bool:
    """Whether it is headed as Custom trials needs."""
    names = column_names(table.columns)
    has_options = "options" in names or any(map(OPTION.fullmatch, names))
    return has_options and {"prompt", "correct"} <= set(names)


def as_trials(name: str, table: ItemTable) -> tuple[TrialRow, ...]:
    headings = dict(zip(column_names(table.columns), table.columns, strict=True))
    rows = [
        (f"row {number}", dict(zip(headings, item.values(), strict=True)))
        for number, item in table.items.items()
    ]
    return trial_rows(Records(f"The table “{name}”", headings, rows), table.feedback)


def as_table(rows: Sequence[TrialRow]) -> ItemTable:
    """The reverse of `as_trials`."""
    factors = list(dict.fromkeys(name for row in rows for name, _ in row.factors))
    most = max((len(row.options) for row in rows), default=2)
    columns = ("phase", "prompt", *(f"option {n + 1}" for n in range(most)), "correct", *factors)
    cells = (
        (
            row.phase,
            row.prompt,
            *row.options,
            *[""] * (most - len(row.options)),
            row.correct,
            *(dict(row.factors).get(name, "") for name in factors),
        )
        for row in rows
    )
    return ItemTable(columns, tuple(cells), feedback={row.phase: row.trains for row in rows})


def starts_with_feedback(phase: str) -> bool:
    return bool(TAUGHT.search(phase)) and not UNTAUGHT.search(phase.replace("_", " "))


def option_columns(names: Iterable[str]) -> list[str]:
    return sorted(filter(OPTION.fullmatch, names), key=lambda name: (len(name), name))


def trial_rows(records: Records, feedback: Mapping[str, bool]) -> tuple[TrialRow, ...]:
    numbered = option_columns(records.headings)
    records.require("prompt", *([] if numbered else ["options"]), "correct")
    if len(records.rows) > MOST_TRIALS:
        raise PuzzleboxError(f"{records.file} has more than the limit of {MOST_TRIALS:,} trials.")
    factors = {
        column: f"factor_{column}" if column in RESERVED else column
        for column in records.headings
        if column not in ("phase", "prompt", "options", "correct", *numbered)
    }
    rows = []
    for where, row in records.rows:
        options = tuple(
            filter(None, map(tidy, [row[c] for c in numbered] or split_options(row["options"])))
        )
        folded, answer = [option.casefold() for option in options], tidy(row["correct"])
        if not row["prompt"].strip():
            raise records.error(where, "the prompt is empty.")
        if not 2 <= len(set(folded)) == len(folded) <= MOST_OPTIONS:
            raise records.error(
                where,
                f"a trial needs 2 to {MOST_OPTIONS} different options, with | between them or "
                "each in a column of its own (option 1, option 2).",
            )
        if answer.casefold() not in folded:
            raise records.error(
                where,
                f"the correct answer “{answer[:40]}” is not one of the options, {some_text(options)}.",
            )
        values = tuple(
            (name, tidy(row[column])) for column, name in factors.items() if tidy(row[column])
        )
        phase = tidy(row.get("phase", "")).casefold() or "probe"
        prompt = row["prompt"].replace("\r\n", "\n").strip()
        trains = feedback.get(phase, starts_with_feedback(phase))
        rows.append(
            TrialRow(
                phase, prompt, options, options[folded.index(answer.casefold())], values, trains
            )
        )
    return tuple(rows)
