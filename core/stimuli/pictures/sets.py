"""A set of pictures, each with the name and tags that only the experimenter sees."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text
from puzzlebox.models.protocol.content import Picture

ENDINGS = (".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".webp")
OTHER_ENDINGS = (".gif", ".bmp", ".heic", ".heif", ".avif", ".svg", ".psd")  # which cannot be read
MOST_PICTURES = 5000
LARGEST_SET_MB = 500
MOST_CATEGORIES = 8
TAGGED, NAMED = "tag: ", "name: "  # how a setting picks some of a set's pictures


@dataclass(frozen=True)
class PictureEntry:
    name: str
    picture: Picture
    tags: tuple[str, ...] = ()
    features: Mapping[str, float] = field(default_factory=dict, hash=False)  # as cues.py lists them
    file: str = ""  # its path within the folder that it came from, by which a table names it

    def to_json(self) -> dict[str, Any]:
        facts = {"name": self.name, "sha256": self.picture.sha256, "tags": self.tags}
        return facts | {"features": dict(self.features), "file": self.file}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "PictureEntry":
        return cls(
            str(values["name"]),
            Picture(str(values["sha256"])),
            tuple(map(str, values["tags"])),
            {str(name): float(value) for name, value in values["features"].items()},
            str(values["file"]),
        )


@dataclass(frozen=True)
class PictureSet:
    entries: tuple[PictureEntry, ...] = ()

    def to_json(self) -> list[dict[str, Any]]:
        return [entry.to_json() for entry in self.entries]

    @classmethod
    def from_json(cls, values: Iterable[Mapping[str, Any]]) -> "PictureSet":
        return cls(tuple(map(PictureEntry.from_json, values)))

    @cached_property
    def tags(self) -> list[str]:
        return sorted({tag for entry in self.entries for tag in entry.tags}, key=natural_order)

    @property
    def categories(self) -> tuple[str, ...]:
        """A few of its tags that part it, so that every picture has just one. The commonest are tried."""
        counts = Counter(tag for entry in self.entries for tag in entry.tags)
        chosen: list[str] = []
        covered: set[str] = set()
        for tag, count in counts.most_common(10 * MOST_CATEGORIES):
            names = {entry.name for entry in self.entries if tag in entry.tags}
            if count < len(self.entries) and covered.isdisjoint(names):
                chosen.append(tag)
                covered |= names
        is_parted = len(covered) == len(self.entries) and len(chosen) <= MOST_CATEGORIES
        return tuple(sorted(chosen, key=natural_order)) if is_parted else ()

    def selections(self) -> dict[str, str]:
        """What `selected` takes -> its label."""
        return {TAGGED + tag: f"Tagged {tag}" for tag in self.tags} | {
            NAMED + entry.name: entry.name for entry in self.entries
        }

    def selected(self, selection: str = "") -> list[PictureEntry]:
        """With nothing selected, all of them. A picture that is there twice counts once."""
        return list(self._by_selection.get(selection, {}).values())

    @cached_property
    def _by_selection(self) -> dict[str, dict[Picture, PictureEntry]]:
        found: dict[str, dict[Picture, PictureEntry]] = defaultdict(dict)
        for entry in self.entries:
            for selection in ("", NAMED + entry.name, *(TAGGED + tag for tag in entry.tags)):
                found[selection].setdefault(entry.picture, entry)
        return found

    @cached_property
    def _by_file_name(self) -> dict[str, list[PictureEntry]]:
        found = defaultdict(list)
        for entry in self.entries:
            found[file_name(entry.file)].append(entry)
        return found

    def named_by(self, cell: str) -> PictureEntry:
        """The picture whose file a table's cell names, with or without its folders."""
        wanted = _steps(cell)
        matches: dict[int, list[PictureEntry]] = defaultdict(list)
        for entry in self._by_file_name.get(wanted[-1], ()):
            own = _steps(entry.file)
            depth = min(len(own), len(wanted))
            if own[-depth:] == wanted[-depth:]:
                matches[depth + (own == wanted)].append(entry)
        if not matches:
            raise PuzzleboxError(
                f"The set has no picture from a file “{cell[-80:]}”. Add it on the Stimuli tab."
            )
        best = matches[max(matches)]
        if len({entry.picture for entry in best}) > 1:
            files = some_text([entry.file for entry in best])
            raise PuzzleboxError(f"“{cell[-80:]}” could be any of {files}. Add its folder.")
        return best[0]

    def check_names(self, cells: Iterable[str]) -> None:
        """Each must name a picture, and names in different folders must not come to one file."""
        first: dict[str, str] = {}
        for cell in cells:
            other = first.setdefault(self.named_by(cell).file, cell)
            folders = _steps(cell)[-2:-1], _steps(other)[-2:-1]
            if all(folders) and folders[0] != folders[1] and ["."] not in folders:
                raise PuzzleboxError(
                    f"“{other[-80:]}” and “{cell[-80:]}” would show the same picture. Import the "
                    "folder that holds both of their folders."
                )


def _steps(path: str) -> list[str]:
    """As any system would find it: either slash, any capitals, and accents in either form."""
    return re.split(r"[/\\]+", unicodedata.normalize("NFC", path).strip().casefold())


def file_name(path: str) -> str:
    """In the form in which two are compared."""
    return _steps(path)[-1]


def names_a_picture(cell: str) -> bool:
    return "\n" not in cell and cell.rstrip().lower().endswith((*ENDINGS, *OTHER_ENDINGS))


def natural_order(name: str) -> list[str | int]:
    """So that 2 comes before 10."""
    pieces = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(piece) if n % 2 else piece for n, piece in enumerate(pieces)]


def check_count(count: int) -> None:
    if count > MOST_PICTURES:
        raise PuzzleboxError(f"A set can hold at most {MOST_PICTURES:,} pictures.")
