"""Short ways to set up and run an experiment."""

import threading
from itertools import count

import pytest

from puzzlebox.core.analysis.naming import load_cells
from puzzlebox.core.analysis.trial_table import whole_rows
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import design_warnings, make_plan
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.design.templates import template, templates
from puzzlebox.core.project import codings, runs, stimuli, subjects, trials
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.running import study
from puzzlebox.core.running.runner import run_queue
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.stimuli.arc.variants import Wanted, make_variants
from puzzlebox.core.stimuli.sets import (
    Stimuli,
    built_in_item_tables,
    built_in_lists,
    built_in_tables,
)
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.trials.formats import choice_among
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.content import text_content
from puzzlebox.models.protocol.history import Exchange, History
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding

SHORT = [{"showings": 2}, {"kind": "probe", "pairs": "all"}]


def design(name="n-term-paper", **values):
    result = template(name).design
    for setting, value in values.items():
        result = result.with_value(setting, value)
    return result


def frozen(a_design, tasks=None, tables=None):
    lists = {name: words.items for name, words in built_in_lists().items()}
    sets = {library.PAPER: library.load_set(library.PAPER)} if a_design.paradigm == "arc" else {}
    return FrozenDesign(
        a_design,
        Stimuli(
            lists, sets | (tasks or {}), built_in_tables(), built_in_item_tables() | (tables or {})
        ),
    )


def played(a_design, session=1, script=always_right, condition=0, tasks=None):
    """[(request, record)] of one session."""
    name = a_design.conditions()[condition].name
    return list(rehearse(frozen(a_design, tasks), name, session, script))


def queue(project, a_design, subject="logical", name="Experiment", pilot=False):
    spec = SimulatedSpec(strategy=subject) if isinstance(subject, str) else subject
    if address := addresses.unseen(spec):
        addresses.allow(address)
    known = next((s for s in subjects.all_subjects(project) if s.spec == spec), None)
    entry = known or subjects.add(
        Editor(project), subject if isinstance(subject, str) else "Subject", spec
    )
    [run_id] = study.enqueue(project, name, a_design, [entry], pilot)
    return run_id


def run(project, *arguments, **options):
    return finish(project, queue(project, *arguments, **options))


def finish(project, run_id):
    runs.resume(project, run_id)
    run_queue(project, run_id)
    return runs.get(project, run_id)


def pause_after(project, run_id, done):
    numbers = count(1)

    def interrupt():
        if next(numbers) == done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_queue(project, run_id, interrupt)


def rows(project, a_run):
    return list(whole_rows(project, a_run))


def essence(trial_rows):
    """What must be the same however often a run was interrupted."""
    incidental = ("id", "run", "seconds", "finished_at")
    ordered = sorted(trial_rows, key=lambda row: (row["session"], row["condition"], row["trial"]))
    return [{k: v for k, v in row.items() if k not in incidental} for row in ordered]


def cells(project, *some_runs):
    return load_cells(project, some_runs)


def request(prompt, options=(), instructions="", history=(), seed=1, **responding):
    answer_format = choice_among(*options) if options else ANY_TEXT
    content = text_content(prompt)
    return Request(
        instructions, History.of(history), content, answer_format, seed, Responding(**responding)
    )


def exchange(prompt, *said):
    return Exchange(text_content(prompt), *said)


def description(a_design):
    return next(iter(frozen(a_design).descriptions.values()))


def code(project, row, label):
    """As a person who reads the reply as choosing this option, or with None as giving no answer."""
    recorded = trials.get(project, row["id"])
    codings.code(project, recorded, label and recorded.trial.response_format.load(label))


def answers(subject, *requests):
    return subject.answer_all(requests, threading.Event())


def column(record, name):
    return record.trial.variables.get(name) or getattr(record.trial, name)


def warnings(a_design, tasks=None):
    ready = frozen(a_design, tasks)
    return design_warnings(ready, make_plan(ready))


def means(cell):
    return {m.name: cell.scores(m).mean() for m in cell.description.measures if len(cell.scores(m))}


def outcome(project, a_design, subject):
    """Condition -> measure -> mean."""
    return {cell.condition: means(cell) for cell in cells(project, run(project, a_design, subject))}


RUNNABLE = [name for name in templates() if not name.endswith("blank")]


def control_copies(task):
    return make_variants([task], Wanted(4))[task.name]


def set_with_copies(editor):
    """The name of a set with two small tasks, and control copies of them."""
    tasks = [library.load_task(library.PAPER, name) for name in ("25ff71a9", "b1948b0a")]
    copies = [copy for task in tasks for copy in control_copies(task)]
    stimuli.add_task_set(editor, "With copies", [*tasks, *copies])
    return "With copies"
