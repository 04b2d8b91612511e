"""Trials from a lab's own spreadsheet, with the same scheduling and feedback as any others.

Consecutive rows with one phase make a stretch. A phase with feedback stays in the history;
every other trial branches from the training before it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from puzzlebox.core.paradigms.base import PROMPTS, Description, Paradigm
from puzzlebox.core.paradigms.training import ALL_PROBES, TRAINING, Training
from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, cycled
from puzzlebox.core.stimuli.sets import Stimuli, TrialRow
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import choice_among
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial, choice_trial
from puzzlebox.core.trials.variables import Role, Value, Variable, VariableKind, listed_variable
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text

MOST = 100_000


class Custom(Training):
    table: str = setting(
        "Example trials",
        "Trials",
        "Tables are on the Stimuli tab, where each has a switch for the feedback of each phase.",
        source="trials",
    )
    order: str = setting(
        "shuffled",
        "Order within a phase",
        choices={"shuffled": "Shuffled", "listed": "As listed"},
        factor=True,
    )
    showings: int = setting(1, "Times each training trial is given", limits=(1, 500))
    run_limit: int = setting(
        3,
        "Most of one trial in a row",
        limits=(0, 500),
        zero="No limit",
        shown_if=("order", "shuffled"),
    )
    sides: str = setting(
        "balanced",
        "Order of the options",
        "Balanced, the correct option takes each place equally often, and a probe is given once "
        "with it in each.",
        choices={"balanced": "Balanced", "listed": "As listed"},
    )
    instructions: str = setting(
        "Reply with one of the options and nothing else.",
        "Instructions",
        lines=4,
        page=PROMPTS,
        factor=True,
    )
    prompt: str = setting(
        "{prompt}\nOptions: {options}",
        "Trial",
        placeholders={"prompt": True, "options": False},
        lines=3,
        page=PROMPTS,
        factor=True,
    )


def session(settings: Custom, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    rows = stimuli.tables[settings.table]
    balanced = settings.sides == "balanced"
    if sum(settings.showings if row.trains else 1 for row in rows) > MOST:
        raise PuzzleboxError(f"A session can have at most {MOST:,} trials.")

    def trial(row: TrialRow, place: int) -> Trial:
        turn = (row.options.index(row.correct) - place) % len(row.options) if balanced else 0
        options = row.options[turn:] + row.options[:turn]
        prompt = fill(settings.prompt, prompt=row.prompt, options=", ".join(options))
        variables: dict[str, Value] = {
            "listed_phase": row.phase,
            "choices": len(options),
            **dict(row.factors),
        }
        phase = Phase.TRAINING if row.trains else Phase.PROBE
        return choice_trial(
            phase, prompt, choice_among(*options), options.index(row.correct), variables
        )

    series = {count: SideSeries(count) for count in sorted({len(row.options) for row in rows})}

    def places(order: list[TrialRow], draw: Random) -> Iterator[tuple[TrialRow, int]]:
        """Trials with the same number of options make a series of their own."""
        dealt = {
            count: sides.deal([row for row in order if len(row.options) == count], draw)
            for count, sides in series.items()
        }
        return (next(dealt[len(row.options)]) for row in order)

    for stage, (_, stretch) in enumerate(groupby(rows, lambda row: row.phase)):
        listed = list(stretch)
        draw = streams.of_session(f"phase {stage}")
        if not listed[0].trains:
            probes = [
                trial(row, n) for row in listed for n in range(len(row.options) if balanced else 1)
            ]
            yield Block(
                draw.sample(probes, len(probes)) if settings.order == "shuffled" else probes
            )
            continue
        order = listed * settings.showings
        if settings.order == "shuffled":
            run_limit = settings.run_limit if len(set(listed)) > 1 else 0
            order = schedules.mixed_order(order, run_limit, draw)
        placed = _earlier_places(order, draw) if streams.earlier_sides else places(order, draw)
        for row, place in placed:
            yield settings.taught(trial(row, place))


def _earlier_places(order: list[TrialRow], draw: Random) -> Iterator[tuple[TrialRow, int]]:
    counts = sorted({len(row.options) for row in order})
    spare = {count: iter(cycled(range(count), len(order), draw)) for count in counts}
    for row, side in SideSeries(earlier=True).deal(order, draw):
        yield row, side if len(row.options) == 2 else next(spare[len(row.options)])


def procedure(settings: Custom, stimuli: Stimuli) -> str:
    rows = stimuli.tables[settings.table]
    taught = list(dict.fromkeys(f"“{row.phase}”" for row in rows if row.trains))
    feedback = "No trial had feedback."
    if taught:
        feedback = (
            f"There was feedback only in {' and '.join(taught)}, where each trial was given "
            f"{count_text(settings.showings, 'time')}."
        )
    return (
        f"The trials were those of the table “{settings.table}”, {settings.label('order')} within each "
        f"phase, with the options' order {settings.label('sides')}. {feedback}"
    )


LISTED_PHASE = Variable(
    "listed_phase",
    "Listed phase",
    VariableKind.CATEGORY,
    "Custom trials: the phase as the table names it.",
)
CHOICES = Variable(
    "choices",
    "Number of options",
    VariableKind.NUMBER,
    "Custom trials: the number of options.",
    Role.NOTE,
)


ROW = Variable("_row", "Item", VariableKind.CATEGORY, role=Role.ITEM)


def _row(prompt: str, options: Sequence[str], right: str) -> tuple[str, ...]:
    """The same for a row of the table in any order of its options."""
    question = prompt.replace(", ".join(options), "").strip()
    return (f"{question} [{right}, of {', '.join(sorted(options))}]",)


def describe(settings: Custom, stimuli: Stimuli) -> Description:
    columns = defaultdict(set)
    for row in stimuli.tables[settings.table]:
        for name, value in row.factors:
            columns[name].add(value)
    factors = [
        listed_variable(
            name,
            name.removeprefix("factor_").replace("_", " ").capitalize(),
            values,
            "Custom trials: a column of the lab's own table.",
        )
        for name, values in columns.items()
    ]
    return Description(
        variables=(LISTED_PHASE, CHOICES, *factors),
        measures=(ALL_PROBES, TRAINING),
        items=(ROW,),
        identify=_row,
        rule=TaskRule.RANKING,
        shortcuts=("first-option", "last-option", "alphabet", "length", "reward-count"),
    )


PARADIGM = Paradigm(Custom, session, describe, procedure)
