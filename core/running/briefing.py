"""What a person is told, in place of the instructions that a model gets."""

import re
from collections.abc import Collection

from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.models.base.settings import fill

# Only sentences that are known to say nothing of the task. A lab's own may well do so.
FOR_MODELS = re.compile(
    r"Reply with (one of the (two )?\w+|one letter|your answer|(its|the) number|\w or \w"
    r"|the name of one element) and nothing else\.?"
    r"|When you are given feedback, reply: \[Next trial\]"
    r"|End your reply with the output grid[^.]*\."
)
HOW_TO_ANSWER = {
    FormatKind.CHOICE: "To choose, click an option, or press the number or letter beside it.",
    FormatKind.RATING: "When you are asked for a number, type it and press Enter.",
    FormatKind.TEXT: "When you are asked for words, type them and press Enter.",
    FormatKind.GRID: "Click an example to see it larger. To draw the output, pick a colour and "
    "click its cells, and then press “This is my answer”.",
}


def briefing(template: str, for_models: str, formats: Collection[FormatKind]) -> str:
    task = re.sub(" +", " ", FOR_MODELS.sub("", for_models)).strip()
    how = " ".join(text for kind, text in HOW_TO_ANSWER.items() if kind in formats)
    return "\n\n".join(filter(None, [fill(template, instructions=task).strip(), how]))
