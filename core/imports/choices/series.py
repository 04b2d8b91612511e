"""Choices in a transitive-inference task, where the items' numbers or letters give their ranks."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from string import ascii_uppercase

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.imports import phases
from puzzlebox.core.imports.choices.rows import Row, settle_phases
from puzzlebox.core.imports.choices.sessions import Sessions, by_individual
from puzzlebox.core.imports.columns import Columns
from puzzlebox.core.imports.interview import Interview, Place
from puzzlebox.core.paradigms import series
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, some_text

RANK = re.compile(r"0*(?:1?\d|2[0-5])|[A-Za-z]", re.ASCII)
WINNERS = {"first": "1 or A", "last": "The last number or letter"}
REWARDS = {"no": "Not rewarded", "yes": "Rewarded when correct"}
MOSTLY = 0.8


def _is_a_pair(row: Row) -> bool:
    return len(row.options) == 2 and all(map(RANK.fullmatch, row.options))


def _rank(item: str) -> int:
    return int(item) if item.isdecimal() else ord(item.upper())


def _distance(row: Row) -> int:
    return abs(_rank(row.options[0]) - _rank(row.options[1]))


def _first_wins(rows: Sequence[Row]) -> list[bool]:
    """On each trial for which the file says what was correct: whether the earlier item was."""
    found = []
    for row in filter(_is_a_pair, rows):
        first = min(row.options, key=_rank)
        was_right = row.was_right
        if (
            was_right is None
            and _distance(row) == 1
            and phases.usual_meaning(row.phase) != phases.PROBE
        ):
            was_right = row.was_rewarded
        if row.right:
            found.append(row.right == first)
        elif row.chosen and was_right is not None:
            found.append((row.chosen == first) == was_right)
    return found


def is_a_series(rows: Sequence[Row]) -> bool | None:
    """None if it cannot be told, since numbers may be amounts, and letters only names."""
    pairs = list(filter(_is_a_pair, rows))
    if len(pairs) < MOSTLY * len(rows):
        return False
    wins = _first_wins(pairs)
    agreeing = max(sum(wins), len(wins) - sum(wins))
    items = {_rank(item) for row in pairs for item in row.options}
    if agreeing < MOSTLY * len(wins) or (wins and len(items) < 3):
        return False
    trained = (row for row in pairs if phases.usual_meaning(row.phase) == phases.TRAINING)
    linked = {min(map(_rank, row.options)) for row in pairs if _distance(row) == 1}
    may_be_amounts = pairs[0].options[0].isdecimal() and len(linked) < max(items) - min(items)
    if may_be_amounts and not any(row.phase for row in pairs):
        return None
    is_odd = agreeing < len(wins) or len(items) < 3 or any(_distance(row) > 1 for row in trained)
    return None if is_odd else True


def read(rows: Sequence[Row], records: Records, columns: Columns, interview: Interview) -> Sessions:
    if not (columns["option"] and columns["choice"]):
        raise PuzzleboxError(
            "Transitive inference needs a column for the pair, and one for the choice."
        )
    wins = _first_wins(rows)
    usual = "last" if 2 * sum(wins) < len(wins) else "first"
    winner = interview.settle(Place.TASK, "winner", "The item that always wins", WINNERS, usual)
    rewards = interview.settle(Place.TASK, "probes-rewarded", "Probes were", REWARDS, "no")
    meanings = settle_phases(rows, records, columns, interview)
    rows = [row for row in rows if meanings.get(row.phase) != phases.OMIT]
    phases.check_some_kept(rows)
    for row in rows:
        _check(row, records)
    items = _series(records.file, {_item(item) for row in rows for item in row.options})
    if winner == "last":
        items.reverse()
    interview.notes.append(f"The ranks are taken to be {' > '.join(items)}.")
    if not meanings:
        interview.notes.append("With no phases, any pair that is not adjacent is taken as a probe.")
    if against := wins.count(winner == "last"):
        interview.warnings.append(
            f"In {count_text(against, 'trial')}, the file says that the lower item was correct. "
            "The ranks decide."
        )
    if others := [records.headings[name] for name in columns["factor"] + columns["trial_type"]]:
        interview.notes.append(f"Transitive inference has no use for: {some_text(others, 8)}.")
    probes = [
        meanings[row.phase] == phases.PROBE if meanings else _distance(row) > 1 for row in rows
    ]
    trials = (
        (row, trial, _item(row.chosen), rewards == "yes" or trial.phase is Phase.TRAINING)
        for row, trial in zip(rows, _trials(rows, probes, items), strict=True)
    )
    return Sessions(FrozenDesign(Design(paradigm="n-term"), Stimuli()), by_individual(trials))


def _item(text: str) -> str:
    return str(int(text)) if text.isdecimal() else text.upper()


def _check(row: Row, records: Records) -> None:
    text = ", ".join(row.options)[:30]
    if len(row.options) != 2 or len(set(map(_item, row.options))) != 2:
        raise records.error(row.where, f"“{text}” is not a pair of items, such as 2|4 or BD.")
    if not _is_a_pair(row):
        raise records.error(
            row.where, f"the items “{text}” must be ranks: letters, or numbers below 26."
        )
    if row.chosen and _item(row.chosen) not in map(_item, row.options):
        raise records.error(
            row.where, f"the choice “{row.chosen[:20]}” is neither {' nor '.join(row.options)}."
        )


def _series(file: str, named: Collection[str]) -> list[str]:
    """From A or 1 on, with any items that the file happens not to use."""
    if all(item.isalpha() for item in named):
        return list(ascii_uppercase[: ascii_uppercase.index(max(named)) + 1])
    if all(item.isdecimal() for item in named):
        numbers = list(map(int, named))
        return list(map(str, range(min(1, *numbers), max(numbers) + 1)))
    raise PuzzleboxError(f"The items in {file} must all be letters, or all be ranks below 26.")


def _trials(rows: Sequence[Row], probes: Sequence[bool], items: Sequence[str]) -> Iterator[Trial]:
    shown = [[items.index(_item(option)) for option in row.options] for row in rows]
    sides_known = len({left < right for left, right in shown}) > 1
    trained = series.adjacent_pairs(len(items))
    tally: Counter[object] = Counter()
    for row, ranks, is_probe in zip(rows, shown, probes, strict=True):
        high, low = sorted(ranks)
        tally[key := (row.individual, is_probe, high, low)] += 1
        variables: dict[str, Value] = {
            "repeat" if is_probe else "showing": tally[key],
            "sides_known": int(sides_known),
            "individual": row.individual,
        }
        yield series.pair_trial(
            Phase.PROBE if is_probe else Phase.TRAINING,
            items,
            (high, low),
            ranks.index(high),
            trained,
            "{first}, {second}",
            variables=variables,
        )
