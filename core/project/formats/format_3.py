"""Format 3: a trial can go on from one outside the history, and a design names its order of sides."""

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


def with_earlier_sides(design_json: str) -> str:
    """A design from before this format, marked if its sessions would otherwise change."""
    design = json.loads(design_json)
    limits = [int(limit) for limit in re.findall(r'"side_run": ?(\d+)', design_json)]
    if design["paradigm"] in LIMITED_RUNS or max(limits, default=0) >= 3:
        return json.dumps({**design, "earlier_sides": True}, ensure_ascii=False)
    return design_json


def allow_built_designs(db: Database) -> None:
    db.execute("alter table trials add column continues integer not null default 0")
    db.conn.create_function("with_earlier_sides", 1, with_earlier_sides)
    db.execute("update experiments set design = with_earlier_sides(design)")
    db.execute("update runs set design = with_earlier_sides(design)")
