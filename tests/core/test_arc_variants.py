"""Variants keep the rule, follow from their seed, and are known to be out of date."""

from dataclasses import replace
from json import dumps

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lab
from support.importing import import_runs
from support.processes import cli

from puzzlebox.core.charts import views
from puzzlebox.core.paradigms.arc.methods import procedure
from puzzlebox.core.paradigms.arc.settings import Arc, WorkedExample
from puzzlebox.core.project import arc_tasks, runs, stimuli, task_sets
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.running.study import new_study
from puzzlebox.core.stimuli.arc.outdated import is_outdated, made_again
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.stimuli.arc.variants import Wanted, make_variants
from puzzlebox.core.stimuli.arc.variation import Change, Variation
from puzzlebox.core.trials.grids.grid import as_grid, unpacked
from puzzlebox.models.base.errors import PuzzleboxError


def rule(grid, colour=2, step=(1, 0)):
    """Every cell of one colour takes a step."""
    moved = {
        (r + step[0], c + step[1])
        for r, row in enumerate(grid)
        for c, cell in enumerate(row)
        if cell == colour
    }
    return as_grid(
        [colour if (r, c) in moved else 0 if cell == colour else cell for c, cell in enumerate(row)]
        for r, row in enumerate(grid)
    )


INPUTS = map(unpacked, ["2200 0003 0000", "0120 0020 3000", "2001 0000 0330", "0002 4200 0000"])
*TRAIN, TEST = (Pair(grid, rule(grid)) for grid in INPUTS)
TASK = Task("falling", tuple(TRAIN), (TEST,))


def step_after(variation):
    down, across = 1, 0
    for _ in range(variation.rotation):
        down, across = across, -down
    mirrors = {
        "": (down, across),
        "across": (down, -across),
        "down": (-down, across),
        "diagonal": (across, down),
    }
    return tuple(variation.scaling * one for one in mirrors[variation.reflection])


@given(st.integers(0, 999), st.sets(st.sampled_from(Change), min_size=1), st.booleans())
def test_every_variant_obeys_the_transformed_rule(seed, changes, together):
    variants = make_variants([TASK], Wanted(8, seed, changes, together=together))[TASK.name]
    assert len({task.pairs for task in (TASK, *variants)}) == len(variants) + 1 > 1
    for variant in variants:
        made = Variation.model_validate_json(variant.recipe)
        assert set(made.model_dump(exclude_defaults=True)) <= changes
        for pair in variant.pairs:
            assert pair.output == rule(pair.input, made.colours[2], step_after(made))


def test_the_command_gives_the_same_tasks_for_the_same_seed(tmp_path):
    def made(name, seed):
        with new_study(tmp_path / f"{name}.puzzlebox") as project:
            stimuli.add_task_set(Editor(project), "Mine", [TASK])
        cli("variants", project.path, "Mine", "--count", 5, "--seed", seed)
        with Project(project.path) as again:
            sets = stimuli.task_sets(again).values()
            return [
                task for name in sets for task in arc_tasks.load_tasks(again, name) if task.original
            ]

    expected = [make_variants([TASK], Wanted(5, seed))[TASK.name] for seed in (7, 8)]
    assert made("study", 7) == expected[0] != expected[1]


def test_an_edit_outdates_a_variant_until_it_is_made_again():
    [variant] = make_variants([TASK], Wanted(1, together=True))[TASK.name]
    edited = replace(TASK, test=TASK.train[:1])
    assert not is_outdated(variant, replace(TASK, notes="Only a note"))
    assert is_outdated(variant, edited)
    again = made_again(variant, edited)
    assert not is_outdated(again, edited)
    assert again.test[0] in variant.train
    stale = {"Mine": (edited, variant)}
    assert (
        "before their original was edited"
        in lab.warnings(lab.design("arc-paper", task_set="Mine"), stale)[0]
    )


def test_what_cannot_be_made_is_refused():
    with pytest.raises(PuzzleboxError, match="at least one change"):
        make_variants([TASK], Wanted(1, changes=()))
    with pytest.raises(PuzzleboxError, match="all variants already"):
        make_variants(lab.control_copies(TASK), Wanted(1))


def test_variants_follow_a_renamed_original_and_never_join_its_namesake(project, editor):
    stimuli.add_task_set(editor, "Mine", [TASK, *lab.control_copies(TASK)])
    other = stimuli.add_task_set(editor, "Other", [replace(TASK, test=TASK.train[:1])])
    original, *variants = arc_tasks.task_entries(project, "Mine")
    with pytest.raises(PuzzleboxError, match="Select its original too"):
        task_sets.move_tasks(editor, variants, other)
    arc_tasks.save_task(editor, original.id, replace(TASK, name="sinking"))
    last = arc_tasks.load_tasks(project, "Mine")[-1]
    assert (last.name, last.original) == ("sinking, variant 4", "sinking")


def test_the_methods_count_no_variant_of_a_worked_example():
    tasks = {"Mine": (TASK, *lab.control_copies(TASK), replace(TASK, name="another"))}
    given = lab.frozen(lab.design("arc-paper", task_set="Mine"), tasks).stimuli
    example = WorkedExample(task_set="Mine", task=TASK.name)
    assert "4 variants of 1 task" in procedure(Arc(task_set="Mine"), given)
    assert "variants" not in procedure(
        Arc(task_set="Mine", prompting="chain-of-thought", examples=(example,)), given
    )


def test_results_set_the_share_of_variants_solved_against_the_original(project, editor, tmp_path):
    tasks = [replace(TASK, priors=("geometry",)), *lab.control_copies(TASK)]
    stimuli.add_task_set(editor, "Mine", tasks)
    grids = [task.test[0].output if n < 2 else task.test[0].input for n, task in enumerate(tasks)]
    rows = [
        {"model": "M", "task_id": task.name, "attempt": 1, "reply": dumps(grid)}
        for task, grid in zip(tasks, grids, strict=True)
    ]
    (tmp_path / "replies.jsonl").write_text("\n".join(map(dumps, rows)))
    run_id = import_runs(project, tmp_path / "replies.jsonl")[0].id
    cells = lab.cells(project, runs.get(project, run_id))
    assert [row["mean"] for row in views.draw("arc-controls", cells).data] == [1, 1, 0, 0, 0]
    assert [(row["value"], row["mean"]) for row in views.draw("arc-priors", cells).data] == [
        ("Geometry", 0.4)
    ]
    assert (
        "4 variants of 1 task, the share solved was .25"
        in views.VIEWS["arc-variants"].describe(cells)[0]
    )
