"""Read the grid that a reply offers as its answer. The reader never sees the expected grid.

The answer is the last complete grid before the model starts a new turn of its own, leaving aside
inputs and demonstrations that it merely restates.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from puzzlebox.core.trials.grids.finder import Found, find_grids
from puzzlebox.core.trials.grids.grid import Grid

NEW_TURN = re.compile(
    r"\[inst\]|</s>|<\|(?:im_start|im_end|user|eot_id|end|endoftext)\|>|<start_of_turn>"
    r"|^(?:#+ ?(?:user|human|instruction)\b|(?:user|human) ?:)",
    re.MULTILINE,
)
INPUT = re.compile(r"input")
OUTPUT = re.compile(r"output|answer|result|solution|becomes|we get|gives|transformed|final|->|→")
ENDS_WITH_INPUT = re.compile(
    r"\b(?:to|given|consider|with|from|at|using) (?:\w+ ){0,3}input(?: \w+)?\W*$"
)
OUTPUT_FOR_INPUT = re.compile(
    r"(?:output|answer|result|solution|prediction)(?: \w+){0,2} (?:for|to|from|of) (?:\w+ ){0,4}input"
)
ANNOUNCING = re.compile(r"input(?: \w+)? (?:is|(?:would|should|will) be)(?: as follows)?\W*$")
NUMBERED = re.compile(
    r"(?:output|example|pair|train(?:ing)?|demonstration) ?#?(\d{1,3})|"
    r"(?:first|second|third|fourth) (?:\w+ )?(?:example|pair|input|output)"
)
STEP = re.compile(r"\W*step ?\d")
TEST = re.compile(r"\b(?:test|last|final)\b")


@dataclass(frozen=True)
class GridReading:
    grid: Grid | None
    problem: Literal["", "no_grid", "ragged"] = ""


def read_grid(
    reply: str, test_input: Grid, examples: Sequence[tuple[Grid, Grid]] = (), cut_off: bool = False
) -> GridReading:
    text = reply.lower().replace("\r\n", "\n")
    if turn := NEW_TURN.search(text):
        text, cut_off = text[: turn.start()], False
    answer: Found | None = None
    subject: Grid | None = test_input  # the input under discussion
    announced = False  # an answer called one is not displaced by the working shown after it
    position = 0
    for found in find_grids(text):
        lead = _lead_in(text[max(position, found.start - 300) : found.start])
        position = found.end
        is_known_input = found.grid == test_input or any(
            found.grid == given for given, _ in examples
        )
        if _is_input(lead, is_known_input):
            subject = found.grid
            continue
        about, subject = subject, test_input
        restated = about != test_input and any(about == shown for shown, _ in examples)
        invented = about != test_input and answer is not None and lead.strip() == "output:"
        demonstration = _is_numbered_example(found, lead, examples)
        incomplete = found.open_ended and (cut_off or (found.bracketed and found.grid is None))
        if restated or invented or demonstration or incomplete or _is_aside(found, lead, text):
            continue
        if not (announced and STEP.match(lead) and not OUTPUT.search(lead)):
            answer, announced = found, bool(OUTPUT.search(lead))
    if answer is None:
        return GridReading(None, "no_grid")
    return GridReading(answer.grid, "" if answer.grid else "ragged")


def _lead_in(before: str) -> str:
    """The sentence that introduces a grid."""
    lines = [
        line for line in before.split("\n") if re.search("[a-z>→]", line) and "```" not in line
    ]
    return re.split(r"[.!?] (?=\S)", lines[-1].replace("*", ""))[-1] if lines else ""


def _is_input(lead: str, is_known_input: bool) -> bool:
    if OUTPUT_FOR_INPUT.search(lead) and (not is_known_input or ANNOUNCING.search(lead)):
        return False
    return bool(INPUT.search(lead) and (not OUTPUT.search(lead) or ENDS_WITH_INPUT.search(lead)))


def _is_numbered_example(found: Found, lead: str, examples: Sequence[tuple[Grid, Grid]]) -> bool:
    label = NUMBERED.search(lead)
    if not label or TEST.search(lead):
        return False
    # Models often number their answer as if it were one more example.
    counts_on = label[1] and examples and int(label[1]) >= len(examples)
    return not counts_on or any(found.grid == shown for _, shown in examples)


def _is_aside(found: Found, lead: str, text: str) -> bool:
    """A single row is usually a number in the prose, unless it is announced or stands alone."""
    if found.grid is None or len(found.grid) > 1:
        return False
    alone = found.start < 20 and not lead and len(text) - found.end < 20
    announced = OUTPUT.search(lead) and not re.search(r"\b(?:row|column|line|pattern)\b", lead)
    return not (alone or announced)
