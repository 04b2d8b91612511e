"""One session as a subject would get it, and how its trials are balanced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.paradigms.base import Balance
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.request import Message, Request
from puzzlebox.models.protocol.response import Response


@dataclass(frozen=True)
class Preview:
    """One session as a subject would get it who gives certain answers, and is otherwise right."""

    requests: list[Request]
    records: list[Record]
    balance: Balance

    def possible_answers(self, trial: int) -> list[str]:
        """As they are stored. There are none to offer for a grid."""
        shown = self.records[min(trial, len(self.records)) - 1].trial
        response_format = shown.response_format
        answers = [
            *response_format.some_answers(),
            *([] if shown.expected is None else [shown.expected]),
        ]
        return (
            list(dict.fromkeys(map(response_format.store, answers)))
            if response_format.some_answers()
            else []
        )

    def conversation(self, trial: int) -> list[Message]:
        request = self.requests[min(trial, len(self.requests)) - 1]
        prefix = request.responding.answer_prefix.strip()
        messages = request.messages()
        if prefix:
            messages.append({"role": "assistant", "content": f"{prefix} …"})
        return messages


def preview(
    frozen: FrozenDesign, condition: str, session: int, answers: Mapping[int, str] | None = None
) -> Preview:
    """`answers` are by trial number. One that its trial no longer offers is passed over."""

    def script(number: int, trial: Trial) -> Response:
        wanted = (answers or {}).get(number)
        response_format = trial.response_format
        given = (
            one for one in response_format.some_answers() if response_format.store(one) == wanted
        )
        answer = next(given, None) if wanted else None
        return always_right(number, trial) if answer is None else response_format.script(answer)

    played = list(rehearse(frozen, condition, session, script))
    if not played:
        raise PuzzleboxError("The session has no trials.")
    records = [record for _, record in played]
    description = frozen.descriptions[condition]
    count = description.balance or partial(balance_by_measure, description.measures)
    return Preview(
        [request for request, _ in played], records, count([record.trial for record in records])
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
