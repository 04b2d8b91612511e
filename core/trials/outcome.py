"""What became of a response."""

from enum import StrEnum
from typing import Any, NamedTuple

from puzzlebox.core.trials.formats import Answer, ResponseFormat
from puzzlebox.models.protocol.response import Response


class Status(StrEnum):
    ANSWERED = "answered"
    UNREADABLE = "unreadable"
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    TOO_LONG = "too_long"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


class Outcome(NamedTuple):
    status: Status
    answer: Answer | None = None
    correct: bool | None = None  # only an answered trial that has a right answer is right or wrong
    # What the contingency gave:
    feedback: str = ""
    points: float | None = None
    reinforced: bool | None = None


def answered(
    response_format: ResponseFormat[Any], expected: Answer | None, answer: Answer
) -> Outcome:
    correct = None if expected is None else response_format.is_right(answer, expected)
    return Outcome(Status.ANSWERED, answer, correct)


def read_response(
    response_format: ResponseFormat[Any],
    expected: Answer | None,
    response: Response,
    prompt: str = "",
) -> Outcome:
    if response.stop == "too_long":
        return Outcome(Status.TOO_LONG)
    if response.stop in ("refused", "filtered"):
        return Outcome(Status.REFUSED)
    cut_off = response.stop == "length"
    if response.chosen is None:
        answer = response_format.read(response.text, cut_off, prompt)
    else:
        answer = response_format.load(response_format.labels[response.chosen])
    if answer is not None:
        return answered(response_format, expected, answer)
    return Outcome(Status.CUT_OFF if cut_off or response.still_reasoning else Status.UNREADABLE)
