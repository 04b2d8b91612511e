"""A strategy as a subject."""

import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cache, partial
from typing import Any

from pydantic import create_model

from puzzlebox.core.strategies.cue_learner import CueLearner
from puzzlebox.core.strategies.learners import LEARNERS, Learner
from puzzlebox.core.strategies.memory import Memory
from puzzlebox.core.strategies.observer import Follower
from puzzlebox.core.strategies.rules import ChoiceRule, TaskRule, chances_of
from puzzlebox.core.strategies.shortcuts import SHORTCUTS, Shortcut
from puzzlebox.models.base.settings import Settings, setting
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response
from puzzlebox.models.protocol.subject import Subject

STRATEGIES: dict[str, Shortcut | type[Learner]] = {**SHORTCUTS, **LEARNERS}


@cache
def parameters_of(strategy: str) -> type[Settings]:
    """A learner's own settings, as a class that can check them and make their form."""
    declared: dict[str, Any] = {
        f.name: (float, setting(f.default, f.metadata["title"], limits=f.metadata["limits"]))
        for f in (fields(LEARNERS[strategy]) if strategy in LEARNERS else ())
    }
    return create_model("Parameters", __base__=Settings, **declared)


def shortcut_chances(rule: ChoiceRule, memory: Memory, request: Request) -> list[float]:
    return chances_of(rule(memory, request), request.options)


class SimulatedSubject(Subject):
    def __init__(
        self, strategy: str, lapse: float = 0.0, parameters: Mapping[str, float] | None = None
    ) -> None:
        self.strategy = strategy
        self.lapse = lapse
        self.parameters = dict(parameters_of(strategy).checked(parameters or {}))
        self._follower = Follower[Any](partial(LEARNERS.get(strategy, Memory), **self.parameters))
        self._cues: Follower[CueLearner] | None = None
        if strategy == "rescorla-wagner":
            self._cues = Follower(
                partial(CueLearner, self.parameters["rate"], self.parameters["sharpness"])
            )

    def identity(self) -> dict[str, Any]:
        return {
            "access": "simulated",
            "model": self.strategy,
            "lapse": self.lapse,
            **self.parameters,
        }

    def answer(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[tuple[int, Response]]:
        return enumerate(map(self.respond, requests))

    def _chances(self, request: Request) -> list[float]:
        items, display = request.items, request.display
        is_a_bare_pair = len(items) == 2 and not (display.cues or display.pairings)
        if self._cues and request.task_rule == TaskRule.OWN and not is_a_bare_pair:
            return self._cues.observer_for(request).chances(display.cues, items)
        observer = self._follower.observer_for(request)
        if self.strategy in SHORTCUTS:
            return shortcut_chances(SHORTCUTS[self.strategy].rule, observer, request)
        if len(items) != 2:  # the other learners are defined for pairs
            return [1 / len(items)] * len(items)
        first = min(max(float(observer.chance(*items)), 0), 1)
        return [first, 1 - first]

    def has_a_view(self, request: Request) -> bool:
        """Whether it would do anything but guess."""
        if request.answer_format.scale:
            return self._cues is not None and self._cues.observer_for(request).has_learned
        return bool(request.options) and len(set(self._chances(request))) > 1

    def respond(self, request: Request) -> Response:
        # The name is part of the seed so that different strategies do not share their guesses.
        draw = random.Random(f"{self.strategy}/{request.seed}")
        options = request.options
        if self._cues and (scale := request.answer_format.scale) and draw.random() >= self.lapse:
            low, high = scale
            expected = self._cues.observer_for(request).expectation(request.display.cues)
            return Response(str(round(low + expected * (high - low))))
        if not options:
            return Response(request.answer_format.guess(draw))
        guess = self.lapse / len(options)
        chances = tuple(guess + (1 - self.lapse) * chance for chance in self._chances(request))
        chosen = draw.choices(range(len(options)), chances)[0]
        return Response(options[chosen], chosen=chosen, probabilities=chances)
