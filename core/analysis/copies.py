"""Sessions that only repeat another, as a model's do at temperature 0 when their prompts are the same."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project


def copied_sessions(path: Path, run_id: int, condition: str) -> set[int]:
    """Those in which every request and reply is in one other session too. The first of a kind stays."""
    with Project(path) as project:
        said = trials.turns(project, run_id, condition)
        return _copies({number: _exchanges(rows) for number, rows in groupby(said, itemgetter(0))})


def _exchanges(rows: Iterable[tuple[int, bool, str, str, str]]) -> list[int]:
    """A hash of each reply with all that led up to it. The order of branched trials is no matter."""
    history = 0
    found = []
    for _, kept, prompt, reply, feedback in rows:
        found.append(hash((history, prompt, reply)))
        if kept:
            history = hash((found[-1], feedback))
    return found


def _copies(sessions: Mapping[int, list[int]]) -> set[int]:
    """An unfinished session is a copy of any that it is a part of."""
    copies = set()
    originals: set[frozenset[int]] = set()
    having: dict[int, list[frozenset[int]]] = defaultdict(list)  # an exchange -> its originals
    longest = max(map(len, sessions.values()), default=0)
    for number, exchanges in sorted(sessions.items(), key=lambda entry: -len(entry[1])):
        own = frozenset(exchanges)
        is_a_part = len(exchanges) < longest and any(
            own <= other for other in having[exchanges[-1]]
        )
        if own in originals or is_a_part:
            copies.add(number)
            continue
        originals.add(own)
        for exchange in own:
            having[exchange].append(own)
    return copies
