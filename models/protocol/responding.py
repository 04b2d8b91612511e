"""The settings for how a subject responds."""

from typing import Literal

from puzzlebox.models.base.settings import Settings, setting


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
    thinking: str = setting(
        "automatic",
        "Thinking",
        "Whether a model that can reason before it answers does so. Its reasoning is kept, but is "
        "never scored or shown to it again. Automatic is off, except on ARC tasks.",
        choices={"automatic": "Automatic", "off": "Off", "on": "On", "model": "Left to the model"},
    )
    thinking_budget: int = setting(
        1024,
        "Longest thought",
        "At this length the thought is ended for the model, and it answers.",
        limits=(16, 100_000),
        unit="tokens",
        shown_if=("thinking", "on"),
    )
    practice: bool = setting(
        False,
        "Two practice turns on the format",
        "Each conversation opens with two unrelated choices, answered with just the option.",
    )
    constrained: bool = setting(
        False,
        "Keep free replies to the options",
        "On a choice, the model can write nothing but one of the options.",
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
    # Runs that began in format 1 of the project file are edition 1, and go on as they began: one
    # spelling of each option is scored, every date has one form, and no token is suppressed.
    edition: Literal[1, 2] = 2

    @property
    def enable_thinking(self) -> bool | None:
        """What a chat template is told, if anything."""
        return None if self.thinking == "model" else self.thinking == "on"

    @property
    def is_steered(self) -> bool:
        """Whether a model's choice is scored, started for it, or kept to the options."""
        return (
            self.responses == "probability" or bool(self.answer_prefix.strip()) or self.constrained
        )

    @property
    def thought_tokens(self) -> int:
        """What a turn may take on top of its reply."""
        return self.thinking_budget if self.thinking == "on" else 0

    def started(self, answer: str) -> str:
        """The answer after the words that start it."""
        return f"{self.answer_prefix.strip()} {answer}".lstrip()
