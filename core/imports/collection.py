"""Folders, zip files and loose files, as a set of ARC tasks or of pictures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from puzzlebox.core.imports import picture_import
from puzzlebox.core.imports.interview import Grid, Interview, Place, Ready, Saved
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.arc.files import Loaded, read_tasks
from puzzlebox.core.stimuli.archives import unpacked
from puzzlebox.core.stimuli.pictures.folders import PictureFile, names_of, picture_files
from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.base.units import count_text, some_text


@contextmanager
def _opened(paths: Sequence[Path]) -> Iterator[list[Path]]:
    with ExitStack() as stack:
        yield [stack.enter_context(unpacked(path)) for path in paths]


def _name(paths: Sequence[Path]) -> str:
    first = paths[0].resolve()
    if paths[1:] or (names_a_picture(first.name) and not first.is_dir()):
        return first.parent.name
    return first.name if first.is_dir() else first.stem


def preview(paths: Sequence[Path], project: Project, interview: Interview) -> Ready:
    with _opened(paths) as opened:
        others = [path for path in opened if path.is_dir() or not names_a_picture(path.name)]
        loaded = read_tasks(others, interview.on_progress) if others else Loaded()
        pictures = picture_files(opened)
    kinds = {
        kind: title
        for kind, title, found in (
            ("arc", "ARC tasks", loaded.tasks),
            ("pictures", "Pictures", pictures),
        )
        if found
    }
    if not kinds:
        nothing = f"{paths[0].name} holds no ARC tasks and no pictures."
        raise PuzzleboxError("\n".join(loaded.failures[:10]) or nothing)
    if interview.settle(Place.FILE, "kind", "It holds", kinds, next(iter(kinds))) == "arc":
        interview.warnings += loaded.failures + loaded.warnings()
        names = Counter(task.name for task in loaded.tasks)
        if twice := [name for name, count in names.items() if count > 1]:
            interview.warnings.append(
                f"Tasks of the same name will be numbered: {some_text(twice)}."
            )
        return _tasks(loaded, _name(paths))
    return _pictures(paths, pictures)


def _tasks(loaded: Loaded, usual_name: str) -> Ready:
    size = count_text(len(loaded.tasks), "task")

    def save(editor: Editor, name: str, on_progress: OnProgress) -> Saved:
        with editor.step("Import tasks"):
            set_id = stimuli.add_task_set(editor, name, loaded.tasks)
            on_progress(Progress("Saving"))  # the last moment at which Cancel can take it back
        line = f"Imported “{stimuli.set_name(editor.project, set_id)}”: {size}."
        return Saved("stimulus_sets", set_id, [line])

    rows = [(task.name, len(task.train), len(task.test)) for task in loaded.tasks]
    failed = f" {len(loaded.failures):,} could not be read." if loaded.failures else ""
    result = Grid(["Task", "Training pairs", "Test pairs"], rows)
    return Ready(f"An ARC set of {size}.{failed}", result, usual_name, save)


def _pictures(paths: Sequence[Path], files: Sequence[PictureFile]) -> Ready:
    def save(editor: Editor, name: str, on_progress: OnProgress) -> Saved:
        with _opened(paths) as opened:
            found = picture_import.import_files(editor.project, picture_files(opened), on_progress)
        set_id = stimuli.add_picture_set(editor, name, found.entries)
        size = count_text(len(found.entries), "picture")
        line = f"Imported “{stimuli.set_name(editor.project, set_id)}”: {size}."
        return Saved("stimulus_sets", set_id, [line], found.failures + found.warnings)

    rows = [
        (name, str(file.within), ", ".join(file.tags))
        for name, file in zip(names_of(files), files, strict=True)
    ]
    summary = f"A set of {count_text(len(files), 'picture')}."
    return Ready(summary, Grid(["Picture", "File", "Tags"], rows), _name(paths), save)
