"""The project's picture files. Each is kept once, under its SHA-256.

A file stays when its set or its panel is removed, so that that can be undone. A run's frozen stimuli
name their files, and so keep them.
"""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL.Image import Image

from puzzlebox.core.project.file import Project
from puzzlebox.core.project.values import to_json
from puzzlebox.core.stimuli.pictures.reading import as_png
from puzzlebox.core.stimuli.pictures.rendering import render
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.content import Picture


def add_file(project: Project, data: bytes, thumbnail: bytes = b"") -> Picture:
    sha256 = hashlib.sha256(data).hexdigest()
    with project.writing():
        project.query("insert or ignore into pictures values (?, ?)", sha256, data)
        if thumbnail:
            project.query("insert or ignore into thumbnails values (?, ?)", sha256, thumbnail)
    return Picture(sha256)


def stored_file(project: Project, sha256: str) -> bytes:
    data = project.value("select data from pictures where sha256 = ?", sha256)
    if data is None:
        raise PuzzleboxError(f"The picture {sha256[:12]} is missing from {project.path.name}.")
    return bytes(data)


def thumbnail(project: Project, sha256: str) -> bytes:
    return bytes(project.value("select data from thumbnails where sha256 = ?", sha256) or b"")


def bytes_of(project: Project, pictures: Collection[Picture]) -> int:
    sql = (
        "select total(length(data)) from pictures where sha256 in (select value from json_each(?))"
    )
    return int(project.value(sql, to_json([picture.sha256 for picture in pictures])))


def image_of(project: Project, picture: Picture, scale: float = 1) -> Image:
    return render(picture, partial(stored_file, project), scale)


def file_of(project: Project, picture: Picture) -> bytes:
    """As a subject gets it."""
    if picture.drawing:
        return as_png(image_of(project, picture))
    return stored_file(project, picture.sha256)


@dataclass(frozen=True)
class Album:
    """A subject's way to the pictures, from any thread or process."""

    path: Path

    def __call__(self, picture: Picture) -> bytes:
        with Project(self.path) as project:
            return file_of(project, picture)


def save_tidy_copy(project: Project, target: Path) -> None:
    """A copy of the study without the picture files that nothing in it uses any more."""
    project.save_copy(target)
    with Project(target) as copy:
        texts = copy.tuples(
            "select items from stimulus_sets union all select stimuli from frozen_stimuli "
            "union all select recipe from figures"
        )
        used = [found for (text,) in texts for found in re.findall(r'"([0-9a-f]{64})"', text)]
        with copy.writing():
            sql = "delete from pictures where sha256 not in (select value from json_each(?)) returning 1"
            removed = copy.query(sql, to_json(used))
        if removed:
            copy.query("vacuum")
