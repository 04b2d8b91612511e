import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as scipy
from scipy.special import expit
from statsmodels.stats.multitest import multipletests
from support import lab
from support.mock_openai import completion

from puzzlebox.core.analysis import stats, wording
from puzzlebox.core.analysis.comparisons import compare
from puzzlebox.core.analysis.sample import Sample
from puzzlebox.core.analysis.series_effects import inner_slope_sentence
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts import views
from puzzlebox.core.paradigms.series import INNER_PAIRS
from puzzlebox.core.project import codings, session_log
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.endpoint.spec import EndpointSpec

SCORES = np.array([7, 9, 6, 11, 8, 5, 10, 9, 7, 8]) / 12


def of_twelve(scores):
    """Sessions of twelve trials."""
    answers = 12 * len(scores)
    return Sample(pd.Series(scores, dtype=float), "session", answers, 1 / answers, answers=answers)


def test_the_test_against_chance_keeps_its_level_when_sessions_differ():
    draw = np.random.default_rng(1)
    studies = draw.binomial(12, expit(draw.normal(size=(2000, 10))))
    rejected = [
        stats.compare_with(of_twelve(study / 12), 0.5).verdict in ("above", "below")
        for study in studies
    ]
    pooled = [scipy.binomtest(study.sum(), 120).pvalue < 0.05 for study in studies]
    assert np.mean(rejected) <= 0.07 < 0.2 < np.mean(pooled)


def test_statistics_match_scipy():
    theirs, ours = scipy.ttest_1samp(SCORES, 0.5), stats.compare_with(of_twelve(SCORES), 0.5)
    assert (ours.t, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert (ours.df, ours.verdict, ours.method) == (9, "above", "t")
    assert stats.estimate(of_twelve(SCORES)).interval == pytest.approx(theirs.confidence_interval())
    tasks = stats.proportions([1] * 9 + [0])
    assert stats.estimate(tasks).interval == pytest.approx(scipy.binomtest(9, 10).proportion_ci())
    assert stats.compare_with(tasks, 0.5).p == pytest.approx(scipy.binomtest(9, 10).pvalue)
    welch = scipy.ttest_ind(SCORES, SCORES[:6] ** 3, equal_var=False)
    difference, test = stats.compare_groups(Sample.of(SCORES), Sample.of(SCORES[:6] ** 3))
    assert (test.p, *difference.interval) == pytest.approx(
        (welch.pvalue, *welch.confidence_interval())
    )
    flips = scipy.permutation_test((np.full(10, 0.5),), np.mean, permutation_type="samples")
    assert stats.compare_with(Sample.of([1] * 10), 0.5).p == pytest.approx(flips.pvalue)
    assert stats.holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
    close = np.tile(SCORES - SCORES.mean() + 0.51, 3)
    assert stats.compare_with(of_twelve(close), 0.5).verdict == "equivalent"
    assert stats.compare_with(of_twelve(close), 0.5).p_equivalent == pytest.approx(
        scipy.ttest_1samp(close, 0.6, alternative="less").pvalue
    )


def test_a_perfect_record_is_never_weaker_and_intervals_agree_with_verdicts():
    draw = np.random.default_rng(5)
    for _ in range(400):
        sessions, trials = int(draw.integers(2, 12)), int(draw.choice([1, 2, 12, 40]))
        chance, answers = draw.choice([1 / 2, 1 / 3, 1 / 4]), sessions * trials
        scores = draw.binomial(trials, draw.choice([0.05, 0.5, 0.8, 0.97]), sessions) / trials
        with_errors, perfect = (
            Sample(pd.Series(values), "session", answers, 1 / answers, answers=answers)
            for values in (scores, np.ones(sessions))
        )
        (low, high), test = (
            stats.estimate(with_errors).interval,
            stats.compare_with(with_errors, chance),
        )
        assert (test.verdict == "above", test.verdict == "below") == (low > chance, high < chance)
        assert stats.estimate(perfect).interval[0] >= low - 1e-12
        if with_errors.mean > chance:
            assert stats.compare_with(perfect, chance).p <= test.p * (1 + 1e-9)
    assert stats.compare_with(of_twelve([1] * 5), 0.5).p < 0.001


@pytest.mark.parametrize(
    ("subject", "sessions", "said"),
    [
        (
            "logical",
            10,
            "was 1.00, 95% CI [.97, 1.00], n = 10 sessions: above chance, conservative test, p < .001.",
        ),
        ("logical", 1, "was 1.00, n = 1 session; one session allows no test."),
        (
            "first-option",
            10,
            "was .50, 95% CI [.48, .52], n = 10 sessions: exactly at chance in every session, which a "
            "side bias also produces. "
            "It chose the first option on 100% of trials: a side bias.",
        ),
    ],
)
def test_ceiling_zero_variance_and_one_session_give_true_statements(
    project, subject, sessions, said
):
    cells = lab.cells(
        project,
        lab.run(
            project, lab.design(sessions=sessions, phases=[{"showings": 4}, lab.SHORT[1]]), subject
        ),
    )
    assert wording.main_sentence(cells[0]).endswith(said)
    for name in views.offered(cells):
        chart = views.draw(name, cells)
        everything = " ".join([*views.VIEWS[name].describe(cells), chart.note, str(chart.data)])
        assert not re.search(r"\bnan\b|\binf\b|p = \.000", everything), name
        assert not chart.panels or f"n = {sessions} session" in chart.note


def test_end_items_alone_give_a_distance_effect_that_inner_pairs_lack(project):
    [cell] = lab.cells(project, lab.run(project, lab.design(sessions=150), "end-anchor"))
    assert [row["mean"] for row in views.draw("distance", [cell]).data] == pytest.approx(
        [1, 0.7, 0.75, 0.83, 1, 1], abs=0.03
    )
    assert "not reliably different from zero" in inner_slope_sentence(cell)


def test_the_pair_map_and_the_side_chart_show_a_side_bias(project):
    cells = lab.cells(
        project, lab.run(project, lab.design("three-term", query="B vs D"), "first-option")
    )
    assert [row["mean"] for row in views.draw("side-bias", cells).data] == [1]
    cells = lab.cells(project, lab.run(project, lab.design(length=3, sessions=1), "first-option"))
    assert views.draw("pairs", cells).panels[0].marks[0].values == [
        [None, 1, 1],
        [0, None, 1],
        [0, 0, None],
    ]


def test_subjects_are_compared_in_pairs_of_sessions_with_holms_correction(project):
    cells = lab.cells(
        project, *(lab.run(project, lab.design(), s) for s in ("elo", "random", "end-anchor"))
    )
    scores = [cell.scores(cell.measure) for cell in cells]
    raw = [scipy.ttest_rel(a, b).pvalue for a, b in combinations(scores, 2)]
    assert [one.test.p for one in compare(cells)] == pytest.approx(stats.holm(raw))
    [other_seed] = lab.cells(project, lab.run(project, lab.design(seed=2), "random"))
    assert not compare([cells[0], other_seed])[0].paired


def test_an_excluded_session_is_hidden_and_kept(project):
    run = lab.run(project, lab.design(sessions=3))
    with pytest.raises(PuzzleboxError, match="Give a reason"):
        session_log.annotate(project, 2, "", "", " ")
    session_log.annotate(project, 2, "", "", "power cut")
    assert list(lab.cells(project, run)[0].scores(INNER_PAIRS).index) == [1, 3]
    assert [row["excluded"] for row in lab.rows(project, run)].count(True) == 102


def test_unreadable_replies_are_not_errors_and_coding_leaves_the_feedback(project, server):
    server.script = [completion("Hm")] * 2
    run = lab.run(
        project,
        lab.design(sessions=1, length=3, phases=lab.SHORT),
        EndpointSpec(address=server.address),
    )
    assert (
        "1 of 10 trials gave no answer (1 unreadable), and are left out"
        in wording.main_sentence(lab.cells(project, run)[0])
    )
    first = lab.rows(project, run)[0]
    lab.code(project, first, first["expected"])
    coded = lab.rows(project, run)[0]
    assert (coded["correct"], coded["recoded_by"], coded["feedback"]) == (True, "person", "Invalid")
    codings.uncode(project, first["id"])
    assert lab.rows(project, run)[0] == first


def test_published_values_are_credited_and_kept_off_controls(project):
    design = lab.design("premises-paper", sessions=2).with_control(
        "Shuffled", {"order": "shuffled"}
    )
    cells = lab.cells(project, lab.run(project, design))
    chart = views.draw("distance", cells, True)
    overlays = [[m.y for m in panel.marks if isinstance(m, c.Published)] for panel in chart.panels]
    assert (overlays[1], overlays[6]) == ([[0.89, 0.64, 0.50, 0.67, 0.72, 0.83]], [])
    assert "Rane et al." in chart.keys[-1].label
    assert [
        (row["Task"], row["Mean"], row["GPT-4o"]) for row in views.draw("table-1", cells, True).data
    ] == [
        ("Ranked animals", 1, 0.97),
        ("Random strings", 1, 0.92),
        ("Reversed animals", 1, 0.78),
    ]


def test_earlier_probes_are_not_pooled_with_the_test(project):
    [cell] = lab.cells(project, lab.run(project, lab.design(phases=[lab.SHORT[1], *lab.SHORT])))
    assert (lab.means(cell)["all_pairs"], lab.means(cell)["baseline"] < 0.65) == (1, True)
    assert "minus inner pairs before training" in wording.main_sentence(cell)


def test_two_runs_of_one_subject_are_told_apart(project):
    cells = lab.cells(project, *(lab.run(project, lab.design(sessions=1)) for _ in range(2)))
    assert list(map(wording.cell_name, cells)) == [
        "Logical (simulated), run 1",
        "Logical (simulated), run 2",
    ]


@pytest.mark.parametrize("name", ["conditioning", "reversal"])
def test_a_subject_with_no_readable_reply_has_no_scores(project, server, name):
    server.usual = lambda request: completion("I have no idea", tokens=0)
    design = lab.design(name, sessions=1).with_value(
        *(("trials", 2) if name == "conditioning" else ("cap", 10))
    )
    cells = lab.cells(project, lab.run(project, design, EndpointSpec(address=server.address)))
    assert views.draw("factors", cells).data == views.draw("accuracy", cells).data == []


def test_runs_of_an_edited_experiment_are_told_apart(project):
    both = lab.design(sessions=3).with_control("Shorter", {"length": 5})
    made = [
        lab.run(project, both),
        lab.run(project, lab.design(sessions=3), "random"),
        lab.run(project, lab.design(sessions=1, phases=lab.SHORT), "last-option"),
    ]
    cells = lab.cells(project, *made)
    titles = [panel.title for panel in views.draw("accuracy", cells).panels]
    assert titles == ["Standard, settings of run 1", "Shorter", "Standard, settings of run 3"]
    assert views.VIEWS["comparisons"].describe(cells)[-1] == "2 comparisons could not be tested."
    assert "second option on 100% of trials" in views.VIEWS["accuracy"].describe(cells)[-1]
    assert (
        views.draw("accuracy", cells[-1:]).note
        == "Means; the dashed line is chance. n = 1 session."
    )


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
@settings(max_examples=10)
def test_holms_correction_is_that_of_statsmodels(p_values):
    assert stats.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
