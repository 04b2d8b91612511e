"""A table of results as it looks on screen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from puzzlebox.core.analysis.apa import cell_text
from puzzlebox.core.charts.chart import Chart

FIGURES = re.compile(r"[-−–<>=\d\s.,%\[\]✓×]*|\d[\d.]* of [\d,]+")


@dataclass(frozen=True)
class ShownTable:
    headings: Sequence[str]
    values: Sequence[Sequence[Any]]  # by row
    caption: str = ""
    note: str = ""

    @classmethod
    def of(cls, chart: Chart) -> "ShownTable":
        headings = list(dict.fromkeys(name for row in chart.data for name in row))
        values = [[row.get(name) for name in headings] for row in chart.data]
        return cls(headings, values, chart.caption, chart.note)

    @cached_property
    def texts(self) -> list[list[str]]:
        return [list(map(cell_text, row)) for row in self.values]

    @cached_property
    def is_centred(self) -> list[bool]:
        """For each column, whether it holds figures and not words."""
        columns = range(len(self.headings))
        return [n > 0 and all(FIGURES.fullmatch(row[n]) for row in self.texts) for n in columns]
