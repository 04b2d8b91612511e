"""What a trial shows: parts, each a text or a picture, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Text:
    text: str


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
    return [
        {"text": part.text} if isinstance(part, Text) else {"picture": part.sha256}
        for part in content
    ]


def read_content(parts: Sequence[Mapping[str, str]]) -> Content:
    return tuple(
        Text(part["text"]) if "text" in part else Picture(part["picture"]) for part in parts
    )
