"""Gives a protocol as a session: its phases and their repeats, blocks, criteria and corrections."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence

from puzzlebox.core.paradigms.built.cast import Cast
from puzzlebox.core.paradigms.built.protocol import PhaseSettings, Protocol
from puzzlebox.core.paradigms.built.schedule import Planned, Schedule
from puzzlebox.core.paradigms.built.stage import Stage
from puzzlebox.core.paradigms.built.trial_types import TrialType
from puzzlebox.core.procedures.criterion import Criterion
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.outcome import Outcome
from puzzlebox.core.trials.trial import Block, Procedure, Trial

Results = Mapping[
    int, Sequence[bool]
]  # a trial type's number, or ALL -> whether each trial was right
ALL = 0


def session(protocol: Protocol, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    cast = Cast(protocol, stimuli, streams)
    schedule = Schedule(stimuli, streams)
    stage = Stage(protocol, stimuli, cast, schedule, streams)
    for number, repetition in _course(protocol, cast):
        phase = protocol.phases[number - 1]
        blocks = schedule.blocks(phase, number, repetition)
        has_met_it = yield from _phase(stage, number, repetition, blocks)
        if phase.criterion != "none" and phase.on_failure == "end" and not has_met_it:
            return


def _course(protocol: Protocol, cast: Cast) -> Iterator[tuple[int, int]]:
    """(phase, repetition) in the order given. Roles are redrawn or swapped on the way."""
    groups = {group[0]: group for group in protocol.repeats()}
    start = 1
    while start <= len(protocol.phases):
        group = groups.get(start, range(start, start + 1))
        last = protocol.phases[group[-1] - 1]
        roles = [role.name for role in protocol.roles if role.name in last.roles]
        for repetition in range(1, (last.times if start in groups else 1) + 1):
            if repetition > 1 and last.between == "redraw":
                cast.redraw(roles)
            elif repetition > 1 and last.between == "swap":
                cast.swap(roles)
            yield from ((number, repetition) for number in group if number in protocol.given)
        start = group.stop


def _phase(
    stage: Stage, number: int, repetition: int, blocks: Iterator[list[Planned]]
) -> Generator[Block, list[Outcome], bool]:
    """Returns whether the criterion was met."""
    phase = stage.protocol.phases[number - 1]
    judged = [
        n
        for n, one in enumerate(phase.trial_types, 1)
        if one.is_scored and one.count and not one.probe
    ]
    results: dict[int, list[bool]] = defaultdict(list)
    together: list[Trial] = []  # branches that wait for no answer, and so can be asked at once
    stage.begin_phase(number, repetition)
    for block_number, block in enumerate(blocks, 1):
        stage.begin_block(block_number)
        if phase.criterion == "block":
            results.clear()
        for planned in block:
            if _waits_for_nothing(phase, planned.trial_type):
                asked = next(stage.trial(planned), None)
                together += asked.trials if asked else []
                continue
            if together:
                yield Block(together)
                together = []
            was_right = yield from stage.trial(planned)
            if was_right is not None and planned.number in judged:
                results[ALL].append(was_right)
                results[planned.number].append(was_right)
                if phase.criterion == "recent" and _is_met(phase, results, judged):
                    return True
        if phase.criterion == "block" and _is_met(phase, results, judged):
            return True
    if together:
        yield Block(together)
    return False


def _waits_for_nothing(phase: PhaseSettings, trial_type: TrialType) -> bool:
    if (
        phase.memory == "stays"
        or phase.criterion != "none"
        or (phase.feedback and phase.corrections)
    ):
        return False
    jumps = (step.then or any(one.then for one in step.outcomes) for step in trial_type.steps)
    return trial_type.asks == 1 and not any(jumps)


def _is_met(phase: PhaseSettings, results: Results, judged: Sequence[int]) -> bool:
    series = [results[number] for number in (judged if phase.each_type else [ALL])]
    if phase.criterion == "recent":
        return all(map(Criterion(phase.needed, phase.window).is_met, series))
    return all(one and 100 * sum(one) >= phase.share * len(one) for one in series)
