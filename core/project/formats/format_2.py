"""Format 2: a trial has a response format, may have no right answer, and can earn points.

It uses nothing of the rest of Puzzlebox, which will change while what format 1 meant does not.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

TRIALS = """
    create table typed_trials (
        id integer primary key autoincrement,
        run_id integer not null references runs on delete cascade,
        session_id integer not null references sessions on delete cascade,
        launch_id integer,
        number integer not null,
        -- What every analysis reads comes before the long texts, which SQLite can then skip.
        phase text not null,
        response_format text not null,  -- choice, rating, text or grid
        possible_answers integer,
        stop_reason text not null,
        status text not null,
        position integer,               -- of the option chosen, from 0
        correct integer,
        option_share real,
        variables text not null,
        points real,
        reinforced integer,
        p_correct real,
        prompt_tokens integer,
        reply_tokens integer,
        seconds real not null,
        in_history integer not null,
        seed integer not null,
        finished_at text not null,
        options text not null,          -- their labels
        probabilities text,
        choice text,                    -- the answer
        expected text,
        feedback text not null,
        acknowledgement text,
        prompt text not null,           -- this turn only
        content text,                   -- its parts, unless it is one text
        format_details text not null,   -- the options' ids and features, the scale, or the puzzle
        display text not null,          -- what the prompt shows, as structure, for the audit
        reply text not null,            -- as it was written
        answer_text text,               -- the reply less its reasoning, where that differs
        reasoning text not null,
        details text not null,
        unique (session_id, number)
    ) strict;
"""
UNCHANGED = """id, run_id, session_id, launch_id, number, phase, stop_reason, status, correct,
    option_share, p_correct, prompt_tokens, reply_tokens, seconds, in_history, seed, finished_at,
    options, probabilities, choice, expected, feedback, acknowledgement, prompt, reply, reasoning,
    details"""
# In format 1 a trial without options was an ARC test, and feedback rewarded what was right.
COPY = f"""
    insert into typed_trials (
        {UNCHANGED}, variables, response_format, possible_answers, position, reinforced,
        format_details, display, answer_text
    )
    select
        {UNCHANGED},
        factors,
        iif(options = '[]', 'grid', 'choice'),
        nullif(json_array_length(options), 0),
        position_of(choice, options),
        iif(feedback = '', null, correct),
        iif(
            options = '[]',
            puzzle_of(run_id, (select condition from sessions s where s.id = session_id), factors),
            features_of(shown, options)
        ),
        display_of(shown),
        nullif(answer_of(reply), reply)
    from trials order by id;

    alter table codings add column position integer;
    update codings
    set position = position_of(choice, (select options from trials where id = trial_id));

    delete from sqlite_sequence where name = 'typed_trials';
    update sqlite_sequence set name = 'typed_trials' where name = 'trials';
    drop view trial_view;
    drop table trials;
    alter table typed_trials rename to trials;
    create index trials_by_run on trials (run_id);
    create trigger trials_are_final before update on trials
    begin select raise(abort, 'a recorded trial cannot be changed'); end;
"""
# Experiments take the new defaults, but a run must go on as it began.
AS_BEGUN = """
    update runs
    set design = json_set(design, '$.responding.thinking', 'model', '$.responding.edition', 1)
"""


def _as_coded(column: str) -> str:
    """A person's reading, or else a later reader's, or else the first."""
    return (
        f"case when p.trial_id then p.{column} when c.trial_id then c.{column} else t.{column} end"
    )


def _at_choice(listed: str) -> str:
    return f"json_extract({listed}, '$[' || {_as_coded('position')} || ']')"


VIEW = f"""
    create view trial_view as
    select
        t.id, r.id as run, r.experiment, r.subject,
        r.subject_kind = 'simulated' as simulated, r.pilot,
        s.condition, s.number as session, s.excluded_because is not null as excluded,
        t.number as trial, t.phase, t.prompt, t.reply, t.reasoning,
        {_as_coded("status")} as status,
        {_as_coded("choice")} as choice,
        t.expected,
        {_as_coded("correct")} as correct,
        coalesce(p.source, c.source) as recoded_by,
        g.rating,
        t.feedback, t.acknowledgement, t.in_history, t.options,
        json_extract(t.options, '$[0]') as option_1, json_extract(t.options, '$[1]') as option_2,
        t.p_correct, t.option_share, t.variables as factors,
        t.stop_reason, t.prompt_tokens, t.reply_tokens, t.seconds, t.seed, t.finished_at,
        t.details,
        t.response_format, t.possible_answers,
        {_at_choice("ifnull(json_extract(t.format_details, '$.ids'), t.options)")} as chosen_role,
        {_as_coded("position")} = 0 as chose_first,
        t.probabilities,
        {_at_choice("t.probabilities")} as p_choice,
        iif(t.response_format = 'rating', cast({_as_coded("choice")} as real), null)
            as response_value,
        t.points, t.reinforced,
        (
            select json_group_array(json_extract(value, '$.picture')) from json_each(t.content)
            where json_extract(value, '$.picture') is not null
        ) as pictures
    from trials t
    join sessions s on s.id = t.session_id
    join runs r on r.id = t.run_id
    left join codings p on p.trial_id = t.id and p.source = 'person'
    left join codings c on c.trial_id = t.id and c.source = 'reader'
    left join reasoning_ratings g on g.trial_id = t.id;
"""


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _position_of(choice: str | None, options: str) -> int | None:
    labels = json.loads(options)
    return labels.index(choice) if choice in labels else None


def _features_of(shown_json: str, options: str) -> str:
    shown = json.loads(shown_json)
    labels = json.loads(options)
    values = {"amount": shown.get("amounts"), "length": shown.get("lengths")}
    if "ranking" in shown:
        values["known_rank"] = [shown["ranking"].index(label) for label in labels]
    if "marked" in shown:
        values["marked"] = [int(label in shown["marked"]) for label in labels]
    features = [
        {name: listed[place] for name, listed in values.items() if listed}
        for place in range(len(labels))
    ]
    return _json({"features": features} if any(features) else {})


def _display_of(shown_json: str) -> str:
    shown = json.loads(shown_json)
    display: dict[str, Any] = {}
    if premises := shown.get("premises"):
        on_the_left = shown.get("left") or [greater for greater, _ in premises]
        display["statements"] = [
            [greater, lesser, left == lesser]
            for (greater, lesser), left in zip(premises, on_the_left, strict=True)
        ]
    if "sample" in shown:
        display["cues"] = [shown["sample"]]
    return _json(display)


def _answer_of(reply: str) -> str:
    return reply.rpartition("</think>")[2].partition("<think>")[0].strip()


def _puzzle_finder(db: Database) -> Callable[[int, str, str], str]:
    """Format 1 kept a puzzle only in the run's frozen stimuli."""

    @lru_cache(maxsize=64)
    def tasks_of(run_id: int, condition: str) -> Any:
        sql = "select design, f.stimuli from runs r join frozen_stimuli f on f.sha256 = r.stimuli"
        design, stimuli = map(json.loads, db.execute(f"{sql} where id = ?", [run_id]).fetchone())
        changes = {control["name"]: control["changes"] for control in design["controls"]}
        settings = {**design["settings"], **changes.get(condition, {})}
        return stimuli["tasks"][settings["task_set"]]

    def packed(grid: Sequence[Sequence[int]]) -> str:
        return "\n".join("".join(map(str, row)) for row in grid)

    def puzzle_of(run_id: int, condition: str, factors_json: str) -> str:
        factors = json.loads(factors_json)
        task = tasks_of(run_id, condition)[factors["task_id"]]
        examples = [
            [packed(pair["input"]), packed(pair.get("output", ()))] for pair in task["train"]
        ]
        return _json(
            {"given": packed(task["test"][factors["test"]]["input"]), "examples": examples}
        )

    return puzzle_of


def _give_conditions_ids(db: Database) -> None:
    """A condition's name seeded its requests, so that becomes its id."""
    for run_id, plan_json in db.execute("select id, plan from runs").fetchall():
        plan = json.loads(plan_json)
        for name, planned in plan.items():
            planned["id"] = name
            planned["items"] = planned.pop("tasks")
        db.execute("update runs set plan = ? where id = ?", [_json(plan), run_id])


def type_the_trials(db: Database) -> None:
    remembered = lru_cache(maxsize=4096)
    db.conn.create_function("position_of", 2, remembered(_position_of))
    db.conn.create_function("features_of", 2, remembered(_features_of))
    db.conn.create_function("display_of", 1, remembered(_display_of))
    db.conn.create_function("answer_of", 1, _answer_of)
    db.conn.create_function("puzzle_of", 3, _puzzle_finder(db))
    db.executescript(TRIALS + COPY + VIEW)
    _give_conditions_ids(db)
    db.execute(AS_BEGUN)
