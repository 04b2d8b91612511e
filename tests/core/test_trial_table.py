"""The table of trials, and the memory that a long session takes."""

import tracemalloc

import pytest
from click.testing import CliRunner
from support import lab
from support.importing import read_trials

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.charts import views
from puzzlebox.core.cli.main import cli
from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.preview import preview
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.tables import trials_table
from puzzlebox.core.running import study
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.trials.columns import STANDARD


def test_every_column_has_its_type_and_the_export_has_the_same_values(project):
    design = lab.design("premises-paper", sessions=2, length=4).with_control(
        "Shuffled", {"order": "shuffled"}
    )
    run = lab.run(project, design, SimulatedSpec(strategy="logical", lapse=0.5))
    table = trial_table.load(project, run, columns=STANDARD).trials
    kinds = {
        "choice": "category", "chosen_role": "category", "condition_operator": "category",
        "pair_type": "category", "correct": "boolean", "p_choice": "float64", "seconds": "float64",
        "distance": "Int64", "seed": "Int64", "prompt_tokens": "float64", "options": "object",
    }  # fmt: skip
    assert {name: str(table[name].dtype) for name in kinds} == kinds
    assert list(table["condition_stimuli"].cat.categories) == ["ranked", "reversed", "strings"]
    assert list(table["pair_type"].cat.categories) == ["trained", "end"]
    assert set(table["p_choice"]) == {0.25, 0.75}
    control = table[table["condition"] == "Shuffled"]
    assert set(zip(control["condition_operator"], control["condition_stimuli"], strict=True)) == {
        ("bigger than", "ranked")
    }
    exported = trials_table(project, [run])
    assert set(exported.columns) >= {"options", "condition_operator", "condition_stimuli"}
    rows = list(exported.rows)
    for name in kinds.keys() - {"prompt_tokens"}:
        assert [row[name] for row in rows] == list(table[name]), name


def test_a_table_read_in_pieces_equals_one_read_whole(project, monkeypatch):
    run = lab.run(project, lab.design("conditioning", sessions=3), "random")
    whole = lab.rows(project, run)
    monkeypatch.setattr(trial_table, "PIECE_WITH_TEXTS", 13)
    in_pieces = lab.rows(project, run)
    for row, again in zip(whole, in_pieces, strict=True):
        assert {name: again.get(name) for name in row} == row


def own_table(editor, tmp_path, text):
    (tmp_path / "mine.csv").write_text(text, "utf-8")
    stimuli.add_table(editor, "Mine", read_trials(tmp_path / "mine.csv"))
    return lab.design("custom", table="Mine", sessions=2)


def test_numeric_levels_are_charted_in_order_of_size_and_exported_as_typed(
    project, editor, tmp_path
):
    doses = ["0.5", "0.10", "0.25", "-1", "10"]
    lines = [f"q{n},a|b|c,a,{dose}" for n, dose in enumerate(doses)]
    run = lab.run(
        project, own_table(editor, tmp_path, "\n".join(["prompt,options,correct,dose", *lines]))
    )
    [panel] = views.draw("factors", lab.cells(project, run)).panels
    assert [text for _, text in panel.x.ticks] == ["-1", "0.10", "0.25", "0.5", "10"]
    rows = lab.rows(project, run)
    assert {row["dose"] for row in rows} == set(doses)
    assert all(sorted(row["options"]) == ["a", "b", "c"] for row in rows)


def test_a_labs_column_keeps_its_name_when_a_standard_one_has_it_too(project, editor, tmp_path):
    text = "prompt,options,correct,points,chosen role,condition order\nq,a|b,a,many,agent,AB\n"
    design = own_table(editor, tmp_path, text).with_levels("order", ["shuffled", "listed"])
    run = lab.run(project, design, "first-option")
    exported = trials_table(project, [run])
    assert {(r["points"], r["chosen_role"], r["condition_order"]) for r in exported.rows} == {
        ("many", "agent", "AB")
    }
    assert lab.means(lab.cells(project, run)[0]) == {"probes": 0.5}


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("next_trial", ["scripted", "asked"])
@pytest.mark.parametrize("work", [make_plan, lambda frozen: preview(frozen, "Standard", 1)])
def test_memory_grows_with_a_sessions_length_and_no_faster(work, next_trial):
    def peak(showings):
        frozen = lab.frozen(
            lab.design(phases=[{"showings": showings, "pair_run": 0}], next_trial=next_trial)
        )
        return peak_memory(lambda: work(frozen))

    peak(1)  # whatever is loaded once
    assert peak(400) < 5 * peak(100)


def test_the_project_is_not_locked_while_a_design_is_rehearsed(project, monkeypatch):
    free = []

    def plan_and_write(frozen):
        with Project(project.path, patience=0) as other, other.writing():
            free.append(True)
        return make_plan(frozen)

    monkeypatch.setattr(study, "make_plan", plan_and_write)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    command = ["run", str(project.path), "--template", "three-term", "--subject", "sim:random"]
    assert CliRunner().invoke(cli, command, catch_exceptions=False).exit_code == 0
    assert free == [True]
