"""The forms that a response can take: a choice, a rating, free text or a grid.

Each knows how to read a reply, store an answer, script one, and what chance is. A reader is never
told the right answer.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from random import Random
from typing import Any, ClassVar, Generic, Self, TypeVar

from puzzlebox.core.trials.choices.reader import read_choice
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.core.trials.grids.grid import Grid, as_grid, unpacked
from puzzlebox.core.trials.grids.reader import read_grid
from puzzlebox.core.trials.number_reader import read_number
from puzzlebox.core.trials.options import Option, word_option
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.answer_format import AnswerFormat
from puzzlebox.models.protocol.content import content_json, plain_text, read_content
from puzzlebox.models.protocol.response import Response

Answer = Option | float | str | Grid
A = TypeVar("A", bound=Answer)


class FormatKind(StrEnum):
    CHOICE = "choice"
    RATING = "rating"
    TEXT = "text"
    GRID = "grid"


class ResponseFormat(AnswerFormat, ABC, Generic[A]):
    kind: ClassVar[FormatKind]

    @abstractmethod
    def read(self, reply: str, cut_off: bool, prompt: str = "") -> A | None:
        """What a written reply answers, or None if that cannot be told."""

    @abstractmethod
    def script(self, answer: A) -> Response:
        """The response of a subject who gives this answer."""

    @abstractmethod
    def store(self, answer: A) -> str:
        """As the project file keeps it."""

    @abstractmethod
    def load(self, stored: str) -> A:
        """The reverse of `store`."""

    @staticmethod
    def exported(stored: str) -> float | str | Grid:
        """A stored answer as a table shows it."""
        return stored

    @cached_property
    def details(self) -> dict[str, Any]:
        """What `restore` needs beside the labels, as JSON can hold it."""
        return {}

    @classmethod
    def restore(cls, labels: Sequence[str], details: Mapping[str, Any]) -> Self:
        return cls(**details)

    def some_answers(self) -> Sequence[A]:
        """Different answers for a scripted subject to give, without knowing the right one."""
        return ()

    def is_right(self, answer: A, expected: A) -> bool:
        return answer == expected

    def position(self, answer: A) -> int | None:
        """Where among the options the answer stood, from 0, if there were any."""
        return None

    def concealed(self) -> AnswerFormat:
        """Without anything that a subject must not be told."""
        return self

    @property
    def possible_answers(self) -> int | None:
        """None where there is no end to them."""
        return None

    @property
    def chance(self) -> float | None:
        """The probability that a guess is any one answer."""
        return 1 / self.possible_answers if self.possible_answers else None


@dataclass(frozen=True)
class Choice(ResponseFormat[Option]):
    kind = FormatKind.CHOICE
    options: tuple[Option, ...]  # in the order shown
    # A word such as "bigger", for a question whose own words do not say which way it asks.
    asks_for: str = ""

    def __post_init__(self) -> None:
        if not self.options or len(set(self.labels)) < len(self.options):
            raise PuzzleboxError("A choice needs options, each with a label of its own.")

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(option.label for option in self.options)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(option.id for option in self.options)

    @cached_property
    def items(self) -> tuple[str, ...]:
        return tuple(plain_text(option.content) or option.label for option in self.options)

    def feature(self, name: str) -> tuple[float, ...]:
        return self._features.get(name, ())

    @cached_property
    def _features(self) -> dict[str, tuple[float, ...]]:
        return {
            name: tuple(option.features[name] for option in self.options)
            for name in self.options[0].features
            if all(name in option.features for option in self.options)
        }

    def guess(self, draw: Random) -> str:
        return draw.choice(self.labels)

    def read(self, reply: str, cut_off: bool, prompt: str = "") -> Option | None:
        label = read_choice(reply, self.labels, cut_off, prompt, self.asks_for)
        return None if label is None else self.load(label)

    def script(self, answer: Option) -> Response:
        return Response(answer.label, chosen=self.position(answer))

    def store(self, answer: Option) -> str:
        return answer.label

    def load(self, stored: str) -> Option:
        return self.options[self.labels.index(stored)]

    @cached_property
    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {}
        if self.ids != self.labels:
            details["ids"] = self.ids
        if self.asks_for:
            details["asks_for"] = self.asks_for
        if any(option.content for option in self.options):
            details["content"] = [content_json(option.content) for option in self.options]
        if any(option.features for option in self.options):
            details["features"] = [dict(option.features) for option in self.options]
        return details

    @classmethod
    def restore(cls, labels: Sequence[str], details: Mapping[str, Any]) -> Self:
        ids = details.get("ids", labels)
        contents = map(read_content, details.get("content", [[] for _ in labels]))
        features = details.get("features", [{} for _ in labels])
        return cls(tuple(map(Option, ids, labels, contents, features)), details.get("asks_for", ""))

    def some_answers(self) -> Sequence[Option]:
        return self.options

    def position(self, answer: Option) -> int:
        return self.labels.index(answer.label)

    def concealed(self) -> AnswerFormat:
        """An id such as “rich” would give the answer away."""
        return self if self.ids == self.labels else self._without_ids

    @cached_property
    def _without_ids(self) -> "Choice":
        return Choice(tuple(replace(option, id=option.label) for option in self.options))

    @property
    def possible_answers(self) -> int:
        return len(self.options)


@lru_cache(maxsize=1024)  # a session shows the same few pairs again and again
def choice_among(*words: str) -> Choice:
    return Choice(tuple(map(word_option, words)))


@dataclass(frozen=True)
class Rating(ResponseFormat[float]):
    """A number on a scale. Chance is that of guessing among its whole numbers."""

    kind = FormatKind.RATING
    low: int
    high: int

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise PuzzleboxError(f"A scale cannot run from {self.low} to {self.high}.")

    @property
    def scale(self) -> tuple[int, int]:
        return self.low, self.high

    def guess(self, draw: Random) -> str:
        return str(draw.randint(self.low, self.high))

    def read(self, reply: str, cut_off: bool, prompt: str = "") -> float | None:
        return read_number(reply, self.low, self.high, cut_off)

    def script(self, answer: float) -> Response:
        return Response(self.store(answer))

    def store(self, answer: float) -> str:
        return repr(float(answer)).removesuffix(".0")

    def load(self, stored: str) -> float:
        return float(stored)

    @staticmethod
    def exported(stored: str) -> float:
        return float(stored)

    @cached_property
    def details(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high}

    def some_answers(self) -> Sequence[float]:
        return self.high, self.low

    @property
    def possible_answers(self) -> int:
        return self.high - self.low + 1


@dataclass(frozen=True)
class FreeText(ResponseFormat[str]):
    """Whatever the subject writes, if it has finished writing it."""

    kind = FormatKind.TEXT

    def guess(self, draw: Random) -> str:
        return "I do not know."

    def read(self, reply: str, cut_off: bool, prompt: str = "") -> str | None:
        return None if cut_off else reply.strip() or None

    def script(self, answer: str) -> Response:
        return Response(answer)

    def store(self, answer: str) -> str:
        return answer

    def load(self, stored: str) -> str:
        return stored

    def some_answers(self) -> Sequence[str]:
        return "(The subject's reply.)", "(Another reply.)"

    def is_right(self, answer: str, expected: str) -> bool:
        """Capitals, spacing, quotation marks and a closing full stop make no difference."""

        def bare(text: str) -> str:
            return " ".join(text.casefold().split()).lstrip(" *\"'“‘").rstrip(" *\"'”’.!")

        return bare(answer) == bare(expected)


@dataclass(frozen=True)
class GridAnswer(ResponseFormat[Grid]):
    """The output grid of a puzzle."""

    kind = FormatKind.GRID
    given: Grid  # the test input
    examples: tuple[tuple[Grid, Grid], ...] = ()  # (input, output)

    def guess(self, draw: Random) -> str:
        """Among the colours that it sees."""
        cells = [cell for row in self.given for cell in row]
        return self.script(as_grid([draw.choice(cells) for _ in row] for row in self.given)).text

    def read(self, reply: str, cut_off: bool, prompt: str = "") -> Grid | None:
        return read_grid(reply, self.given, self.examples, cut_off).grid

    def script(self, answer: Grid) -> Response:
        return Response(ENCODINGS["digits"].write(answer))

    def store(self, answer: Grid) -> str:
        return json.dumps(answer, separators=(",", ":"))

    def load(self, stored: str) -> Grid:
        return self.exported(stored)

    @staticmethod
    def exported(stored: str) -> Grid:
        return as_grid(json.loads(stored))

    @cached_property
    def details(self) -> dict[str, Any]:
        write = ENCODINGS["packed"].write
        examples = [[write(grid) for grid in pair] for pair in self.examples]
        return {"given": write(self.given), "examples": examples}

    @classmethod
    def restore(cls, labels: Sequence[str], details: Mapping[str, Any]) -> Self:
        examples = tuple((unpacked(one), unpacked(other)) for one, other in details["examples"])
        return cls(unpacked(details["given"]), examples)


FORMATS: dict[FormatKind, type[ResponseFormat[Any]]] = {
    cls.kind: cls for cls in (Choice, Rating, FreeText, GridAnswer)
}
