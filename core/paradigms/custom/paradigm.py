"""Trials from a lab's own spreadsheet, with the same scheduling and feedback as any others.

Consecutive rows with one phase make a stretch. A phase with feedback stays in the history;
every other trial branches from the training before it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from puzzlebox.core.paradigms import picture_choices
from puzzlebox.core.paradigms.base import Description, Paradigm
from puzzlebox.core.paradigms.custom import showing
from puzzlebox.core.paradigms.custom.settings import Custom
from puzzlebox.core.paradigms.training import ALL_PROBES, TRAINING
from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, cycled
from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.core.stimuli.sets import Stimuli, TrialRow
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial
from puzzlebox.core.trials.variables import Role, Value, Variable, VariableKind, listed_variable
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

MOST = 100_000
SHORTCUTS = ("first-option", "last-option", "alphabet", "length", "reward-count")


def session(settings: Custom, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    rows = stimuli.tables[settings.table]
    balanced = settings.sides == "balanced"
    if sum(settings.showings if row.trains else 1 for row in rows) > MOST:
        raise PuzzleboxError(f"A session can have at most {MOST:,} trials.")

    def trial(row: TrialRow, place: int) -> Trial:
        turn = (row.options.index(row.correct) - place) % len(row.options) if balanced else 0
        options = row.options[turn:] + row.options[:turn]
        variables: dict[str, Value] = {
            "listed_phase": row.phase,
            "choices": len(options),
            **dict(row.factors),
        }
        if settings.picture_set:
            cells = [row.prompt, *filter(names_a_picture, dict(row.factors).values())]
            [variables[LISTED_ROW.name]] = _row(" ".join(cells), row.options, row.correct)
        phase = Phase.TRAINING if row.trains else Phase.PROBE
        content, choice = showing.shown(settings, stimuli, row, options)
        return Trial(phase, content, choice, choice.options[options.index(row.correct)], variables)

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
    ) + showing.pictures_text(settings, rows)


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
LISTED_ROW = Variable(
    "listed_row",
    "Item",
    VariableKind.CATEGORY,
    "Custom trials with pictures: the row's prompt and pictures, with its right option.",
    Role.ITEM,
)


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
    factors = [
        replace(one, role=Role.NOTE) if any(map(names_a_picture, columns[one.name])) else one
        for one in factors
    ]
    rows = [LISTED_ROW] if settings.picture_set else []
    return Description(
        variables=(LISTED_PHASE, CHOICES, *factors, *rows),
        measures=(ALL_PROBES, TRAINING),
        items=(LISTED_ROW,) if rows else (ROW,),
        identify=None if rows else _row,
        rule=TaskRule.RANKING,
        shortcuts=picture_choices.shortcuts_for_pictures(SHORTCUTS)
        if settings.picture_set
        else SHORTCUTS,
    )


PARADIGM = Paradigm(
    Custom, session, describe, procedure, warnings=showing.warnings, mistakes=showing.mistakes
)
