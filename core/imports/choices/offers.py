"""The options of each trial, where a file lists them and where it does not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice

from puzzlebox.core.imports.choices.rows import Row
from puzzlebox.core.imports.columns import SIDES, Columns
from puzzlebox.core.imports.interview import Interview, Place, Question
from puzzlebox.core.stimuli.sheets.cells import one_spelling
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.core.stimuli.trial_import import MOST_OPTIONS
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, some_text

RIGHT, WRONG = "correct", "incorrect"  # the labels of a file that says no more than that


def settle_options(
    rows: Sequence[Row],
    records: Records,
    columns: Columns,
    interview: Interview,
    usual_count: int | None = None,
) -> tuple[list[Row], bool] | None:
    """The rows, each with all its options and its right one; and whether their sides are known."""
    if not columns["choice"]:
        rows = list(map(_from_its_outcome, rows))
    if columns["option"] and columns["choice"]:
        sides_known = bool(columns["second"]) or _are_in_several_orders(rows)
    else:
        rows = _with_one_spelling(rows)
        labels = {label for row in rows for label in (row.chosen, row.right) if label}
        _check_words_agree(rows, records, columns)
        number = _settle_count(records, columns, labels, usual_count, interview)
        if number is None:
            return None
        sides_known = number == 2 and all(label.casefold() in SIDES for label in labels)
        every = tuple(sorted(labels, key=str.casefold)) if len(labels) == number else ()
        rows = [replace(row, options=every or _with_others(row, number)) for row in rows]
        sides_known = sides_known and bool(every)
    for row in rows:
        _check(row, records)
    differing = sum(
        bool(row.right and row.chosen) and row.was_right == (row.chosen != row.right)
        for row in rows
    )
    if differing:
        interview.warnings.append(
            f"In {count_text(differing, 'trial')}, “{records.headings[columns['outcome'][0]]}” "
            "disagrees with the correct option, which decides."
        )
    return [replace(row, right=row.right or _right_by_outcome(row)) for row in rows], sides_known


def _from_its_outcome(row: Row) -> Row:
    right = row.right or RIGHT
    if row.was_right is None:
        return replace(row, chosen="", right=right)
    return replace(row, chosen=right if row.was_right else WRONG, right=right)


def _with_one_spelling(rows: Sequence[Row]) -> list[Row]:
    usual = one_spelling(label for row in rows for label in (row.chosen, row.right))
    if all(label.casefold() in SIDES for label in usual if label):
        usual = {
            label: label and ("right" if SIDES[label.casefold()] else "left") for label in usual
        }
    return [replace(row, chosen=usual[row.chosen], right=usual[row.right]) for row in rows]


def _check_words_agree(rows: Sequence[Row], records: Records, columns: Columns) -> None:
    chosen, right = ({getattr(row, part) for row in rows} - {""} for part in ("chosen", "right"))
    if columns["choice"] and len(chosen) > 1 < len(right) and not chosen & right:
        raise PuzzleboxError(
            f"In {records.file} the choices ({some_text(sorted(chosen))}) never use the words of "
            f"the correct options ({some_text(sorted(right))}). Write them alike."
        )


def _are_in_several_orders(rows: Sequence[Row]) -> bool:
    orders = defaultdict(set)
    for row in rows:
        orders[frozenset(row.options)].add(row.options)
    return any(len(own) > 1 for own in orders.values())


def _settle_count(
    records: Records, columns: Columns, labels: set[str], usual: int | None, interview: Interview
) -> int | None:
    listed = len(columns["option"] + columns["second"])
    if usual is None and listed > 1:
        usual = listed
    elif usual is None and columns["choice"] and len(labels) == 2:
        usual = 2
    question = Question(
        f"{records.file} does not list the options, and chance depends on them. How many did each "
        "trial have?",
        "--options N",
    )
    choices = {str(n): str(n) for n in range(2, MOST_OPTIONS + 1)}
    guess = str(usual) if str(usual) in choices else None
    answer = interview.settle(Place.TASK, "options", "Options in a trial", choices, guess, question)
    return int(answer) if answer else None


def _with_others(row: Row, number: int) -> tuple[str, ...]:
    known = sorted({row.chosen, row.right} - {""})
    others = (label for n in count(1) if (label := f"other {n}") not in known)
    return (*known, *islice(others, number - len(known)))


def _check(row: Row, records: Records) -> None:
    if not 2 <= len(set(row.options)) == len(row.options) <= MOST_OPTIONS:
        raise records.error(
            row.where,
            f"a trial needs 2 to {MOST_OPTIONS} different options, with | between them or each in a "
            f"column of its own. This one has: {some_text(row.options)[:80] or 'none'}.",
        )
    for what, label in (("choice", row.chosen), ("correct option", row.right)):
        if label and label not in row.options:
            raise records.error(
                row.where, f"the {what} “{label[:40]}” is not one of {some_text(row.options)}."
            )


def _right_by_outcome(row: Row) -> str:
    """After an error among three or more options, it stays unknown."""
    if row.was_right is None or not row.chosen:
        return ""
    if row.was_right:
        return row.chosen
    others = [option for option in row.options if option != row.chosen]
    return others[0] if len(others) == 1 else ""
