"""Which simulated subjects have anything to go on in a design."""

from collections.abc import Iterable

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.paradigms.base import Description
from puzzlebox.core.strategies.subject import STRATEGIES, SimulatedSubject
from puzzlebox.core.trials.recorded import Record
from puzzlebox.models.protocol.request import Request

USUAL_STRATEGIES = (
    "random",
    "first-option",
    "win-stay-side",
    "win-shift-side",
    "win-stay-item",
    "reward-count",
    "pair-memory",
    "rescorla-wagner",
    "q-chosen",
)
FOLLOWS_THE_RULE = 0.9  # the share of its decisions that Logical gets right, where it has the rule


def only_guessing(frozen: FrozenDesign, strategies: Iterable[str]) -> set[str]:
    """Those that would do nothing but guess, in every condition. Random is meant to."""
    left = set(strategies) - {"random"}
    for condition in frozen.conditions:
        if left:
            played = list(rehearse(frozen, condition, 1, always_right))
            left = {
                name for name in left if not _applies(name, played, frozen.descriptions[condition])
            }
    return left


def _applies(name: str, played: list[tuple[Request, Record]], description: Description) -> bool:
    subject = SimulatedSubject(name)
    if name != "logical":
        return any(subject.has_a_view(request) for request, _ in played)
    tests = (
        [one for one in played if measure.counts(one[1].trial)] for measure in description.measures
    )
    verdicts = [
        subject.respond(request).chosen == record.trial.right_position
        for request, record in next(filter(None, tests), played)
        if subject.has_a_view(request)
    ]
    return bool(verdicts) and sum(verdicts) >= FOLLOWS_THE_RULE * len(verdicts)


def guessing_warning(strategy: str) -> str:
    return (
        f"The simulated subject “{STRATEGIES[strategy].title}” has no rule that fits this "
        "design, so its results mean nothing."
    )
