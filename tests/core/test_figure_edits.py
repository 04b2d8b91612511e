"""What a co-author asks for, and that it stays with the thing that was edited."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader
from support import lab
from support.figures import Page, built, figure, saved, view

from puzzlebox.core.analysis.explore import model
from puzzlebox.core.analysis.explore.contrasts import contrasts
from puzzlebox.core.charts.chart import SUBJECT_COLOURS
from puzzlebox.core.project import pictures, runs, session_log, trials
from puzzlebox.core.publish.figures import arranging, brackets
from puzzlebox.core.publish.figures.kept import keep_looks
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.looks import Look, Looks
from puzzlebox.core.publish.figures.page.scene import Patches, Raster, Text
from puzzlebox.core.publish.figures.recipe import Marking, Scale
from puzzlebox.core.publish.figures.sources import (
    AttemptSource,
    ChartSource,
    ConversationSource,
    PictureSource,
    ProcedureSource,
)
from puzzlebox.core.stimuli.pictures.reading import read_picture
from puzzlebox.models.base.errors import PuzzleboxError

DESIGN = lab.design(sessions=5, phases=[{"showings": 6}, lab.SHORT[1]])
ELO, RANDOM = "elo (simulated)", "Random (simulated)"


@pytest.fixture
def two(project):
    return [lab.run(project, DESIGN, subject) for subject in ("elo", "random")]


def test_names_order_and_colours_are_kept_across_figures_and_new_runs(project, editor, two):
    looks = Looks(levels={ELO: Look(name="Learner", colour="#112233")}, order=(RANDOM, ELO))
    keep_looks(editor, "subject", looks)
    for source in (view("distance", *two), built(*two, x="pair", colour="subject")):
        page = Page(project, figure(source))
        assert [one.series.id for one in page.means()[:2]] == [RANDOM, ELO]
        assert page.means()[1].mean.appearance.colour == "#112233"
        assert page.texts("group")[-2:] == [RANDOM, "Learner (simulated)"]
    again = lab.run(project, DESIGN, "elo")
    legend = Page(project, figure(view("distance", *two, again))).texts("group")[-2:]
    assert legend == ["Learner, run 1 (simulated)", "Learner, run 3 (simulated)"]
    own = figure(view("distance", *two)).changed(looks={"subject": Looks()})
    assert Page(project, own).texts("group")[-2:] == [ELO, RANDOM]


@pytest.mark.parametrize("name", ["inner-pairs", "serial-position", "pairs", "learners"])
def test_values_move_with_their_levels(project, name):
    run = lab.run(project, lab.design(sessions=3, length=6, phases=lab.SHORT), "elo")
    recipe, loader = figure(view(name, run)), Loader()

    def by_name(plot):
        names = dict(plot.x.ticks)
        if plot.heat:
            return {names[x]: [row[int(x)] for row in plot.heat.values] for x in names}
        marks = [mark for mark in plot.marks() if hasattr(mark, "appearance")]
        pairs = (
            zip(m.x, getattr(m, "height", None) or getattr(m, "y", None) or m.low, strict=True)
            for m in marks
        )
        points = [(names[round(x)], y) for own in pairs for x, y in own]
        return {name: sorted(y for own, y in points if own == name) for name in names.values()}

    [before] = Page(project, recipe, loader).plots()
    levels = list(before.x.levels.values())[::-1]
    looks = {levels[0].variable: Looks().in_order(levels)}
    [after] = Page(project, recipe.changed(looks=looks), loader).plots()
    assert [text for _, text in after.x.ticks] == [text for _, text in before.x.ticks][::-1]
    assert by_name(after) == by_name(before)


def test_rows_and_columns_of_a_grid_are_reordered_with_their_plots(project):
    run = lab.run(project, lab.design("premises-paper", sessions=2), "prior-knowledge")
    recipe = figure(view("distance", run)).changed(
        looks={"condition_stimuli": Looks(order=("reversed",))}
    )
    page = Page(project, recipe)
    assert [text for _, text in page.composition.parts[1].chart.column_headings][:2] == [
        "Reversed",
        "Ranked",
    ]
    assert [page.means(plot=n)[0].mean.estimate.mean for n in (0, 1, 3, 4)] == [0, 1, 0, 1]


def test_an_edit_belongs_to_its_panel_and_to_what_it_named(project, two):
    source = built(two[0], x="pair", colour="correct_side")
    recipe = figure([source, source])
    slots = Page(project, recipe).composition.parts[1].wording.slots
    texts = {slot: f"Mine:{slot.split()[0]}" for slot in slots}
    recipe = arranging.with_panel(recipe, 1, texts=texts, y=Scale(of="y inner_pairs", high=2))
    page = Page(project, recipe)
    assert {"Mine:x", "Mine:y", "Mine:heading (simulated)"} <= set(page.texts(panel=1))
    assert "Mine:caption" in page.composition.caption
    assert page.plots(1)[0].y.limits[1] == 2
    assert "Mine" not in " ".join(page.texts(panel=2))

    other = built(two[1], measure="training", x="pair", colour="chose_first")
    page = Page(project, arranging.with_panel(recipe, 1, source=other))
    assert [text for text in page.texts() if "Mine" in text] == ["Mine:x"]
    assert page.plots(1)[0].y.limits[1] < 2
    assert "Mine" not in page.composition.caption
    [problem] = page.problems
    assert "Mine:caption" in Page(project, problem.remedy.recipe).composition.caption


def test_an_edited_experiments_conditions_are_told_apart(project, two):
    later = lab.run(project, DESIGN.with_value("length", 5), "elo")
    page = Page(project, figure(built(two[0], later, x="correct_side", colour="condition")))
    assert len({one.mean.id for one in page.means()}) == 4
    assert len({one.mean.appearance.colour for one in page.means()}) == 2


def test_a_subjects_new_name_is_in_titles_too_and_a_lone_condition_is_named(project, editor):
    run = lab.run(project, DESIGN.with_control("Shorter", {"length": 5}), "elo")
    keep_looks(editor, "subject", Looks(levels={ELO: Look(name="Learner")}))
    for name in ("pairs", "audit", "learning-by-pair"):
        texts = " ".join(Page(project, figure(view(name, run))).texts())
        assert "Learner (simulated)" in texts
        assert "elo" not in texts
    page = Page(project, figure(view("main", run, conditions=["Shorter"])))
    assert page.composition.caption.startswith("Experiment (Shorter).")


def test_limits_and_ticks_are_set_and_shared(project, two):
    recipe = figure([view("main", *two), view("learning", *two)])
    recipe = arranging.with_panel(recipe, 1, y=Scale(low=0, high=1.2, step=0.4))
    page = Page(project, arranging.with_panel(recipe, 2, y=Scale(same_as=1)))
    assert page.texts("y", 1) == ["0.0", "0.4", "0.8", "1.2", "Proportion correct"]
    assert page.texts("y", 2) == []
    assert page.plots(2)[0].y.limits == (0, 1.2)
    [problem] = Page(project, arranging.with_panel(recipe, 1, y=Scale(high=0.6))).problems
    assert problem.text == "In panel a, the limits of the y axis cut off some of the data."


def test_other_error_bars_are_drawn_and_the_caption_and_data_follow(project, two):
    scores = lab.cells(project, two[0])[0]
    scores = scores.scores(scores.measure)
    for spread, reach in (("sd", scores.std()), ("sem", scores.std() / np.sqrt(5))):
        marking = Marking(spread=spread, dots="hide")
        page = Page(
            project, arranging.with_panel(figure(view("accuracy", *two)), 1, marking=marking)
        )
        [drawn, *_] = (m for m in page.plots()[0].marks() if hasattr(m, "high"))
        assert drawn.high[0] == pytest.approx(scores.mean() + reach)
        assert page.composition.data[0][f"{spread}_high"] == drawn.high[0]
        assert (
            page.composition.note
            == f"Means ± 1 {spread.upper()}; the dashed line is chance. n = 5 sessions."
        )
    boxes = arranging.with_panel(figure(view("learning", *two)), 1, marking=Marking(mark="boxes"))
    assert Page(project, boxes).composition.note.startswith("Boxes are medians")


def test_legends_are_moved_or_hidden_but_simulated_data_stay_marked(project, two):
    def legends(**style):
        page = Page(project, figure([view("distance", *two), view("learning", *two)], **style))
        return page, [text for text in page.shapes(Text) if text.text == ELO]

    page, [top] = legends()
    assert top.at[1] < page.scene.panels[1].top
    page, [right] = legends(legend="right")
    assert right.at[0] > page.scene.panels[2].right
    assert [text.thing.panel for text in legends(legend="each")[1]] == [1, 2]
    page, none = legends(legend="none")
    assert not none
    assert page.texts("page") == ["Includes simulated data."]


def test_a_colour_has_one_meaning(project, two):
    sources = (
        view("distance", *two),
        built(*two, x="subject", colour="correct_side"),
        built(*two, x="phase"),
    )
    page = Page(project, figure(list(sources)))
    meanings = {
        (one.series, one.mean.appearance.colour) for n in (1, 2, 3) for one in page.means(n)
    }
    assert len(meanings) == len({colour for _, colour in meanings}) == 5
    assert page.means(1)[0].mean.appearance.colour == SUBJECT_COLOURS[two[0].colour]


def test_brackets_have_the_p_of_the_contrasts_table_and_follow_new_data(project, two):
    made, loader = [*two, lab.run(project, DESIGN, "betasort")], Loader()
    recipe = figure(built(*made, measure="all_pairs", x="subject"))
    content = loader.content(project, recipe.panels[0].source)
    offered = brackets.on_offer(content)
    table = contrasts(model.fit(content.dataset))
    assert [(one.name, one.p) for one in offered] == [(one.name, one.p_holm) for one in table]
    recipe = arranging.with_panel(recipe, 1, brackets=[one.means for one in offered])
    page = Page(project, recipe, loader)
    assert sorted(page.texts("brackets")) == sorted(one.text(False) for one in offered)
    assert "ns" in page.texts("brackets")
    assert "Brackets are contrasts from a binomial mixed model" in page.composition.caption
    assert not page.problems
    session_log.exclude(project, [(made[2].id, "Standard", n) for n in (1, 2, 3)], "power cut")
    page = Page(project, recipe)
    assert len(page.texts("brackets")) == 1
    assert [one.text for one in page.problems] == ["2 brackets can no longer be tested or drawn."]


def test_a_figure_follows_more_sessions_and_outlives_a_deleted_run(project, two):
    loader, recipe = Loader(), figure([view("main", two[0]), view("main", two[1])])
    assert "n = 5 sessions" in Page(project, recipe, loader).composition.caption
    runs.add_sessions(project, two[0].id, 1)
    lab.finish(project, two[0].id)
    runs.delete(project, two[1].id)
    page = Page(project, recipe, loader)
    assert "n = 6 sessions" in page.composition.caption
    assert [one.text for one in page.problems] == [
        "In panel b, there is nothing to show. Its runs have been deleted."
    ]


def test_a_procedure_shows_the_real_trials_and_both_outcomes(project):
    design = lab.design(
        phases=[{"showings": 10, "criterion": 8}, {"kind": "probe", "pairs": "all"}]
    )
    run = lab.run(project, design.changed(sessions=1))
    page = Page(project, figure(ProcedureSource(run=run.id, examples=2)))
    instructions, training, probes = page.composition.parts[1].content.cards
    first = lab.rows(project, run)[0]
    assert training.summary == "At least 10 trials, with feedback"
    assert [turn.text for turn in training.turns[:3]] == [
        first["prompt"],
        first["expected"],
        "Correct",
    ]
    assert training.turns[-1].voice == "wrong"
    assert probes.summary == "42 trials, without feedback"
    assert f"{first['pair'][0]}\xa0=\xa0{first['expected']}" in instructions.turns[-1].text


def test_an_attempt_has_the_answer_with_its_wrong_cells(project):
    run = lab.run(project, lab.design("arc-paper", smallest=1, attempts=1), "random")
    recorded = trials.latest(project, run.id, 1)[0]
    page = Page(
        project, figure(AttemptSource(run=run.id, trial=recorded.id, left_out=(0,), reply_lines=9))
    )
    answer = page.composition.parts[1].content.pairs[-1]
    wrong = np.argwhere(np.array(recorded.outcome.answer) != recorded.trial.expected)
    assert answer.output == recorded.outcome.answer
    assert answer.crossed == list(map(tuple, wrong.tolist()))
    assert f"its {len(wrong)} wrong cells" in page.composition.caption
    grids = [shape for shape in page.shapes(Patches) if len(shape.polygons) > 1]
    assert len(grids) == 2 * len(recorded.trial.response_format.examples) + 1
    assert page.texts("panel") == recorded.response.text.splitlines()


def test_a_conversation_ends_with_its_trial_and_counts_what_it_skips(project, two):
    row = lab.rows(project, two[0])[2]
    page = Page(
        project,
        figure(
            ConversationSource(run=two[0].id, trial=row["id"], turns=3, with_instructions=False)
        ),
    )
    assert page.texts("panel") == [
        "[8 earlier turns]",
        *("Experimenter", row["prompt"], "Subject", row["reply"], "Experimenter", row["feedback"]),
    ]


def as_file(image, kind, **more):
    image.save(data := io.BytesIO(), kind, **more)
    return data.getvalue()


def test_a_picture_is_kept_in_the_study_and_a_coarse_one_is_warned_of(project):
    sha256 = pictures.add_file(project, as_file(Image.new("RGB", (400, 100), "red"), "PNG")).sha256
    page = Page(project, figure(PictureSource(sha256=sha256, name="cage.png"), greyscale=True))
    [raster] = page.shapes(Raster)
    assert raster.image.mode == "L"
    assert raster.box.width == pytest.approx(4 * raster.box.height)
    assert "only 117 dpi" in page.problems[0].text


@pytest.mark.parametrize("ending", ["png", "pdf"])
def test_a_picture_is_the_right_way_up(project, tmp_path, ending):
    image = Image.new("RGB", (40, 20), "blue")
    image.paste("red", (0, 0, 20, 10))
    source = PictureSource(
        sha256=pictures.add_file(project, as_file(image, "PNG")).sha256, name="a"
    )
    saved(project, figure(source), path := tmp_path / f"f.{ending}")
    drawn = Image.open(path) if ending == "png" else PdfReader(path).pages[0].images[0].image
    assert drawn.convert("RGB").getpixel((drawn.width // 4, drawn.height // 4)) == (255, 0, 0)


def test_pictures_are_read_as_they_look():
    turned = Image.Exif()
    turned[0x0112] = 6
    assert read_picture(as_file(Image.new("RGB", (4, 2)), "JPEG", exif=turned), "a").size == (2, 4)
    for image, kind, colour in (
        (Image.new("RGBA", (2, 2)), "PNG", 255),
        (Image.new("CMYK", (2, 2), (0, 0, 0, 255)), "TIFF", 0),
        (Image.new("I;16", (2, 2), 128 * 257), "TIFF", 128),
    ):
        assert read_picture(as_file(image, kind), "a").getpixel((0, 0)) == (colour,) * 3
    whole = as_file(Image.effect_noise((50, 50), 50), "PNG")
    for data in (b"", b"%PDF-1.7", whole[:200]):
        with pytest.raises(PuzzleboxError, match=r"a\.png is not a PNG"):
            read_picture(data, "a.png")


IDS = st.integers(1, 4)


@given(
    st.lists(st.tuples(IDS, st.sampled_from(["left", "right", "above", "below"]), IDS), max_size=8)
)
def test_moving_panels_loses_none_and_puts_each_where_it_was_dropped(moves):
    recipe = figure([ChartSource()] * 2, ChartSource(), ChartSource())
    for panel, side, other in moves:
        recipe = arranging.moved(recipe, panel, side, other)
        ids = [one.id for one in recipe.panels]
        assert sorted(ids) == [1, 2, 3, 4]
        if panel != other:
            rows = recipe.row_of(panel) - recipe.row_of(other)
            assert rows == {"above": -1, "below": 1}.get(side, 0)
            assert rows or ids.index(panel) - ids.index(other) == {"left": -1, "right": 1}[side]
