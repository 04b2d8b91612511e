"""Built charts hold what the trials export does."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from support import built, figures, lab
from support.processes import cli, exported

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.exclusions import ExclusionRule, excluded_by
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.explore.spec import MARKS, ChartSpec
from puzzlebox.core.analysis.trial_search import TrialFilter, find_trials
from puzzlebox.core.charts import built_chart, views
from puzzlebox.core.project import runs, session_log
from puzzlebox.core.publish.report.sessions import exclusions_text
from puzzlebox.models.base.errors import PuzzleboxError


def chart_of(cells, **boxes):
    return built_chart.draw(gather(cells, ChartSpec.checked(boxes)))


def means(cells, **boxes):
    return [row["mean"] for row in chart_of(cells, **boxes).data]


def read(path):
    with path.open(encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def test_the_commands_chart_and_analyse_the_papers_two_by_three(project, tmp_path):
    design = lab.design("premises-paper", sessions=4).with_control(
        "Shuffled", {"order": "shuffled"}
    )
    trials = pd.DataFrame(lab.rows(project, lab.run(project, design, "random")))
    by = ["condition_stimuli", "condition_operator"]
    done = cli(
        "chart",
        project.path,
        tmp_path / "c.csv",
        "--y",
        "correct",
        "--x",
        by[0],
        "--colour",
        by[1],
        "--where",
        "pair_type=inner",
    )
    assert "Controls are left out" in done.stderr
    inner = trials[trials["pair_type"].eq("inner") & trials["condition"].ne("Shuffled")]
    assert {
        (row[by[0]], row[by[1]]): float(row["mean"]) for row in read(tmp_path / "c.csv")
    } == pytest.approx(inner.groupby(by)["correct"].mean().to_dict())
    assert list(read(tmp_path / "c.csv")[0])[:6] == [*by, "mean", "ci_low", "ci_high", "n"]
    done = cli("analyse", project.path, tmp_path / "a.csv", "--y", "correct", "--by", *by)
    assert [(row["term"], row["df"]) for row in read(tmp_path / "a.csv")] == [
        (by[0], "2"),
        (by[1], "1"),
        (":".join(by), "2"),
    ]
    assert done.stdout.startswith(
        "A binomial mixed model of accuracy (n = 4 sessions), with random effects for session and item"
    )


def test_a_long_series_is_binned_and_each_mark_opens_its_own_trials(project, tmp_path):
    run = lab.run(project, lab.design("bandit", sessions=3), "rescorla-wagner")
    cells, trials = lab.cells(project, run), pd.DataFrame(lab.rows(project, run))
    boxes = {"measure": "chosen_role=rich", "x": "trial", "where": {"trial": ["11..100"]}}
    chart = chart_of(cells, **boxes, mark="lines")
    assert [row["trial"] for row in chart.data][:2] == ["11–20", "21–30"]
    second = trials[trials["trial"].between(21, 30)]
    assert chart.data[1]["mean"] == pytest.approx(second["chosen_role"].eq("rich").mean())
    wanted = TrialFilter(chart.panels[0].targets[1].trials, "", "")
    assert list(find_trials(project, [trial_table.load(project, run)], wanted)) == list(
        second["id"]
    )
    assert len(chart_of(cells, **boxes, bin=1).data) == 90
    for mark in MARKS:
        recipe = figures.figure(figures.built(run, **boxes, bin=30, mark=mark))
        assert not figures.saved(project, recipe, tmp_path / "f.png").warnings


def test_win_stay_and_lose_shift(project):
    cells = lab.cells(project, lab.run(project, lab.design("bandit", sessions=3), "win-stay-item"))
    assert means(cells, measure="stay", x="after_reward") == [0, 1]
    assert means(cells, measure="shift", x="after_reward") == [1, 0]


def test_d_prime_of_yes_and_no_and_of_two_alternatives(project, monkeypatch):
    types = (
        built.trial_type(right, built.choice("yes", "no", text=f"Is it {right}?", right=right))
        for right in ("yes", "no")
    )
    always_yes = built.subject_with(monkeypatch, lambda request: "yes")
    cells = lab.cells(
        project, lab.run(project, built.design(built.phase("P", *types), roles=""), always_yes)
    )
    assert means(cells, measure="d_prime") == [pytest.approx(0)]
    cells = lab.cells(project, lab.run(project, lab.design(sessions=2)))
    perfect = 2 * norm.ppf(21.5 / 22) / np.sqrt(2)
    assert means(cells, measure="d_prime", where={"phase": ["probe"]}) == [pytest.approx(perfect)]


def test_the_unit_can_be_the_item_and_what_is_averaged_over_is_said(project):
    design = lab.design(sessions=3, phases=lab.SHORT)
    cells = lab.cells(
        project, *(lab.run(project, design, subject) for subject in ("elo", "random"))
    )
    chart = chart_of(cells, measure="all_pairs", unit="item")
    assert (chart.data[0]["n"], chart.data[0]["unit"]) == (21, "pair")
    assert "Each mean is over 2 subjects." in chart.note
    assert chart_of(cells, measure="all_pairs").data[0]["n"] == 3


@pytest.mark.parametrize(
    ("boxes", "said"),
    [
        ({"x": "colour"}, "no variable “colour” to split by. They have: subject, condition"),
        ({"measure": "status"}, "write status=LEVEL"),
        (
            {"where": {"phase": ["test"]}},
            "No trial has “test” as its “Phase”. Its levels are: training; probe",
        ),
        (
            {"where": {"phase": ["training"]}},
            "No answered trial gives “Inner pairs” with these filters",
        ),
        ({"measure": "correct", "rows": "pair", "columns": "correct_side"}, "42 panels"),
        ({"measure": "d_prime", "unit": "item"}, "a score for a whole session"),
    ],
)
def test_a_question_without_an_answer_is_explained(project, boxes, said):
    cells = lab.cells(project, lab.run(project, lab.design(sessions=1, phases=lab.SHORT)))
    with pytest.raises(PuzzleboxError, match=said):
        chart_of(cells, **boxes)


@pytest.mark.parametrize("template", ["n-term-paper", "false-belief", "reversal", "blocking"])
def test_a_view_is_analysed_on_the_values_that_it_draws(project, template):
    cells = lab.cells(
        project, lab.run(project, lab.design(template, sessions=3), "rescorla-wagner")
    )
    for name in set(views.offered(cells)) & {*views.ANALYSED, *views.NEAREST} - {"learners"}:
        values = {
            round(row["mean"], 9)
            for row in built_chart.rows(gather(cells, views.spec_of(name, cells)))
        }
        if views.is_analysed(name, cells):
            assert values <= {round(row["mean"], 9) for row in views.draw(name, cells).data}, name


def test_sessions_are_excluded_by_a_rule_that_the_export_and_the_methods_state(project):
    design = lab.design(sessions=3)
    made = [lab.run(project, design, subject) for subject in ("logical", "first-option")]
    cells = lab.cells(project, *made)
    biased = [(2, "Standard", number) for number in (1, 2, 3)]
    rule = ExclusionRule("learning", 0.75)
    assert excluded_by(rule, cells) == excluded_by(ExclusionRule("side", 0.85), cells) == biased
    assert excluded_by(ExclusionRule("unanswered", 0), cells) == []
    session_log.exclude(project, biased[:2], rule.reason)
    rows = exported(project.path, "sessions")
    assert [(row["inner_pairs"], row["excluded"]) for row in rows] == [(1, False)] * 3 + [
        (0.5, True)
    ] * 2 + [(0.5, False)]
    assert exclusions_text(project, made[1]) == (
        "The exclusions were 2 of 3 sessions by rule, accuracy below .75 over the last 20 training trials."
    )


def test_a_chart_says_who_was_excluded_and_who_has_escaped_the_rule_since(project):
    design = lab.design(sessions=3, phases=lab.SHORT)
    made = [lab.run(project, design, subject) for subject in ("logical", "first-option")]
    rule = ExclusionRule("side", 0.85)
    session_log.exclude(project, excluded_by(rule, lab.cells(project, *made)), rule.reason)
    for view in ("main", "distance"):
        note = views.draw(view, lab.cells(project, *made)).note
        assert note.count("Every session was excluded in: First option (simulated).") == 1
        assert "still included" not in note
    runs.add_sessions(project, made[1].id, 2)
    note = views.draw("main", lab.cells(project, made[0], lab.finish(project, made[1].id))).note
    assert "Excluded sessions are left out: 3." in note
    assert "2 sessions are still included despite meeting a rule" in note


@pytest.mark.parametrize(
    "rule",
    [
        ExclusionRule("learning", 1, 2000),
        ExclusionRule("side", 0.85),
        ExclusionRule("unanswered", 0),
    ],
)
def test_a_rule_is_known_again_by_its_reason(rule):
    assert ExclusionRule.behind(rule.reason) == rule
    assert ExclusionRule.behind("power cut") is None


def test_keeping_to_the_side_that_is_right_is_no_bias(project):
    [cell] = lab.cells(project, lab.run(project, lab.design(sessions=2), "first-option"))
    rule = ExclusionRule("side", 0.85)
    assert rule.sessions_in(cell) == [1, 2]
    assert rule.sessions_in(replace(cell, trials=cell.trials.assign(correct=True))) == []
