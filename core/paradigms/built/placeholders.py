"""Placeholders in a built design's texts. They name roles and columns, which may have any name."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

BRACED = re.compile(r"\{([^{}\n]+)\}")
LIKE_A_NAME = re.compile(r"[\w +-]+")  # other braces, as in JSON, are just text
OPTIONS = "options"
CHOSEN = "chosen"
RIGHT_ANSWER = "right answer"


@lru_cache(maxsize=4096)
def names_in(text: str) -> tuple[str, ...]:
    return tuple(BRACED.findall(text))


def filled(text: str, value_of: Callable[[str], str | None]) -> str:
    """In one pass, so that a value containing braces stays text."""

    def value(match: re.Match[str]) -> str:
        found = value_of(match[1])
        return match[0] if found is None else found

    return BRACED.sub(value, text)


def unknown(text: str, known: Collection[str]) -> list[str]:
    return [name for name in names_in(text) if name not in known and LIKE_A_NAME.fullmatch(name)]
