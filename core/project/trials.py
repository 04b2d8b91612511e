"""Read recorded trials, in pieces small enough not to keep a running worker waiting."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.values import read_answer

CHUNK = 5000
FLAGS = ("simulated", "pilot", "excluded", "correct", "in_history")


@lru_cache(maxsize=100_000)
def parse_factors(text: str) -> dict[str, Any]:
    return dict(json.loads(text))


def chunks(
    project: Project, run_id: int, columns: Sequence[str] = ("*",), after: int = 0
) -> Iterator[list[Row]]:
    """Rows of trial_view in the order recorded. `columns` must include id."""
    sql = (
        f"select {', '.join(columns)} from trial_view where run = ? and id > ? order by id limit ?"
    )
    while rows := project.query(sql, run_id, after, CHUNK):
        yield rows
        after = rows[-1]["id"]


def decoded(row: Row) -> Row:
    """A whole row of trial_view with real booleans and grids, and a column for each factor."""
    is_grid = row["option_1"] is None
    result = {name: value for name, value in row.items() if name != "factors"}
    result.update({name: None if row[name] is None else bool(row[name]) for name in FLAGS})
    result.update({name: read_answer(row[name], is_grid) for name in ("choice", "expected")})
    result["options"] = tuple(json.loads(row["options"]))
    return {**parse_factors(row["factors"]), **result}


def of_session(project: Project, run_id: int, condition: str, number: int) -> list[Any]:
    """Tuples of what the subject saw and was told, each ending with its choice as now coded."""
    return project.tuples(
        "select t.id, t.options, t.shown, t.expected, t.choice, t.correct, t.feedback, t.in_history, "
        "(select choice from trial_view v where v.id = t.id) "
        "from sessions s join trials t on t.session_id = s.id "
        "where s.run_id = ? and s.condition = ? and s.number = ? order by t.number",
        run_id,
        condition,
        number,
    )


def each_trial(project: Project, run_id: int, after: int = 0) -> Iterator[Row]:
    return (decoded(row) for rows in chunks(project, run_id, after=after) for row in rows)


def get(project: Project, trial_ids: Sequence[int]) -> list[Row]:
    sql = "select * from trial_view where id = ?"
    return [decoded(row) for trial_id in trial_ids for row in project.query(sql, int(trial_id))]


def latest(project: Project, run_id: int, count: int, after: int = 0) -> list[Row]:
    sql = "select * from trial_view where run = ? and id > ? order by id desc limit ?"
    return [decoded(row) for row in reversed(project.query(sql, run_id, after, count))]


def containing(project: Project, run_id: int, text: str) -> list[int]:
    """The trials with this text in their prompt or reply, in any letter case."""
    wanted = text.casefold()
    return [
        row["id"]
        for rows in chunks(project, run_id, ("id", "prompt", "reply"))
        for row in rows
        if wanted in row["prompt"].casefold() or wanted in row["reply"].casefold()
    ]


def count(project: Project, run_id: int) -> int:
    return int(project.value("select count(*) from trials where run_id = ?", run_id))


def has_trials(project: Project, run_id: int, in_history: bool) -> bool:
    sql = "select 1 from trials where run_id = ? and in_history = ? limit 1"
    return bool(project.value(sql, run_id, in_history))


def seconds_per_trial(project: Project, run_id: int) -> float | None:
    """The pace of the latest launch that finished a trial, loading the model included."""
    sql = """select (julianday(max(t.finished_at)) - julianday(l.started_at)) * 86400 / count(*)
        from trials t join launches l on l.id = t.launch_id where t.run_id = ?1 and l.id =
        (select launch_id from trials where run_id = ?1 order by id desc limit 1)"""
    pace: float | None = project.value(sql, run_id)
    return pace


def newest_ids(project: Project) -> dict[int, int]:
    """Run id -> its latest trial's id: a cheap way to see which runs have moved on."""
    sql = "select id, (select max(id) from trials where run_id = runs.id) as newest from runs"
    return {row["id"]: row["newest"] or 0 for row in project.query(sql)}


def factor_names(project: Project, run_id: int) -> list[str]:
    names: dict[str, None] = {}
    for rows in chunks(project, run_id, ("id", "factors")):
        for text in dict.fromkeys(row["factors"] for row in rows):
            names.update(dict.fromkeys(parse_factors(text)))
    return list(names)


def conversation(project: Project, trial_id: int) -> tuple[str, list[Row]]:
    """The instructions, and the trials that this one's subject had in view, ending with itself."""
    [trial] = project.query("select session_id, number from trials where id = ?", trial_id)
    sql = "select id from trials where session_id = ? and number < ? and in_history order by number"
    earlier = [row["id"] for row in project.query(sql, trial["session_id"], trial["number"])]
    instructions = project.value(
        "select instructions from sessions where id = ?", trial["session_id"]
    )
    return instructions, get(project, [*earlier, trial_id])
