"""The columns of the table of trials, as the project file gives them.

What every analysis needs is packed by SQLite, so that a million trials load in seconds. Each piece
is one row of text: Python would take longer to make objects of the values than SQLite takes to read
them, and other threads run while SQLite works. Any other column is read plainly, when it is wanted.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from puzzlebox.core.project.file import Project
from puzzlebox.core.project.trial_rows import read_flag, read_variables
from puzzlebox.core.trials.columns import STANDARD
from puzzlebox.core.trials.formats import FORMATS, FormatKind
from puzzlebox.core.trials.variables import VariableKind

BILLION = 10**9
# Columns that the analysis keeps for itself begin with this, as no lab's column can.
OWN = "_"
FINISHED = "_finished"
FORMAT = "_format"
CHANCE_LEVEL = "_chance"
ROLES = "_roles"
# Most trials differ only in their place, so the rest is one text, which is then parsed only once.
PROFILE = """printf(
    '%s|%s|%s|%s|%s|%s|%s|%s|%s|%s',
    phase, response_format, possible_answers, stop_reason, status, correct, {}
)"""
AS_RECORDED = PROFILE.format("position = 0, null, null, variables")
AS_RECODED = PROFILE.format("chose_first, rating, recoded_by, factors")
SQL = f"""
    select group_concat(id), group_concat(session_id), group_concat(number), group_concat(share),
        group_concat(profile, char(10))
    from (
        select id, session_id, number, ifnull(cast(option_share * {BILLION} as int), -1) as share,
            printf('%s|%s|', in_history, reinforced) || iif(
                id in (select trial_id from codings) or id in (select trial_id from reasoning_ratings),
                (select {AS_RECODED} from trial_view v where v.id = t.id),
                {AS_RECORDED}
            ) as profile
        from trials t where run_id = ? and id > ? order by id limit ?
    )"""
# The standard columns that pieces and sessions supply. Pieces also have option_share, but rounded.
ALWAYS_READ = {
    "condition",
    "session",
    "excluded",
    "trial",
    "phase",
    "stop_reason",
    "status",
    "correct",
    "chose_first",
    "rating",
    "recoded_by",
    "in_history",
    "reinforced",
}
LISTS = ("options", "probabilities", "pictures")
OPTION_IDS = "ifnull(json_extract(format_details, '$.ids'), options)"
# Columns that can be read much faster without `trial_view`, since few or no re-codings change them.
QUICK = {
    ROLES: f"{OPTION_IDS} || ''",
    "chosen_role": f"""iif(
        id in (select trial_id from codings),
        (select chosen_role from trial_view v where v.id = trials.id),
        json_extract({OPTION_IDS}, '$[' || position || ']')
    )""",
    **{
        name: name
        for name in (
            "p_correct",
            "seconds",
            "reply_tokens",
            "points",
            "reinforced",
            "in_history",
            "option_share",
        )
    },
}
ANSWERS = ("choice", "expected")


@dataclass(frozen=True)
class Piece:
    """Trials in the order recorded."""

    ids: np.ndarray
    session_ids: np.ndarray
    numbers: np.ndarray
    option_shares: np.ndarray
    profiles: list[str]  # for `read_profile`

    @property
    def span(self) -> tuple[int, int]:
        return int(self.ids[0]), int(self.ids[-1])


def pieces(project: Project, run_id: int, after: int, size: int) -> Iterator[Piece]:
    while (row := project.tuples(SQL, run_id, after, size)[0])[0]:
        ids, sessions, numbers, shares = (np.fromstring(t, np.int32, sep=",") for t in row[:4])
        shares = np.where(shares < 0, np.nan, shares / BILLION).astype(np.float32)
        yield Piece(ids, sessions, numbers, shares, row[4].split("\n"))
        after = int(ids[-1])


def read_profile(profile: str) -> dict[str, Any]:
    """A trial's variables and its outcome as now coded."""
    kept, reinforced, phase, kind, possible, stop, rest = profile.split("|", 6)
    status, correct, first, rating, coder, variables = rest.split("|", 5)
    return {
        **read_variables(variables),
        "phase": phase,
        "stop_reason": stop,
        "status": status,
        "correct": correct == "1" if correct else None,
        "chose_first": first == "1" if first else None,
        "rating": rating or None,
        "recoded_by": coder or None,
        "in_history": kept == "1",
        "reinforced": reinforced == "1" if reinforced else None,
        FORMAT: kind,
        CHANCE_LEVEL: 1 / int(possible) if possible else math.nan,
    }


def further_columns(
    project: Project, run_id: int, first: int, last: int, names: Sequence[str]
) -> dict[str, Sequence[Any]]:
    """Any of the standard columns, for a range of trials' ids."""
    rows = project.tuples(
        f"select response_format, {', '.join(STANDARD[name].name for name in names)} "
        "from trial_view where run = ? and id between ? and ? order by id",
        run_id,
        first,
        last,
    )
    formats, *columns = zip(*rows, strict=True)
    return {
        name: _decoded(name, values, formats) for name, values in zip(names, columns, strict=True)
    }


def column(project: Project, run_id: int, first: int, last: int, name: str) -> Sequence[Any]:
    """A standard column, or the ids of the options, for a range of trials' ids."""
    if name not in QUICK:
        return further_columns(project, run_id, first, last, [name])[name]
    values = json.loads(
        project.value(
            f"select json_group_array(value) from (select {QUICK[name]} as value from trials "
            "where run_id = ? and id between ? and ? order by id)",
            run_id,
            first,
            last,
        )
    )
    return _decoded("options" if name == ROLES else name, values, ())


def questions(
    project: Project, run_id: int, first: int, last: int
) -> list[tuple[int, str, Any, str]]:
    """Each trial's session, prompt, options and right answer."""
    rows = project.tuples(
        "select session_id, prompt, options, expected from trials "
        "where run_id = ? and id between ? and ? order by id",
        run_id,
        first,
        last,
    )
    sessions, prompts, options, expected = zip(*rows, strict=True)
    return list(zip(sessions, prompts, _decoded("options", options, ()), expected, strict=True))


def _decoded(name: str, values: Sequence[Any], formats: Sequence[str]) -> Sequence[Any]:
    if name in LISTS:
        lists = {text: text and tuple(json.loads(text)) for text in set(values)}
        return [lists[text] for text in values]
    if name in ANSWERS:
        return [
            None if stored is None else FORMATS[FormatKind(kind)].exported(stored)
            for kind, stored in zip(formats, values, strict=True)
        ]
    if STANDARD[name].kind is VariableKind.YES_NO:
        return list(map(read_flag, values))
    return values


def sessions(
    project: Project, run_id: int, first: int, last: int
) -> list[tuple[int, str, int, str | None, int]]:
    """(id, condition, number, why it is excluded, whether whole) for a range of ids, in order."""
    return project.tuples(
        "select id, condition, number, excluded_because, "
        "ifnull(end_reason in ('completed', 'imported'), 0) from sessions "
        "where run_id = ? and id between ? and ? order by id",
        run_id,
        first,
        last,
    )
