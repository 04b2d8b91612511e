"""What the columns of a file of choices mean."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from puzzlebox.core.imports import phases
from puzzlebox.core.imports.columns import (
    UNUSED,
    Columns,
    given_meanings,
    named_like,
    settle_columns,
    usual_columns,
)
from puzzlebox.core.imports.interview import Interview, Question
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
NOT_AVAILABLE = ("", "na", "n/a", "#n/a", "nan")
MISSING = (*NOT_AVAILABLE, "none", "null", "-", ".")  # of a response
MOST_LEVELS = 50  # of a column that is taken for a factor
# Times, and what PsychoPy records of itself.
NO_FACTORS = re.compile(
    r"(\w+_)?(rt|latency|time|timestamp|date|duration|started|stopped|keys|this)(_\w+)?"
    r"|\w+_(corr|ran)|exp_(name|start)|psychopy_version|frame_rate"
)
GROUPS = ("species", "group", "cohort", "lab")


def settle(records: Records, interview: Interview) -> Columns:
    names = records.headings
    given = given_meanings(records.file, names, interview)
    guess = usual_columns("choices", names)
    guess["individual"] = _individual(records, guess["individual"])
    guess["order"] = [name for name in guess["order"] if _has_numbers(records, name)]
    types = [word for name in guess["trial_type"] for word in _known(records, name)]
    if not guess["phase"] and all(map(phases.usual_meaning, types)):
        guess["phase"], guess["trial_type"] = guess["trial_type"], []
    if guess["option"] and "left" not in guess["option"][0]:
        guess["second"] = []
    doubts = _guess_responses(records, given, guess)
    guess["reward"] = [name for name in guess["reward"] if _has_numbers(records, name, YES + NO)]
    guess["factor"] = [name for name in names if _could_be_a_factor(records, name)]
    return settle_columns(records, MEANINGS, guess, interview, doubts)


def _guess_responses(
    records: Records, given: Mapping[str, str], guess: Columns
) -> dict[str, Question]:
    """Mends the guesses at the choice and its scoring, and returns the doubts that remain."""
    doubts: dict[str, Question] = {}
    chosen = [name for name, meaning in given.items() if meaning == "choice"]
    if not chosen:
        chosen = [n for n in named_like("choices", "choice", records.headings) if n not in given]
        chosen = [name for name in chosen if _partner(name) in records.headings] or chosen
    if chosen[1:]:
        titles = " or ".join(f"“{records.headings[name]}”" for name in chosen)
        text = f"Which column of {records.file} holds the choices: {titles}?"
        doubts = dict.fromkeys(chosen, Question(text, "--choice COLUMN"))
    guess["choice"] = chosen[:1]
    if guess["right"] == ["correct"] and _says_yes_or_no(records, "correct"):
        guess["right"] = []
        shown = (_known(records, name) for name in guess["option"] + guess["second"] + chosen)
        is_settled = {"right", "outcome"} & set(given.values())
        if _known(records, "correct") <= set().union(*shown) and not is_settled:
            doubts["correct"] = Question(
                f"Does “{records.headings['correct']}” in {records.file} name the correct option, "
                "or say whether the choice was correct?",
                "--column correct=right, or --column correct=outcome",
            )
    others = [name for name in records.headings if name not in guess["right"]]
    outcomes = named_like("choices", "outcome", others)
    outcomes = [name for name in outcomes if name in map(_partner, chosen)] or outcomes
    guess["outcome"] = [name for name in outcomes if _says_yes_or_no(records, name)][:1]
    return doubts


def _partner(name: str) -> str:
    """PsychoPy scores the keys of each keyboard in a column beside them."""
    return f"{name.removesuffix('_keys')}_corr"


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


def _says_yes_or_no(records: Records, name: str) -> bool:
    values = _known(records, name)
    return bool(values) and values <= {*YES, *NO}


def _could_be_a_factor(records: Records, name: str) -> bool:
    values = _known(records, name)
    is_short = all(len(value) <= LONGEST_LEVEL for value in values)
    is_unnamed = re.fullmatch(r"(column|unnamed)_\d+", name)
    return (
        0 < len(values) <= MOST_LEVELS
        and is_short
        and not (NO_FACTORS.fullmatch(name) or is_unnamed)
    )
