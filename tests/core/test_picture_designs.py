"""Designs that show pictures: what is drawn, what is sent, and what simulated subjects make of it."""

import json
import math
import re
from itertools import combinations
from random import Random

import numpy as np
import pytest
from docx import Document
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import ConvexHull
from support import lab
from support.lab import design, played
from support.mock_openai import error, pictures_of
from support.pictures import COLOURS, discrimination, folder_of_discs, import_set, name_of
from support.processes import cli, halting_cli, wait_until_saved

from puzzlebox.core.analysis.audit import design_check, verdicts
from puzzlebox.core.design.plan import design_warnings, make_plan
from puzzlebox.core.design.preview import preview
from puzzlebox.core.project import picture_sets, pictures, stimuli, trials
from puzzlebox.core.publish.figures.compose import compose
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.page.layout import lay_out
from puzzlebox.core.publish.figures.page.scene import Raster, Text
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import (
    ConversationSource,
    ProcedureSource,
    StimuliSource,
)
from puzzlebox.core.publish.report.document import write_report
from puzzlebox.core.running import study
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures import cues
from puzzlebox.core.stimuli.pictures.arrays import CLASSES, arrays
from puzzlebox.core.stimuli.pictures.rendering import render
from puzzlebox.core.stimuli.pictures.shapes import coloured_shapes
from puzzlebox.core.trials.grids.grid import PALETTE
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.protocol.content import Picture, joined, pictures_in, plain_text, screens_of

STEP = "phases.1.trial_types.1.steps.1"


def online(server):
    return EndpointSpec(address=server.address, model="mock", concurrency=1)


def trials_sent(server, count):
    """Without the requests by which the server was first checked."""
    return server.requests[-count:]


def mistake(project, a_design):
    return stimuli.freeze(project, a_design).mistake


@given(st.lists(st.one_of(st.text(max_size=3), st.builds(Picture, st.sampled_from("ab")))))
def test_joining_keeps_every_piece_in_order_and_never_leaves_two_texts_together(pieces):
    content = joined(pieces)
    assert plain_text(content) == "".join(
        p if isinstance(p, str) else plain_text((p,)) for p in pieces
    )
    assert pictures_in(content) == [piece for piece in pieces if isinstance(piece, Picture)]
    assert all(pictures_in(content[n : n + 2]) for n in range(len(content) - 1))


@pytest.mark.parametrize("array_class", CLASSES)
def test_an_arrays_pixels_bear_out_its_number_and_its_cues(array_class):
    for entry in arrays(array_class, [1, 2, 5, 12], Random(array_class)):
        ink = np.asarray(render(entry.picture, None)).min(axis=2) < 170
        assert ndimage.label(ink, np.ones((3, 3)))[1] == entry.features["amount"]
        assert ink[1:-1, 1:-1].sum() == ink.sum()
        assert 100 * ink.mean() == pytest.approx(entry.features["area"], rel=0.06)
        if "shape" not in array_class:
            hull = 100 * ConvexHull(np.argwhere(ink)).volume / ink.size
            assert hull == pytest.approx(entry.features["spread"], rel=0.06)


@given(st.integers(0, 10**6), st.lists(st.integers(1, 12), min_size=2, max_size=4))
def test_each_class_holds_its_cues_equal(seed, amounts):
    held = {
        "equal-size": ["element_size"],
        "equal-area": ["area"],
        "equal-density": ["area", "density"],
    }
    for array_class, names in held.items():
        made = arrays(array_class, amounts, Random(seed))
        assert made == arrays(array_class, amounts, Random(seed))
        assert all(len({entry.features[name] for entry in made}) == 1 for name in names)


def test_the_tally_of_a_whole_set_equals_that_of_its_pairs_one_by_one():
    made = [one.features for one in arrays("random-size", [1, 2, 3, 4] * 6, Random(1))]
    pairs = [(a, b) for a, b in combinations(made, 2) if a["amount"] != b["amount"]]
    assert cues.table_rows(cues.in_all_pairs(made)) == cues.table_rows(cues.in_pairs(pairs))


@pytest.mark.parametrize(("count", "nested"), [(64, False), (700, True)])
def test_made_shapes_all_differ(count, nested):
    made = coloured_shapes(count, nested, True, Random(1))
    assert len({one.picture for one in made}) == len({one.name for one in made}) == count
    for one in made[:8]:
        if not nested:
            ink = 255 - np.asarray(render(one.picture, None)).min(axis=2)
            assert ink.sum() / ink.max() == pytest.approx(math.pi * 110**2, rel=0.005)


def test_a_subject_that_goes_by_area_passes_the_uncontrolled_class_only(project):
    run = lab.run(project, design("numerosity-pictures"), "total-area")
    cells = {cell.condition: cell for cell in lab.cells(project, run)}
    scores = {name: lab.means(cell)["new_pairs"] for name, cell in cells.items()}
    assert scores == {
        "Equal size": 1,
        "Equal area": pytest.approx(0.5, abs=0.07),
        "Random size": pytest.approx(0.5, abs=0.07),
    }
    counting = lab.cells(project, lab.run(project, design("numerosity-pictures"), "logical"))
    assert [lab.means(cell)["new_pairs"] for cell in counting] == [1, 1, 1]

    def verdict(cell):
        return next(one.verdict for one in verdicts.audit(cell) if one.strategy == "total-area")

    assert verdict(cells["Random size"]) == "consistent"
    assert [verdict(cell) for cell in counting] == ["cannot_tell", "ruled_out", "ruled_out"]


def test_the_design_check_and_the_balance_say_which_cues_remain(project, monkeypatch):
    monkeypatch.setattr(design_check, "SESSIONS", 12)
    counting = design("numerosity-pictures")
    passes = {one.strategy: one for one in design_check.check(project, counting).passes}
    assert passes["total-area"].defeated_by == ["Equal area", "Random size"]
    assert passes["contour-length"].verdict == "not controlled"
    balance = preview(lab.frozen(counting), "Equal area", 1).balance
    assert balance.rows[:2] == [
        ["Total area", "0%", "100%", "0%", "50%"],
        ["Element size", "0%", "0%", "100%", "100%"],
    ]
    passes = design_check.check(project, design("match-to-sample-pictures")).passes
    assert next(one for one in passes if one.strategy == "area-matching").defeated_by == [
        "Equal areas"
    ]


@pytest.mark.parametrize("presentation", ["trials", "list"])
def test_the_n_term_task_is_the_same_task_with_pictures(project, editor, tmp_path, presentation):
    import_set(editor, folder_of_discs(tmp_path))
    in_words = design(length=4, sessions=3, presentation=presentation)
    in_pictures = in_words.with_value("stimuli", "pictures").with_value("picture_set", "Discs")
    for strategy in ("logical", "end-anchor"):
        assert lab.outcome(project, in_pictures, strategy) == lab.outcome(
            project, in_words, strategy
        )
    run = lab.run(project, in_pictures, "logical")
    rows = [row for row in lab.rows(project, run) if row["session"] == 1 and row["pair"][0] == "A"]
    assert (
        len({row["picture_first" if row["expected"] == "1" else "picture_second"] for row in rows})
        == 1
    )
    assert "two pictures" in in_pictures.first.settings.told
    with pytest.raises(
        PuzzleboxError, match="needs 5 different pictures, but the set “Discs” has 4"
    ):
        lab.queue(project, in_pictures.with_value("length", 5))


def test_a_server_gets_the_right_pictures_in_order_and_never_a_name(
    project, editor, tmp_path, server
):
    run = lab.run(project, discrimination(editor, tmp_path, trials=6), online(server))
    assert run.state == "finished", run.message
    shown = []
    for row, request in zip(lab.rows(project, run), trials_sent(server, 6), strict=True):
        pair = [row["picture_rewarded"], row["picture_unrewarded"]]
        assert pair[0] in COLOURS["cold"]
        shown += pair if row["expected"] == "A" else pair[::-1]
        assert list(map(name_of, pictures_of(request))) == shown
    parts = trials_sent(server, 6)[0]["messages"][-1]["content"]
    assert [part.get("text") for part in parts] == [
        "A: ",
        None,
        " B: ",
        None,
        "\nWhich do you choose, A or B?",
    ]
    sent = re.sub(r"base64,[^\"]*", "", json.dumps(server.requests))
    for secret in (
        "navy",
        "teal",
        "amber",
        "scarlet",
        "cold",
        "warm",
        ".png",
        "[picture",
        "rewarded",
    ):
        assert secret not in sent


def test_options_drawn_together_stand_over_their_own_labels(project, editor, tmp_path, server):
    run = lab.run(project, discrimination(editor, tmp_path, layout="together"), online(server))
    for row, request in zip(lab.rows(project, run), trials_sent(server, 4), strict=True):
        across = 0.25 if row["expected"] == "A" else 0.75
        assert name_of(pictures_of(request)[-1], across, 0.4) == row["picture_rewarded"]
        assert name_of(pictures_of(request)[-1], 1 - across, 0.4) == row["picture_unrewarded"]


def test_a_killed_picture_run_resumes_to_the_same_requests(tmp_path, server):
    def command(path):
        subject = f"api:mock@{server.address}"
        short = (
            "--set=arrays=all",
            "--set=trials=5",
            "--set=largest=6",
            "--subject-set=concurrency=1",
        )
        return (
            "run",
            path,
            "--template=numerosity-pictures",
            "--sessions=1",
            f"--subject={subject}",
            "--no-check",
            *short,
        )

    cli(*command(tmp_path / "whole.puzzlebox"))
    whole = trials_sent(server, 7)
    with halting_cli(3, *command(killed := tmp_path / "killed.puzzlebox")):
        wait_until_saved(killed, 3)
    assert trials_sent(server, 3) == whole[:3]
    cli("resume", killed)
    assert trials_sent(server, 4) == whole[3:]
    assert len(pictures_of(whole[-1])) == 6


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_a_server_that_refuses_pictures_stops_the_run_before_its_first_trial(
    project, server, status, said
):
    usual = server.usual
    server.usual = lambda request: (error(said), status) if pictures_of(request) else usual(request)
    run = lab.run(project, design("numerosity-pictures"), online(server))
    assert f"refused the pictures for “mock”: {said.rstrip('.')}" in run.message
    assert trials.count(project, run.id) == 0


def test_a_server_that_drops_pictures_or_the_start_of_a_long_history_is_noticed(project, server):
    server.picture_tokens = 0
    run = lab.run(project, design("numerosity-pictures"), online(server))
    assert "ignores the pictures" in run.message
    server.picture_tokens, server.context = 300, 4096
    run = lab.run(project, design("numerosity-pictures"), online(server))
    assert "silently dropped" in run.message
    assert not project.value("select count(*) from trials")


@pytest.mark.parametrize("prompting", ["zero-shot", "chain-of-thought", "tree-of-thoughts"])
def test_arc_grids_are_shown_as_pictures_cell_for_cell(prompting):
    drawn = design("arc-paper", encoding="picture", prompting=prompting, smallest=1, attempts=1)
    *steps, (request, record) = played(drawn)
    puzzle = record.trial.response_format
    grids = [*(grid for pair in puzzle.examples for grid in pair), puzzle.given]
    for grid, picture in zip(grids, request.pictures()[-len(grids) :], strict=True):
        image = render(picture, None)
        cell = image.width // len(grid[0])
        for row, column in np.ndindex(len(grid), len(grid[0])):
            colour = image.getpixel((column * cell + cell // 2, row * cell + cell // 2))
            assert "#{:02X}{:02X}{:02X}".format(*colour) == PALETTE[grid[row][column]]
    assert all(len(step.pictures()) == len(grids) - 1 for step, _ in steps)
    assert request.prompt.startswith("Each grid is given as a picture")
    assert record.outcome.correct


def test_a_sample_has_a_screen_of_its_own_and_chosen_pictures_can_be_rotated(
    project, editor, tmp_path
):
    built = discrimination(editor, tmp_path, sessions=2)
    discs = {"source": "pictures", "picture_set": "Discs"}
    roles = [
        {"name": "sample", "drawn": "trial", **discs},
        {"name": "rewarded", "selection": "name: navy", "drawn": "rotated", **discs},
        {"name": "unrewarded", "selection": "name: teal", "drawn": "rotated", **discs},
    ]
    ask = built.settings["phases"][0]["trial_types"][0]["steps"][0]
    ask = ask | {"outcomes": [{"feedback": "You took {chosen}. It was {right answer}."}]}
    steps = [{"response": "none", "text": "Look: {sample}"}, ask]
    built = built.with_value("roles", roles).with_value(STEP.removesuffix(".1"), steps)
    run = lab.run(project, built, "first-option")
    rows = lab.rows(project, run)
    assert {(row["session"], row["picture_rewarded"]) for row in rows} == {(1, "navy"), (2, "teal")}
    assert {row["picture_sample"] for row in rows} == {"amber", "scarlet"}
    assert {row["feedback"] for row in rows} == {"You took A. It was A.", "You took A. It was B."}
    sample, question = screens_of(trials.get(project, rows[0]["id"]).trial.content)
    [shown] = pictures_in(sample)
    assert name_of(pictures.file_of(project, shown)) == rows[0]["picture_sample"]
    assert len(pictures_in(question)) == 2


def test_what_would_give_a_pictures_name_away_or_lose_it_is_a_mistake(project, editor, tmp_path):
    built = discrimination(editor, tmp_path, layout="together")
    assert not mistake(project, built)
    for path, value, said in [
        (f"{STEP}.answered_by", "name", "No subject is told a picture's name"),
        (f"{STEP}.otherwise", "It was {rewarded}", "this takes words only"),
        (f"{STEP}.options.2.text", "neither", "Every option must then be one picture"),
        (f"{STEP}.order", "unlisted", "they must be listed"),
        ("roles.1.selection", "tag: lukewarm", "no such picture any more"),
        ("roles.1.picture_set", "", "Choose one of the study's picture sets"),
    ]:
        assert said in mistake(project, built.with_value(path, value))
    same = built.with_value("roles.1.selection", "name: navy").with_value(
        "roles.2.selection", "name: navy"
    )
    assert "too few of these pictures" in mistake(project, same)


def test_a_tables_column_shows_the_pictures_that_it_names(project, editor, tmp_path, server):
    import_set(editor, folder_of_discs(tmp_path))
    cells = [["image", "answer"], ["img/cold/NAVY.png", "no"], ["amber.png", "yes"]]
    stimuli.add_table(editor, "Items", ItemTable.of(cells))
    built = study.add_for_set(editor, "table", "Items").design.changed(sessions=1)
    built = built.with_value(f"{STEP}.options", [{"text": "yes"}, {"text": "no"}]).with_value(
        f"{STEP}.right", "{answer}"
    )
    run = lab.run(project, built, online(server))
    seen = [name_of(pictures_of(request)[-1]) for request in trials_sent(server, 2)]
    assert seen == [
        {"no": "navy", "yes": "amber"}[row["expected"]] for row in lab.rows(project, run)
    ]
    without = built.with_value("phases.1.trial_types.1.picture_set", "")
    assert "a file's name would be a cue" in mistake(project, without)
    unshown = stimuli.freeze(project, built.with_value(f"{STEP}.text", "Warm?"))
    assert "shows none of them" in design_warnings(unshown, make_plan(unshown))[0]
    [description] = unshown.descriptions.values()
    assert "Image" not in [one.title for one in description.breakdowns]
    stimuli.add_table(editor, "Typo", ItemTable.of([*cells, ["ambre.png", "yes"]]))
    typo = built.with_value("phases.1.trial_types.1.table", "Typo")
    assert "The set has no picture from a file “ambre.png”" in mistake(project, typo)


def test_custom_trials_show_an_image_column_and_options_that_are_pictures(
    project, editor, tmp_path, server
):
    import_set(editor, folder_of_discs(tmp_path))
    cells = [
        ["prompt", "options", "correct", "image"],
        ["Which is like it?", "teal.png|amber.png", "amber.png", "scarlet.png"],
        ["Is it warm?", "yes|no", "no", "navy.png"],
    ]
    stimuli.add_table(editor, "Trials", ItemTable.of(cells))
    custom = study.add_for_set(editor, "trials", "Trials").design.changed(sessions=1)
    run = lab.run(project, custom, online(server))
    seen = {tuple(map(name_of, pictures_of(request))) for request in trials_sent(server, 4)}
    assert seen == {("navy",), ("scarlet", "teal", "amber"), ("scarlet", "amber", "teal")}
    assert ".png" not in json.dumps(server.requests)
    assert len({row["listed_row"] for row in lab.rows(project, run)}) == 2
    [cell] = lab.cells(project, run)
    assert next(one for one in cell.description.variables if one.name == "image").role == "note"
    assert "would be a cue" in mistake(project, custom.with_value("picture_set", ""))
    assert "needs {options}" in mistake(project, custom.with_value("prompt", "{prompt}"))


def test_a_cell_that_is_not_like_the_rest_of_its_column_is_pointed_out(project, editor, tmp_path):
    import_set(editor, folder_of_discs(tmp_path))
    for cells, said in [
        (["navy.png", "teal.png", "amber"], "“amber” names no picture file"),
        (["Ann went out.", "Ann came back.", "Ann saved it as holiday.jpg"], "is shown as text"),
    ]:
        table = stimuli.add_table(editor, "Items", ItemTable.of([["item"], *zip(cells)]))
        built = study.add_for_set(editor, "table", stimuli.set_name(project, table)).design
        built = built.with_value(f"{STEP}.text", "{item}").with_value(f"{STEP}.response", "rating")
        frozen = stimuli.freeze(project, built)
        assert said in design_warnings(frozen, make_plan(frozen))[0]


def test_roles_that_run_out_of_pictures_or_swap_with_words_are_refused(project, editor, tmp_path):
    built = discrimination(editor, tmp_path)
    [set_id] = picture_sets.sizes(project)
    picture_sets.remove_pictures(editor, set_id, {"teal", "amber"})
    built = built.with_value("roles.1.drawn", "session").with_value("roles.2.drawn", "session")
    [phase] = built.settings["phases"]
    swap = phase | {"back_to": "Training", "between": "swap", "roles": ["rewarded", "unrewarded"]}
    redraw = phase | {
        "name": "Again",
        "back_to": "Again",
        "between": "redraw",
        "roles": ["rewarded"],
    }
    with pytest.raises(PuzzleboxError, match="Other roles have every item"):
        lab.queue(project, built.with_value("phases", [swap, redraw]))
    mixed = built.with_value("phases", [swap]).with_value("roles.2.source", "pseudowords")
    assert "cannot swap with a role with a word" in mistake(project, mixed)


def test_every_picture_of_a_study_list_is_named_in_the_export(project, editor, tmp_path):
    built = discrimination(editor, tmp_path, trials=1).with_value("roles.1.drawn", "step")
    steps = [
        {"response": "none", "text": "{rewarded}", "showings": 2},
        {"response": "text", "text": "?"},
    ]
    run = lab.run(project, built.with_value(STEP.removesuffix(".1"), steps), "random")
    [row] = lab.rows(project, run)
    shown = pictures_in(trials.get(project, row["id"]).trial.content)
    assert row["picture_rewarded"].split(", ") == [
        name_of(pictures.file_of(project, one)) for one in shown
    ]


def test_figures_and_the_report_show_the_pictures(project, editor, tmp_path):
    run = lab.run(project, discrimination(editor, tmp_path, sessions=3), "logical")
    [set_id] = picture_sets.sizes(project)
    last = lab.rows(project, run)[3]["id"]
    for source, count in (
        (StimuliSource(set_id=set_id, tags=("warm",), with_names=True), 2),
        (ConversationSource(run=run.id, trial=last, turns=20), 8),
        (ProcedureSource(run=run.id), 4),
    ):
        scene = lay_out(compose(project, Recipe.of(source), Loader()))
        boxes = [shape.box for shape in scene.shapes if isinstance(shape, Raster)]
        assert len(boxes) == count
        assert not any(one.meets(other) for one, other in combinations(boxes, 2))
        assert all(
            box.left >= 0 and box.right <= scene.width and box.bottom <= scene.height
            for box in boxes
        )
        assert not any(
            "[picture" in shape.text for shape in scene.shapes if isinstance(shape, Text)
        )
    write_report(project, [run], tmp_path / "report.docx")
    report = Document(tmp_path / "report.docx")
    text = " ".join(paragraph.text for paragraph in report.paragraphs)
    assert "The set “Discs” had 4 pictures (2 had the tag “cold”, 2 had the tag “warm”)" in text
    assert (
        "{rewarded} stood for a picture tagged “cold” from “Discs”, drawn anew for each trial"
        in text
    )
    assert "[picture" not in text
    assert len(report.inline_shapes) > 4
