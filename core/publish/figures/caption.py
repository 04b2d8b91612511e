"""A draft caption, from what the figure's panels show."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple


class Described(NamedTuple):
    letters: str  # a letter or a range of them; none in a figure of one panel
    caption: str
    note: str


def shared_notes(panels: Sequence[Described]) -> str:
    """Each clause once, with the panels that it is true of unless it is true of all with a note."""
    noted = [panel for panel in panels if panel.note]
    if len(noted) == 1:
        return noted[0].note
    places = defaultdict(list)
    for panel in noted:
        clauses = re.sub(
            r"; (?=dots |the dashed |the line |lines )(\w)",
            lambda m: f". {m[1].upper()}",
            panel.note,
        )
        for sentence in dict.fromkeys(clauses.removesuffix(".").split(". ")):
            places[sentence].append(panel.letters)
    return " ".join(
        f"{sentence}." if len(where) == len(noted) else f"{sentence} ({', '.join(where)})."
        for sentence, where in sorted(places.items(), key=lambda entry: entry[0].startswith("n = "))
    )


def caption_of(opening: str, panels: Sequence[Described]) -> str:
    """Without its note."""
    parts = [
        f"({panel.letters}) {panel.caption}" if panel.letters else panel.caption
        for panel in panels
        if panel.caption
    ]
    return " ".join(filter(None, [opening.strip(), *parts]))
