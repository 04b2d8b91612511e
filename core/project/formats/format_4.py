"""Format 4: figures as rows of panels, kept tables, the looks of groups, and picture files."""

import json
import re
from typing import Any

from sqlite_utils import Database

LETTERS = re.compile(r"^[A-Za-z](–[A-Za-z])?: ")
TABLES = (
    """create table kept_tables (
        id integer primary key autoincrement,
        name text not null unique,
        recipe text not null            -- which table of which runs, and its headings
    ) strict""",
    """create table looks (
        id integer primary key autoincrement,
        name text not null unique,      -- of a variable
        recipe text not null            -- its levels' names, order and colours in every figure
    ) strict""",
    "create table pictures (sha256 text primary key, data blob not null) strict",
)


def _source(part: dict[str, Any]) -> dict[str, Any]:
    task = {name: part[name] for name in ("task_set", "task")}
    chart = {name: value for name, value in part.items() if name not in task}
    return {"kind": "chart", **chart} if part["view"] else {"kind": "task", **task}


def _wording(old: dict[str, str], parts: list[dict[str, Any]]) -> dict[str, str]:
    """A task's title now begins “Task”, and a legend's entry no longer begins with its letters."""
    tasks = {f"Task {part['task']}": old[part["task"]] for part in parts if part["task"] in old}
    entries = {LETTERS.sub("", text): LETTERS.sub("", new) for text, new in old.items()}
    return entries | tasks | old


def _in_rows(recipe_json: str) -> str:
    """Its plots keep a letter and a title each, since a manuscript and its wording refer to those."""
    old = json.loads(recipe_json)
    parts, columns = old["parts"], old["style"].pop("columns")
    marking = {
        "headings": False,
        "each_lettered": True,
        "columns": columns if len(parts) == 1 else 0,
    }
    panels = [
        {"id": number, "source": _source(part), "marking": marking}
        for number, part in enumerate(parts, 1)
    ]
    across = columns or (2 if len(parts) in (2, 4) else 3)
    rows = [{"panels": panels[start : start + across]} for start in range(0, len(panels), across)]
    new = {"rows": rows, "style": old["style"], "wording": _wording(old["wording"], parts)}
    return json.dumps(new, ensure_ascii=False)


def arrange_figures_in_rows(db: Database) -> None:
    for table in TABLES:
        db.execute(table)
    db.conn.create_function("in_rows", 1, _in_rows)
    db.execute("update figures set recipe = in_rows(recipe)")
    db.execute("update charts set recipe = json_remove(recipe, '$.task_set', '$.task')")
