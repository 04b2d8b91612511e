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
ASKING = re.compile(r"\?\W*$|^\W*(?:which|choose|pick|select|name)\b")
TWISTED = re.compile(r"\b(?:not|never|opposite|other|wrong|second|more|most|less|least)\b|n't\b")


def direction_asked(prompt: str, declared: str = "") -> Direction | None:
    """That of the prompt's last question, if it is plain. With no such words, the one declared."""
    sentences = re.split(r"(?<=[.!?])\s|\n", prompt[-2000:].lower())
    questions = [sentence for sentence in sentences if ASKING.search(sentence)]
    question = questions[-1] if questions else ""
    words = re.findall(rf"{COMPARATIVE}(?! than\b)", question)
    if TWISTED.search(re.sub(COMPARATIVE, "", question)):
        return None
    found = {DIRECTIONS[word] for word in words}
    if not found:
        return DIRECTIONS.get(declared)
    return found.pop() if len(found) == 1 else None
