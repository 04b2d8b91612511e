"""What the analyses need of a run's trials, packed by SQLite so that a million load in seconds.

Each piece is one row of text. Python would take longer to make objects of the values than SQLite
takes to read them, and other threads run while SQLite works.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from puzzlebox.core.project.file import Project
from puzzlebox.core.project.trials import parse_factors

PIECE = 20_000
BILLION = 10**9
# Most trials differ only in their place, so the rest is one text, which is then parsed only once.
KIND = """printf(
    '%s|%s|%s|%s|%s|%s|%s|%s',
    phase, stop_reason, status, correct, choice = json_extract(options, '$[0]'), {recoding}, factors
)"""
AS_RECORDED, AS_RECODED = (KIND.format(recoding=r) for r in ("null, null", "rating, recoded_by"))
SQL = f"""
    select group_concat(id), group_concat(session_id), group_concat(number), group_concat(share),
        group_concat(kind, char(10))
    from (
        select id, session_id, number, ifnull(cast(option_share * {BILLION} as int), -1) as share,
            iif(
                id in (select trial_id from codings) or id in (select trial_id from reasoning_ratings),
                (select {AS_RECODED} from trial_view v where v.id = t.id),
                {AS_RECORDED}
            ) as kind
        from trials t where run_id = ? and id > ? order by id limit {PIECE}
    )"""


@dataclass(frozen=True)
class Piece:
    """Trials in the order recorded."""

    ids: np.ndarray
    session_ids: np.ndarray
    numbers: np.ndarray
    option_shares: np.ndarray
    kinds: list[str]  # for `read_kind`


def pieces(project: Project, run_id: int, after: int) -> Iterator[Piece]:
    while (row := project.tuples(SQL, run_id, after)[0])[0]:
        ids, sessions, numbers, shares = (np.fromstring(t, np.int32, sep=",") for t in row[:4])
        shares = np.where(shares < 0, np.nan, shares / BILLION).astype(np.float32)
        yield Piece(ids, sessions, numbers, shares, row[4].split("\n"))
        after = int(ids[-1])


def read_kind(kind: str) -> dict[str, Any]:
    """A trial's factors and its outcome as now coded."""
    phase, stop, status, correct, chose_first, rating, recoded_by, factors = kind.split("|", 7)
    return {
        **parse_factors(factors),
        "phase": phase,
        "stop_reason": stop,
        "status": status,
        "correct": float(correct or "nan"),
        "chose_first": float(chose_first or "nan"),
        "rating": rating or None,
        "recoded_by": recoded_by or None,
    }


def sessions(project: Project, run_id: int) -> list[tuple[int, str, int, int]]:
    """(id, condition, number, whether it is excluded), in order of id."""
    sql = (
        "select id, condition, number, excluded_because is not null from sessions where run_id = ?"
    )
    return project.tuples(f"{sql} order by id", run_id)
