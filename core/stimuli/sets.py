"""Word lists, and the stimuli that an experiment takes with it when it starts."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.models.base.units import count_text, some_text
from puzzlebox.resources import read_toml

MOST_ITEMS = 10_000
LONGEST_ITEM = 200


@dataclass(frozen=True)
class WordList:
    name: str
    items: tuple[str, ...] = ()
    ranked: bool = True  # highest first; otherwise a bank with no order
    notes: str = ""


def built_in_lists() -> dict[str, WordList]:
    return {
        name: WordList(name, tuple(entry["items"]), entry["ranked"], entry["notes"])
        for name, entry in read_toml("stimuli.toml")["lists"].items()
    }


@dataclass(frozen=True)
class TrialRow:
    """One line of a lab's own table of trials."""

    phase: str
    prompt: str
    options: tuple[str, ...]
    correct: str
    factors: tuple[tuple[str, str], ...] = ()

    @property
    def trains(self) -> bool:
        return bool(
            re.search(
                r"(?<!un)(?<!post.)(?<!post)train(?!ed)|^(learn|acquisition|practice|study)",
                self.phase,
            )
        )

    @classmethod
    def from_json(cls, values: Sequence[Any]) -> "TrialRow":
        phase, prompt, options, correct, factors = values
        row = cls(
            str(phase),
            str(prompt),
            tuple(map(str, options)),
            str(correct),
            tuple((str(k), str(v)) for k, v in factors),
        )
        if row.correct not in row.options or len(row.options) < 2:
            raise ValueError("the correct answer is not one of several options")
        return row


def trials_text(rows: Sequence[TrialRow]) -> str:
    taught = list(dict.fromkeys(row.phase for row in rows if row.trains))
    return f"{count_text(len(rows), 'trial')}, with feedback in {some_text(taught) or 'no phase'}"


def built_in_tables() -> dict[str, tuple[TrialRow, ...]]:
    tables = read_toml("stimuli.toml")["tables"]
    return {name: tuple(map(TrialRow.from_json, rows)) for name, rows in tables.items()}


@dataclass(frozen=True)
class Stimuli:
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    tasks: Mapping[str, tuple[Task, ...]] = field(default_factory=dict)

    tables: Mapping[str, tuple[TrialRow, ...]] = field(default_factory=dict)

    def to_json(self) -> str:
        tables = {name: list(map(astuple, rows)) for name, rows in self.tables.items()}
        tasks = {name: {t.name: t.to_json() for t in tasks} for name, tasks in self.tasks.items()}
        return json.dumps(
            {"lists": self.lists, "tasks": tasks, "tables": tables},
            ensure_ascii=False,
            separators=(",", ":"),
        )

    @classmethod
    def from_json(cls, text: str) -> "Stimuli":
        data = json.loads(text)
        return cls(
            {name: tuple(items) for name, items in data["lists"].items()},
            {
                name: tuple(Task.from_json(*entry) for entry in tasks.items())
                for name, tasks in data["tasks"].items()
            },
            {name: tuple(map(TrialRow.from_json, rows)) for name, rows in data["tables"].items()},
        )
