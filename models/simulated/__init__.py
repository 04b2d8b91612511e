"""Simulated subjects: known strategies that show what a result does and does not prove."""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from puzzlebox.models.simulated import shortcuts
from puzzlebox.models.subject import Request, Response, Subject


@dataclass(frozen=True)
class Strategy:
    title: str
    about: str
    rule: Callable[[Request], str | None]


STRATEGIES = {
    "random": Strategy("Random", "Guesses on every trial.", shortcuts.guess),
    "first-option": Strategy(
        "First option", "Always takes the option on the left: a side bias.", shortcuts.first_option
    ),
    "first-mentioned": Strategy(
        "First mentioned",
        "Takes whichever option came up earlier in the conversation.",
        shortcuts.first_mentioned,
    ),
    "end-anchor": Strategy(
        "End anchor",
        "Remembers the pairs it was taught, takes an item that never lost and avoids one that "
        "never won. Otherwise it guesses.",
        shortcuts.end_anchor,
    ),
    "logical": Strategy(
        "Logical",
        "Chains the premises or the feedback so far, and guesses only where they do not decide.",
        shortcuts.logical,
    ),
}


class SimulatedSubject(Subject):
    def __init__(self, strategy: str, lapse: float = 0.0) -> None:
        self.strategy = strategy
        self.lapse = lapse

    def identity(self) -> dict[str, Any]:
        return {"access": "simulated", "model": self.strategy, "lapse": self.lapse}

    def answer(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[tuple[int, Response]]:
        return enumerate(map(self.respond, requests))

    def respond(self, request: Request) -> Response:
        # The name is part of the seed so that different strategies do not share their guesses.
        draw = random.Random(f"{self.strategy}/{request.seed}")
        options = request.options
        if not options:  # no strategy has a rule for grids: it guesses among the colours it sees
            cells = [cell for row in request.shown.grid for cell in row]
            rows = (" ".join(str(draw.choice(cells)) for _ in row) for row in request.shown.grid)
            return Response("\n".join(rows))
        preferred = STRATEGIES[self.strategy].rule(request)
        guessing = 1.0 if preferred is None else self.lapse
        chances = tuple(
            guessing / len(options) + (1 - guessing) * (o == preferred) for o in options
        )
        chosen = draw.choices(range(len(options)), chances)[0]
        return Response(options[chosen], chosen=chosen, probabilities=chances)
