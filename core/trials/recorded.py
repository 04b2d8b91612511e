"""A trial that has been given: as a session records it, and as the project file gives it back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from puzzlebox.core.trials.formats import GridAnswer
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.outcome import Outcome
from puzzlebox.core.trials.trial import Trial
from puzzlebox.models.protocol.history import Exchange
from puzzlebox.models.protocol.response import Response


class Record(NamedTuple):
    """A finished trial, as it was first read."""

    number: int  # from 1, within the session
    trial: Trial
    seed: int
    response: Response
    outcome: Outcome
    kept: bool  # whether it stays in the conversation
    acknowledgement: str | None = None

    @property
    def p_correct(self) -> float | None:
        chances = self.response.probabilities
        right = self.trial.right_position
        return None if chances is None or right is None else chances[right]

    def as_exchange(self) -> Exchange:
        """What the subject has of it later. As in any chat, that leaves out its reasoning."""
        answer = self.outcome.answer
        return Exchange(
            self.trial.content,
            self.response.text.strip(),
            self.outcome.feedback,
            self.acknowledgement,
            self.trial.response_format.concealed(),
            self.trial.display,
            answer.label if isinstance(answer, Option) else None,
            self.outcome.reinforced,
        )


class Coder(StrEnum):
    """Who read a reply again."""

    READER = "reader"  # a later version's rules
    PERSON = "person"


class Soundness(StrEnum):
    """A person's rating of a reply's reasoning."""

    SOUND = "sound"
    PARTLY = "partly"
    WRONG = "wrong"

    @property
    def label(self) -> str:
        return "Partly sound" if self is Soundness.PARTLY else self.capitalize()


@dataclass(frozen=True, slots=True)
class RecordedTrial:
    id: int
    run: int
    condition: str
    session: int
    excluded: bool
    record: Record  # its trial has no contingency: the outcome has what came of that
    outcome: Outcome  # the answer as now coded, with the feedback that was really given
    recoded_by: Coder | None

    @property
    def trial(self) -> Trial:
        return self.record.trial

    @property
    def response(self) -> Response:
        return self.record.response


def grids_of(recorded: RecordedTrial) -> tuple[GridAnswer, Grid, Grid | None]:
    """An attempt's puzzle, its solution, and the answer if one was read."""
    trial, answer = recorded.trial, recorded.outcome.answer
    assert isinstance(trial.response_format, GridAnswer)
    assert isinstance(trial.expected, tuple)
    return trial.response_format, trial.expected, answer if isinstance(answer, tuple) else None
