"""What any task's choices come to: a session for each individual, and the design to analyse it by."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.imports.choices.rows import Row
from puzzlebox.core.trials.outcome import Outcome, Status, answered
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Trial
from puzzlebox.models.protocol.response import Response


@dataclass(frozen=True)
class Sessions:
    frozen: FrozenDesign
    individuals: dict[str, list[Record]]
    experiment: str = ""  # of the study's own, if they belong beside one


def by_individual(trials: Iterable[tuple[Row, Trial, str, bool]]) -> dict[str, list[Record]]:
    """Each trial comes with the label that was chosen, and whether it had feedback."""
    individuals: dict[str, list[Record]] = defaultdict(list)
    for row, trial, chosen, has_feedback in trials:
        outcome = _outcome(row, trial, chosen, has_feedback)
        own = individuals[row.individual]
        own.append(
            Record(len(own) + 1, trial, 0, Response(chosen), outcome, bool(outcome.feedback))
        )
    return individuals


def _outcome(row: Row, trial: Trial, chosen: str, has_feedback: bool) -> Outcome:
    """Unless the file says what was rewarded, it was every correct choice that had feedback."""
    if not chosen:
        return Outcome(Status.UNREADABLE)
    choice = trial.response_format
    outcome = answered(choice, trial.expected, choice.load(chosen))
    if outcome.correct is None:
        outcome = outcome._replace(correct=row.was_right)
    if row.was_rewarded is not None and (has_feedback or row.was_rewarded):
        feedback = "Rewarded" if row.was_rewarded else "Not rewarded"
        return outcome._replace(feedback=feedback, reinforced=row.was_rewarded)
    if has_feedback and outcome.correct is not None:
        feedback = "Correct" if outcome.correct else "Incorrect"
        return outcome._replace(feedback=feedback, reinforced=outcome.correct)
    return outcome
