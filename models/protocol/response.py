"""What a subject gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Stop = Literal["end", "length", "too_long", "refused", "filtered", "empty"]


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


def parted(reply: str, stop: Stop = "end", reasoning: str = "") -> Response:
    """A written reply, with its answer parted from any reasoning in <think> tags.

    An unclosed <think> is all reasoning, and some templates open it unseen. `reasoning` is what a
    server has already set apart.
    """
    thought, _, rest = reply.rpartition("</think>")
    answer, opened, unclosed = rest.partition("<think>")
    reasoning = reasoning or (thought.replace("<think>", "") + unclosed).strip()
    return Response(answer.strip(), stop, reasoning, raw=reply, still_reasoning=bool(opened))
