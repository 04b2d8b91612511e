"""Rescorla and Wagner's (1972) rule over cues: those shown together share one error of prediction."""

import math
from collections import defaultdict
from collections.abc import Sequence

from puzzlebox.core.strategies.observer import Observer
from puzzlebox.models.protocol.display import Pairing
from puzzlebox.models.protocol.history import Exchange

NO_CHOICE = ""  # in place of an item, for a reward that needs none


class CueLearner(Observer):
    def __init__(self, rate: float, sharpness: float) -> None:
        self._rate = rate
        self._sharpness = sharpness
        self._strengths: dict[tuple[str, str], float] = defaultdict(float)  # (cue, item chosen)

    @property
    def has_learned(self) -> bool:
        return any(self._strengths.values())

    def expectation(self, cues: Sequence[str], item: str = NO_CHOICE) -> float:
        """Of a reward, from 0 to 1."""
        return min(max(self._sum(cues, item), 0), 1)

    def chances(self, cues: Sequence[str], items: Sequence[str]) -> list[float]:
        """An item that was itself a cue starts with what it came to predict."""
        values = (self._sum(cues, item) + self._sum([item], NO_CHOICE) for item in items)
        weights = [math.exp(self._sharpness * min(max(value, 0), 1)) for value in values]
        return [weight / sum(weights) for weight in weights]

    def experience(self, past: Exchange) -> None:
        if past.reinforced is not None:
            self._learn(past.display.cues, past.chosen_item or NO_CHOICE, past.reinforced)

    def watch(self, pairing: Pairing) -> None:
        self._learn(pairing.cues, NO_CHOICE, pairing.rewarded)

    def be_told(self, premise: Exchange) -> None:
        """Statements of rank mean nothing to it."""

    def _sum(self, cues: Sequence[str], item: str) -> float:
        return sum(self._strengths[cue, item] for cue in dict.fromkeys(cues or [""]))

    def _learn(self, cues: Sequence[str], item: str, rewarded: bool) -> None:
        present = dict.fromkeys(cues or [""])
        error = rewarded - self._sum(cues, item)
        for cue in present:
            self._strengths[cue, item] += min(self._rate, 1 / len(present)) * error
