"""Words such as bigger and smaller, and which way a question asks."""

import re
from typing import NamedTuple

from puzzlebox.resources import read_toml


class Direction(NamedTuple):
    scale: int
    more: bool


DIRECTIONS = {
    word: Direction(number, more)
    for number, poles in enumerate(read_toml("reply_words.toml")["scales"])
    for more, words in zip((True, False), poles, strict=True)
    for word in words.split()
}
# In "more likely" and "less heavy" the direction is not that of the first word.
COMPARATIVE = (
    rf"(?:\b(?:{'|'.join(filter(str.isalpha, DIRECTIONS))})\b"
    r"(?:(?<!more)(?<!most)(?<!less)(?<!least)|(?! (?!than\b|or\b)[a-z])))"
)
ASKING = re.compile(r"\?[^\w?]*$|^\W*(?:which|choose|pick|select|name)\b")
TWISTED = re.compile(
    r"\b(?:not|never|opposite|other|wrong|loses|next|second|more|most|less|least)\b|n't\b"
)
REVERSED = re.compile(r"\b(?:opposite|other one|wrong|incorrectly|lie)\b")


def direction_asked(prompt: str, declared: str = "") -> Direction | None:
    """That of the prompt's last question, if it is plain. With no question, the one declared."""
    sentences = re.split(r"(?<=[.!?])\s|\n", prompt[-2000:].lower())
    places = [n for n, sentence in enumerate(sentences) if ASKING.search(sentence)]
    if not places:
        return DIRECTIONS.get(declared)
    question, *afterwards = sentences[places[-1] :]
    if TWISTED.search(re.sub(COMPARATIVE, "", question)) or REVERSED.search(" ".join(afterwards)):
        return None
    found = {DIRECTIONS[word] for word in re.findall(rf"{COMPARATIVE}(?! than\b)", question)}
    return found.pop() if len(found) == 1 else None
