"""Format 3: trials that go on from one outside the history, orders of sides, and kept charts."""

import json
import re

from sqlite_utils import Database

LIMITED_RUNS = (
    "clever-hans",
    "conditioning",
    "custom",
    "match-to-sample",
    "numerosity",
    "reversal",
)
CHARTS = """
    create table charts (
        id integer primary key autoincrement,
        name text not null unique,
        recipe text not null            -- the chart builder's boxes, and the runs
    ) strict
"""


def with_earlier_sides(design_json: str) -> str:
    """A design from before this format, marked if its sessions would otherwise change."""
    design = json.loads(design_json)
    limits = [int(limit) for limit in re.findall(r'"side_run": ?(\d+)', design_json)]
    if design["paradigm"] in LIMITED_RUNS or max(limits, default=0) >= 3:
        return json.dumps({**design, "earlier_sides": True}, ensure_ascii=False)
    return design_json


def allow_built_designs(db: Database) -> None:
    db.execute("alter table trials add column continues integer not null default 0")
    db.execute(CHARTS)
    db.conn.create_function("with_earlier_sides", 1, with_earlier_sides)
    db.execute("update experiments set design = with_earlier_sides(design)")
    db.execute("update runs set design = with_earlier_sides(design)")
