"""What a trial shows: parts, each a text or a picture, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    own_screen: bool = False  # a person sees it by itself, and then it is taken away


@dataclass(frozen=True, slots=True)
class Picture:
    sha256: str  # of its file


Content = tuple[Text | Picture, ...]


def text_content(text: str) -> Content:
    return (Text(text),)


def plain_text(content: Content) -> str:
    """For tables and transcripts, with each picture named in its place."""
    return "".join([_plain_part(part) for part in content])


def _plain_part(part: Text | Picture) -> str:
    return part.text if isinstance(part, Text) else f"[picture {part.sha256[:12]}]"


def has_pictures(content: Content) -> bool:
    return any(isinstance(part, Picture) for part in content)


def content_json(content: Content) -> list[dict[str, str]]:
    return [_part_json(part) for part in content]


def _part_json(part: Text | Picture) -> dict[str, str]:
    if isinstance(part, Picture):
        return {"picture": part.sha256}
    return {"screen" if part.own_screen else "text": part.text}


def read_content(parts: Sequence[Mapping[str, str]]) -> Content:
    return tuple(map(_read_part, parts))


def _read_part(part: Mapping[str, str]) -> Text | Picture:
    if "picture" in part:
        return Picture(part["picture"])
    return Text(part["screen"], own_screen=True) if "screen" in part else Text(part["text"])
