"""Read recorded trials, in pieces small enough not to keep a running worker waiting."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.trial_rows import (
    read_answer,
    read_display,
    read_flag,
    read_format,
    read_variables,
    record_of,
)
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.recorded import Coder, Record, RecordedTrial
from puzzlebox.core.trials.trial import Phase
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.protocol.history import Exchange

CHUNK = 2000


RECORDED = """
    select t.*, v.condition, v.session, v.excluded, v.recoded_by,
        v.status as coded_status, v.choice as coded_choice, v.correct as coded_correct
    from trials t join trial_view v on v.id = t.id"""


def _recorded(row: Row) -> RecordedTrial:
    record = record_of(row)
    outcome = record.outcome
    if row["recoded_by"]:
        outcome = outcome._replace(
            status=Status(row["coded_status"]),
            answer=read_answer(record.trial.response_format, row["coded_choice"]),
            correct=read_flag(row["coded_correct"]),
        )
    return RecordedTrial(
        row["id"],
        row["run_id"],
        row["condition"],
        row["session"],
        bool(row["excluded"]),
        record,
        outcome,
        row["recoded_by"] and Coder(row["recoded_by"]),
    )


def each_trial(project: Project, run_id: int, after: int = 0) -> Iterator[RecordedTrial]:
    """In the order recorded."""
    sql = f"{RECORDED} where t.run_id = ? and t.id > ? order by t.id limit {CHUNK}"
    while rows := project.query(sql, run_id, after):
        yield from map(_recorded, rows)
        after = rows[-1]["id"]


def get(project: Project, trial_id: int) -> RecordedTrial | None:
    """None if its run has been deleted."""
    return next(map(_recorded, project.query(f"{RECORDED} where t.id = ?", int(trial_id))), None)


def latest(project: Project, run_id: int, count: int) -> list[RecordedTrial]:
    sql = f"{RECORDED} where t.run_id = ? order by t.id desc limit ?"
    return [_recorded(row) for row in reversed(project.query(sql, run_id, count))]


def conversation(project: Project, trial_id: int) -> tuple[int, str, str, list[Record]]:
    """Its run and condition, the instructions, and the trials then in view, ending with itself."""
    [(run_id, session_id, number)] = project.tuples(
        "select run_id, session_id, number from trials where id = ?", trial_id
    )
    rows = project.query(
        "select * from trials where session_id = ?1 and number <= ?2 and (in_history or number >= "
        "(select max(number) from trials where session_id = ?1 and number <= ?2 and not continues)"
        ") order by number",
        session_id,
        number,
    )
    [(condition, instructions)] = project.tuples(
        "select condition, instructions from sessions where id = ?", session_id
    )
    return run_id, condition, instructions, list(map(record_of, rows))


def thoughts_before(
    project: Project, trial_id: int, variables: Mapping[str, Value]
) -> list[Record]:
    """The steps in a trial's session that have these variables, in order."""
    same = " and ".join("json_extract(t.variables, ?) = ?" for _ in variables)
    rows = project.query(
        "select t.* from trials t join trials own on own.session_id = t.session_id where own.id = ? "
        f"and t.number < own.number and t.phase = ? and {same} order by t.number",
        trial_id,
        Phase.THOUGHT,
        *(part for name, value in variables.items() for part in (f"$.{name}", value)),
    )
    return list(map(record_of, rows))


class StructuredTrial(NamedTuple):
    """A trial as structure alone, which is all that a strategy needs."""

    id: int
    exchange: Exchange  # with the reading that decided its feedback
    kept: bool
    continues: bool
    expected: str | None
    choice: str | None  # as now coded


def as_structure(
    project: Project, run_id: int, condition: str, number: int
) -> Iterator[StructuredTrial]:
    """A session's trials, in order."""
    rows = project.tuples(
        "select t.id, t.response_format, t.options, t.format_details, t.display, t.choice, "
        "t.reinforced, t.in_history, t.continues, t.expected, "
        "(select choice from trial_view v where v.id = t.id) "
        "from sessions s join trials t on t.session_id = s.id "
        "where s.run_id = ? and s.condition = ? and s.number = ? order by t.number",
        run_id,
        condition,
        number,
    )
    for (
        trial_id,
        kind,
        labels,
        details,
        display,
        said,
        reinforced,
        kept,
        continues,
        *answers,
    ) in rows:
        exchange = Exchange(
            (),
            "",
            answer_format=read_format(kind, labels, details),
            display=read_display(display),
            choice=said if kind == FormatKind.CHOICE else None,
            reinforced=read_flag(reinforced),
        )
        yield StructuredTrial(trial_id, exchange, bool(kept), bool(continues), *answers)


def turns(
    project: Project, run_id: int, condition: str
) -> Iterator[tuple[int, bool, str, str, str]]:
    """(session, whether it stayed in the history, prompt, reply, feedback), without excluded sessions."""
    sessions = project.tuples(
        "select id, number from sessions where run_id = ? and condition = ? and "
        "excluded_because is null order by number",
        run_id,
        condition,
    )
    sql = "select ?, in_history, prompt, reply, feedback from trials where session_id = ? order by number"
    for session_id, number in sessions:
        yield from project.tuples(sql, number, session_id)


def _chunks(project: Project, run_id: int, columns: str, after: int = 0) -> Iterator[list[Any]]:
    """Tuples of the id and these columns of trial_view."""
    sql = f"select id, {columns} from trial_view where run = ? and id > ? order by id limit {CHUNK}"
    while rows := project.tuples(sql, run_id, after):
        yield rows
        after = rows[-1][0]


class Score(NamedTuple):
    id: int
    answered: bool
    correct: bool | None
    points: float | None


def scores(project: Project, run_id: int, after: int) -> Iterator[Score]:
    for rows in _chunks(project, run_id, "status = 'answered', correct, points", after):
        yield from map(Score._make, rows)


def containing(project: Project, run_id: int, text: str) -> list[int]:
    """The trials with this text in their prompt or reply, in any letter case."""
    wanted = text.casefold()
    return [
        trial_id
        for rows in _chunks(project, run_id, "prompt, reply")
        for trial_id, prompt, reply in rows
        if wanted in prompt.casefold() or wanted in reply.casefold()
    ]


def variable_names(project: Project, run_id: int) -> list[str]:
    """Of the variables that the run's trials really have, in the order in which they first do."""
    names: dict[str, Any] = {}
    for rows in _chunks(project, run_id, "factors"):
        for stored in dict.fromkeys(stored for _, stored in rows):
            names.update(read_variables(stored))
    return list(names)


def count(project: Project, run_id: int) -> int:
    return int(project.value("select count(*) from trials where run_id = ?", run_id))


def count_in_phase(project: Project, run_id: int, phase: Phase) -> int:
    sql = "select count(*) from trials where run_id = ? and phase = ?"
    return int(project.value(sql, run_id, phase))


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


def count_thoughts(project: Project, run_id: int) -> tuple[int, int]:
    """How many trials came with reasoning, and how many of those thoughts were cut off."""
    sql = (
        "select count(*), total(json_extract(details, '$.thought_cut_off')) from trials "
        "where run_id = ? and reasoning != ''"
    )
    [(reasoned, cut_off)] = project.tuples(sql, run_id)
    return reasoned, int(cut_off)
