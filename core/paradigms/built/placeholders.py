"""Placeholders in a built design's texts. They name roles and columns, which may have any name."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from puzzlebox.core.paradigms.picture_choices import item_of
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.models.protocol.content import Content, Piece, joined, stripped

BRACED = re.compile(r"\{([^{}\n]+)\}")
LIKE_A_NAME = re.compile(r"[\w +-]+")  # other braces, as in JSON, are just text
OPTIONS = "options"
CHOSEN = "chosen"
RIGHT_ANSWER = "right answer"
Item = str | PictureEntry  # what fills a placeholder
ValueOf = Callable[[str], Item | None]  # a role's item, or a cell of the trial's row


@lru_cache(maxsize=4096)
def names_in(text: str) -> tuple[str, ...]:
    return tuple(BRACED.findall(text))


def as_text(item: Item) -> str:
    """A picture is marked by its SHA-256, and never by its name."""
    return item if isinstance(item, str) else item_of(item)


def filled(text: str, value_of: ValueOf) -> str:
    """In one pass, so that a value containing braces stays text."""

    def value(match: re.Match[str]) -> str:
        found = value_of(match[1])
        return match[0] if found is None else as_text(found)

    return BRACED.sub(value, text)


def shown(text: str, value_of: ValueOf, options: Piece | None = None) -> Content:
    """Filled for a subject, with pictures in their places and no white space at its ends."""

    def value(name: str) -> Piece:
        found = value_of(name)
        if found is None:
            return options if name == OPTIONS and options is not None else f"{{{name}}}"
        return found if isinstance(found, str) else found.picture

    pieces = BRACED.split(text)  # text, name, text, ... text
    return stripped(joined(value(one) if n % 2 else one for n, one in enumerate(pieces)))


def unknown(text: str, known: Collection[str]) -> list[str]:
    return [name for name in names_in(text) if name not in known and LIKE_A_NAME.fullmatch(name)]
