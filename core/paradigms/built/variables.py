"""The columns that a built design's trials have: their place in the session, their tags and their row."""

import re
from collections import defaultdict
from dataclasses import replace

from puzzlebox.core.paradigms.built.protocol import COUNTERS, Protocol
from puzzlebox.core.paradigms.built.schedule import Planned
from puzzlebox.core.paradigms.built.trial_types import TrialType
from puzzlebox.core.paradigms.picture_choices import name_variable
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.stimuli.sheets.cells import column_name
from puzzlebox.core.stimuli.trial_import import RESERVED
from puzzlebox.core.trials.columns import STANDARD
from puzzlebox.core.trials.variables import Role, Value, Variable, VariableKind, listed_variable

LONGEST_LEVEL = 200  # characters. A column with a longer text is a placeholder only


def _own(
    name: str, label: str, kind: VariableKind, meaning: str, role: Role = Role.FACTOR
) -> Variable:
    return Variable(name, label, kind, f"Built designs: {meaning}", role)


PHASE_NAME = _own(
    "phase_name", "Phase", VariableKind.CATEGORY, "the phase, by the name that you gave it."
)
TRIAL_TYPE = _own("trial_type", "Trial type", VariableKind.CATEGORY, "the trial type.")
STEP = _own(
    "step",
    "Step",
    VariableKind.NUMBER,
    "the step of its trial type, from 1. Each step that asks is a row.",
)
STEP_ID = _own(
    "step_id",
    "Place in the design",
    VariableKind.CATEGORY,
    "the numbers of the phase, the trial type and the step.",
    Role.NOTE,
)
ITEM = _own(
    "item_id",
    "Item",
    VariableKind.CATEGORY,
    "the row of the table, or in a Latin square the item.",
    Role.ITEM,
)
MEANINGS = {
    "trial_in_block": "the trial within its block, from 1.",
    "trial_in_phase": "the trial within its phase, from 1 again in each repetition.",
    "trial_in_session": "the trial within the session. Its steps and corrections share this number.",
    "block": "the block within its phase, from 1.",
    "repetition": "how often the phase has been given, from 1.",
}
COUNTS = {
    name: _own(name, label, VariableKind.NUMBER, MEANINGS[name]) for name, label in COUNTERS.items()
}
OWN = {
    variable.name for variable in (PHASE_NAME, TRIAL_TYPE, STEP, STEP_ID, ITEM, *COUNTS.values())
}
TAKEN = RESERVED | OWN | {*STANDARD, "profile", "session_id"}


def spelled_name(label: str) -> str:
    """For a column. The signs of “CS+” and “CS-” are spelled out, so that the two stay apart."""
    return column_name(re.sub(r"[-−–](?!\w)", " minus ", label.replace("+", " plus ")))


def factor_name(label: str) -> str:
    """Of the column for a tag, or for a column of a table."""
    name = spelled_name(label)
    return (
        f"factor_{name}" if name in TAKEN or name.startswith(("condition_", "p_option_")) else name
    )


def picture_variable(role: str) -> Variable:
    return name_variable(spelled_name(role), f"Picture for {role}", Role.FACTOR)


def step_id(phase: int, trial_type: int, step: int) -> str:
    return f"{phase}-{trial_type}-{step}"


def recorded_columns(trial_type: TrialType, stimuli: Stimuli) -> dict[str, str]:
    """Heading -> the name of its variable."""
    table = stimuli.item_tables.get(trial_type.table)
    if table is None:
        return {}
    short = (heading for heading, length in table.longest.items() if length <= LONGEST_LEVEL)
    return {heading: factor_name(heading) for heading in short}


def listed_factors(protocol: Protocol, stimuli: Stimuli) -> dict[str, Variable]:
    """The design's tags and columns, by name. Levels keep the design's order, unless they are numbers."""
    labels: dict[str, str] = {}
    levels: dict[str, dict[str, None]] = defaultdict(dict)
    for trial_type in (one for phase in protocol.phases for one in phase.trial_types):
        for tag in trial_type.tags:
            labels.setdefault(factor_name(tag.factor), tag.factor.strip())
            levels[factor_name(tag.factor)][tag.level.strip()] = None
        for heading, name in recorded_columns(trial_type, stimuli).items():
            labels.setdefault(name, heading)
            levels[name].update(
                dict.fromkeys(stimuli.item_tables[trial_type.table].levels(heading))
            )
    factors = {}
    for name, label in labels.items():
        if name:
            found = listed_variable(
                name,
                label[0].upper() + label[1:],
                levels[name],
                "Built designs: a tag, or a column of a table.",
            )
            factors[name] = (
                found
                if found.kind is VariableKind.ORDERED
                else replace(found, levels=tuple(levels[name]))
            )
    return factors


def all_variables(protocol: Protocol, stimuli: Stimuli) -> dict[str, Variable]:
    phases = tuple(phase.name for phase in protocol.phases)
    types = tuple(dict.fromkeys(one.name for phase in protocol.phases for one in phase.trial_types))
    own = (
        replace(PHASE_NAME, levels=phases),
        replace(TRIAL_TYPE, levels=types),
        STEP,
        *COUNTS.values(),
        STEP_ID,
        ITEM,
    )
    names = (picture_variable(role.name) for role in protocol.roles if role.is_pictured)
    return {variable.name: variable for variable in (*own, *names)} | listed_factors(
        protocol, stimuli
    )


class TrialVariables:
    """Keeps count as a session goes on. A trial that asks nothing is not counted."""

    def __init__(self, protocol: Protocol, stimuli: Stimuli) -> None:
        self._phases = protocol.phases
        types = {
            one.table: one for phase in protocol.phases for one in phase.trial_types if one.table
        }
        self._columns = {table: recorded_columns(one, stimuli) for table, one in types.items()}
        self._counts = dict.fromkeys(COUNTERS, 0)
        self._phase = 0
        self._trial_type = 0
        self._of_the_type: dict[str, Value] = {}
        self._pictures: dict[str, list[str]] = {}  # a variable -> the names shown in this trial

    def begin_phase(self, number: int, repetition: int) -> None:
        self._phase = number
        self._counts.update(repetition=repetition, trial_in_phase=0)

    def begin_block(self, number: int) -> None:
        self._counts.update(block=number, trial_in_block=0)

    def begin_trial(self, planned: Planned) -> None:
        trial_type, row = planned.trial_type, planned.row
        for name in ("trial_in_block", "trial_in_phase", "trial_in_session"):
            self._counts[name] += bool(trial_type.asks)
        self._trial_type = planned.number
        self._pictures = {}
        self._of_the_type = {factor_name(tag.factor): tag.level.strip() for tag in trial_type.tags}
        if trial_type.table:
            item = row.cells[trial_type.dealt_by] if trial_type.dealt_by else f"row {row.number}"
            is_clear = trial_type.dealt_by and len(self._columns) == 1
            self._of_the_type[ITEM.name] = item if is_clear else f"{trial_type.table}, {item}"
            columns = self._columns[trial_type.table].items()
            self._of_the_type.update(
                {name: row.cells[heading] for heading, name in columns if row.cells[heading]}
            )

    def note_picture(self, role: str, name: str) -> None:
        """That a role's picture is shown in this trial. One that is drawn for each showing has several."""
        names = self._pictures.setdefault(picture_variable(role).name, [])
        if names[-1:] != [name]:
            names.append(name)

    def at_step(self, number: int) -> dict[str, Value]:
        phase = self._phases[self._phase - 1]
        return {
            PHASE_NAME.name: phase.name,
            TRIAL_TYPE.name: phase.trial_types[self._trial_type - 1].name,
            STEP.name: number,
            **self._counts,
            STEP_ID.name: step_id(self._phase, self._trial_type, number),
            **self._of_the_type,
            **{variable: ", ".join(names) for variable, names in self._pictures.items()},
        }
