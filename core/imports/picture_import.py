"""Bring pictures into a project, from files or from drawings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from puzzlebox.core.project import picture_sets, pictures
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.files import read_bytes
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.folders import PictureFile, files_beside, names_of
from puzzlebox.core.stimuli.pictures.reading import LARGEST_MB, Stimulus, as_stimulus, read_stimulus
from puzzlebox.core.stimuli.pictures.sets import PictureEntry, file_name
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.content import Picture

SAVED_TOGETHER = 25  # so that neither memory nor the project's lock is held for long
UNSAVED = Picture("")


@dataclass
class Imported:
    """Their files are in the project, but they are in no set yet."""

    entries: list[PictureEntry] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        failed = f" {len(self.failures):,} could not be read." if self.failures else ""
        return f"Imported {count_text(len(self.entries), 'picture')}.{failed}"


def import_files(
    project: Project, files: Sequence[PictureFile], on_progress: OnProgress = ignore_progress
) -> Imported:
    """A file that cannot be read is named, and the rest are imported."""
    if not files:
        raise PuzzleboxError("There is no PNG, JPEG, TIFF or WebP picture there.")
    imported = Imported()

    def read() -> Iterator[tuple[PictureEntry, Stimulus]]:
        for done, (file, name) in enumerate(zip(files, names_of(files), strict=True)):
            on_progress(Progress(f"Reading {file.within}", done, len(files)))
            try:
                stimulus = read_stimulus(read_bytes(file.path, LARGEST_MB), str(file.within))
            except PuzzleboxError as error:
                imported.failures.append(str(error))
                continue
            if stimulus.is_blank:
                imported.warnings.append(
                    f"{file.within} is all one colour. Where a picture is transparent, it is put on white."
                )
            yield PictureEntry(name, UNSAVED, file.tags, file=str(file.within)), stimulus

    imported.entries = _saved(project, read())
    if not imported.entries:
        raise PuzzleboxError("\n".join(imported.failures[:10]))
    first: dict[Picture, PictureEntry] = {}
    for entry in imported.entries:
        if (same := first.setdefault(entry.picture, entry)) is not entry:
            imported.warnings.append(f"{entry.file} is the same picture as {same.file}.")
    return imported


def files_wanted(project: Project, table: ItemTable) -> tuple[list[PictureFile], list[str]]:
    """Those beside a table's file that its set lacks, and a note on each that is nowhere."""
    name, _ = picture_sets.sizes(project).get(table.pictures, ("", 0))
    had = {entry.file for entry in picture_sets.load(project, name).entries} if name else set()
    beside = files_beside(Path(table.file), table.picture_cells)
    known = {file_name(file) for file in (*had, *(str(one.within) for one in beside))}
    absent = (cell for cell in table.picture_cells if file_name(cell) not in known)
    notes = [f"The table names {cell}, which is not in its folder or below it." for cell in absent]
    return [file for file in beside if str(file.within) not in had], notes


def import_drawings(
    project: Project, drawn: Sequence[PictureEntry], on_progress: OnProgress = ignore_progress
) -> list[PictureEntry]:
    def draw() -> Iterator[tuple[PictureEntry, Stimulus]]:
        for done, entry in enumerate(drawn):
            on_progress(Progress("Drawing the pictures", done, len(drawn)))
            image = pictures.image_of(project, entry.picture)
            yield replace(entry, file=f"{entry.name}.png"), as_stimulus(image)

    return _saved(project, draw())


def _saved(project: Project, read: Iterable[tuple[PictureEntry, Stimulus]]) -> list[PictureEntry]:
    """What is known of a drawing is kept over what is measured in its pixels."""
    entries, size, waiting = [], 0, iter(read)
    while some := list(islice(waiting, SAVED_TOGETHER)):
        size += sum(len(stimulus.data) for _, stimulus in some)
        picture_sets.check_bytes(size)
        with project.writing():
            for entry, stimulus in some:
                picture = pictures.add_file(project, stimulus.data, stimulus.thumbnail)
                features = {**stimulus.features, **entry.features}
                entries.append(replace(entry, picture=picture, features=features))
    return entries
