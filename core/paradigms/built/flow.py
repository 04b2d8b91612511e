"""How a trial moves from step to step, and which outcomes a response can have."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from puzzlebox.core.paradigms.built.trial_types import ANY, END, RIGHT, WRONG, OutcomeSettings, Step

OVER = 0  # in place of a step's number
MOST_TURNS = 200  # steps taken in one trial, which only a loop that is left by chance can reach
TINY = 1e-9


class Reply(NamedTuple):
    """A kind of response. As it stands, one that could not be read, or none at all."""

    option: str | None = None
    is_right: bool | None = None
    is_read: bool = False


def step_name(number: int) -> str:
    return f"Step {number}"


def outcomes_after(step: Step, reply: Reply) -> list[OutcomeSettings]:
    """Those for its option; failing that, those for being right or wrong; failing that, those for any."""
    verdict = None if reply.is_right is None else RIGHT if reply.is_right else WRONG
    for key in (reply.option, verdict, ANY):
        if found := [outcome for outcome in step.outcomes if outcome.after == key]:
            return found
    return []


def drawn(outcomes: Sequence[OutcomeSettings], luck: float) -> OutcomeSettings | None:
    """`luck` is from 0 up to 1. None where the probabilities leave room for nothing to follow."""
    for outcome in outcomes:
        luck -= outcome.probability
        if luck < 0:
            return outcome
    return None


def next_step(
    steps: Sequence[Step], number: int, reply: Reply, outcome: OutcomeSettings | None
) -> int:
    step = steps[number - 1]
    depends_on_the_reply = any(one.then and one.after != ANY for one in step.outcomes)
    if step.asks and not reply.is_read and depends_on_the_reply:
        return OVER
    target = (outcome.then if outcome else "") or step.then or step_name(number + 1)
    numbers = {step_name(n): n for n in range(1, len(steps) + 1)}
    return OVER if target == END else numbers.get(target, OVER)


def replies(step: Step) -> Iterator[Reply]:
    yield Reply()
    verdicts = (True, False) if step.is_scored else (None,)
    if step.is_choice:
        for option in step.option_ids:
            is_fixed = step.right in step.option_ids
            for verdict in [option == step.right] if is_fixed else verdicts:
                yield Reply(option, verdict, True)
    elif step.asks:
        yield from (Reply(None, verdict, True) for verdict in verdicts)


def _ways_on(steps: Sequence[Step], number: int) -> list[set[int]]:
    """For each reply, the steps that chance may lead to."""
    ways = []
    for reply in replies(steps[number - 1]):
        outcomes = outcomes_after(steps[number - 1], reply)
        possible: list[OutcomeSettings | None] = [one for one in outcomes if one.probability]
        if sum(one.probability for one in outcomes) < 1 - TINY:
            possible.append(None)
        ways.append({next_step(steps, number, reply, outcome) for outcome in possible})
    return ways


def reachable(steps: Sequence[Step]) -> set[int]:
    found = set[int]()
    unexplored = {1} if steps else set()
    while unexplored:
        found.add(number := unexplored.pop())
        unexplored |= set().union(*_ways_on(steps, number)) - found - {OVER}
    return found


def endless(steps: Sequence[Step]) -> set[int]:
    """The steps from which a subject could keep the trial going for ever."""
    ways = {number: _ways_on(steps, number) for number in reachable(steps)}
    ending = {OVER}
    while more := {n for n in ways.keys() - ending if all(way & ending for way in ways[n])}:
        ending |= more
    return ways.keys() - ending
