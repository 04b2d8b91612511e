"""The learners that animals' transitive inference is compared with, each written from its equations.

A setting may be an array of candidates, which lets one pass over a session fit them all. So values
are replaced and never changed in place, and choices between them go through numpy.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from random import Random
from typing import ClassVar

import numpy as np

from puzzlebox.core.strategies.observer import Observer, Quantity
from puzzlebox.models.protocol.history import Exchange

TINY = 1e-12
EDGES = np.linspace(0, 1, 41)


def parameter(default: float, title: str, high: float = 1.0, low: float = 0.0) -> Quantity:
    return field(default=default, metadata={"title": title, "limits": (low, high)})


def logistic(x: Quantity) -> Quantity:
    return 0.5 + 0.5 * np.tanh(x / 2)


@dataclass
class Learner(Observer):
    title: ClassVar[str]
    about: ClassVar[str]
    source: ClassVar[str]

    def __post_init__(self) -> None:
        self.v: dict[Hashable, Quantity] = defaultdict(self.start)

    def start(self) -> Quantity:
        """The value of an item not yet met."""
        return 0.0

    def experience(self, past: Exchange) -> None:
        if past.lesson:
            self.learn(*past.lesson, bool(past.reinforced))

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        raise NotImplementedError

    def chance(self, x: str, y: str) -> Quantity:
        """The probability of choosing x over y."""
        raise NotImplementedError


@dataclass
class BushMosteller(Learner):
    title = "Bush-Mosteller"
    about = "The chosen item's value moves toward its outcome."
    source = "Couvillon and Bitterman (1992), from second-hand equations"
    rate: Quantity = parameter(0.125, "Learning rate")
    initial: Quantity = parameter(0.1, "Starting value", low=0.01)

    def start(self) -> Quantity:
        return self.initial

    def cues(self, item: str, other: str) -> list[Hashable]:
        return [item]

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        for cue in self.cues(winner, loser) if rewarded else self.cues(loser, winner):
            self.v[cue] = self.v[cue] + self.rate * (rewarded - self.v[cue])

    def strength(self, item: str, other: str) -> Quantity:
        return self.v[item]

    def lead(self, x: str, y: str) -> Quantity:
        """From -1 to 1."""
        own, rival = self.strength(x, y), self.strength(y, x)
        return (own - rival) / (own + rival + TINY)

    def chance(self, x: str, y: str) -> Quantity:
        lead = self.lead(x, y)
        return np.clip(0.5 + 0.883 * np.sign(lead) * abs(lead) ** 0.75, 0, 1)


@dataclass
class RescorlaWagner(BushMosteller):
    title = "Rescorla-Wagner"
    about = (
        "The chosen item's value moves toward its outcome, and choice is logistic in relative value. "
        "In a built design, cues share one error of prediction, and it rates what they predict."
    )
    source = "Wynne (1995), from second-hand equations and without his shared cue"
    sharpness: Quantity = parameter(10.0, "Sharpness of choice", 20)

    def chance(self, x: str, y: str) -> Quantity:
        return logistic(self.sharpness * self.lead(x, y))


@dataclass
class Configural(RescorlaWagner):
    title = "Configural"
    about = "Rescorla-Wagner, with a further value for each item within each pair."
    source = "Wynne (1995), from second-hand equations"
    weight: Quantity = parameter(1.0, "Weight of the pair's own value", 4)

    def cues(self, item: str, other: str) -> list[Hashable]:
        return [item, (item, other)]

    def strength(self, item: str, other: str) -> Quantity:
        if (item, other) not in self.v and (other, item) not in self.v:
            return self.v[item]
        return self.v[item] + self.weight * self.v[item, other]


@dataclass
class SiemannDelius(Learner):
    title = "Siemann-Delius"
    about = "Outcomes multiply the chosen item's own value and its value within the pair."
    source = "Siemann and Delius (1998), from second-hand equations, updating the sampled choice"
    gain: Quantity = parameter(0.5, "Step after reward")
    loss: Quantity = parameter(0.5, "Step after an error", 0.99)
    elemental: Quantity = parameter(0.5, "Share that goes to the item itself")

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        pair, step = ((winner, loser), self.gain) if rewarded else ((loser, winner), -self.loss)
        for cue, share in ((pair[0], self.elemental), (pair, 1 - self.elemental)):
            self.v[cue] = self.v[cue] + np.log1p(
                step * share
            )  # as logarithms, which cannot overflow

    def chance(self, x: str, y: str) -> Quantity:
        return logistic(self.v[x] + self.v[x, y] - self.v[y] - self.v[y, x])


@dataclass
class Softmax(Learner):
    sharpness: Quantity = parameter(10.0, "Sharpness of choice", 20)

    def chance(self, x: str, y: str) -> Quantity:
        return logistic(self.sharpness * (self.v[x] - self.v[y]))


@dataclass
class StaticTransfer(Softmax):
    title = "Value transfer, static"
    about = "An item is worth its own rewards plus a share of the item that beats it."
    source = "von Fersen et al. (1991), from a second-hand account, with our choice rule"
    transfer: Quantity = parameter(0.3, "Share transferred", 0.5)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.beaten_by: dict[str, str] = {}
        self.winners: set[str] = set()

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        if self.beaten_by.get(loser) == winner:
            return
        self.beaten_by[loser] = winner
        self.winners.add(winner)
        for item in self.winners | set(self.beaten_by):
            above, value = item, 0.0
            for step in range(16):  # a circle has no top, but its shares dwindle
                own = (above in self.winners) * (1 + (above not in self.beaten_by))
                value = value + own * self.transfer**step
                if not (above := self.beaten_by.get(above, "")):
                    break
            self.v[item] = value


@dataclass
class ValueTransfer(Softmax):
    title = "Value transfer"
    about = "On every trial the loser gains a share of the winner's value."
    source = "Kumaran et al. (2016), from a second-hand account"
    sharpness: Quantity = parameter(5.0, "Sharpness of choice", 20)
    rate: Quantity = parameter(0.2, "Learning rate")
    transfer: Quantity = parameter(0.2, "Share transferred")

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        high, low = self.v[winner], self.v[loser]
        self.v[winner] = high + self.rate * (1 - high)
        self.v[loser] = low + self.rate * (-1 - low) + self.transfer * high


@dataclass
class QLearning(Softmax):
    title = "Q-learning"
    about = "Both items' values move toward their outcomes."
    source = "Settings from Jensen et al. (2015); the update rule is our reading"
    rate: Quantity = parameter(0.03, "Learning rate")

    def start(self) -> Quantity:
        return 0.5

    def update(self, item: str, outcome: int) -> None:
        self.v[item] = self.v[item] + self.rate * (outcome - self.v[item])

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        self.update(winner, 1)
        self.update(loser, 0)


@dataclass
class ChosenQ(QLearning):
    title = "Q-learning, chosen only"
    about = "Only the chosen item's value moves toward its outcome."
    source = "Our variant of Q-learning"
    rate: Quantity = parameter(0.2, "Learning rate")

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        self.update(winner if rewarded else loser, rewarded)


@dataclass
class AsymmetricQ(Softmax):
    title = "Asymmetric Q-learning"
    about = "Winners and losers are learned about at different rates, and less when far apart."
    source = "After Ciranka et al. (2022), from a second-hand account"
    gain: Quantity = parameter(0.2, "Learning rate for winners")
    loss: Quantity = parameter(0.0, "Learning rate for losers")
    spacing: Quantity = parameter(4.0, "Weight of the difference", 8)

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        high, low = self.v[winner], self.v[loser]
        gap = self.spacing * (high - low)
        self.v[winner] = np.minimum(high + self.gain * np.maximum(1 - gap - high, 0), 1 / TINY)
        self.v[loser] = np.maximum(low + self.loss * np.minimum(gap - 1 - low, 0), -1 / TINY)


@dataclass
class Elo(Learner):
    title = "Elo"
    about = "The winner takes points from the loser, more when the result is a surprise."
    source = "Elo's rating rule, from a second-hand account"
    rate: Quantity = parameter(1.0, "Learning rate", 5)

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        step = self.rate * self.chance(loser, winner)
        self.v[winner], self.v[loser] = self.v[winner] + step, self.v[loser] - step

    def chance(self, x: str, y: str) -> Quantity:
        return logistic(self.v[x] - self.v[y])


@dataclass
class Betasort(Learner):
    title = "Betasort"
    about = "Keeps each item's place on a line, with its uncertainty, and moves absent items too."
    source = "Jensen et al. (2015), with its published settings"
    noise: Quantity = parameter(0.05, "Share of random choices")
    recall: Quantity = parameter(0.95, "Recall", low=0.5)

    def __post_init__(self) -> None:
        self.rows: dict[str, int] = {}
        self._known: dict[str, Quantity] = {}
        # Evidence that an item is high and low, and its rewarded and unrewarded trials.
        self.state = np.zeros((4, 0, *np.shape(self.recall)))

    def _row(self, item: str) -> int:
        if item not in self.rows:
            self.rows[item] = len(self.rows)
            self.state = np.insert(self.state, self.rows[item], 0, axis=1)
        return self.rows[item]

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        self._known.clear()
        won, lost = self._row(winner), self._row(loser)
        upper, lower, rewards, errors = self.state
        for row in (won, lost):
            self.state[2:, row] *= self.recall
            self.state[3 - rewarded, row] += 1
        expected = rewards / (rewards + errors + TINY)
        self.state[:2] *= self.recall * (expected / (expected + 1) + 0.5)
        place = (upper + TINY) / (upper + lower + 2 * TINY)
        up, down = place, 1 - place
        if not rewarded:
            between = (place[lost] < place) & (place < place[won])
            below, above = place < place[won], place > place[lost]
            up, down = np.where(between, up, ~below & above), np.where(between, down, below)
            up[won], down[won], up[lost], down[lost] = 1, 0, 0, 1
        upper += up
        lower += down

    def _cumulative(self, item: str) -> Quantity:
        """Of the item's place. It is slow to work out, and probes ask for it again and again."""
        from scipy.special import betainc

        if item not in self._known:
            row, edges = self._row(item), EDGES.reshape(-1, *[1] * np.ndim(self.recall))
            self._known[item] = betainc(*self.state[:2, row] + 1, edges)
        return self._known[item]

    def chance(self, x: str, y: str) -> Quantity:
        own, rival = self._cumulative(x), self._cumulative(y)
        higher = (np.diff(own, axis=0) * (rival[1:] + rival[:-1]) / 2).sum(axis=0)
        return self.noise / 2 + (1 - self.noise) * higher


@dataclass
class RuleStack(Learner):
    title = "Rule stack"
    about = (
        "Follows a random stack of “select” and “avoid” rules that fits the pairs taught so far."
    )
    source = "After Harris and McGonigle (1994), unchecked; it does not model learning"
    noise: Quantity = parameter(0.05, "Share of random choices")

    def __post_init__(self) -> None:
        self.pairs: dict[frozenset[str], tuple[str, str]] = {}
        self.stack: list[tuple[str, bool]] | None = None

    def learn(self, winner: str, loser: str, rewarded: bool) -> None:
        if self.pairs.get(pair := frozenset((winner, loser))) != (winner, loser):
            self.pairs[pair], self.stack = (winner, loser), None

    def _draw_stack(self) -> list[tuple[str, bool]]:
        left, stack = list(self.pairs.values()), []
        draw = Random(str(left))
        while left:
            won, lost = ({pair[side] for pair in left} for side in (0, 1))
            fitting = [(item, item in won) for item in sorted(won ^ lost)]
            stack.append(draw.choice(fitting or [(item, True) for item in sorted(won)]))
            left = [pair for pair in left if stack[-1][0] not in pair]
        return stack

    def chance(self, x: str, y: str) -> Quantity:
        self.stack = self.stack or self._draw_stack()
        takes = next(((i == x) == select for i, select in self.stack if i in (x, y)), 0.5)
        return self.noise / 2 + (1 - self.noise) * takes


LEARNERS: dict[str, type[Learner]] = {
    "bush-mosteller": BushMosteller,
    "rescorla-wagner": RescorlaWagner,
    "configural": Configural,
    "siemann-delius": SiemannDelius,
    "value-transfer": ValueTransfer,
    "value-transfer-static": StaticTransfer,
    "q-learning": QLearning,
    "q-chosen": ChosenQ,
    "q-asymmetric": AsymmetricQ,
    "elo": Elo,
    "betasort": Betasort,
    "rule-stack": RuleStack,
}
