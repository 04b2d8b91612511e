"""Word lists, and the stimuli that an experiment takes with it when it starts."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.sets import PictureSet
from puzzlebox.models.base.units import count_text, some_text
from puzzlebox.resources import read_toml

MOST_ITEMS = 10_000
LONGEST_ITEM = 200
# Format 1 had no switch for feedback, and went by a phase's name.
TRAINED_IN_FORMAT_1 = re.compile(
    r"(?<!un)(?<!post.)(?<!post)train(?!ed)|^(learn|acquisition|practice|study)"
)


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
    """One line of a table that is run as Custom trials."""

    phase: str
    prompt: str
    options: tuple[str, ...]
    correct: str
    factors: tuple[tuple[str, str], ...]
    trains: bool  # whether it gets feedback, and stays in the conversation

    @classmethod
    def from_json(cls, values: Sequence[Any]) -> "TrialRow":
        phase, prompt, options, correct, factors, *trains = values
        row = cls(
            str(phase),
            str(prompt),
            tuple(map(str, options)),
            str(correct),
            tuple((str(k), str(v)) for k, v in factors),
            bool(trains[0] if trains else TRAINED_IN_FORMAT_1.search(str(phase))),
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


def built_in_item_tables() -> dict[str, ItemTable]:
    """Those of templates. A study gets its own copy, which it can edit."""
    return {name: ItemTable.of(cells) for name, cells in read_toml("item_tables.toml").items()}


@dataclass(frozen=True)
class Stimuli:
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    tasks: Mapping[str, tuple[Task, ...]] = field(default_factory=dict)

    tables: Mapping[str, tuple[TrialRow, ...]] = field(default_factory=dict)
    item_tables: Mapping[str, ItemTable] = field(default_factory=dict)
    pictures: Mapping[str, PictureSet] = field(default_factory=dict)  # without their files

    def of_kind(self, kind: str) -> Mapping[str, object]:
        """By the kinds that settings name as their source."""
        kinds: dict[str, Mapping[str, object]] = {
            "list": self.lists,
            "arc": self.tasks,
            "trials": self.tables,
            "table": self.item_tables,
            "pictures": self.pictures,
        }
        return kinds[kind]

    def to_json(self) -> str:
        tables = {name: list(map(astuple, rows)) for name, rows in self.tables.items()}
        tasks = {name: {t.name: t.to_json() for t in tasks} for name, tasks in self.tasks.items()}
        items = {
            name: {"columns": one.columns, "rows": one.rows}
            for name, one in self.item_tables.items()
        }
        whole: dict[str, Any] = {
            "lists": self.lists,
            "tasks": tasks,
            "tables": tables,
            "item_tables": items,
        }
        if self.pictures:
            whole["pictures"] = {name: one.to_json() for name, one in self.pictures.items()}
        return json.dumps(whole, ensure_ascii=False, separators=(",", ":"))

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
            {name: ItemTable.from_json(one) for name, one in data.get("item_tables", {}).items()},
            {name: PictureSet.from_json(one) for name, one in data.get("pictures", {}).items()},
        )
