"""Trials for a person to judge, in an order that says nothing of who gave them."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from puzzlebox.core.analysis.cells import Cell, passing
from puzzlebox.core.paradigms.arc.failures import FAILURES, assess_attempt
from puzzlebox.core.project.packed import FORMAT
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.recorded import Coder, RecordedTrial

UNREAD = [Status.UNREADABLE, Status.CUT_OFF]
SELECTIONS: dict[str, tuple[str, Callable[[pd.DataFrame], Any]]] = {
    "all": ("All attempts", lambda table: table["id"] > 0),
    "unrated": ("Not yet rated", lambda table: table["rating"].isna()),
    "right": ("Right answers", lambda table: passing(table, {"correct": True})),
    "unread": ("No grid was read", lambda table: table["status"].isin(UNREAD)),
}


def _shuffled(tables: Iterable[pd.DataFrame]) -> list[int]:
    ids = [trial_id for table in tables for trial_id in table["id"].tolist()]
    return sorted(ids, key=lambda trial_id: zlib.crc32(b"%d" % (trial_id * 2654435761)))


def attempts(cells: Sequence[Cell], selection: str) -> list[int]:
    """The trials that asked for a grid."""
    wanted = SELECTIONS[selection][1]
    tables = (cell.where({FORMAT: FormatKind.GRID}) for cell in cells)
    return _shuffled(table[wanted(table)] for table in tables)


def unread_replies(cells: Sequence[Cell]) -> list[int]:
    """Other than grids, which are read on the Review page."""
    unread = {
        "status": UNREAD,
        FORMAT: [kind for kind in FormatKind if kind is not FormatKind.GRID],
    }
    tables = (cell.where(unread) for cell in cells)
    return _shuffled(table[table["recoded_by"] != Coder.PERSON] for table in tables)


def attempt_text(recorded: RecordedTrial) -> str:
    found = assess_attempt(recorded)
    parts = [FAILURES[found.failure]]
    if found.cell_accuracy is not None and not recorded.outcome.correct:
        parts.append(f"{found.cell_accuracy:.0%} of cells right")
        if found.copy_accuracy is not None:
            parts.append(f"copying the input gives {found.copy_accuracy:.0%}")
    if recorded.response.stop == "length" and recorded.outcome.status is Status.ANSWERED:
        parts.append("the reply reached the length limit")
    if recorded.recoded_by is Coder.PERSON:
        parts.append("read by a person")
    return "  ·  ".join(parts)
