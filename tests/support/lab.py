"""Short ways to set up and run an experiment."""

import threading

from puzzlebox.core.analysis import loading
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import design_warnings, make_plan
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.design.templates import template, templates
from puzzlebox.core.project import runs, subjects, trials
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.running import study
from puzzlebox.core.running.runner import run_queue
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.stimuli.sets import Stimuli, built_in_lists, built_in_tables
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.protocol.subject import Request, Responding

SHORT = [{"showings": 2}, {"kind": "probe", "pairs": "all"}]


def design(name="n-term-paper", **values):
    result = template(name).design
    for setting, value in values.items():
        result = result.with_value(setting, value)
    return result


def frozen(a_design, tasks=None):
    lists = {name: words.items for name, words in built_in_lists().items()}
    sets = {library.PAPER: library.load_set(library.PAPER)} if a_design.paradigm == "arc" else {}
    return FrozenDesign(a_design, Stimuli(lists, sets | (tasks or {}), built_in_tables()))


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
    [run_id], _ = study.enqueue(project, name, a_design, [entry], pilot)
    return run_id


def run(project, *arguments, **options):
    return finish(project, queue(project, *arguments, **options))


def finish(project, run_id):
    runs.resume(project, run_id)
    run_queue(project, run_id)
    return runs.get(project, run_id)


def rows(project, a_run):
    return list(trials.each_trial(project, a_run.id))


def essence(trial_rows):
    """What must be the same however often a run was interrupted."""
    incidental = ("id", "run", "seconds", "finished_at")
    ordered = sorted(trial_rows, key=lambda row: (row["session"], row["condition"], row["trial"]))
    return [{k: v for k, v in row.items() if k not in incidental} for row in ordered]


def cells(project, *some_runs):
    return loading.load_cells(project, some_runs)


def request(prompt, options=(), instructions="", history=(), seed=1, **responding):
    return Request(instructions, history, prompt, options, seed, Responding(**responding))


def answers(subject, *requests):
    return [
        response
        for _, response in sorted(subject.answer(requests, threading.Event()), key=lambda a: a[0])
    ]


def column(record, name):
    return record.trial.factors.get(name) or getattr(record.trial, name)


def warnings(a_design, tasks=None):
    ready = frozen(a_design, tasks)
    return design_warnings(ready, make_plan(ready))


def means(cell):
    return {m.name: cell.scores(m).mean() for m in cell.kind.measures if len(cell.scores(m))}


def outcome(project, a_design, subject):
    """Condition -> measure -> mean."""
    return {cell.condition: means(cell) for cell in cells(project, run(project, a_design, subject))}


RUNNABLE = [name for name in templates() if not name.endswith("blank")]
