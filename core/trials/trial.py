"""A trial, and the blocks in which a procedure gives them."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from puzzlebox.core.trials.contingency import Contingency
from puzzlebox.core.trials.formats import Answer, Choice, ResponseFormat
from puzzlebox.core.trials.outcome import Outcome
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.protocol.content import Content, plain_text, text_content
from puzzlebox.models.protocol.display import NO_DISPLAY, Display


class Phase(StrEnum):
    TRAINING = "training"
    CORRECTION = "correction"  # a training trial, repeated after an error
    BASELINE = "baseline"  # a probe before any training
    INTERIM = "interim"  # a probe between phases of training
    PROBE = "probe"
    TEST = "test"  # a problem that stands alone
    THOUGHT = "thought"  # a step on the way to an answer, as in a tree of thoughts
    EXAMPLE = "example"  # a problem whose solution the subject had been shown


UNSCORED = (Phase.THOUGHT, Phase.EXAMPLE)  # recorded and exported, but in no analysis


@dataclass(frozen=True, slots=True)
class Trial:
    phase: Phase
    content: Content
    response_format: ResponseFormat[Any]
    expected: Answer | None = None  # the right answer, if there is one
    variables: Mapping[str, Value] = field(default_factory=dict)
    contingency: Contingency | None = None
    display: Display = NO_DISPLAY
    max_tokens: int | None = None  # a tighter limit on the reply than the experiment's
    # Whether it has the trial before it in view, though that one does not stay in the history.
    continues: bool = False

    @property
    def prompt(self) -> str:
        return plain_text(self.content)

    @property
    def right_position(self) -> int | None:
        """Where the right option stands, from 0, in a choice that has one."""
        return None if self.expected is None else self.response_format.position(self.expected)

    def followed_by(self, contingency: Contingency) -> "Trial":
        """Spelled out, since `replace` would take a twentieth of a simulated subject's time."""
        return Trial(
            self.phase,
            self.content,
            self.response_format,
            self.expected,
            self.variables,
            contingency,
            self.display,
            self.max_tokens,
            self.continues,
        )

    def with_variables(self, **more: Value) -> "Trial":
        return replace(self, variables={**self.variables, **more})


def choice_trial(
    phase: Phase,
    prompt: str,
    choice: Choice,
    right: int,
    variables: Mapping[str, Value],
    display: Display = NO_DISPLAY,
) -> Trial:
    """A choice in text, with the right option at the position `right` (0 is first)."""
    return Trial(
        phase, text_content(prompt), choice, choice.options[right], variables, None, display
    )


@dataclass(frozen=True, slots=True)
class Block:
    """Trials that all start from the same history. A `kept` block of one joins that history."""

    trials: list[Trial]
    kept: bool = False


# Yields blocks, and is sent the outcomes of each.
Procedure = Generator[Block, list[Outcome], None]
