"""Choices in any task. Their variables are named as a built design's are, so that both share charts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.imports import phases
from puzzlebox.core.imports.choices.offers import settle_options
from puzzlebox.core.imports.choices.rows import Row, level_of, settle_phases
from puzzlebox.core.imports.choices.sessions import Sessions, by_individual
from puzzlebox.core.imports.columns import Columns, settle_spellings
from puzzlebox.core.imports.interview import Interview
from puzzlebox.core.paradigms.built import observed
from puzzlebox.core.paradigms.built.variables import COUNTS, PHASE_NAME, TRIAL_TYPE, factor_name
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.stimuli.sheets.cells import whole_number
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.core.trials.columns import STANDARD
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.protocol.content import text_content

ONLY_PHASE = "All trials"
MOST_OPTIONS_MEASURED = 12


@dataclass(frozen=True)
class Placed:
    """What kind of trial a row is."""

    row: Row
    phase: str
    is_probe: bool
    variables: Mapping[str, Value] = field(default_factory=dict)
    roles: tuple[str, ...] = ()  # of its options, if not their labels


@dataclass(frozen=True)
class Factors:
    """The file's other columns."""

    headings: dict[str, str]  # a variable's name -> its label
    values: dict[str, list[Value]]  # one for each row. It is empty where the row has none

    def of_row(self, number: int) -> dict[str, Value]:
        return {name: own[number] for name, own in self.values.items() if own[number] != ""}

    @property
    def levels(self) -> dict[str, list[str]]:
        return {
            name: [str(value) for value in dict.fromkeys(own) if value != ""]
            for name, own in self.values.items()
            if name not in COUNTS
        }


def factors_of(
    rows: Sequence[Row], records: Records, columns: Columns, interview: Interview
) -> Factors:
    larger_units = [name for name in columns["order"] if not name.startswith("trial")]
    factors = Factors({}, {})
    for column in columns["trial_type"] + columns["factor"] + larger_units:
        heading = records.headings[column]
        texts = settle_spellings([level_of(row.cells[column]) for row in rows], interview)
        numbers = list(map(whole_number, texts))
        name = TRIAL_TYPE.name if column in columns["trial_type"] else factor_name(heading)
        if column in ("block", "trial_in_block", "repetition") and None not in numbers:
            factors.values[column] = [number or 0 for number in numbers]
        elif name not in factors.values:
            factors.values[name] = list(texts)
            is_taken = name.startswith("factor_") and name.removeprefix("factor_") in STANDARD
            factors.headings[name] = f"{heading} in the file" if is_taken else heading
    return factors


def read(
    rows: Sequence[Row], records: Records, columns: Columns, interview: Interview
) -> Sessions | None:
    meanings = settle_phases(rows, records, columns, interview)
    kept = [row for row in rows if meanings.get(row.phase) != phases.OMIT]
    phases.check_some_kept(kept)
    if not (offered := settle_options(kept, records, columns, interview)):
        return None
    rows, sides_known = offered
    names = _phase_names(meanings)
    placed = [
        Placed(row, names.get(row.phase, ONLY_PHASE), meanings.get(row.phase) == phases.PROBE)
        for row in rows
    ]
    is_scored = any(row.right or row.was_right is not None for row in rows)
    labels = list(dict.fromkeys(option for row in rows for option in row.options))
    if not is_scored:
        interview.notes.append(
            "No column says what was correct, so choices are counted, not scored."
        )
    settings = observed.Observed(
        phases={one.phase: one.is_probe for one in placed},
        is_scored=is_scored,
        options=sorted(labels) if len(labels) <= MOST_OPTIONS_MEASURED else [],
    )
    factors = factors_of(rows, records, columns, interview)
    return sessions_of(placed, factors, sides_known, settings, Stimuli())


def _phase_names(meanings: Mapping[str, str | None]) -> dict[str, str]:
    return {
        word: f"Phase {word}" if word.isdecimal() else word[0].upper() + word[1:]
        for word in meanings
    }


def sessions_of(
    placed: Sequence[Placed],
    factors: Factors,
    sides_known: bool,
    settings: observed.Observed,
    stimuli: Stimuli,
    experiment: str = "",
) -> Sessions:
    settings = settings.changed(labels=factors.headings, levels=factors.levels)
    design = Design(paradigm=observed.NAME, settings=settings.model_dump(mode="json"))
    trials = (
        (one.row, trial, one.row.chosen, not one.is_probe)
        for one, trial in zip(placed, _trials(placed, factors, sides_known), strict=True)
    )
    return Sessions(FrozenDesign(design, stimuli), by_individual(trials), experiment)


@lru_cache(maxsize=1024)
def _choice(roles: tuple[str, ...], labels: tuple[str, ...]) -> Choice:
    return Choice(tuple(map(Option, roles, labels)))


def _trials(placed: Sequence[Placed], factors: Factors, sides_known: bool) -> Iterator[Trial]:
    tally: Counter[object] = Counter()
    for number, one in enumerate(placed):
        row = one.row
        own = factors.of_row(number)
        this_time = row.individual, one.phase, own.get("repetition")
        tally.update([row.individual, this_time])
        variables = {
            **own,
            **one.variables,
            PHASE_NAME.name: one.phase,
            "trial_in_phase": tally[this_time],
            "trial_in_session": tally[row.individual],
            "sides_known": int(sides_known),
            "individual": row.individual,
        }
        choice = _choice(one.roles or row.options, row.options)
        yield Trial(
            Phase.PROBE if one.is_probe else Phase.TRAINING,
            text_content(", ".join(row.options)),
            choice,
            choice.load(row.right) if row.right else None,
            variables,
        )
