"""The making of a preview: what a file is taken to be, and what only the user can say of it.

The window shows each field as a list to choose from. The command line has an option for each, and
refuses while any question is open.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from puzzlebox.core.project.editing import Editor
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress
from puzzlebox.models.base.units import some_text

Answers = Mapping[str, str]  # a field's key -> its value
SHOWN_ROWS = 200


class Place(StrEnum):
    """Where a field belongs."""

    FILE = "file"
    COLUMN = "column"
    WORD = "word"
    TASK = "task"


class Field(NamedTuple):
    place: Place
    key: str
    title: str
    choices: Mapping[str, str]  # value -> label
    value: str | None  # None while it is in question


class Question(NamedTuple):
    text: str
    option: str  # how to answer it on the command line


class Grid(NamedTuple):
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()  # the first few


class Saved(NamedTuple):
    table: str  # of the project, with the id of the row that was added to it
    id: int
    lines: Sequence[str]
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Ready:
    """What an import would add."""

    summary: str
    result: Grid
    name: str  # that it gets unless the user gives another. With none, it cannot be named
    save: Callable[[Editor, str, OnProgress], Saved]


@dataclass
class Interview:
    answers: Answers = field(default_factory=dict)
    # With nobody to see the preview, an answer that does not fit the file is an error.
    is_unattended: bool = False
    on_progress: OnProgress = ignore_progress
    fields: list[Field] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    headings: Sequence[str] = ()  # the names of the file's columns, by which its like is known
    cells: Grid = field(default_factory=Grid)  # of the file, with a column for each column's field

    def settle(
        self,
        place: Place,
        key: str,
        title: str,
        choices: Mapping[str, str],
        guess: str | None,
        question: Question | None = None,
    ) -> str | None:
        """The user's answer, or else the guess. With neither, the question is asked."""
        value = self._answer(key, title, choices)
        if value is None:
            value = guess
        if value is None and question:
            self.ask(question)
        self.fields.append(Field(place, key, title, choices, value))
        return value

    def _answer(self, key: str, title: str, choices: Mapping[str, str]) -> str | None:
        given = self.answers.get(key)
        if given is None or given in choices:
            return given
        spelled = (value for value in choices if value.casefold() == given.casefold())
        if (value := next(spelled, None)) is None and self.is_unattended:
            raise PuzzleboxError(
                f"{title}: “{given}” does not fit. It can be: {some_text(list(choices), 30, '; ')}."
            )
        return value

    def ask(self, question: Question) -> None:
        if question not in self.questions:
            self.questions.append(question)

    def refuse_if_open(self, *more: str) -> None:
        if self.questions:
            lines = (f"{one.text} Settle it with {one.option}." for one in self.questions)
            raise PuzzleboxError("\n".join([*lines, *more]))
