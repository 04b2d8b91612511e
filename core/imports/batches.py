"""Sort the files that a user has chosen into the things that they make."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from puzzlebox.core.imports import collection, experiment_file, tabular
from puzzlebox.core.imports.interview import Interview, Ready
from puzzlebox.core.imports.source import Source
from puzzlebox.core.imports.tabular import Kind
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.arc.files import LARGEST_FILE_MB, challenges_beside
from puzzlebox.core.stimuli.archives import is_archive
from puzzlebox.core.stimuli.files import read_bytes
from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.core.stimuli.sheets.reading import Reading, read_book
from puzzlebox.core.stimuli.sheets.text import decode
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text


@dataclass(frozen=True)
class Batch:
    """Files that are previewed and imported together."""

    paths: Sequence[Path]
    preview: Callable[[Project, Interview], Ready | None]

    @property
    def name(self) -> str:
        return some_text([path.absolute().name for path in self.paths], 1)


def of_rows(paths: Sequence[Path]) -> Batch:
    source = Source(paths)
    return Batch(paths, lambda project, interview: tabular.preview(project, source, interview))


def batches(paths: Sequence[Path], joins_tasks: bool = True) -> list[Batch]:
    """Loose pictures make one set, as do loose ARC files, and like files of data make one import."""
    groups: dict[tuple[str, Hashable], list[Path]] = defaultdict(list)
    paths = list(dict.fromkeys(file for one in paths for file in _files_of_rows(one) or [one]))
    for path in paths:
        if path.is_dir() or is_archive(path):
            groups["collection", None if joins_tasks and path.is_dir() else path].append(path)
        elif names_a_picture(path.name):
            groups["collection", "pictures"].append(path)
        elif path.suffix.lower() == experiment_file.SUFFIX:
            groups["experiment", path].append(path)
        elif path.suffix.lower() == ".json" and not _is_a_list_of_rows(path):
            if challenges_beside(path) not in paths:  # those are read together
                groups["collection", None if joins_tasks else path].append(path)
        else:
            groups["rows", (paths[1:] and _headings_of_data(path)) or path].append(path)
    return [_batch(kind, own) for (kind, _), own in groups.items()]


def _batch(kind: str, paths: Sequence[Path]) -> Batch:
    if kind == "rows":
        return of_rows(paths)
    if kind == "experiment":
        return Batch(paths, partial(experiment_file.preview, paths[0]))
    return Batch(paths, partial(collection.preview, paths))


def _files_of_rows(folder: Path) -> list[Path]:
    """Of a folder that holds spreadsheets, and neither pictures nor ARC tasks."""
    if not folder.is_dir():
        return []
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):  # hidden, or Excel's sign that a file is open
            continue
        if path.is_dir() or path.suffix.lower() == ".json" or names_a_picture(path.name):
            return []
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".jsonl"):
            found.append(path)
    return found


def _is_a_list_of_rows(path: Path) -> bool:
    with suppress(PuzzleboxError):  # reading it as ARC will say what is wrong
        start = decode(read_bytes(path, LARGEST_FILE_MB), path.name).text[:2000]
        return "".join(start.split()).startswith("[{") and '"train"' not in start
    return False


def _headings_of_data(path: Path) -> frozenset[str] | None:
    """Programs often write a file for each animal, person or model."""
    with suppress(PuzzleboxError):  # its own preview will say what is wrong
        names = tabular.column_names(read_book(path, Reading()).sheets[0])
        if tabular.kind_by_headings(names) in (Kind.CHOICES, Kind.REPLIES):
            return frozenset(names)
    return None
