"""Trials for a person to judge, in an order that says nothing of who gave them."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.paradigms.arc.failures import FAILURES, describe_attempt
from puzzlebox.core.stimuli.arc.task import Task

SELECTIONS: dict[str, tuple[str, Callable[[pd.DataFrame], Any]]] = {
    "all": ("All attempts", lambda table: table["id"] > 0),
    "unrated": ("Not yet rated", lambda table: table["rating"].isna()),
    "right": ("Right answers", lambda table: table["correct"] == 1),
    "unread": ("No grid was read", lambda table: table["status"].isin(["unreadable", "cut_off"])),
}


def _shuffled(tables: Iterable[pd.DataFrame]) -> list[int]:
    ids = [trial_id for table in tables for trial_id in table["id"].tolist()]
    return sorted(ids, key=lambda trial_id: zlib.crc32(b"%d" % (trial_id * 2654435761)))


def attempts(cells: Sequence[Cell], selection: str) -> list[int]:
    wanted = SELECTIONS[selection][1]
    return _shuffled(cell.trials[wanted(cell.trials)] for cell in cells if "task_id" in cell.trials)


def unread_choices(cells: Sequence[Cell]) -> list[int]:
    unread = {"status": ["unreadable", "cut_off"]}
    tables = (cell.where(unread) for cell in cells if "task_id" not in cell.trials)
    return _shuffled(table[table["recoded_by"] != "person"] for table in tables)


def attempt_text(row: Mapping[str, Any], task: Task) -> str:
    facts = describe_attempt(row, task)
    parts = [FAILURES[facts["failure"]]]
    if facts["cell_accuracy"] is not None and not row["correct"]:
        parts.append(f"{facts['cell_accuracy']:.0%} of cells right")
        if facts["copy_accuracy"] is not None:
            parts.append(f"copying the input gives {facts['copy_accuracy']:.0%}")
    if row["stop_reason"] == "length" and row["status"] == "answered":
        parts.append("the reply reached the length limit")
    return "  ·  ".join(parts + ["read by a person"] * (row["recoded_by"] == "person"))
