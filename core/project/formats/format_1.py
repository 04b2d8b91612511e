"""Format 1: the first tables."""

from sqlite_utils import Database


def create_tables(db: Database) -> None:
    db.executescript("""
    -- What the user edits. Ids are never reused, so that undoing a deletion can restore one.
    create table stimulus_sets (
        id integer primary key autoincrement,
        name text not null unique,
        kind text not null,             -- list, arc or trials
        ranked integer not null default 0,
        items text not null default '[]',
        notes text not null default ''
    ) strict;
    create table arc_tasks (
        id integer primary key autoincrement,
        set_id integer not null references stimulus_sets,
        name text not null,
        task text not null,             -- standard ARC JSON
        unique (set_id, name)
    ) strict;
    create table subjects (
        id integer primary key autoincrement,
        name text not null unique,
        kind text not null,
        settings text not null,         -- never a key
        colour integer not null
    ) strict;
    create table experiments (
        id integer primary key autoincrement,
        name text not null unique,
        question text not null,
        design text not null,
        subjects text not null default '[]'
    ) strict;

    create table figures (
        id integer primary key autoincrement,
        name text not null unique,
        recipe text not null            -- which views of which runs, and how they are set
    ) strict;

    -- What was run. Nothing here refers to the tables above, so no edit can reach it.
    create table frozen_stimuli (
        sha256 text primary key,
        stimuli text not null
    ) strict;
    create table runs (
        id integer primary key autoincrement,
        experiment text not null,
        design text not null,
        stimuli text not null references frozen_stimuli,
        plan text not null,
        fingerprint text not null,
        subject text not null,
        subject_kind text not null,
        subject_settings text not null,
        subject_identity text,          -- filled in at the first launch
        colour integer not null,
        pilot integer not null default 0,
        sessions integer not null,      -- per condition
        created_at text not null,
        position integer not null,      -- in the queue
        state text not null,
        message text not null default '',
        requested_state text,           -- how the window asks the worker to pause or stop
        launch_id integer               -- the launch that holds the run, while it is running
    ) strict;
    create table launches (
        id integer primary key autoincrement,
        run_id integer not null references runs on delete cascade,
        started_at text not null,
        heartbeat_at text not null,     -- also when it ended
        host text not null,
        pid integer not null,
        process_started real not null,
        place text not null,
        versions text not null,
        conditions text not null default '{}'
    ) strict;
    create table sessions (
        id integer primary key autoincrement,
        run_id integer not null references runs on delete cascade,
        condition text not null,
        number integer not null,
        instructions text not null,
        started_at text not null,
        ended_at text,
        end_reason text,
        experimenter text not null default '',
        notes text not null default '',
        excluded_because text,
        unique (run_id, condition, number)
    ) strict;
    create table trials (
        id integer primary key autoincrement,
        run_id integer not null references runs on delete cascade,
        session_id integer not null references sessions on delete cascade,
        launch_id integer,
        number integer not null,
        phase text not null,
        factors text not null,
        prompt text not null,           -- this turn only
        options text not null,
        shown text not null,            -- what the prompt shows, as structure, for the audit
        expected text not null,
        seed integer not null,
        reply text not null,
        reasoning text not null,
        stop_reason text not null,
        status text not null,
        choice text,
        correct integer,
        feedback text not null,
        acknowledgement text,
        in_history integer not null,
        probabilities text,
        p_correct real,
        option_share real,
        prompt_tokens integer,
        reply_tokens integer,
        seconds real not null,
        details text not null,
        finished_at text not null,
        unique (session_id, number)
    ) strict;
    create index trials_by_run on trials (run_id);
    create trigger trials_are_final before update on trials
    begin select raise(abort, 'a recorded trial cannot be changed'); end;

    -- Later readings of a reply, by a newer reader or by a person. The original stays in trials.
    create table codings (
        trial_id integer not null references trials on delete cascade,
        source text not null,           -- reader or person
        coder text not null,
        coded_at text not null,
        status text not null,
        choice text,
        correct integer,
        primary key (trial_id, source)
    ) strict;
    create table reasoning_ratings (
        trial_id integer primary key references trials on delete cascade,
        coder text not null,
        coded_at text not null,
        rating text not null
    ) strict;

    create view trial_view as
    select
        t.id, r.id as run, r.experiment, r.subject,
        r.subject_kind = 'simulated' as simulated, r.pilot,
        s.condition, s.number as session, s.excluded_because is not null as excluded,
        t.number as trial, t.phase, t.prompt, t.reply, t.reasoning,
        coalesce(p.status, c.status, t.status) as status,
        case when p.trial_id then p.choice when c.trial_id then c.choice else t.choice end as choice,
        t.expected,
        case when p.trial_id then p.correct when c.trial_id then c.correct else t.correct end
            as correct,
        coalesce(p.source, c.source) as recoded_by,
        g.rating,
        t.feedback, t.acknowledgement, t.in_history, t.options,
        json_extract(t.options, '$[0]') as option_1, json_extract(t.options, '$[1]') as option_2,
        t.p_correct, t.option_share, t.factors,
        t.stop_reason, t.prompt_tokens, t.reply_tokens, t.seconds, t.seed, t.finished_at,
        t.details
    from trials t
    join sessions s on s.id = t.session_id
    join runs r on r.id = t.run_id
    left join codings p on p.trial_id = t.id and p.source = 'person'
    left join codings c on c.trial_id = t.id and c.source = 'reader'
    left join reasoning_ratings g on g.trial_id = t.id;
    """)
