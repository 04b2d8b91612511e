"""Word lists, and the stimuli that an experiment takes with it when it starts."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from puzzlebox.core.arc.task import Task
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
class Stimuli:
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    tasks: Mapping[str, tuple[Task, ...]] = field(default_factory=dict)

    def to_json(self) -> str:
        tasks = {name: {t.name: t.to_json() for t in tasks} for name, tasks in self.tasks.items()}
        return json.dumps(
            {"lists": self.lists, "tasks": tasks}, ensure_ascii=False, separators=(",", ":")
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
        )
