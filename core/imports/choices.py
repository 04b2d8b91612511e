"""Trial-by-trial choices of animals or people in a transitive-inference task.

Each individual becomes one session. The items' numbers or letters give their ranks.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.imports.store import store_run
from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.series import Ranks
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.list_import import tidy
from puzzlebox.core.stimuli.records import Records, whole_number
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.outcome import Outcome, Status, answered
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, some_text
from puzzlebox.models.protocol.response import Response

USUAL = {  # a part of the mapping -> the names that labs give its column
    "individual": ("subject", "subject_id", "participant", "animal", "individual", "id", "session"),
    "pair": ("choices", "pair", "left", "option_1", "item_1", "stimulus_1"),
    "second": ("right", "option_2", "item_2", "stimulus_2"),
    "choice": ("choice", "response", "chosen"),
    "phase": ("phase", "mode", "is_testing", "stage", "trial"),
}
NO_CHOICE = ("", "NA", "N/A", "#N/A", "NAN")
PROBE = re.compile(r"test|probe|transfer|^(true|yes)$")


@dataclass(frozen=True)
class Columns:
    """Which column holds what."""

    individual: str
    pair: str  # both items, as in 2|4 or BD; or the left one
    second: str  # the right item, if it has a column of its own
    choice: str
    phase: str  # a word such as test or probe; or a trial number that is negative in training
    highest_first: bool = True  # whether 1 or A is the item that always wins
    probes_rewarded: bool = False


def guess_columns(records: Records) -> Columns:
    found = {
        part: next((n for n in names if n in records.columns), "") for part, names in USUAL.items()
    }
    if found["phase"] == "trial" and not _counts_up([row["trial"] for _, row in records.rows]):
        found["phase"] = ""
    return Columns(
        found["individual"], found["pair"], found["second"], found["choice"], found["phase"]
    )


def _counts_up(phases: Sequence[str]) -> bool:
    return any(re.match(r"\s*[-−]\d", phase) for phase in phases)


def _probe_rows(records: Records, column: str) -> list[bool]:
    phases = [tidy(row[column]).casefold() for _, row in records.rows]
    if _counts_up(phases):
        return [not phase.startswith(("-", "−")) for phase in phases]
    for (number, _), phase in zip(records.rows, phases, strict=True):
        if not phase or (whole_number(phase) or 0) > 1:
            raise records.error(
                number,
                f"“{phase}” in the column {column} does not say whether it is training or a "
                "probe. Write training and test there, or 0 and 1.",
            )
    return [whole_number(phase) == 1 or bool(PROBE.search(phase)) for phase in phases]


def _series(file: str, named: Collection[str]) -> list[str]:
    """From A or 1 on, with any items that the file happens not to use."""
    if all(item.isalpha() for item in named):
        return list(ascii_uppercase[: ascii_uppercase.index(max(named)) + 1])
    if all(item.isdigit() for item in named) and max(numbers := list(map(int, named))) < 26:
        return list(map(str, range(min(1, *numbers), max(numbers) + 1)))
    raise PuzzleboxError(f"The items in {file} must all be letters, or all be ranks below 26.")


def _item(text: str) -> str:
    number = whole_number(text)
    return tidy(text).upper() if number is None else str(number)


def _options(
    records: Records, number: int, row: Mapping[str, str], columns: Columns
) -> tuple[str, ...]:
    text = tidy(row[columns.pair])
    parts = (
        [text, row[columns.second]]
        if columns.second
        else re.split(r"\s*(?:[|/,;:>–-]|\bvs?\b\.?|\s)\s*", text)
    )
    options = tuple(map(_item, text if len(parts) == 1 else filter(None, parts)))
    if len(set(options)) != 2 or len(options) != 2:
        raise records.error(number, f"“{text[:30]}” is not a pair of items, such as 2|4 or BD.")
    if not all(re.fullmatch(r"[0-9]{1,9}|[A-Z]", option) for option in options):
        raise records.error(
            number, f"the items in “{text[:30]}” must be ranks: numbers or letters."
        )
    return options


def read_choices(records: Records, columns: Columns) -> dict[str, list[Record]]:
    """Individual -> its trials, in the file's order."""
    for part in ("individual", "pair", "choice"):
        if getattr(columns, part) not in records.columns:
            raise PuzzleboxError(
                f"Say which column of {records.file} holds the {part}. It has: "
                f"{some_text(records.columns, 15)}."
            )
    records.require(*filter(None, (columns.second, columns.phase)))
    shown = [_options(records, number, row, columns) for number, row in records.rows]
    items = _series(records.file, {item for pair in shown for item in pair})
    if not columns.highest_first:
        items.reverse()
    sides_known = len({items.index(a) < items.index(b) for a, b in shown}) > 1
    probes = (
        _probe_rows(records, columns.phase)
        if columns.phase
        else [abs(items.index(a) - items.index(b)) > 1 for a, b in shown]
    )
    taught: dict[str, Counter[Ranks]] = defaultdict(Counter)
    probed: dict[str, Counter[Ranks]] = defaultdict(Counter)
    sessions: dict[str, list[Record]] = defaultdict(list)
    for (number, row), options, is_probe in zip(records.rows, shown, probes, strict=True):
        who, choice = tidy(row[columns.individual]), _item(row[columns.choice])
        if not who:
            raise records.error(number, "the individual has no name.")
        if choice not in (*options, *NO_CHOICE):
            raise records.error(
                number, f"the choice “{choice[:20]}” is neither {' nor '.join(options)}."
            )
        high, low = sorted(map(items.index, options))
        tally = (probed if is_probe else taught)[who]
        tally[high, low] += 1
        variables: dict[str, Value] = {
            "repeat" if is_probe else "showing": tally[high, low],
            "sides_known": int(sides_known),
            "individual": who,
        }
        phase = Phase.PROBE if is_probe else Phase.TRAINING
        side = options.index(items[high])
        trained = series.adjacent_pairs(len(items))
        trial = series.pair_trial(
            phase, items, (high, low), side, trained, "{first}, {second}", variables=variables
        )
        outcome = _outcome(trial, choice, with_feedback=columns.probes_rewarded or not is_probe)
        kept = bool(outcome.feedback)
        sessions[who].append(
            Record(len(sessions[who]) + 1, trial, 0, Response(choice), outcome, kept)
        )
    return sessions


def _outcome(trial: Trial, choice: str, with_feedback: bool) -> Outcome:
    if choice not in trial.response_format.labels:
        return Outcome(Status.UNREADABLE)
    outcome = answered(trial.response_format, trial.expected, trial.response_format.load(choice))
    if not with_feedback:
        return outcome
    feedback = "Correct" if outcome.correct else "Incorrect"
    return outcome._replace(feedback=feedback, reinforced=outcome.correct)


def describe(individuals: Mapping[str, Sequence[Record]]) -> str:
    every = [record for listed in individuals.values() for record in listed]
    probes = sum(r.trial.phase is Phase.PROBE for r in every)
    right = sum(bool(r.outcome.correct) for r in every)
    return (
        f"{count_text(len(individuals), 'individual')}, with {len(every) - probes:,} training "
        f"trials and {count_text(probes, 'probe')}; {right / len(every):.0%} correct."
    )


def import_choices(
    project: Project, path: Path, subject: str, individuals: Mapping[str, Sequence[Record]]
) -> int:
    sessions = {
        (ONLY_CONDITION, number): records for number, records in enumerate(individuals.values(), 1)
    }
    frozen = FrozenDesign(Design(paradigm="n-term"), Stimuli())
    return store_run(project, path, tidy(subject) or path.stem, frozen, sessions)
