"""What a subject gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Stop = Literal["end", "length", "too_long", "refused", "filtered", "empty"]
LOW_SHARE = 0.5  # options that hold less of a model's probability say little of what it would do


@dataclass(frozen=True, slots=True)
class Response:
    text: str  # the answer alone, which is what is scored and what stays in the history
    stop: Stop = "end"
    reasoning: str = ""
    raw: str | None = None  # the reply as it was written, if that is more than `text`
    still_reasoning: bool = False  # whether it ended inside its reasoning
    chosen: int | None = None  # the option's index, where no reading of the text is needed
    probabilities: tuple[float, ...] | None = None  # one per option, summing to 1
    option_share: float | None = None  # what the options held before they were normalised
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    seconds: float = 0.0
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def reply(self) -> str:
        """Everything that was written."""
        return self.text if self.raw is None else self.raw
