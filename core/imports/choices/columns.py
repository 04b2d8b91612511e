"""What the columns of a file of choices mean."""

import re
from collections import defaultdict
from collections.abc import Sequence

from puzzlebox.core.imports.columns import (
    UNUSED,
    Columns,
    named_like,
    settle_columns,
    usual_columns,
)
from puzzlebox.core.imports.interview import Interview
from puzzlebox.core.paradigms.built.variables import LONGEST_LEVEL
from puzzlebox.core.stimuli.sheets.cells import signed_number
from puzzlebox.core.stimuli.sheets.records import Records

MEANINGS = {
    "individual": "Individual",
    "order": "Trial or session number",
    "phase": "Phase",
    "trial_type": "Trial type",
    "option": "Option or options",
    "second": "Option on the right",
    "choice": "Option chosen",
    "right": "Correct option",
    "outcome": "Correct or not",
    "reward": "Rewarded or not",
    "factor": "Factor",
    UNUSED: "Not used",
}
YES = ("1", "1.0", "true", "yes", "y", "correct", "right")
NO = ("0", "0.0", "false", "no", "n", "incorrect", "wrong", "error")
MISSING = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-", ".")
MOST_LEVELS = 50  # of a column that is taken for a factor
TIMES = re.compile(r"(\w+_)?(rt|latency|time|timestamp|date|duration|started|stopped)(_\w+)?")
GROUPS = ("species", "group", "cohort", "lab")


def settle(records: Records, interview: Interview) -> Columns:
    names = records.headings
    guess = usual_columns("choices", names)
    guess["individual"] = _individual(records, guess["individual"])
    guess["order"] = [name for name in guess["order"] if _has_numbers(records, name)]
    if not guess["phase"]:
        guess["phase"], guess["trial_type"] = guess["trial_type"], []
    if guess["option"] and "left" not in guess["option"][0]:
        guess["second"] = []
    shown = {
        value.casefold()
        for name in guess["option"] + guess["second"] + guess["choice"]
        for value in records.values(name)
    }
    if guess["right"] == ["correct"] and _says_yes_or_no(records, "correct", shown):
        guess["right"] = []
    outcomes = named_like("choices", "outcome", [one for one in names if one not in guess["right"]])
    guess["outcome"] = [name for name in outcomes if _says_yes_or_no(records, name)][:1]
    guess["reward"] = [name for name in guess["reward"] if _has_numbers(records, name, YES + NO)]
    guess["factor"] = [name for name in names if _could_be_a_factor(records, name)]
    return settle_columns(records, MEANINGS, guess, interview)


def _individual(records: Records, candidates: Sequence[str]) -> list[str]:
    """None, if they divide the rows in different ways, or if a name recurs in several groups."""
    groups = [name for name in GROUPS if name in records.headings]
    if candidates and all(
        _decides(records, first, other)
        for first in candidates
        for other in (*candidates, *groups)
        if other != first
    ):
        return [candidates[0]]
    return []


def _decides(records: Records, first: str, other: str) -> bool:
    found = defaultdict(set)
    for key, value in zip(records.values(first), records.values(other), strict=True):
        if key and value:
            found[key.casefold()].add(value.casefold())
    return all(len(values) == 1 for values in found.values())


def _known(records: Records, name: str) -> set[str]:
    return {value.casefold() for value in records.values(name)}.difference(MISSING)


def _has_numbers(records: Records, name: str, or_words: Sequence[str] = ()) -> bool:
    values = _known(records, name)
    return bool(values) and all(v in or_words or signed_number(v) is not None for v in values)


def _says_yes_or_no(records: Records, name: str, options: set[str] | None = None) -> bool:
    """Not so, if all of its words are also those of options."""
    values = _known(records, name)
    return bool(values) and values <= {*YES, *NO} and not values <= (options or set())


def _could_be_a_factor(records: Records, name: str) -> bool:
    values = _known(records, name)
    is_short = all(len(value) <= LONGEST_LEVEL for value in values)
    is_unnamed = re.fullmatch(r"(column|unnamed)_\d+", name)
    return 0 < len(values) <= MOST_LEVELS and is_short and not (TIMES.fullmatch(name) or is_unnamed)
