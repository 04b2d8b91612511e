"""An ARC task: training pairs that show a rule, and test pairs that ask for it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from puzzlebox.core.trials.grids.grid import Grid, as_grid, shape

PRIORS = ("objectness", "goal-directedness", "counting", "geometry")
MOST_PAIRS = 50
TEXTS = ("notes", "original", "change", "recipe", "made_from")  # under a file's extra key


@dataclass(frozen=True)
class Pair:
    input: Grid
    output: Grid | None  # Kaggle's test pairs come without one


@dataclass(frozen=True)
class Task:
    name: str
    train: tuple[Pair, ...]
    test: tuple[Pair, ...]
    notes: str = ""
    priors: tuple[str, ...] = ()
    # Of a variant:
    original: str = ""  # the name of the task that it was made from
    change: str = ""  # what was changed, in words
    recipe: str = ""  # and exactly, as a `Variation`
    made_from: str = ""  # the `digest` that the original had then

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return self.train + self.test

    @property
    def grids(self) -> list[Grid]:
        return [grid for pair in self.pairs for grid in (pair.input, pair.output) if grid]

    @property
    def longest_side(self) -> int:
        return max(max(shape(grid)) for grid in self.grids)

    @cached_property
    def digest(self) -> str:
        """Of its pairs alone."""
        pairs = [[(p.input, p.output) for p in part] for part in (self.train, self.test)]
        return hashlib.sha256(json.dumps(pairs).encode()).hexdigest()[:16]

    @property
    def cells(self) -> int:
        return sum(len(grid) * len(grid[0]) for grid in self.grids)

    @property
    def can_be_scored(self) -> bool:
        return bool(self.train and self.test) and all(pair.output for pair in self.pairs)

    @property
    def examples(self) -> tuple[tuple[Grid, Grid], ...]:
        return tuple((pair.input, pair.output or ()) for pair in self.train)

    def pair_name(self, index: int) -> str:
        tests_before = index - len(self.train)
        return f"Train {index + 1}" if tests_before < 0 else f"Test {tests_before + 1}"

    def to_json(self) -> dict[str, Any]:
        """The standard ARC form. Anything else goes under one extra key, and only if it is set."""
        data: dict[str, Any] = {
            part: [{"input": p.input, **({"output": p.output} if p.output else {})} for p in pairs]
            for part, pairs in (("train", self.train), ("test", self.test))
        }
        extras = {key: value for key in (*TEXTS, "priors") if (value := getattr(self, key))}
        return {**data, "puzzlebox": extras} if extras else data

    @classmethod
    def from_json(cls, name: str, data: Mapping[str, Any]) -> "Task":
        """For data already checked. Users' files go through `files.parse_task`."""
        train, test = (
            tuple(
                Pair(as_grid(p["input"]), as_grid(p["output"]) if p.get("output") else None)
                for p in data[part]
            )
            for part in ("train", "test")
        )
        extras = data.get("puzzlebox", {})
        text = {key: extras.get(key, "") for key in TEXTS}
        return cls(name, train, test, priors=tuple(extras.get("priors", ())), **text)

    def problems(self) -> list[str]:
        """What would make a score on this task impossible or misleading."""
        found = [
            f"The task has no {part} pair."
            for part, pairs in (("training", self.train), ("test", self.test))
            if not pairs
        ]
        first_with: dict[Grid, int] = {}
        for index, pair in enumerate(self.pairs):
            name, first = self.pair_name(index), first_with.setdefault(pair.input, index)
            if pair.output is None:
                found.append(f"{name} has no output.")
            elif first != index and self.pairs[first].output not in (None, pair.output):
                found.append(f"{name} and {self.pair_name(first)} have one input but two outputs.")
            elif first < len(self.train) <= index:
                found.append(
                    f"{name} is also {self.pair_name(first)}, so its answer can be copied."
                )
            elif first != index:
                found.append(f"{name} repeats {self.pair_name(first)}.")
        return found
