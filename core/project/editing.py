"""Edits to stimuli, subjects and experiments: saved at once, and undone row by row."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from puzzlebox.core.project.file import Project, Row
from puzzlebox.models.base.errors import PuzzleboxError

LONGEST_NAME = 200
MOST_STEPS = 1000


@dataclass
class Step:
    """What one action of the user's changed. None stands for a row that does not exist."""

    label: str
    changes: list[tuple[str, int, Row | None, Row | None]] = field(default_factory=list)

    @property
    def target(self) -> tuple[str, int]:
        """The table and row that the action was about; any others followed from it."""
        return self.changes[0][:2]


class Editor:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.on_change: Callable[[], None] = lambda: None
        self._open: Step | None = None

    @contextmanager
    def step(self, label: str) -> Iterator[Step]:
        """Everything inside is one transaction, and one step to undo."""
        if self._open is not None:
            yield self._open
            return
        step = self._open = Step(label)
        try:
            with self.project.writing():
                yield step
        finally:
            self._open = None
        self.remember(step)

    def remember(self, step: Step) -> None:
        if step.changes:
            self.done = [*self.done[-MOST_STEPS:], step]
            self.undone.clear()
            self.on_change()

    def add(self, label: str, table: str, **values: Any) -> int:
        with self.step(label) as step:
            row_id = self.project.insert(table, values)
            step.changes.append((table, row_id, None, self._row(table, row_id)))
        return row_id

    def change(self, label: str, table: str, row_id: int, **values: Any) -> None:
        with self.step(label) as step:
            before = self._row(table, row_id)
            if before is None:
                raise PuzzleboxError("That has been deleted in another window.")
            if before != {**before, **values}:
                self.project.update(table, row_id, **values)
                step.changes.append((table, row_id, before, self._row(table, row_id)))

    def delete(self, label: str, table: str, row_id: int) -> None:
        with self.step(label) as step:
            step.changes.append((table, row_id, self._row(table, row_id), None))
            self._restore(table, row_id, None)

    def undo(self) -> Step:
        step = self.done[-1]
        self._apply([(table, n, after, before) for table, n, before, after in step.changes[::-1]])
        self.undone.append(self.done.pop())
        self.on_change()
        return step

    def redo(self) -> Step:
        step = self.undone[-1]
        self._apply(step.changes)
        self.done.append(self.undone.pop())
        self.on_change()
        return step

    def _apply(self, changes: list[tuple[str, int, Row | None, Row | None]]) -> None:
        with self.project.writing():
            for table, row_id, expected, wanted in changes:
                if self._row(table, row_id) != expected:
                    raise PuzzleboxError("That has since been changed in another window.")
                self._restore(table, row_id, wanted)

    def _row(self, table: str, row_id: int) -> Row | None:
        return next(iter(self.project.query(f"select * from {table} where id = ?", row_id)), None)

    def _restore(self, table: str, row_id: int, row: Row | None) -> None:
        if row is None:
            self.project.query(f"delete from {table} where id = ?", row_id)
        elif self._row(table, row_id) is None:
            self.project.insert(table, row)
        else:
            self.project.update(table, row_id, **row)


def free_name(wanted: str, taken: set[str]) -> str:
    """`wanted`, numbered if need be."""
    name = stem = " ".join(wanted.split())[:LONGEST_NAME] or "Untitled"
    number = 1
    while name in taken:
        number += 1
        name = f"{stem} {number}"
    return name


def checked_name(wanted: str, taken: set[str]) -> str:
    """A name that the user typed, or an error saying why it will not do."""
    name = " ".join(wanted.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise PuzzleboxError(f"A name needs between 1 and {LONGEST_NAME} characters.")
    if name in taken:
        raise PuzzleboxError(f"The name “{name}” is already in use.")
    return name


def names_in(project: Project, table: str, except_id: int | None = None) -> set[str]:
    rows = project.query(f"select name from {table} where id is not ?", except_id)
    return {row["name"] for row in rows}
