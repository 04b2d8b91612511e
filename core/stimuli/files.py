"""Read and write users' files."""

import codecs
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from puzzlebox.models.base.errors import PuzzleboxError

BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write to. `target` is replaced only once that has succeeded."""
    draft = target.with_name(f".draft-{uuid.uuid4().hex[:8]}{target.suffix}")
    try:
        if not target.parent.is_dir():
            raise PuzzleboxError(
                f"{target.name} cannot be saved: there is no folder {target.parent}."
            )
        yield draft
        draft.replace(target)
    except OSError as error:
        raise PuzzleboxError(f"{target} cannot be saved: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        if not path.is_file():
            raise PuzzleboxError(f"There is no file {path}.")
        if path.stat().st_size > limit_mb * 1e6:
            raise PuzzleboxError(f"{path.name} is larger than the limit of {limit_mb} MB.")
        return path.read_bytes()
    except OSError as error:
        raise PuzzleboxError(f"{path.name} cannot be read: {error.strerror}.") from None


def decode(data: bytes, name: str) -> tuple[str, str]:
    """(text, encoding), for text as Windows, Excel and editors save it."""
    encoding = next((e for mark, e in BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if encoding is None and data[1:200:2].count(0) > len(data[:200]) // 4:
        encoding = "utf-16-le"
    elif encoding is None and data[0:200:2].count(0) > len(data[:200]) // 4:
        encoding = "utf-16-be"
    elif encoding is None:
        try:
            data.decode(encoding := "utf-8")
        except UnicodeError:
            encoding = _older_encoding(data)
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode(encoding)):
            return _unfenced(text.lstrip("\ufeff")), encoding
    raise PuzzleboxError(f"{name} is not a text file. Save it as CSV UTF-8 and try again.")


def _unfenced(text: str) -> str:
    """Without the ``` lines that come along when data are copied from a chat."""
    first, _, rest = text.strip().partition("\n")
    return "\n" + rest[:-3] if first.startswith("```") and rest.endswith("```") else text


def _older_encoding(data: bytes) -> str:
    """Detection is unreliable on short Western text, where few bytes are beyond ASCII."""
    sample = data[:100_000]
    if sum(byte > 127 for byte in sample) > 0.35 * sum(byte > 64 for byte in sample):
        from charset_normalizer import from_bytes

        usual = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]
        if best := from_bytes(sample, cp_isolation=usual).best():
            return best.encoding
    # These bytes are accented letters on an old Mac, and rare or unused on Windows.
    mac_letters = b"\x81\x87\x88\x89\x8d\x8f\x90\x9d\x9f"
    return "mac-roman" if any(byte in mac_letters for byte in sample) else "cp1252"


def safe_name(name: str) -> str:
    """A name that every system accepts for a file."""
    text = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .") or "untitled"
    reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", text)
    return (f"{text}_" if reserved else text).encode()[:200].decode(errors="ignore")
