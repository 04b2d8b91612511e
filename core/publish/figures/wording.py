"""A panel's texts as the user has reworded them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from puzzlebox.core.charts.chart import Level
from puzzlebox.core.publish.figures.looks import AllLooks, Looks
from puzzlebox.core.publish.figures.recipe import Panel

NOT_REAL = ("simulated", "pilot")


def _marked(usual: str, new: str) -> str:
    """The marks on data that are not real cannot be typed away."""
    marks = re.search(r"\((simulated|pilot|simulated, pilot)\)", usual)
    lost = [mark for mark in (marks[1].split(", ") if marks else ()) if mark not in new.lower()]
    return f"{new} ({', '.join(lost)})" if lost and new.strip() else new


@dataclass
class Wording:
    panel: Panel
    looks: AllLooks
    by_text: Mapping[str, str]  # as format 1 had it
    # What was asked for, so that the editor can offer it.
    slots: dict[str, tuple[str, str]] = field(default_factory=dict)  # -> what it is, its usual text
    levels: dict[tuple[str, str], Level] = field(default_factory=dict)

    def text(self, slot: str, what: str, usual: str) -> str:
        """`slot` names its place in the panel."""
        unedited = self.by_text.get(usual, usual)
        self.slots[slot] = what, unedited
        return _marked(usual, self.panel.texts.get(slot, unedited))

    def looks_of(self, level: Level) -> Looks:
        return self.looks.get(level.variable) or Looks()

    def name(self, level: Level, *earlier_texts: str) -> str:
        self.levels.setdefault((level.variable, level.id), level)
        name = self.looks_of(level).name_of(level)
        if name is None:
            texts = (*earlier_texts, level.text)
            name = next((self.by_text[one] for one in texts if one in self.by_text), level.text)
        return _marked(level.text, name)

    def place(self, level: Level) -> int:
        return self.looks_of(level).place_of(level)
