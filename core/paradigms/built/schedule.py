"""The order of a phase's trials, and the side of each one's right option."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from random import Random

from puzzlebox.core.paradigms.built import rows
from puzzlebox.core.paradigms.built.protocol import PhaseSettings
from puzzlebox.core.paradigms.built.questions import Offer, offers, right_offer
from puzzlebox.core.paradigms.built.rows import ItemRow
from puzzlebox.core.paradigms.built.trial_types import TrialType
from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.fair_sides import Kind
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries
from puzzlebox.core.stimuli.sets import Stimuli

FEWEST_BALANCED = 12  # trials. Sides balanced over fewer could be foretold


@dataclass
class Planned:
    """A trial, before its roles are filled."""

    number: int  # of its type within the phase, from 1
    trial_type: TrialType
    row: ItemRow
    side: int | None = None  # in its first balanced choice
    orders: dict[int, list[str]] = field(default_factory=dict)  # a step -> its options, once shown


def first_balanced(trial_type: TrialType) -> int:
    """The number of that step, or 0."""
    balanced = (
        n
        for n, step in enumerate(trial_type.steps, 1)
        if step.is_choice and step.order == "balanced"
    )
    return next(balanced, 0)


class Schedule:
    """One session's. Trials that stay in the conversation have a series of sides to themselves."""

    def __init__(self, stimuli: Stimuli, streams: RandomStreams) -> None:
        self._stimuli = stimuli
        self._streams = streams
        self._series: dict[tuple[int, bool], SideSeries] = {}
        self._later: dict[tuple[str, int], Iterator[int]] = {}
        self._draw = streams.of_session("options")
        self._phase = 0  # the number of the one under way
        self._turn = 0  # places by which its sides are moved on in this session

    def blocks(self, phase: PhaseSettings, number: int, repetition: int) -> Iterator[list[Planned]]:
        self._phase = number
        draw = self._begin(phase, f"phase {number}, repetition {repetition}")
        dealt = list(map(self._rows_of, phase.trial_types))
        together = _balanced_together(phase, dealt)
        before: list[int] = []
        for start in range(0, phase.blocks, together):
            stretch = []
            for _ in range(min(together, phase.blocks - start)):
                stretch.append(_block(phase, dealt, before, draw))
                before = [*before, *(one.number for one in stretch[-1])][-phase.type_run - 1 :]
            self._plan_sides(phase, list(chain.from_iterable(stretch)), draw)
            yield from stretch

    def _begin(self, phase: PhaseSettings, purpose: str) -> Random:
        """Returns the stream for the phase's order and sides.

        A row that is asked once can stand on one side only. So where rows branch, the next session
        that has the same rows gets the same order, with every side moved on by one.
        """
        types = [one for one in phase.trial_types if one.table and first_balanced(one)]
        self._turn = 0
        if phase.memory == "stays" or not types:
            return self._streams.of_session(purpose)
        self._series = {
            (options, stays): one for (options, stays), one in self._series.items() if stays
        }
        lists = math.lcm(*(len(rows.versions(one, self._stimuli)[0]) for one in types))
        turns = math.lcm(*(len(one.steps[first_balanced(one) - 1].options) for one in types))
        visit, own_list = divmod(self._streams.session - 1, lists)
        cycle, self._turn = divmod(visit, turns)
        return self._streams.of_experiment(f"{purpose}, list {own_list}, cycle {cycle}")

    def _rows_of(self, trial_type: TrialType) -> list[ItemRow]:
        """Trial types that draw from one table get the same rows, whatever the table is called."""
        columns = rows.columns_of(trial_type, self._stimuli)
        draw = self._streams.of_session(f"rows of {columns} {trial_type.only_levels}")
        return rows.dealt(trial_type, self._stimuli, self._streams.session, draw)

    def _plan_sides(self, phase: PhaseSettings, trials: Sequence[Planned], draw: Random) -> None:
        hidden = [rows.hidden_columns(one, self._stimuli) for one in phase.trial_types]
        by_series: dict[tuple[int, bool], list[tuple[Planned, Kind]]] = defaultdict(list)
        for trial in trials:
            if number := first_balanced(trial.trial_type):
                step, cells = trial.trial_type.steps[number - 1], trial.row.cells
                offered = offers(step, cells.get)
                right = right_offer(step, offered, cells)
                levels = (cells[column] for column in hidden[trial.number - 1])
                kind = (trial.number, right and right.id, *levels, trial.row.number)
                by_series[len(offered), phase.stays(trial.trial_type)].append((trial, kind))
        for (options, stays), members in by_series.items():
            series = self._series.setdefault((options, stays), SideSeries(options))
            sides = series.plan(
                [kind for _, kind in members], phase.side_run if options > 1 else 0, draw
            )
            for (trial, _), side in zip(members, sides, strict=True):
                trial.side = side

    def arranged(
        self,
        phase: PhaseSettings,
        trial: Planned,
        number: int,
        offered: list[Offer],
        right: Offer | None,
    ) -> list[Offer]:
        """A step's options in the order shown. A correction trial, or a loop, shows the same again."""
        if trial.trial_type.steps[number - 1].order != "balanced" or len(offered) == 1:
            return offered
        if number not in trial.orders:
            key = right or offered[0]
            others = [offer.id for offer in offered if offer != key]
            self._draw.shuffle(others)
            others.insert(self._side(phase, trial, number, len(offered)), key.id)
            trial.orders[number] = others
        return sorted(offered, key=lambda offer: trial.orders[number].index(offer.id))

    def _side(self, phase: PhaseSettings, trial: Planned, number: int, options: int) -> int:
        if number == first_balanced(trial.trial_type) and trial.side is not None:
            self._series[options, phase.stays(trial.trial_type)].give(trial.side)
            return (trial.side + self._turn) % options
        place = f"{self._phase}/{trial.number}/{number}", options
        if place not in self._later:
            self._later[place] = _endless_sides(
                options, phase.side_run, self._streams.of_session(f"sides {place}")
            )
        return next(self._later[place])


def _endless_sides(options: int, limit: int, draw: Random) -> Iterator[int]:
    """For a later step, which a trial may or may not reach."""
    series = SideSeries(options)
    while True:
        count = options * math.ceil(FEWEST_BALANCED / options)
        yield from (side for _, side in series.deal([None] * count, draw, limit))


def _balanced_together(phase: PhaseSettings, dealt: Sequence[Sequence[ItemRow]]) -> int:
    """The fewest blocks in which every trial type can take every side equally often."""
    blocks = 1
    size = 0
    for one, own_rows in zip(phase.trial_types, dealt, strict=True):
        size += one.count * len(own_rows)
        if number := first_balanced(one):
            options = len(one.steps[number - 1].options)
            blocks = math.lcm(blocks, options // math.gcd(options, one.count))
    return blocks * math.ceil(FEWEST_BALANCED / (blocks * max(size, 1)))


def _block(
    phase: PhaseSettings, dealt: Sequence[Sequence[ItemRow]], before: Sequence[int], draw: Random
) -> list[Planned]:
    waiting = {
        number: [Planned(number, one, row) for _ in range(one.count) for row in own_rows]
        for number, (one, own_rows) in enumerate(zip(phase.trial_types, dealt, strict=True), 1)
    }
    order = [number for number, trials in waiting.items() for _ in trials]
    if phase.order == "listed":
        return list(chain.from_iterable(waiting.values()))
    for trials in waiting.values():
        draw.shuffle(trials)
    return [
        waiting[number].pop()
        for number in schedules.mixed_order(order, phase.type_run, draw, before)
    ]
