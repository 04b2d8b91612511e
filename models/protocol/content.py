"""What a trial shows: parts, each a text or a picture, in order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import PLACEHOLDER


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    own_screen: bool = False  # it ends a screen, which a person sees by itself and then loses


@dataclass(frozen=True, slots=True)
class Picture:
    """It has no name, so that no subject can be cued by one."""

    sha256: str  # of its file, or else of its drawing
    drawing: str = ""  # for one that has no file: what to draw, as JSON


Content = tuple[Text | Picture, ...]
Piece = str | Picture | Content
PictureFiles = Callable[[Picture], bytes]  # gives a PNG or JPEG file that holds only pixels


def no_files(picture: Picture) -> bytes:
    """For a subject that has not been told where the pictures are."""
    raise PuzzleboxError("This subject was shown a picture without being prepared for one.")


def text_content(text: str) -> Content:
    return (Text(text),)


def joined(pieces: Iterable[Piece], between: str = "") -> Content:
    """Neighbouring texts become one, so content without a picture is a single text."""
    parts: list[Text | Picture] = []
    texts: list[str] = []
    for number, piece in enumerate(pieces):
        if number:
            texts.append(between)
        for part in piece if isinstance(piece, tuple) else (piece,):
            if isinstance(part, Picture):
                parts += [Text("".join(texts)), part] if any(texts) else [part]
                texts = []
            else:
                texts.append(part if isinstance(part, str) else part.text)
    return (*parts, Text("".join(texts))) if any(texts) or not parts else tuple(parts)


def stripped(content: Content) -> Content:
    """Without white space at either end."""
    parts = list(content)
    if isinstance(parts[0], Text):
        parts[0] = Text(parts[0].text.lstrip())
    if isinstance(parts[-1], Text):
        parts[-1] = Text(parts[-1].text.rstrip())
    return joined([tuple(parts)])


def fill_content(template: str, **values: Piece) -> Content:
    """Like `fill`, for values that may be pictures."""
    pieces = PLACEHOLDER.split(template)  # text, name, text, ... text
    return joined(values.get(one, f"{{{one}}}") if n % 2 else one for n, one in enumerate(pieces))


def plain_text(content: Content) -> str:
    """For tables, with each picture marked in its place."""
    return "".join([_plain_part(part) for part in content])


def _plain_part(part: Text | Picture) -> str:
    return part.text if isinstance(part, Text) else f"[picture {part.sha256[:12]}]"


def pictures_in(content: Content) -> list[Picture]:
    return [part for part in content if isinstance(part, Picture)]


def screens_of(content: Content) -> list[Content]:
    """The last is the question itself."""
    screens: list[Content] = []
    start = 0
    for end, part in enumerate(content, 1):
        if isinstance(part, Text) and part.own_screen:
            screens.append(content[start:end])
            start = end
    return [*screens, content[start:]]


def content_json(content: Content) -> list[dict[str, str]]:
    return [_part_json(part) for part in content]


def _part_json(part: Text | Picture) -> dict[str, str]:
    if isinstance(part, Text):
        return {"screen" if part.own_screen else "text": part.text}
    if part.drawing:
        return {"picture": part.sha256, "drawing": part.drawing}
    return {"picture": part.sha256}


def read_content(parts: Sequence[Mapping[str, str]]) -> Content:
    return tuple(map(_read_part, parts))


def _read_part(part: Mapping[str, str]) -> Text | Picture:
    if "picture" in part:
        return Picture(part["picture"], part.get("drawing", ""))
    return Text(part["screen"], own_screen=True) if "screen" in part else Text(part["text"])
