"""Play a design through with scripted subjects, to learn about it without calling a model."""

from collections.abc import Callable, Iterator

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.session import Record, Session
from puzzlebox.core.paradigms.base import Trial
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.subject import Request, Response

MOST_SESSION_TRIALS = 100_000
Script = Callable[[int, Trial], Response]


def always_right(number: int, trial: Trial) -> Response:
    if isinstance(trial.expected, str):
        return Response(trial.expected, chosen=trial.options.index(trial.expected))
    return Response(ENCODINGS["digits"].write(trial.expected))


def always_wrong(number: int, trial: Trial) -> Response:
    for index, option in enumerate(trial.options):
        if option != trial.expected:
            return Response(option, chosen=index)
    return Response("")


def improving(number: int, trial: Trial) -> Response:
    """Errs ever more rarely and is sometimes unreadable, which takes a criterion's every branch."""
    if number % 17 == 5:
        return Response("")
    is_square = round(number**0.5) ** 2 == number
    return (always_wrong if is_square else always_right)(number, trial)


def rehearse(
    frozen: FrozenDesign, condition: str, number: int, script: Script
) -> Iterator[tuple[Request, Record]]:
    session = Session(frozen, condition, number)
    while pending := session.pending():
        if max(pending) > MOST_SESSION_TRIALS:
            raise PuzzleboxError(f"A session can have at most {MOST_SESSION_TRIALS:,} trials.")
        for n, request in pending.items():
            yield request, session.record_whole(n, script(n, session.trials[n]))
