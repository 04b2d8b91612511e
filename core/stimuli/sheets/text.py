"""From bytes to text."""

import codecs
from typing import NamedTuple

from puzzlebox.models.base.errors import PuzzleboxError

ENCODINGS = {  # those that the window offers, by Python's names
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
END_OF_FILE = b"\x1a"  # which DOS programs add


class Decoded(NamedTuple):
    text: str
    encoding: str  # by Python's name

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith(("utf", "ascii"))


class EncodingError(PuzzleboxError):
    """Another encoding may do."""


def encoding_title(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding.upper())


def decode(data: bytes, name: str, encoding: str = "") -> Decoded:
    import chardet  # slow to import

    data = data.rstrip(END_OF_FILE)
    chosen = (
        encoding
        or (
            chardet.detect(
                data,
                encoding_era=chardet.EncodingEra.MODERN_WEB,
                max_bytes=len(data) + 1,
            )["encoding"]
        )
    )
    if not chosen:
        raise EncodingError(f"{name} is not a text file. Save it as CSV UTF-8 and try again.")
    try:
        text = data.decode(chosen)
    except LookupError:
        raise EncodingError(
            f"There is no encoding called “{chosen}”. Usual ones are: {', '.join(ENCODINGS)}."
        ) from None
    except UnicodeError:
        raise EncodingError(
            f"{name} cannot be read as {encoding_title(chosen)}. Choose another encoding, or save "
            "it as CSV UTF-8."
        ) from None
    if "\0" in text:
        raise EncodingError(f"{name} is not a text file. Save it as CSV UTF-8 and try again.")
    return Decoded(_unfenced(text.lstrip("\ufeff")), codecs.lookup(chosen).name)


def _unfenced(text: str) -> str:
    """Without the ``` lines that come along when data are copied from a chat."""
    first, _, rest = text.strip().partition("\n")
    return "\n" + rest[:-3] if first.startswith("```") and rest.endswith("```") else text
