"""Variables: the columns of the table of trials."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from puzzlebox.core.trials.number_reader import THOUSANDS

Value = str | float  # whole numbers and yes or no too
NUMERAL = re.compile(r"((?:(?<![\w.])-)?(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)(?:e[-+]?\d{1,3}\b)?)")


class VariableKind(StrEnum):
    CATEGORY = "category"
    ORDERED = "ordered"
    NUMBER = "number"
    YES_NO = "yes/no"
    TEXT = "text"  # kept and exported, but never counted


class Role(StrEnum):
    FACTOR = "factor"  # what the design varies
    MEASURE = "measure"  # what the subject did
    UNIT = "unit"  # whose trial it was
    ITEM = "item"  # what the trial was about
    NOTE = "note"  # anything else that is kept for the record


@dataclass(frozen=True)
class Variable:
    name: str  # of its column
    label: str
    kind: VariableKind
    meaning: str = ""  # for the codebook
    role: Role = Role.FACTOR
    levels: tuple[str, ...] = ()  # in order. Any others that occur follow them
    level_labels: Mapping[str, str] = field(default_factory=dict)

    def in_order(self, values: Iterable[Any]) -> list[Any]:
        """The distinct values: first the declared levels, then the rest by size or by name."""
        found = set(values)
        declared = [level for level in self.levels if level in found]
        rest = found.difference(declared)
        if any(isinstance(value, str) for value in rest):
            return declared + sorted(rest, key=natural_order)
        return declared + sorted(rest)


def natural_order(value: object) -> tuple[list[str | float], str]:
    """A sorting key by which the numbers in a text count by their size: 0.1, 0.25, 0.5."""
    text = unicodedata.normalize("NFKC", str(value)).casefold().replace("−", "-")
    parts: list[Any] = NUMERAL.split(text)  # text, number, text, ... text
    parts[1::2] = map(_size, parts[1::2])
    return parts, str(value)


def _size(numeral: str) -> float:
    """A comma parts thousands where it can, and is otherwise a decimal comma."""
    whole, _, fraction = numeral.replace(
        ",", "" if THOUSANDS.fullmatch(numeral) else "."
    ).partition(".")
    return float(f"{whole}.{fraction.replace('.', '')}" if fraction else whole)


def listed_variable(name: str, label: str, values: Iterable[str], meaning: str) -> Variable:
    """A factor whose levels a lab typed. They stay as typed, and are ordered if all are numbers."""
    levels = tuple(sorted(set(values), key=natural_order))
    numeric = all(natural_order(level)[0][::2] == ["", ""] for level in levels)
    kind = VariableKind.ORDERED if numeric else VariableKind.CATEGORY
    return Variable(name, label, kind, meaning, levels=levels)
