"""Results that once were false or misleading, each with its right value."""

import re
from dataclasses import replace

import pytest
from support import built, lab, simulation
from support.importing import read_trials
from support.mock_openai import completion

from puzzlebox.core.analysis import apa, series_effects, wording
from puzzlebox.core.analysis.audit.verdicts import audit
from puzzlebox.core.analysis.comparisons import compare, comparison_sentences
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.summary import summarise
from puzzlebox.core.charts import built_chart, fit_charts, views
from puzzlebox.core.charts import chart as c
from puzzlebox.core.project import runs, stimuli
from puzzlebox.models.endpoint.spec import EndpointSpec

RANKED = lab.design("premises-paper").changed(factors={})


def custom(editor, tmp_path, rows, **values):
    """Of probes, each given as (options, the right one)."""
    lines = [f"Question {n}?,{options},{right},probe" for n, (options, right) in enumerate(rows)]
    (tmp_path / "table.csv").write_text("\n".join(["prompt,options,correct,phase", *lines]))
    stimuli.add_table(editor, "Table", read_trials(tmp_path / "table.csv"))
    return lab.design("custom", table="Table", **values)


def cell_of(project, *arguments, **options):
    return lab.cells(project, lab.run(project, *arguments, **options))[0]


def test_subjects_that_merely_like_some_words_seldom_differ_from_chance(project):
    assert simulation.word_likers_found(project, 150, 10, sharpness=100) <= 0.1


def test_identical_sessions_are_no_surer_than_their_items(project, editor, tmp_path):
    design = custom(
        editor, tmp_path, [("ant|bee", "ant")] * 6 + [("ant|bee", "bee")] * 4, sessions=10
    )
    main, *_ = summarise(cell_of(project, design, "alphabet"))
    assert (main.estimate.mean, main.test.verdict) == (pytest.approx(0.6), "inconclusive")
    assert (main.test.df, main.test.p) == (9, pytest.approx(0.555, abs=0.001))  # t on the ten items


def test_a_table_at_temperature_0_is_tested_over_its_rows(project, editor, tmp_path, server):
    server.usual = lambda request: completion("ant")
    rows = [("ant|bee", "ant")] * 48 + [("ant|bee", "bee")] * 16
    design = custom(editor, tmp_path, rows, sessions=2)
    cell = cell_of(project, design, EndpointSpec(address=server.address))
    assert (
        "was .75, 95% CI [.63, .85], n = 64 items: above chance, exact binomial test, p < .001"
        in wording.main_sentence(cell)
    )
    cells = lab.cells(project, cell.run, lab.run(project, design.changed(sessions=4), "random"))
    assert [(row["n"], row["unit"]) for row in views.draw("main", cells).data] == [(64, "item")] * 2
    assert [(one.paired, one.difference.n) for one in compare(cells)] == [(True, 64)]


def test_sessions_are_copies_only_if_their_prompts_and_replies_are(project, server):
    """With this seed the first two sessions draw the same animals."""
    server.usual = lambda request: completion(request["messages"][-1]["content"].split()[-1][:-1])
    cell = cell_of(
        project, RANKED.changed(seed=73, sessions=4), EndpointSpec(address=server.address)
    )
    assert (cell.copies, len(cell.sample(cell.measure))) == ({2}, 3)


def unreadable(cell, rows):
    trials = cell.trials.assign(status=cell.trials["status"].astype(str))
    trials.loc[rows, ["status", "correct"]] = ["unreadable", None]
    return replace(cell, trials=trials)


def test_a_measure_that_is_mostly_unreadable_has_its_own_bounds_and_no_verdict(project):
    cell = cell_of(project, lab.design(sessions=8))
    inner = cell.where(cell.measure.where)
    cell = unreadable(cell, inner.groupby("session").head(10).index)
    said = wording.main_sentence(cell)
    assert "The verdict is withheld: most trials gave no answer." in said
    assert "80 of the 96 of the main measure, which could lie between .17 and 1.00" in said
    assert [one.test.verdict for one in summarise(cell)][:2] == ["withheld", "above"]
    assert "so verdicts are withheld" in views.draw("main", [cell]).note
    data = gather([cell], ChartSpec(measure="all_pairs", x="pair_type"))
    assert [data.test(key).verdict for key in data.samples] == ["above", "above", "withheld"]


def test_a_verdict_that_the_missing_answers_could_overturn_is_withheld(project):
    cell = cell_of(project, lab.design(sessions=8))
    cell = unreadable(cell, cell.where(cell.measure.where).groupby("session").head(6).index)
    assert "the trials without an answer could overturn it" in wording.main_sentence(cell)


def test_a_session_that_was_left_is_not_analysed_as_a_whole_one(project):
    design = lab.design("premises-paper", stimuli="pseudowords", sessions=3).changed(factors={})
    run_id = lab.queue(project, design, "random")
    lab.pause_after(project, run_id, 5)
    [cell] = lab.cells(project, runs.get(project, run_id))
    assert {one.test.verdict for one in summarise(cell)} == {"withheld"}
    assert "No session was finished, so verdicts are withheld" in views.draw("main", [cell]).note
    runs.resume(project, run_id)
    lab.pause_after(project, run_id, 2 * 42)
    [cell] = lab.cells(project, runs.get(project, run_id))
    assert (cell.trials["session"].nunique(), cell.unfinished) == (3, {3})
    assert {one.estimate.n for one in summarise(cell)} == {2}
    assert "1 of 3 sessions were not finished, and are left out." in wording.main_sentence(cell)


def test_intervals_and_bands_cover(project):
    """The benchmark `coverage` does this at length."""
    cell = simulation.blank_cell(project)
    assert simulation.intervals_cover(cell, 200, 10, logit=3) >= 0.92
    assert simulation.bands_cover(cell, 150, 10) >= 0.92


def test_figure_2b_and_its_sentence_have_the_same_slope(project):
    cell = cell_of(project, lab.design(sessions=8), "end-anchor")
    [line] = (
        m for m in views.draw("distance-effect", [cell]).panels[0].marks if isinstance(m, c.Line)
    )
    [said] = views.VIEWS["distance-effect"].describe([cell])
    slope = (line.y[-1] - line.y[0]) / (line.x[-1] - line.x[0])
    assert f"each step of distance from 2 to 6 was {apa.decimal(slope)}," in said


def test_chance_is_never_pooled_over_numbers_of_options(project, editor, tmp_path):
    rows = [("a|b", "a")] * 6 + [("a|b|c|d", "a")] * 6
    cell = cell_of(project, custom(editor, tmp_path, rows, sessions=3), "random")

    def rules(chart):
        return [
            mark.y for panel in chart.panels for mark in panel.marks if isinstance(mark, c.Rule)
        ]

    assert rules(views.draw("side-bias", [cell])) == [0.5, 0.25]
    assert rules(built_chart.draw(gather([cell], ChartSpec(x="option_count")))) == [0.5, 0.25]
    assert re.search(
        "first option among 2 was .* first option among 4 was", wording.side_sentence(cell)
    )


def test_unrelated_experiments_are_not_paired_and_adjusted_p_is_marked(project):
    short, long = (lab.design(sessions=6, length=length) for length in (6, 7))
    made = [("A", short, "logical"), ("A", short, "random"), ("B", long, "random")]
    cells = lab.cells(
        project, *(lab.run(project, design, subject, name=name) for name, design, subject in made)
    )
    assert [one.paired for one in compare(cells)] == [True, False, False]
    assert all("Holm-adjusted p" in said for said in comparison_sentences(cells)[:2])


def test_a_learning_curve_keeps_the_halves_of_a_reversal_apart(project):
    phases = [
        {"pairs": "listed", "listed": pair, "showings": 6, "order": "blocked"}
        for pair in ("AB", "BA")
    ]
    cell = cell_of(project, lab.design(sessions=3, phases=phases), "reward-count")
    chart = views.draw("learning", [cell])
    assert [panel.title for panel in chart.panels] == ["Stage 1", "Stage 2"]
    means = {row["value"]: row["mean"] for row in chart.data}
    assert (means["Stage 1, Showing 2"], means["Stage 2, Showing 2"]) == (1, 0)
    phase = built.phase(
        "P", built.discrimination(), back_to="P", times=2, between="swap", roles=["A", "B"]
    )
    chart = views.draw("learning", [cell_of(project, built.design(phase), "reward-count")])
    assert [panel.title for panel in chart.panels] == ["P, first time", "P, later times"]


def verdicts(cell):
    return {found.strategy: found.verdict for found in audit(cell)}


def test_a_subject_that_is_always_wrong_is_consistent_only_with_shortcuts_that_are(project):
    cell = cell_of(project, RANKED.changed(sessions=10), "last-mentioned")
    assert lab.means(cell)["all_pairs"] == 0
    assert [name for name, verdict in verdicts(cell).items() if verdict == "consistent"] == [
        "last-mentioned"
    ]


def test_with_three_options_a_follower_of_a_shortcut_is_consistent_with_it(project):
    def choice(name, *options, **settings):
        return built.trial_type(
            name, built.choice(*(f"{{{one}}}" for one in options), right=name[0]), **settings
        )

    training = built.phase("Training", choice("A1", *"ACD"), choice("B1", *"BCD"))
    test = built.phase("Test", choice("A2", *"ABC", count=12), feedback=False)
    cell = cell_of(project, built.design(training, test, roles="ABCD", sessions=12), "reward-count")
    assert verdicts(cell)["reward-count"] == "consistent"


def test_the_audit_has_trials_when_every_probe_was_trained(project):
    phases = [{"showings": 6}, {"kind": "probe", "pairs": "adjacent"}]
    cell = cell_of(project, lab.design(sessions=8, phases=phases))
    assert verdicts(cell)["first-option"] == "ruled_out"


@pytest.mark.parametrize(
    ("subject", "said"),
    [
        ("alphabet", "which is a shortcut and no learner, fits best"),
        ("random", "no learner describes these choices"),
    ],
)
def test_no_learner_is_fitted_best_to_choices_that_none_explains(project, subject, said):
    design = lab.design(sessions=4, length=5, phases=[{"showings": 4}, lab.SHORT[1]])
    assert said in fit_charts.fit_sentence(cell_of(project, design, subject))


def test_the_serial_position_effect_is_tested(project):
    guesser = cell_of(
        project, RANKED.with_value("stimuli", "pseudowords").changed(sessions=12), "random"
    )
    assert "not reliably different from zero" in series_effects.serial_position_sentence(guesser)
    trials = guesser.trials
    knows_the_ends = trials["correct"] | trials["pair"].isin(["AB", "FG"])
    middle = trials["correct"][trials["pair"].isin(["BC", "CD", "DE", "EF"])].mean()
    said = series_effects.serial_position_sentence(
        replace(guesser, trials=trials.assign(correct=knows_the_ends))
    )
    assert f"AB and FG minus that on the pairs between them) was {apa.decimal(1 - middle)}," in said
    assert "above zero" in said
