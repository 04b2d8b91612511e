"""The rows of a file of choices: whose they are, in which order, and what happened in each."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from puzzlebox.core.imports import phases
from puzzlebox.core.imports.choices.columns import MISSING, NO, NOT_AVAILABLE, YES
from puzzlebox.core.imports.columns import Columns, by_place, settle_empty_cells, settle_spellings
from puzzlebox.core.imports.interview import Interview, Place, Question
from puzzlebox.core.stimuli.item_table import split_options
from puzzlebox.core.stimuli.sheets.cells import one_spelling, signed_number, tidy
from puzzlebox.core.stimuli.sheets.records import Records, part_of
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, some_text

BETWEEN = re.compile(r"\s*(?:[|/,;:>–-]|\bvs?\b\.?|\s)\s*")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?")
DECORATED = re.compile(r"(-?\d+)\.0+|\['([^']+)'\]")
ONE_INDIVIDUAL = "-"  # which is no column's name
WITHHELD = "none"
LARGER_FIRST = ("day", "session", "block", "trial")
NO_WORD = "(empty)"


@dataclass(slots=True)
class Row:
    where: str
    cells: dict[str, str]
    individual: str
    phase: str  # the file's word, in small letters. It is empty if the file has no phases
    options: tuple[str, ...]  # as far as the file lists them
    chosen: str  # each of these is empty or None where the file does not say
    right: str
    was_right: bool | None
    was_rewarded: bool | None


def settle_rows(records: Records, columns: Columns, interview: Interview) -> list[Row] | None:
    records = _without_empty_rows(records, columns, interview)
    records = settle_empty_cells(records, columns["individual"] + columns["phase"], interview)
    names = _individuals(records, columns, interview)
    if names is None:
        return None
    options = _spelled_alike([_options(cells, columns) for _, cells in records.rows])
    outcomes = _yes_or_no(records, columns["outcome"])
    missing = WITHHELD if _is_withholding_an_answer(records, columns, outcomes) else ""
    parts = zip(
        records.rows,
        names,
        _phase_words(records, columns),
        options,
        _answers(records, columns["choice"], options, missing, interview),
        _answers(records, columns["right"], options, missing, interview),
        outcomes,
        _yes_or_no(records, columns["reward"], any_amount=True),
        strict=True,
    )
    rows = [Row(where, cells, *values) for (where, cells), *values in parts]
    return _in_order(rows, records, columns, interview)


def _without_empty_rows(records: Records, columns: Columns, interview: Interview) -> Records:
    """Such as those that PsychoPy writes for its instructions, and for its other keyboards."""
    names = [
        n for part in ("option", "second", "choice", "right", "outcome") for n in columns[part]
    ]
    if any(name.endswith("_keys") for name in columns["choice"]) and columns["outcome"]:
        names = columns["choice"] + columns["outcome"]
    elif not columns["option"]:  # a numbered trial with no response was still a trial
        names += [name for name in columns["order"] if name.startswith("trial")]
    empty = {where for where, cells in records.rows if not any(tidy(cells[n]) for n in names)}
    if len(empty) == len(records.rows):
        raise PuzzleboxError(f"No row of {records.file} has a choice in it.")
    if empty:
        first = next(where for where, _ in records.rows if where in empty)
        interview.notes.append(
            f"Left out {count_text(len(empty), 'row')} with no trial, from {first} on."
        )
    return replace(records, rows=[row for row in records.rows if row[0] not in empty])


def _individuals(records: Records, columns: Columns, interview: Interview) -> list[str] | None:
    named = columns["individual"]
    if not named:
        question = Question(
            f"Which column of {records.file} names the animal or person? It has: "
            f"{some_text(list(records.headings.values()), 15)}.",
            "--individual COLUMN, or --one-individual",
        )
        choices = {name: f"Under “{heading}”" for name, heading in records.headings.items()}
        choices[ONE_INDIVIDUAL] = "Nowhere: all rows are one individual"
        title = "The individual is named"
        answer = interview.settle(Place.TASK, "individuals", title, choices, None, question)
        if answer in (None, ONE_INDIVIDUAL):
            return ["1"] * len(records.rows) if answer else None
        named = [answer or ""]
    parts = [[level_of(cells[name]) for name in named] for _, cells in records.rows]
    for (where, _), own in zip(records.rows, parts, strict=True):
        if not all(own):
            raise records.error(where, "the individual has no name.")
    return settle_spellings([" ".join(own) for own in parts], interview)


def _phase_words(records: Records, columns: Columns) -> list[str]:
    """Some labs number their training trials below zero."""
    for name in columns["phase"] or [one for one in columns["order"] if one.startswith("trial")]:
        numbers = list(map(signed_number, records.values(name)))
        if None not in numbers and len({one for one in numbers if one and one < 0}) > 1:
            return [phases.TRAINING if one and one < 0 else phases.PROBE for one in numbers]
    if not columns["phase"] or not any(words := records.values(columns["phase"][0])):
        return [""] * len(records.rows)
    return [label_of(word).casefold() or NO_WORD for word in words]


def label_of(cell: str) -> str:
    """Programs write 2 as 2.0 once a column has a gap, and one key as a list of one."""
    match = DECORATED.fullmatch(tidy(cell))
    return (match[1] or match[2]) if match else tidy(cell)


def level_of(cell: str) -> str:
    return "" if tidy(cell).casefold() in NOT_AVAILABLE else label_of(cell)


def _options(cells: dict[str, str], columns: Columns) -> tuple[str, ...]:
    listed = [cells[name] for name in columns["option"] + columns["second"]]
    if len(listed) == 1:
        text = tidy(listed[0])
        listed = split_options(text)
        listed = listed if listed[1:] else re.split(r" vs?\.? ", text)
        listed = listed if listed[1:] else BETWEEN.split(text)
        listed = listed if listed[1:] or len(text) != 2 else list(text)
    return tuple(filter(None, map(label_of, listed)))


def _spelled_alike(options: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Unless capitals are what tells some trial's options apart."""
    usual = one_spelling(option for own in options for option in own)
    alike = [tuple(usual[option] for option in own) for own in options]
    return alike if all(len(set(own)) == len(own) for own in alike) else options


def _is_withholding_an_answer(
    records: Records, columns: Columns, outcomes: Sequence[bool | None]
) -> bool:
    """As in go/no-go, where it is sometimes correct."""
    if not columns["choice"] or columns["option"]:
        return False
    rights = (word.casefold() for name in columns["right"] for word in records.values(name))
    chosen = zip(records.values(columns["choice"][0]), outcomes, strict=True)
    return WITHHELD in rights or any(right and word.casefold() in MISSING for word, right in chosen)


def _answers(
    records: Records,
    names: Sequence[str],
    options: Sequence[Sequence[str]],
    missing: str,
    interview: Interview,
) -> list[str]:
    """As the row's own options spell them."""
    if not names:
        return [""] * len(records.rows)
    words = []
    for (_, cells), own in zip(records.rows, options, strict=True):
        word = label_of(cells[names[0]])
        same = (one for one in own if one.casefold() == word.casefold())
        other = missing if word.casefold() in MISSING else word
        words.append(word if word in own else next(same, other))
    if meant := by_place(words, options):
        heading = records.headings[names[0]]
        interview.notes.append(f"“{heading}” is taken to give the side or place of an option.")
    return meant or words


def _yes_or_no(
    records: Records, names: Sequence[str], any_amount: bool = False
) -> list[bool | None]:
    if not names:
        return [None] * len(records.rows)
    found: list[bool | None] = []
    for (where, _), value in zip(records.rows, records.values(names[0]), strict=True):
        word, amount = value.casefold(), signed_number(value)
        if word in (*YES, *NO, *MISSING):
            found.append(None if word in MISSING else word in YES)
        elif amount is not None and (any_amount or amount in (0, 1)):
            found.append(amount > 0)
        else:
            heading = records.headings[names[0]]
            raise records.error(where, f"“{value[:30]}” under “{heading}” is neither 1 nor 0.")
    return found


def _in_order(
    rows: list[Row], records: Records, columns: Columns, interview: Interview
) -> list[Row]:
    """Where the numbers start again in each phase or file, rows move only within their own."""
    names = sorted(columns["order"], key=_size_of_unit)
    if not names:
        return rows
    titles = " and ".join(f"“{records.headings[name]}”" for name in names)
    keys = [tuple(_place_in_time(row, name, records) for name in names) for row in rows]
    groupings: tuple[list[Hashable], ...] = (
        [row.individual for row in rows],
        [(row.individual, part_of(row.where)) for row in rows],
        [(row.individual, part_of(row.where), row.phase) for row in rows],
    )
    if all(map(all, keys)):
        for groups in groupings:
            if len(set(zip(groups, keys, strict=True))) == len(rows):
                ordered = _sorted_within(rows, groups, keys)
                if (
                    _opens_with_a_probe(ordered) > _opens_with_a_probe(rows)
                    and groups is not groupings[-1]
                ):
                    continue
                if any(one is not other for one, other in zip(rows, ordered, strict=True)):
                    interview.notes.append(f"The trials were put in the order of {titles}.")
                return ordered
    if _sorted_within(rows, groupings[0], keys) != rows:
        interview.notes.append(
            f"The trials stay in the file's order, since the numbers in {titles} repeat or have gaps."
        )
    return rows


def _opens_with_a_probe(rows: Sequence[Row]) -> int:
    """For how many individuals that is so."""
    first = {row.individual: row.phase for row in reversed(rows)}
    return sum(phases.usual_meaning(word) == phases.PROBE for word in first.values())


def _size_of_unit(name: str) -> int:
    return next((n for n, unit in enumerate(LARGER_FIRST) if name.startswith(unit)), 0)


def _place_in_time(row: Row, name: str, records: Records) -> tuple[float, str] | tuple[()]:
    text = tidy(row.cells[name])
    if (number := signed_number(text)) is not None:
        return number, ""
    if text.casefold() in MISSING:
        return ()
    if ISO_DATE.fullmatch(text):
        return 0, text
    raise records.error(
        row.where,
        f"“{text[:30]}” under “{records.headings[name]}” cannot give the order of the trials. It "
        "must be a number, or a date such as 2024-03-31.",
    )


def _sorted_within(
    rows: Sequence[Row], groups: Sequence[Hashable], keys: Sequence[tuple[object, ...]]
) -> list[Row]:
    places = defaultdict(list)
    for place, group in enumerate(groups):
        places[group].append(place)
    ordered = list(rows)
    for own in places.values():
        for place, source in zip(own, sorted(own, key=keys.__getitem__), strict=True):
            ordered[place] = rows[source]
    return ordered


def phase_meaning(word: str, words: set[str], heading: str) -> str | None:
    """A yes or a no means what its heading says."""
    says_which = re.search("test|probe|train", heading)
    if word in (*YES, *NO) and (says_which or words == {"0", "1"}):
        return phases.PROBE if (word in YES) != ("train" in heading) else phases.TRAINING
    return phases.usual_meaning(word)


def settle_phases(
    rows: Sequence[Row], records: Records, columns: Columns, interview: Interview
) -> dict[str, str | None]:
    words = [row.phase for row in rows]
    heading, distinct = "".join(columns["phase"]), set(words)
    return phases.settle_words(
        records.file,
        filter(None, words),
        phases.MEANINGS,
        lambda word: phase_meaning(word, distinct, heading),
        interview,
    )
