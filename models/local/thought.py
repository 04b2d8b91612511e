"""A model's thought: when it has ended, and what it was."""

from dataclasses import dataclass

from puzzlebox.models.local.turns import Turn
from puzzlebox.models.protocol.reasoning import ReasoningFormat, format_of

OPENS_WITHIN = 12  # tokens. A model that has opened no thought by then is not thinking
LONGEST_MARK = 24  # tokens


@dataclass(frozen=True)
class Thought:
    marks: ReasoningFormat
    opening: str  # as the model wrote it; empty if the template did
    text: str
    tokens: int
    cut_off: bool


def marks_in(turn: Turn, written: str) -> ReasoningFormat | None:
    return turn.marks or format_of(written)


def read_thought(turn: Turn, written: str, tokens: int, at_limit: bool) -> Thought | None:
    """None if the model did not think."""
    marks = marks_in(turn, written)
    if marks is None or not (turn.opened or marks.opening in written):
        return None
    start = 0 if turn.opened else written.index(marks.opening) + len(marks.opening)
    text, closed, _ = written[start:].partition(marks.closing)
    return Thought(
        marks, written[:start], text.removesuffix(marks.before), tokens, at_limit and not closed
    )
