"""Find the picture files that a user means: in folders, chosen one by one, or named in a table."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from puzzlebox.core.stimuli.pictures.sets import (
    MOST_PICTURES,
    check_count,
    file_name,
    names_a_picture,
    natural_order,
)


class PictureFile(NamedTuple):
    path: Path
    within: PurePosixPath  # the folder that was chosen

    @property
    def tags(self) -> tuple[str, ...]:
        """Its folders: each by itself and, if they are nested, all together."""
        folders = self.within.parent.parts
        return tuple(dict.fromkeys([*folders, "/".join(folders)])) if folders else ()


def _file(path: Path, within: str) -> PictureFile:
    return PictureFile(path, PurePosixPath(unicodedata.normalize("NFC", within)))


def _in_folder(folder: Path) -> Iterator[PictureFile]:
    """Without hidden files, such as the “._” copies that a Mac leaves on other disks."""
    for path in folder.rglob("*"):
        within = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in within.parts)
        if names_a_picture(path.name) and not is_hidden and not path.is_dir():
            yield _file(path, within.as_posix())


def picture_files(paths: Sequence[Path]) -> list[PictureFile]:
    """Several folders count as the subfolders of one."""
    found: list[PictureFile] = []
    for path in paths:
        if not path.is_dir():
            found += [_file(path, path.name)] if names_a_picture(path.name) else []
            continue
        own = islice(_in_folder(path), MOST_PICTURES + 1)
        found += (_file(one.path, f"{path.name}/{one.within}") for one in own) if paths[1:] else own
        check_count(len(found))
    check_count(len(found))
    return sorted(found, key=lambda file: natural_order(str(file.within)))


def files_beside(table: Path, cells: Sequence[str]) -> list[PictureFile]:
    """Those that a table's cells name, in its own folder or anywhere below that."""
    if not cells:
        return []
    wanted = set(map(file_name, cells))
    nearby = islice(_in_folder(table.absolute().parent), 20 * MOST_PICTURES)
    found = [one for one in nearby if file_name(one.within.name) in wanted]
    check_count(len(found))
    return sorted(found, key=lambda file: natural_order(str(file.within)))


def names_of(files: Iterable[PictureFile]) -> list[str]:
    """A file's name without its ending, and with its folders only where that tells two apart."""
    paths = [file.within for file in files]
    stems = Counter(path.stem for path in paths)
    return [path.stem if stems[path.stem] == 1 else str(path.with_suffix("")) for path in paths]
