"""A zip file, treated as the folder that it holds."""

import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.models.base.errors import PuzzleboxError

MOST_FILES = 20_000
UNPACKED_MB = 2000


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder with its JSON files and pictures. Anything but a zip is left as it is."""
    if not is_archive(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / path.name
        folder.mkdir()
        _extract(path, folder)
        inside = [one for one in folder.iterdir() if not one.name.startswith((".", "__MACOSX"))]
        yield inside[0] if len(inside) == 1 and inside[0].is_dir() else folder


def _extract(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            wanted = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".json") or names_a_picture(member.filename)
            ]
            if len(wanted) > MOST_FILES or sum(one.file_size for one in wanted) > UNPACKED_MB * 1e6:
                raise PuzzleboxError(
                    f"{path.name} holds more than the limit of {MOST_FILES:,} files or "
                    f"{UNPACKED_MB:,} MB."
                )
            archive.extractall(folder, wanted)
    except OSError as error:
        raise PuzzleboxError(f"{path.name} cannot be unpacked: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError):
        raise PuzzleboxError(
            f"{path.name} cannot be unpacked. It is damaged, has a password, or is packed in an "
            "unusual way. Unpack it yourself, and import the folder."
        ) from None
