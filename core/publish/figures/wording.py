"""A panel's texts as the user has reworded them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from puzzlebox.core.charts.chart import Level
from puzzlebox.core.charts.levels import SUBJECT
from puzzlebox.core.publish.figures.looks import AllLooks, Looks
from puzzlebox.core.publish.figures.recipe import Panel

NOT_REAL = ("simulated", "pilot")
MARKS = re.compile(r"\((simulated|pilot|simulated, pilot)\)")


def _marked(usual: str, new: str) -> str:
    """The marks on data that are not real cannot be typed away."""
    marks = MARKS.search(usual)
    lost = [
        mark
        for mark in (marks[1].split(", ") if marks else ())
        if mark not in " ".join(MARKS.findall(new))
    ]
    return f"{new} ({', '.join(lost)})" if lost and new.strip() else new


@dataclass
class Wording:
    panel: Panel
    looks: AllLooks
    by_text: Mapping[str, str]  # as format 1 had it
    subjects: Sequence[Level] = ()  # whose names may stand within its texts
    # What was asked for, so that the editor can offer it.
    slots: dict[str, tuple[str, str]] = field(default_factory=dict)  # -> what it is, its usual text
    levels: dict[tuple[str, str], Level] = field(default_factory=dict)

    def text(self, slot: str, what: str, usual: str) -> str:
        """`slot` names its place in the panel, and what it is of, so that it never labels another."""
        unedited = self.by_text.get(usual, self.with_names(usual))
        self.slots[slot] = what, unedited
        return _marked(usual, self.panel.texts.get(slot, unedited))

    def looks_of(self, level: Level) -> Looks:
        return self.looks.get(level.variable) or Looks()

    def name(self, level: Level, *earlier_texts: str) -> str:
        self.levels.setdefault((level.variable, level.id), level)
        name = self.looks_of(level).name_of(level)
        if name is None:
            texts = (*earlier_texts, level.text)
            name = next((self.by_text[one] for one in texts if one in self.by_text), None)
        if name is None:
            name = level.text if level.variable == SUBJECT else self.with_names(level.text)
        return _marked(level.text, name)

    def with_names(self, text: str) -> str:
        """With the subjects' new names, as in “Elo, Ranked” or “Elo against Random”."""
        named = {one.text: one for one in self.subjects if one.text in text}
        if not named:
            return text
        names = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
        pattern = (
            rf"(?:^|(?<= against )|(?<=: )|(?<= of ))({names})(?=$|[,:] | using | against | in “)"
        )
        return re.sub(pattern, lambda match: self.name(named[match[1]]) or match[1], text)

    def place(self, level: Level) -> int:
        return self.looks_of(level).place_of(level)
