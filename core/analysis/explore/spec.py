"""A question about the data, as the chart builder's boxes put it."""

from typing import Literal

from puzzlebox.models.base.settings import Settings

MARKS = ("bars", "dots", "lines", "boxes")


class ChartSpec(Settings):
    """Variables go by the names of their columns in the trials export."""

    measure: str = ""  # none stands for the main one
    x: str = ""
    colour: str = ""
    rows: str = ""
    columns: str = ""
    where: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 - a variable -> levels, or ranges like 1..10
    unit: Literal["", "session", "item"] = ""  # none stands for the measure's own
    mark: Literal["bars", "dots", "lines", "boxes"] = "bars"
    bin: int = 0  # how many values of a numbered x make one; 0 leaves that to the data

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @property
    def by(self) -> list[str]:
        return [
            name for name in dict.fromkeys((self.x, self.colour, self.rows, self.columns)) if name
        ]
