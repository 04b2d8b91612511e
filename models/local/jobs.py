"""What an engine is asked to do: score tokens that are given, or write new ones."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from puzzlebox.models.local.logits import Logits, Values, sample


@dataclass(eq=False, kw_only=True)
class Job(ABC):
    lane: int = 0  # jobs of one lane look for their beginnings among each other's tokens
    checkpoints: tuple[int, ...] = ()  # lengths that later paths are likely to share
    ends: Sequence[int] = ()  # the tokens that end the model's turn
    seconds: float = 0.0  # its share of the time that its batches took

    @property
    @abstractmethod
    def path(self) -> list[int]:
        """The tokens that are to be in the cache."""

    @property
    @abstractmethod
    def first_output(self) -> int:
        """It wants the logits of its path's tokens from this one on."""

    @property
    @abstractmethod
    def finished(self) -> bool: ...

    @abstractmethod
    def read(self, logits: Logits) -> None:
        """Take the next logits that it wants."""


@dataclass(eq=False)
class Continuation(Job):
    """Asks for the log-probability of tokens[start:], and then of an end if it is given `ends`."""

    tokens: list[int]
    start: int
    logprobs: list[float] = field(default_factory=list)

    @property
    def path(self) -> list[int]:
        return self.tokens if self.ends else self.tokens[:-1]

    @property
    def first_output(self) -> int:
        return self.start - 1

    @property
    def finished(self) -> bool:
        return self.start + len(self.logprobs) == len(self.tokens) + bool(self.ends)

    def read(self, logits: Logits) -> None:
        index = self.start + len(self.logprobs)
        if index < len(self.tokens):
            self.logprobs.append(logits.log_probability(self.tokens[index]))
        else:
            self.logprobs.append(logits.log_share(self.ends))


@dataclass(eq=False)
class Reply(Job):
    """Asks for up to `limit` tokens after `prompt`, drawn from a seeded stream of its own."""

    prompt: list[int]
    limit: int
    temperature: float
    top_p: float
    seed: int
    suppressed: Sequence[int] = ()  # tokens that are never written
    allowed: Sequence[list[int]] = ()  # if given, the reply is one of these
    until: Callable[[list[int]], bool] | None = None  # ends the reply early
    tokens: list[int] = field(default_factory=list)
    ended: bool = False
    share: float = 1.0  # of the model's probability, that keeping to `allowed` left it

    def __post_init__(self) -> None:
        self._draws = np.random.default_rng(self.seed)

    @property
    def path(self) -> list[int]:
        return self.prompt + self.tokens

    @property
    def first_output(self) -> int:
        return len(self.prompt) + len(self.tokens) - 1

    @property
    def finished(self) -> bool:
        return self.ended or len(self.tokens) >= self.limit

    @property
    def last_token(self) -> int:
        return (self.tokens or self.prompt)[-1]

    def read(self, logits: Logits) -> None:
        token = self._draw_allowed(logits) if self.allowed else self._draw_freely(logits.values)
        if token in self.ends:
            self.ended = True
            return
        self.tokens.append(token)
        is_whole = self.tokens in self.allowed and not self._next_allowed()
        self.ended = is_whole or bool(self.until and self.until(self.tokens))

    def _draw_freely(self, values: Values) -> int:
        if self.suppressed:
            values = values.copy()
            values[list(self.suppressed)] = -np.inf
        return sample(values, self.temperature, self.top_p, self._draws)

    def _draw_allowed(self, logits: Logits) -> int:
        tokens = sorted(
            self._next_allowed().union(self.ends if self.tokens in self.allowed else ())
        )
        self.share *= math.exp(logits.log_share(tokens))
        return tokens[sample(logits.values[tokens], self.temperature, self.top_p, self._draws)]

    def _next_allowed(self) -> set[int]:
        done = len(self.tokens)
        return {one[done] for one in self.allowed if one[:done] == self.tokens and one[done:]}
