"""Play a design through with scripted subjects, to learn about it without calling a model."""

from collections.abc import Callable, Iterator

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.session import Session
from puzzlebox.core.trials.formats import Answer, Choice
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response

MOST_SESSION_TRIALS = 100_000
Script = Callable[[int, Trial], Response]


def _best_answer(trial: Trial) -> Answer | None:
    if trial.expected is not None:
        return trial.expected
    return next(iter(trial.response_format.some_answers()), None)


def _giving(trial: Trial, answer: Answer | None) -> Response:
    return Response("") if answer is None else trial.response_format.script(answer)


def always_right(number: int, trial: Trial) -> Response:
    """Where nothing is right, it gives the first answer that there is."""
    return _giving(trial, _best_answer(trial))


def always_wrong(number: int, trial: Trial) -> Response:
    best = _best_answer(trial)
    others = (answer for answer in trial.response_format.some_answers() if answer != best)
    return _giving(trial, next(others, None))


def improving(number: int, trial: Trial) -> Response:
    """Errs ever more rarely and is sometimes unreadable, which takes a criterion's every branch."""
    if number % 17 == 5:
        return Response("")
    is_square = round(number**0.5) ** 2 == number
    return (always_wrong if is_square else always_right)(number, trial)


def preferring(end: Callable[..., Option]) -> Script:
    """Where no option is right, it takes the same one every time: with `min` or `max` of their ids."""

    def script(number: int, trial: Trial) -> Response:
        if trial.expected is None and isinstance(trial.response_format, Choice):
            return _giving(trial, end(trial.response_format.options, key=lambda option: option.id))
        return always_right(number, trial)

    return script


def rehearse(
    frozen: FrozenDesign, condition: str, number: int, script: Script
) -> Iterator[tuple[Request, Record]]:
    frozen.check()
    session = Session(frozen, condition, number)
    while pending := session.pending():
        if max(pending) > MOST_SESSION_TRIALS:
            raise PuzzleboxError(f"A session can have at most {MOST_SESSION_TRIALS:,} trials.")
        for n, request in pending.items():
            yield request, session.record_whole(n, script(n, session.trials[n]))
