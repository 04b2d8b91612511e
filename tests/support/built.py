"""Short ways to write a built design, and subjects with a rule of the test's own."""

from puzzlebox.core.design.design import Design
from puzzlebox.core.strategies.shortcuts import SHORTCUTS, Shortcut
from support import lab


def choice(*options, text="", **settings):
    return {"text": text, "options": [{"text": option} for option in options], **settings}


def show(text, **settings):
    return {"response": "none", "text": text, **settings}


def trial_type(name, *steps, **settings):
    return {"name": name, "steps": steps, **settings}


def phase(name, *trial_types, **settings):
    return {"name": name, "trial_types": trial_types, **settings}


def design(*phases, roles="AB", sessions=2, **settings):
    named = [{"name": role} if isinstance(role, str) else role for role in roles]
    return Design(
        paradigm="built", sessions=sessions, settings={"roles": named, "phases": phases, **settings}
    )


def discrimination(**settings):
    return trial_type("A wins", choice("{A}", "{B}", right="A"), **settings)


def mistakes(a_design, tables=None):
    stimuli = lab.frozen(a_design, tables=tables).stimuli
    return a_design.definition.mistakes(a_design.first.settings, stimuli)


def subject_with(monkeypatch, rule):
    """`rule(request)` gives an option's label, or None to guess. Returns the subject's name."""
    monkeypatch.setitem(
        SHORTCUTS, "alphabet", Shortcut("Own", "", lambda _, request: rule(request))
    )
    return "alphabet"


def scores(project, a_design, subject):
    """A measure's title -> its mean, in the first condition; and the run's trials."""
    run = lab.run(project, a_design, subject)
    cell = lab.cells(project, run)[0]
    found = {one.title: cell.scores(one) for one in cell.description.measures}
    return {title: one.mean() for title, one in found.items() if len(one)}, lab.rows(project, run)
