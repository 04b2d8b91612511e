"""What passes between the apparatus and a subject.

A `Request` has no field for the expected answer or the trial's factors. That is the Clever Hans
control: no subject can read a cue that it is never handed.
"""

import random
import re
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, TypeVar

from puzzlebox.models.base.errors import CancelledError
from puzzlebox.models.base.settings import Settings, setting

Key = TypeVar("Key")
Message = dict[str, str]
Cells = tuple[tuple[int, ...], ...]
Stop = Literal["end", "length", "too_long", "refused", "filtered", "empty"]


class Responding(Settings):
    """How a subject is asked for its responses."""

    responses: str = setting(
        "automatic",
        "Responses",
        "By probability, the likelier option is the choice. Freely, the model writes and its reply "
        "is read. Automatic uses probabilities for local models on choice trials.",
        choices={"automatic": "Automatic", "probability": "By probability", "free": "Free reply"},
        ours=True,
    )
    temperature: float = setting(
        0.0,
        "Temperature",
        "At 0 the model always gives its likeliest response. Higher values add chance.",
        limits=(0, 2),
    )
    max_tokens: int = setting(
        32,
        "Longest free reply",
        "A reply that reaches this length without an answer is recorded as cut off.",
        limits=(1, 100_000),
        unit="tokens",
    )
    answer_prefix: str = setting(
        "",
        "Start of the answer",
        "Words put in a local model's mouth, such as “The answer is”. Try this when the options "
        "hold little of its probability.",
        advanced=True,
    )
    top_p: float = setting(
        1.0,
        "Top-p",
        "Free replies draw from the likeliest tokens that together hold this much probability.",
        limits=(0.01, 1),
        advanced=True,
    )
    instructions_as: str = setting(
        "system",
        "Send instructions as",
        choices={"system": "A system message", "user": "The start of the first message"},
        advanced=True,
        ours=True,
    )


@dataclass(frozen=True, slots=True)
class Shown:
    """What a prompt shows, as structure, for simulated subjects, who cannot read."""

    premises: tuple[tuple[str, str], ...] = ()  # (greater, lesser), in the order stated
    mentions: tuple[str, ...] = ()  # items in the order in which the prompt names them
    left: tuple[str, ...] = ()  # the item written on the left of each premise
    ranking: tuple[str, ...] = ()  # the options as general knowledge ranks them, if it does
    sample: str = ""  # the stimulus that the choice is about
    marked: tuple[str, ...] = ()  # options that carry an incidental cue
    amounts: tuple[int, ...] = ()  # how many elements each option shows
    lengths: tuple[int, ...] = ()  # and in how many characters
    grid: Cells = ()  # a puzzle's test input
    examples: tuple[tuple[Cells, Cells], ...] = ()  # and its training pairs


@dataclass(frozen=True, slots=True)
class Exchange:
    """An earlier trial that is still in the subject's context."""

    prompt: str
    reply: str
    feedback: str = ""
    acknowledgement: str | None = None  # the subject's turn after feedback, if it has one
    options: tuple[str, ...] = ()
    choice: str | None = None
    rewarded: bool | None = None  # what the feedback said
    shown: Shown = Shown()

    @property
    def lesson(self) -> tuple[str, str] | None:
        """(winner, loser), where the feedback on a choice between two has revealed them."""
        if self.rewarded is None or self.choice is None or len(self.options) != 2:
            return None
        other = self.options[self.options[0] == self.choice]
        return (self.choice, other) if self.rewarded else (other, self.choice)


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    history: tuple[Exchange, ...]
    prompt: str
    options: tuple[str, ...]
    seed: int
    responding: Responding
    shown: Shown = Shown()
    # Sessions that advance together each have a lane, so that a model can keep a cache for each.
    lane: int = field(default=0, compare=False)

    @property
    def by_probability(self) -> bool:
        return bool(self.options) and self.responding.responses != "free"

    def messages(self) -> list[Message]:
        """The conversation. Roles alternate, since many chat templates insist on that."""
        turns = [(self.responding.instructions_as, self.instructions)] if self.instructions else []
        for past in self.history:
            turns += [("user", past.prompt), ("assistant", past.reply)]
            if past.feedback:
                turns.append(("user", past.feedback))
            if past.acknowledgement is not None:
                turns.append(("assistant", past.acknowledgement))
        turns.append(("user", self.prompt))
        messages: list[Message] = []
        for role, text in turns:
            if messages and messages[-1]["role"] == role:
                messages[-1]["content"] += "\n\n" + text
            else:
                messages.append({"role": role, "content": text})
        return messages


@dataclass(frozen=True, slots=True)
class Response:
    text: str
    stop: Stop = "end"
    reasoning: str = ""
    chosen: int | None = None  # the option's index, where no reading of the text is needed
    probabilities: tuple[float, ...] | None = None  # one per option, summing to 1
    option_share: float | None = None  # what the options held before they were normalised
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    seconds: float = 0.0
    details: Mapping[str, Any] = field(default_factory=dict)


def split_reasoning(text: str) -> tuple[str, str]:
    """(reasoning, answer). An unclosed <think> is all reasoning; some templates open it unseen."""
    thought, _, answer = text.rpartition("</think>")
    answer, _, unclosed = answer.partition("<think>")
    return (thought.replace("<think>", "") + unclosed).strip(), answer.strip()


@lru_cache(maxsize=1024)
def rough_tokens(text: str) -> int:
    """About how many tokens a text has, for when no tokenizer is at hand."""
    return len(re.findall(r" ?[A-Za-z]{1,6}|.", text, re.DOTALL))


def choose(probabilities: Sequence[float], temperature: float, seed: int) -> int:
    """The likeliest option, or at a temperature a draw. Ties are drawn, so favour no side."""
    best = max(probabilities)
    weights = [
        (p / best) ** (1 / temperature) if temperature else float(p == best) for p in probabilities
    ]
    return random.Random(seed).choices(range(len(weights)), weights)[0]


class Subject(ABC):
    """Answers requests. An answer depends on its request alone; caches only make it faster."""

    sessions_at_once = 1  # how many sessions the runner should advance together

    @abstractmethod
    def answer(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[tuple[int, Response]]:
        """Yield (index, response) as each is ready. Raise CancelledError soon after `stop`."""

    def serve(
        self, waiting: deque[tuple[Key, Request]], stop: threading.Event
    ) -> Iterator[tuple[Key, Response]]:
        """Empty a queue that the caller may add to after each response.

        What is waiting makes one batch, so that batches depend on the design and not on timing.
        """
        while waiting:
            if stop.is_set():
                raise CancelledError
            keys, requests = zip(*waiting, strict=True)
            waiting.clear()
            yield from ((keys[index], response) for index, response in self.answer(requests, stop))

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """What a Methods section says of the subject. It may not change within a run."""

    def conditions(self) -> dict[str, Any]:
        """How it is running this time: devices, threads and the like."""
        return {}

    def check(self, longest: Request, must_fit: bool, stop: threading.Event) -> None:  # noqa: B027 - optional
        """Before a run: raise PuzzleboxError if requests like this one cannot be answered."""

    def close(self) -> None:  # noqa: B027 - optional
        """Free memory and connections."""
