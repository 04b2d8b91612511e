"""Read a lab's own trials from a spreadsheet."""

import json
import re
from contextlib import suppress
from pathlib import Path

from puzzlebox.core.stimuli.list_import import tidy
from puzzlebox.core.stimuli.records import Records, read_records
from puzzlebox.core.stimuli.sets import TrialRow
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text
from puzzlebox.resources import read_toml

MOST_TRIALS, MOST_OPTIONS = 20_000, 26
ALIASES = {
    "question": "prompt", "stimulus": "prompt", "text": "prompt", "choices": "options",
    "correct_answer": "correct", "answer": "correct", "expected": "correct",
    "correct_option": "correct", "stage": "phase",
}  # fmt: skip
# A factor with one of these names is exported with factor_ before it. Scripts rely on the result,
# so no name may be added: a newer standard column gives way to a lab's own.
RESERVED = set(read_toml("stimuli.toml")["reserved_columns"].split())
OPTION = re.compile(r"(?:option|choice)_(\d+|[a-z])|left|right")


def trials_if_any(path: Path) -> tuple[TrialRow, ...]:
    """Empty for a file that is not headed like a table of trials, and so may be a word list."""
    try:
        records = read_records(path, ALIASES)
    except PuzzleboxError:
        return ()
    return trial_rows(records) if {"prompt", "correct"} <= set(records.columns) else ()


def read_trials(path: Path) -> tuple[TrialRow, ...]:
    return trial_rows(read_records(path, ALIASES))


def trial_rows(records: Records) -> tuple[TrialRow, ...]:
    numbered = sorted(filter(OPTION.fullmatch, records.columns), key=lambda name: (len(name), name))
    records.require("prompt", *([] if numbered else ["options"]), "correct")
    if len(records.rows) > MOST_TRIALS:
        raise PuzzleboxError(f"{records.file} has more than the limit of {MOST_TRIALS:,} trials.")
    factors = {
        column: f"factor_{column}" if column in RESERVED else column
        for column in records.columns
        if column not in ("phase", "prompt", "options", "correct", *numbered)
    }
    rows = []
    for number, row in records.rows:
        options = tuple(
            filter(None, map(tidy, [row[c] for c in numbered] or _split(row["options"])))
        )
        folded, answer = [option.casefold() for option in options], tidy(row["correct"])
        if not row["prompt"].strip():
            raise records.error(number, "the prompt is empty.")
        if not 2 <= len(set(folded)) == len(folded) <= MOST_OPTIONS:
            raise records.error(
                number,
                f"a trial needs 2 to {MOST_OPTIONS} different options, with | between them or "
                "each in a column of its own (option 1, option 2).",
            )
        if answer.casefold() not in folded:
            raise records.error(
                number,
                f"the correct answer “{answer[:40]}” is not one of the options, {some_text(options)}.",
            )
        values = tuple(
            (name, tidy(row[column])) for column, name in factors.items() if tidy(row[column])
        )
        phase = tidy(row.get("phase", "")).casefold() or "probe"
        prompt = row["prompt"].replace("\r\n", "\n").strip()
        rows.append(
            TrialRow(phase, prompt, options, options[folded.index(answer.casefold())], values)
        )
    return tuple(rows)


def _split(cell: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(cell), list):
            return list(map(str, listed))
    return cell.split(next((mark for mark in "|;\n" if mark in cell), ","))
