"""Read and write ARC files: single tasks, folders of them, and Kaggle's bundles."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from puzzlebox.core.stimuli.arc.task import MOST_PAIRS, PRIORS, TEXTS, Pair, Task
from puzzlebox.core.stimuli.files import read_bytes, replacing, safe_name
from puzzlebox.core.stimuli.sheets.text import decode
from puzzlebox.core.trials.grids.grid import LARGEST_SIDE, Grid
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.base.units import count_text

LARGEST_FILE_MB = 100
MOST_TASKS = 20_000
COLOURS: dict[Any, int] = {n: n for n in range(10)} | {str(n): n for n in range(10)}


@dataclass
class Loaded:
    tasks: list[Task] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # files or tasks that could not be read

    def warnings(self) -> list[str]:
        return [
            f"Task {task.name}: {problem}" for task in self.tasks for problem in task.problems()
        ]


def read_json(path: Path, limit_mb: int = LARGEST_FILE_MB) -> Any:
    text = decode(read_bytes(path, limit_mb), path.name).text
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        reason = f"{error.msg.lower()} at {where}" if text.strip() else "it is empty"
    except (RecursionError, ValueError):
        reason = "it is nested too deeply, or holds an enormous number"
    raise PuzzleboxError(f"{path.name} is not valid JSON: {reason}.")


def _keys_folded(data: Any) -> dict[str, Any]:
    return (
        {key.strip().lower(): value for key, value in data.items()}
        if isinstance(data, dict)
        else {}
    )


def parse_grid(rows: Any, where: str) -> Grid:
    if not (isinstance(rows, list) and rows and all(isinstance(row, list) and row for row in rows)):
        raise PuzzleboxError(f"{where} is not a grid: it should be a list of rows, none empty.")
    if max(len(rows), len(rows[0])) > LARGEST_SIDE:
        raise PuzzleboxError(
            f"{where} is {len(rows)} × {len(rows[0])}. The limit is {LARGEST_SIDE} each way."
        )
    grid = []
    for r, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            cells = count_text(len(row), "cell")
            raise PuzzleboxError(f"{where}, row {r} has {cells}, but row 1 has {len(rows[0])}.")
        colours = [COLOURS.get(v) if type(v) in (int, str, float) else None for v in row]
        if None in colours:
            column = colours.index(None)
            raise PuzzleboxError(
                f"{where}, row {r}, column {column + 1} is {json.dumps(row[column])[:30]}, which is "
                "not a colour. Put a number from 0 to 9 there."
            )
        grid.append(tuple(colour or 0 for colour in colours))
    return tuple(grid)


def parse_task(name: str, content: Any, source: str) -> Task:
    """`source` names the task in errors."""
    data = _keys_folded(content)
    parts: list[tuple[Pair, ...]] = []
    for key in ("train", "test"):
        listed = data.get(key)
        if not isinstance(listed, list) or not listed:
            raise PuzzleboxError(f"{source} is not an ARC task: it has no “{key}” pairs.")
        if len(listed) + sum(map(len, parts)) > MOST_PAIRS:
            raise PuzzleboxError(f"{source} has more than the limit of {MOST_PAIRS} pairs.")
        pairs = []
        for number, pair in enumerate(map(_keys_folded, listed), 1):
            where, output = f"{source}: {key} pair {number}", pair.get("output")
            given = parse_grid(pair.get("input"), f"{where}, input")
            pairs.append(
                Pair(given, None if output is None else parse_grid(output, f"{where}, output"))
            )
        parts.append(tuple(pairs))
    extras = _keys_folded(data.get("puzzlebox"))
    text = {key: str(extras.get(key) or "") for key in TEXTS}
    tagged = extras["priors"] if isinstance(extras.get("priors"), list) else []
    tags = {str(tag).strip().casefold() for tag in tagged}
    priors = tuple(prior for prior in PRIORS if prior in tags)
    return Task(str(extras.get("name", name)), parts[0], parts[1], priors=priors, **text)


def _sibling(path: Path, old: str, new: str) -> Path | None:
    other = path.parent / path.name.replace(old, new)
    return other if other != path and other.is_file() else None


def challenges_beside(path: Path) -> Path | None:
    """For Kaggle's solutions file, the file that it is read with."""
    return _sibling(path, "solutions", "challenges")


def _read_file(path: Path, loaded: Loaded) -> None:
    content = read_json(path)
    entries = list(content.values()) if isinstance(content, dict) else []
    if not any("train" in _keys_folded(entry) for entry in entries) or "train" in _keys_folded(
        content
    ):
        if "solutions" in path.name and "train" not in _keys_folded(content):
            raise PuzzleboxError(
                f"{path.name} holds only solutions. Import the challenges file beside it."
            )
        loaded.tasks.append(parse_task(path.stem, content, path.name))
        return
    if len(entries) > MOST_TASKS:
        raise PuzzleboxError(f"{path.name} has more than the limit of {MOST_TASKS:,} tasks.")
    solutions = {}
    if beside := _sibling(path, "challenges", "solutions"):
        solutions = read_json(beside)
    for name, data in content.items():
        try:
            task = parse_task(name, data, f"{path.name}, task {name}")
            if beside and isinstance(solutions, dict) and name in solutions:
                task = _solved(task, solutions[name], f"{beside.name}, task {name}")
            loaded.tasks.append(task)
        except PuzzleboxError as error:
            loaded.failures.append(str(error))


def _solved(task: Task, outputs: Any, source: str) -> Task:
    if not isinstance(outputs, list) or len(outputs) != len(task.test):
        raise PuzzleboxError(f"{source} should have {count_text(len(task.test), 'solution')}.")
    tests = (
        Pair(pair.input, parse_grid(output, f"{source}: solution {number}"))
        for number, (pair, output) in enumerate(zip(task.test, outputs, strict=True), 1)
    )
    return replace(task, test=tuple(tests))


def _files_in(folder: Path) -> list[Path]:
    found = []
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        if path.suffix.lower() == ".json" and not hidden and path.is_file():
            found.append(path)
        if len(found) > MOST_TASKS:
            raise PuzzleboxError(f"{folder.name} has more than the limit of {MOST_TASKS:,} files.")
    return sorted(found)


def read_tasks(paths: Sequence[Path], on_progress: OnProgress = ignore_progress) -> Loaded:
    """From files and folders. What cannot be read is reported, and the rest loads."""
    files = [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    loaded, listed = Loaded(), set(files)
    for done, file in enumerate(files):
        on_progress(Progress(f"Reading {file.name}", done, len(files)))
        if challenges_beside(file) not in listed:  # those are read together
            try:
                _read_file(file, loaded)
            except PuzzleboxError as error:
                loaded.failures.append(str(error))
    return loaded


def write_task(task: Task, path: Path) -> None:
    data = task.to_json()
    if path.stem != task.name:
        data["puzzlebox"] = {**data.get("puzzlebox", {}), "name": task.name}
    with replacing(path) as draft:
        draft.write_text(json.dumps(data), encoding="utf-8")


def write_tasks(tasks: Sequence[Task], parent: Path, name: str) -> Path:
    """One file each, in a new folder, so that nothing is ever overwritten. Returns the folder."""
    folders = (parent / f"{safe_name(name)}{f' {n}' if n > 1 else ''}" for n in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    try:
        folder.mkdir()
    except OSError as error:
        raise PuzzleboxError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    taken: set[str] = set()
    for task in tasks:
        stems = (f"{safe_name(task.name)}{f' {n}' if n > 1 else ''}" for n in count(1))
        stem = next(stem for stem in stems if stem.casefold() not in taken)  # as Windows compares
        taken.add(stem.casefold())
        write_task(task, folder / f"{stem}.json")
    return folder
