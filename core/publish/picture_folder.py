"""A set of pictures as a folder of files, with a table of their names, tags and measures."""

from itertools import count
from pathlib import Path

from puzzlebox.core.project import picture_sets, pictures
from puzzlebox.core.project.editing import free_name
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.writers import Table, write_table
from puzzlebox.core.stimuli.files import safe_name
from puzzlebox.core.stimuli.pictures.reading import JPEG_START
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress


def write_pictures(
    project: Project, set_name: str, parent: Path, on_progress: OnProgress = ignore_progress
) -> Path:
    """Into a new folder, which is returned."""
    entries = picture_sets.load(project, set_name).entries
    names = (safe_name(set_name if n == 1 else f"{set_name} {n}") for n in count(1))
    folder = next(parent / name for name in names if not (parent / name).exists())
    rows: list[dict[str, object]] = []
    taken: set[str] = set()  # in lower case, since some disks do not tell capitals apart
    try:
        folder.mkdir()
        for done, entry in enumerate(entries):
            on_progress(Progress("Writing the pictures", done, len(entries)))
            data = pictures.file_of(project, entry.picture)
            stem = free_name(safe_name(entry.name).lower(), taken)
            taken.add(stem)
            file = folder / f"{stem}.{'jpg' if data.startswith(JPEG_START) else 'png'}"
            file.write_bytes(data)
            facts = {"file": file.name, "name": entry.name, "tags": ", ".join(entry.tags)}
            rows.append({**facts, "sha256": entry.picture.sha256, **entry.features})
    except OSError as error:
        raise PuzzleboxError(f"{folder} cannot be written: {error.strerror}.") from None
    columns = list(dict.fromkeys(name for row in rows for name in row))
    table = Table(columns, [dict.fromkeys(columns) | row for row in rows])
    write_table(table, folder / "pictures.csv", on_progress)
    return folder
