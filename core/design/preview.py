"""One session as a subject would get it, and how its trials are balanced."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.paradigms.base import Balance
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.trial import Trial
from puzzlebox.models.protocol.request import Message, Request


@dataclass(frozen=True)
class Preview:
    """One session as a subject who is always right would get it."""

    requests: list[Request]
    balance: Balance

    def conversation(self, trial: int) -> list[Message]:
        request = self.requests[min(trial, len(self.requests)) - 1]
        prefix = request.responding.answer_prefix.strip()
        messages = request.messages()
        if prefix:
            messages.append({"role": "assistant", "content": f"{prefix} …"})
        return messages


def preview(frozen: FrozenDesign, condition: str, session: int) -> Preview:
    played = list(rehearse(frozen, condition, session, always_right))
    description = frozen.descriptions[condition]
    count = description.balance or partial(balance_by_measure, description.measures)
    return Preview(
        [request for request, _ in played], count([record.trial for _, record in played])
    )


def balance_by_measure(measures: Sequence[Measure], trials: Sequence[Trial]) -> Balance:
    """Only a choice with a right answer has sides to count."""
    rows: list[list[object]] = []
    for measure in measures:
        positions = [trial.right_position for trial in trials if measure.counts(trial)]
        left = positions.count(0)
        right = len(positions) - left - positions.count(None)
        if positions:
            rows.append(
                [measure.title, len(positions), *([left, right] if left + right else ["", ""])]
            )
    return Balance(["Kind", "Trials", "Left", "Right"], rows)
