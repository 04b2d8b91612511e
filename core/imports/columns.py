"""What each column of a file means."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from puzzlebox.core.imports.interview import SHOWN_ROWS, Grid, Interview, Place, Question
from puzzlebox.core.stimuli.sheets.cells import column_name, one_spelling, tidy, with_signs_spelled
from puzzlebox.core.stimuli.sheets.records import Records, part_of
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text
from puzzlebox.resources import read_toml

Columns = dict[str, list[str]]  # a meaning -> the names of the columns that have it
UNUSED = "unused"
SHARED = ("option", "order", "individual", "factor", "kept", UNUSED)  # that several can have
OPTIONAL = ("factor", "kept", UNUSED)
KEY = "column:"
WITHOUT = "without:"  # before a meaning that no column is to have
SIDES = {"left": 0, "l": 0, "right": -1, "r": -1}


@cache
def _patterns(kind: str) -> dict[str, list[re.Pattern[str]]]:
    usual = read_toml("import_headings.toml")[kind]
    return {meaning: list(map(re.compile, patterns)) for meaning, patterns in usual.items()}


def named_like(kind: str, meaning: str, names: Collection[str]) -> list[str]:
    """The columns that fit the first of a meaning's usual headings that any fits."""
    found = (list(filter(one.fullmatch, names)) for one in _patterns(kind)[meaning])
    return next(filter(None, found), [])


def usual_columns(kind: str, names: Collection[str]) -> Columns:
    found = {meaning: named_like(kind, meaning, names) for meaning in _patterns(kind)}
    return {meaning: own if meaning in SHARED else own[:1] for meaning, own in found.items()}


def given_meanings(file: str, headings: Mapping[str, str], interview: Interview) -> dict[str, str]:
    """Name -> meaning. The user may also give a column's heading, or its number."""
    given = {}
    for key, meaning in interview.answers.items():
        if not key.startswith(KEY):
            continue
        text = key.removeprefix(KEY)
        spellings = (text, column_name(with_signs_spelled(text)), column_name(text))
        numbered = (name for number, name in enumerate(headings, 1) if str(number) == text)
        if name := next((one for one in spellings if one in headings), next(numbered, "")):
            given[name] = meaning
        elif interview.is_unattended:
            known = some_text(list(headings.values()), 15)
            raise PuzzleboxError(f"{file} has no column called {text}. It has: {known}.")
    return given


def settle_meanings(
    file: str,
    headings: Mapping[str, str],
    meanings: Mapping[str, str],
    guess: Columns,
    interview: Interview,
    doubts: Mapping[str, Question] | None = None,
) -> Columns:
    """A guess gives way wherever the user has given its meaning to a column."""
    given = given_meanings(file, headings, interview)
    interview.answers = {**interview.answers, **{KEY + name: one for name, one in given.items()}}
    taken = set(given.values()) - set(OPTIONAL)
    guessed: dict[str, str] = {}
    for meaning, names in guess.items():
        if meaning not in taken and WITHOUT + meaning not in interview.answers:
            guessed = dict.fromkeys(names, meaning) | guessed
    columns: Columns = {meaning: [] for meaning in meanings}
    for name, heading in headings.items():
        question = (doubts or {}).get(name)
        usual = None if question else guessed.get(name, UNUSED)
        chosen = interview.settle(Place.COLUMN, KEY + name, heading, meanings, usual, question)
        columns[chosen or UNUSED].append(name)
    for meaning, names in columns.items():
        if names[1:] and meaning not in SHARED:
            raise PuzzleboxError(
                f"Only one column can be “{meanings[meaning]}”, not {' and '.join(names)}."
            )
    return columns


def settle_columns(
    records: Records,
    meanings: Mapping[str, str],
    guess: Columns,
    interview: Interview,
    doubts: Mapping[str, Question] | None = None,
) -> Columns:
    """`doubts` are the columns whose meaning is to be asked."""
    rows = [list(cells.values()) for _, cells in records.rows[:SHOWN_ROWS]]
    interview.cells = Grid(list(records.headings.values()), rows)
    columns = settle_meanings(records.file, records.headings, meanings, guess, interview, doubts)
    for meaning, names in columns.items():
        if meaning in OPTIONAL:
            continue
        for name in records.lacking.keys() & names:
            raise PuzzleboxError(
                f"{records.file}: the {records.lacking[name]} has no column called "
                f"“{records.headings[name]}”. Give its columns the same headings as the others'."
            )
    return columns


def ask_for_column(records: Records, what: str, option: str, interview: Interview) -> None:
    names = some_text(list(records.headings.values()), 15)
    text = f"Which column of {records.file} holds {what}? It has: {names}."
    interview.ask(Question(text, option))


def settle_empty_cells(records: Records, names: Sequence[str], interview: Interview) -> Records:
    """People often write a phase or a name only where it changes."""
    gappy = [name for name in names if any(values := records.values(name)) and not all(values)]
    if not gappy:
        return records
    where = next(where for where, cells in records.rows if not tidy(cells[gappy[0]]))
    question = Question(
        f"The column “{records.headings[gappy[0]]}” of {records.file} is empty in {where}. Does "
        "an empty cell repeat the one above it?",
        "--empty-cells above, or --empty-cells empty",
    )
    choices = {"above": "Repeats the one above", "empty": "Is empty"}
    title = f"An empty cell under “{records.headings[gappy[0]]}”"
    if interview.settle(Place.TASK, "empty-cells", title, choices, None, question) == "empty":
        return records
    rows, above = [], dict.fromkeys(gappy, "")
    for (where, cells), before in zip(records.rows, [None, *records.rows], strict=False):
        if before and part_of(before[0]) != part_of(where):
            above = dict.fromkeys(gappy, "")
        above = {name: tidy(cells[name]) or above[name] for name in gappy}
        rows.append((where, {**cells, **above}))
    return replace(records, rows=rows)


def at_place(word: str, options: Sequence[str]) -> str | None:
    """The option that a side, a number or a letter points to."""
    word = word.casefold()
    if word in SIDES and len(options) == 2:
        return options[SIDES[word]]
    places = {name: n for n in range(len(options)) for name in (str(n + 1), chr(ord("a") + n))}
    return options[places[word]] if word in places else None


def by_place(words: Sequence[str], options: Sequence[Sequence[str]]) -> list[str] | None:
    """The options meant, if no row names one of its own and each points to a place."""
    pairs = list(zip(words, options, strict=True))
    if any(word.casefold() in map(str.casefold, own) for word, own in pairs if word):
        return None
    found = [at_place(word, own) if word else "" for word, own in pairs]
    return None if None in found or not any(found) else [one or "" for one in found]


def settle_spellings(names: Sequence[str], interview: Interview) -> list[str]:
    """Names that differ only in capitals are one name."""
    spellings = one_spelling(names)
    if others := [f"“{name}” as “{usual}”" for name, usual in spellings.items() if name != usual]:
        interview.notes.append(f"Taken as the same: {some_text(others, 4)}.")
    return [spellings[name] for name in names]
