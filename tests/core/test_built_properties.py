"""Random built designs: they end, keep their limits, resume, and travel."""

from collections import Counter, defaultdict
from itertools import groupby
from random import Random

import pytest
from support import built, lab
from support.built import choice, phase, show, trial_type
from support.importing import import_experiment

from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.session import EndReason, Session
from puzzlebox.core.imports import experiment_file
from puzzlebox.core.project import experiments, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.running.study import new_study
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.models.protocol.response import Response

TABLE = ItemTable(
    ("item", "version", "story", "key"),
    tuple(
        (f"i{n}", version, f"Story {n}{version} {{A}}", "yes" if n % 2 else "no")
        for n in range(4)
        for version in "xy"
    ),
)
TABLES = {"Items": TABLE}


def random_outcomes(draw, after, later):
    return [
        {
            "after": one,
            "probability": draw.choice([0.3, 1]),
            "feedback": draw.choice(["Food", "Not {A}"]),
            "points": draw.choice([0, 1, -2]) if after != [""] else 0,
            "reward": draw.random() < 0.5,
            "then": draw.choice(["", "", *later]),
        }
        for one in after
        if draw.random() < 0.5
    ]


def random_step(draw, later, has_table):
    kind = draw.choice(["choice"] * 4 + ["rating", "text"])
    text = "{story}" if has_table else draw.choice(["Pick.", "{D}"])
    if kind != "choice":
        return {
            "response": kind,
            "text": text,
            "high": 7,
            "answer": draw.choice(["", "3"]),
            "outcomes": random_outcomes(draw, [""], later),
        }
    if has_table:
        return choice("yes", "no", text=text, right="{key}")
    roles = draw.sample("ABC", draw.randint(2, 3))
    return choice(
        *(f"{{{role}}}" for role in roles),
        text=text,
        right=draw.choice(["", *roles]),
        answered_by=draw.choice(["name", "number", "letter"]),
        outcomes=random_outcomes(draw, roles, later),
    )


def random_trial_type(draw, name):
    has_table = draw.random() < 0.25
    steps = [show("See {D}", showings=draw.randint(0, 2))] * draw.randint(0, 1)
    last = len(steps) + draw.choice([1, 1, 2, 3])
    while len(steps) < last:
        later = ["End", *(f"Step {n}" for n in range(len(steps) + 2, last + 1))]
        steps.append(random_step(draw, later, has_table))
    rows = {"table": "Items", "dealt_by": draw.choice(["", "item"]), "sample": draw.choice([0, 2])}
    return trial_type(
        name,
        *steps,
        count=draw.randint(1, 2 if has_table else 6),
        probe=draw.random() < 0.15,
        tags=[{"factor": "kind", "level": draw.choice("pq")}],
        **(rows if has_table else {}),
    )


def random_phase(draw, number):
    return phase(
        f"P{number}",
        *(random_trial_type(draw, f"T{n}") for n in range(draw.randint(1, 3))),
        blocks=draw.randint(1, 4),
        feedback=draw.random() < 0.7,
        memory=draw.choice(["stays", "stays", "branches"]),
        order=draw.choice(["mixed", "mixed", "listed"]),
        type_run=draw.choice([0, 2, 3]),
        side_run=draw.choice([0, 3, 4]),
        corrections=draw.choice([0, 0, 2]),
        opening=draw.choice(["", "Now {A}."]),
        criterion=draw.choice(["none", "none", "recent", "block"]),
        needed=2,
        window=3,
        each_type=draw.random() < 0.3,
        on_failure=draw.choice(["go on", "go on", "end"]),
        back_to=draw.choice(["", "", f"P{number}", "P1"]),
        between=draw.choice(["keep", "redraw", "swap"]),
        roles=["A", "B"],
    )


def random_design(seed):
    """The first of this seed's that has no mistake."""
    draw = Random(seed)
    while True:
        spans = ["experiment", "session", "block", "trial", "step"]
        roles = ["A", "B", *({"name": name, "drawn": draw.choice(spans)} for name in "CD")]
        phases = [random_phase(draw, number) for number in range(1, draw.randint(2, 4))]
        design = built.design(*phases, roles=roles).changed(seed=seed)
        if not built.mistakes(design, TABLES):
            return design


def erratic_session(frozen, seed):
    draw = Random(seed)
    session = Session(frozen, "Standard", 1)
    records = []
    while pending := session.pending():
        for number in pending:
            response_format = session.trials[number].response_format
            response = response_format.script(draw.choice(response_format.some_answers()))
            records.append(
                session.record_whole(number, response if draw.random() < 0.95 else Response(""))
            )
        assert len(records) < 5000
    assert session.ended is EndReason.COMPLETED
    return records


def longest_run(values):
    return max((len(list(run)) for _, run in groupby(values)), default=0)


def first_steps(records):
    """By (phase, repetition): the first question of each trial, without corrections."""
    trials = {}
    for record in records:
        trials.setdefault(record.trial.variables["trial_in_session"], record.trial)
    by_phase = defaultdict(list)
    for trial in trials.values():
        by_phase[trial.variables["phase_name"], trial.variables["repetition"]].append(trial)
    return by_phase


@pytest.mark.parametrize("seed", range(60))
def test_a_design_ends_keeps_its_limits_and_resumes(seed):
    design = random_design(seed)
    frozen = lab.frozen(design, tables=TABLES)
    records = erratic_session(frozen, seed)
    phases = {one.name: one for one in design.first.settings.phases}
    for (name, _), trials in first_steps(records).items():
        settings = phases[name]
        types = {one.name: one for one in settings.trial_types}
        order = [trial.variables["trial_type"] for trial in trials]
        if settings.order == "mixed" and settings.type_run:
            assert longest_run(order) <= settings.type_run
        sides = defaultdict(list)
        for trial, one in zip(trials, map(types.get, order), strict=True):
            step = one.steps[trial.variables["step"] - 1]
            if step.is_choice:
                key = trial.expected.id if trial.expected else step.option_ids[0]
                sides[len(step.options), settings.stays(one)].append(
                    (one.name, trial.response_format.ids.index(key))
                )
        is_planned = all(
            next(s for s in one.steps if s.asks).is_choice
            or not any(s.is_choice for s in one.steps)
            for one in types.values()
        )
        for (options, _), series in sides.items():
            if settings.side_run and is_planned:
                assert longest_run(side for _, side in series) <= settings.side_run
            if settings.criterion == "none":
                for one in {name for name, _ in series}:
                    counts = [series.count((one, side)) for side in range(options)]
                    left_over = sum(counts) % options
                    assert max(counts) - min(counts) <= left_over
        if settings.criterion == "none":
            rows = {
                name: one.sample or (4 if one.dealt_by else 8) if one.table else 1
                for name, one in types.items()
            }
            assert Counter(order) == {
                name: settings.blocks * one.count * rows[name] for name, one in types.items()
            }
    stop = Random(seed).randrange(len(records))
    resumed = Session(frozen, "Standard", 1)
    resumed.replay(records[:stop])
    assert [resumed.record_whole(one.number, one.response) for one in records[stop:]] == records[
        stop:
    ]
    assert resumed.ended


@pytest.mark.parametrize("seed", range(100, 110))
def test_a_design_resumes_from_the_file_and_is_analysed(project, editor, seed):
    stimuli.add_table(editor, "Items", TABLE)
    design = random_design(seed)
    whole = lab.run(project, design, "rescorla-wagner")
    paused = lab.queue(project, design, "rescorla-wagner")
    lab.pause_after(project, paused, 2)
    resumed = lab.finish(project, paused)
    assert lab.essence(lab.rows(project, resumed)) == lab.essence(lab.rows(project, whole))
    [cell] = lab.cells(project, whole)
    assert lab.means(cell) == lab.means(lab.cells(project, resumed)[0])


def test_designs_survive_export_and_import(project, editor, tmp_path):
    stimuli.add_table(editor, "Items", TABLE)
    path = tmp_path / f"design{experiment_file.SUFFIX}"
    with new_study(tmp_path / "other.puzzlebox") as other:
        stimuli.add_table(Editor(other), "Items", ItemTable(("item",), (("Another lab's own",),)))
        for seed in range(200, 215):
            design = random_design(seed).with_levels("wrong", ["No", "Wrong"], ["Short", "Long"])
            experiment_file.write_experiment(
                project, experiments.add(editor, "Ours", "", design), path
            )
            theirs = import_experiment(Editor(other), path).design
            assert [one.name for one in theirs.conditions()] == ["Short", "Long"]
            assert (
                make_plan(stimuli.freeze(other, theirs)).fingerprint
                == make_plan(stimuli.freeze(project, design)).fingerprint
            )
