"""Figures are set without overlap or clipping, or else say so."""

import math
from functools import cache
from itertools import product

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.path import Path
from PIL import ImageFont
from support import lab
from support.figures import Page, built, figure, view
from support.processes import cli

from puzzlebox.core.charts import views
from puzzlebox.core.project import subjects
from puzzlebox.core.publish.figures import arranging
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.page import paint
from puzzlebox.core.publish.figures.page.problems import check
from puzzlebox.core.publish.figures.page.scene import Box, Patches, Strokes, Text
from puzzlebox.core.publish.figures.page.typeface import POINT, Typeface
from puzzlebox.core.publish.figures.recipe import Marking
from puzzlebox.core.publish.figures.sources import ProcedureSource, TaskSource
from puzzlebox.core.publish.figures.style import PRESETS
from puzzlebox.core.stimuli.arc.library import PAPER
from puzzlebox.core.strategies.spec import SimulatedSpec

DRAWN = [name for name in views.VIEWS if name not in views.TABLES]
EM = 200  # pixels


@cache
def font(name, bold):
    wanted = font_manager.FontProperties(family=[name], weight="bold" if bold else "normal")
    return ImageFont.truetype(font_manager.findfont(wanted), EM)


@cache
def ink(text, name, bold, align):
    anchor = {"left": "ls", "center": "ms", "right": "rs"}[align]
    return np.array(Box(*font(name, bold).getbbox(text, anchor=anchor)).corners) / EM


def outline(text, name):
    """As Pillow measures it, and not as the layout did."""
    cos, sin = math.cos(math.radians(text.angle)), math.sin(math.radians(text.angle))
    corners = ink(text.text, name, text.bold, text.align) * text.points * POINT
    return corners @ np.array([[cos, -sin], [sin, cos]]) + text.at


def faults(page):
    texts, scene = page.shapes(Text), page.scene
    outlines = np.array([outline(text, scene.face.fonts[0]) for text in texts])
    lows, highs = outlines.min(axis=1), outlines.max(axis=1)
    is_outside = (lows < -0.05).any(axis=1) | (
        highs > (scene.width + 0.05, scene.height + 0.05)
    ).any(axis=1)
    found = [texts[n].text for n in np.flatnonzero(is_outside)]
    near = ((lows[:, None] + 0.1 < highs) & (lows + 0.1 < highs[:, None])).all(axis=2)
    for one, other in zip(*np.nonzero(np.triu(near, 1)), strict=True):
        if Path(outlines[one][[0, 1, 2, 3, 0]]).intersects_path(
            Path(outlines[other][[0, 1, 2, 3, 0]])
        ):
            found.append((texts[one].text, texts[other].text))
    return found


def long_named(editor, count):
    specs = [SimulatedSpec(strategy="logical", lapse=0.1 * (n + 1)) for n in range(count)]
    for n, spec in enumerate(specs):
        subjects.add(editor, f"Mixtral-8x7B-Instruct-v0.{n} on two cards with a long context", spec)
    return specs


@pytest.mark.parametrize("count", [1, 3, 8])
def test_every_view_at_every_width_is_clean_or_warned_of(project, editor, count):
    designs = {
        "Premises": lab.design("premises-paper", sessions=3, length=5),
        "n-term": lab.design(sessions=3, length=5, phases=lab.SHORT),
        "Numerosity": lab.design("numerosity", sessions=2, trials=6, largest=6),
        "ARC": lab.design("arc-paper", task_set=lab.set_with_copies(editor), attempts=1),
    }
    specs, loader, left = long_named(editor, count), Loader(), list(DRAWN)
    warned = {"column": [], "page": []}
    for name, design in designs.items():
        made = [lab.run(project, design, spec, name=name) for spec in specs]
        names = [one for one in views.offered(lab.cells(project, *made)) if one in left]
        left = [one for one in left if one not in names]
        for one, preset, span in product(names, PRESETS, warned):
            page = Page(project, figure(view(one, *made), preset=preset, span=span), loader)
            problems = check(page.composition, page.scene, with_remedies=False)
            warned[span].append(bool(problems))
            assert page.scene.width == PRESETS[preset]["widths_mm"][span == "page"]
            assert page.composition.parts[1].chart, (one, page.texts())
            is_told = any("overlaps" in p.text or "clipped" in p.text for p in problems)
            assert is_told or not faults(page), (one, preset, span, faults(page))
            pieces = {word for text in page.texts() for word in text.split() if "8x7B" in word}
            assert all(word.startswith("Mixtral-8x7B-Instruct-v0.") for word in pieces)
    assert not left
    assert np.mean(warned["page"]) <= {1: 0, 3: 0.05, 8: 0.25}[count]  # a warning is the exception


@pytest.fixture
def premises(project):
    return lab.run(project, lab.design("premises-paper", sessions=3), "end-anchor")


def test_figure_2_at_84_mm_has_whole_headings_and_axes_named_once(project, premises):
    rows = view("distance", premises), view("distance-effect", premises)
    page = Page(project, figure(*rows, width_mm=84, greyscale=True))
    assert not page.problems
    texts = page.texts(panel=1)
    assert [texts.count(one) for one in ("Ranked", "Reversed", "“>”", "Proportion correct")] == [
        1
    ] * 4
    assert "“bigger than”" in " ".join(texts)
    assert texts.count("0.50") == 2
    assert [one.text for one in page.shapes(Text) if one.bold] == ["a", "b"]
    assert len({round(box.width, 6) for box in page.scene.plots[1]}) == 1
    assert "sessions" not in " ".join(page.texts())
    assert page.composition.caption.endswith("n = 3 sessions.")


def test_the_ink_of_text_lies_where_the_check_takes_it_to(project, premises):
    page = Page(project, figure(view("accuracy", premises), width_mm=84))
    page.scene.shapes = page.shapes(Text)
    assert {text.angle for text in page.scene.shapes} >= {0, 90}
    dark = np.argwhere(np.array(paint.as_image(page.scene, "Arial", 254).convert("L")) < 128)
    points = dark[:, ::-1] / 10
    is_covered = np.zeros(len(points), bool)
    for text in page.scene.shapes:
        is_covered |= Path([*text.outline, text.outline[0]]).contains_points(points, radius=0.6)
    assert is_covered.mean() > 0.995


def test_letters_axes_and_bars_are_in_line(project, premises):
    few, many = (
        built(premises, x="condition_operator"),
        built(premises, measure="all_pairs", x="distance"),
    )
    recipe = figure([few, many], built(premises, x="condition_stimuli"))
    page = Page(project, arranging.with_panel(recipe, 2, texts={"heading": "Two\nlines"}))
    a, b, c = (text.at for text in page.shapes(Text) if text.bold)
    assert a[1] == b[1]
    assert a[0] == c[0]
    first, second, third = (plots[0] for plots in page.scene.plots.values())
    assert (first.top, first.bottom) == pytest.approx((second.top, second.bottom))
    assert first.left == pytest.approx(third.left)
    widths = [Box.around(bar).width for one in page.shapes(Patches) for bar in one.polygons]
    assert widths == pytest.approx([widths[0]] * 11)


def test_a_problem_is_named_and_its_remedy_works(project, premises):
    recipe = figure(view("accuracy", premises), width_mm=40)
    problems = Page(project, recipe).problems
    assert any("” overlaps “" in problem.text for problem in problems)
    assert problems[0].remedy.text == "Use the full width of 183 mm"
    assert not Page(project, problems[0].remedy.recipe).problems
    [small] = Page(project, figure(view("accuracy", premises), preset="plos", font_pt=6)).problems
    assert small.text == "The text is 6 pt, and PLOS asks for at least 8."
    assert small.remedy.recipe.style.font_pt == 8


def test_the_command_line_prints_the_same_warnings(project, premises, tmp_path):
    done = cli("figure", project.path, "accuracy", tmp_path / "f.pdf", "--width-mm", 40)
    problems = Page(project, figure(view("accuracy", premises), width_mm=40)).problems
    assert problems
    assert all(problem.with_remedy in done.stderr for problem in problems)
    assert "n = 3 sessions" in done.stdout


def test_a_legend_over_the_data_is_named(project, premises):
    recipe = figure(built(premises, measure="all_pairs", x="distance", colour="condition_operator"))
    covering = arranging.with_panel(recipe, 1, marking=Marking(legend="bottom left"))
    [problem] = Page(project, covering).problems
    assert problem.text == "The legend lies over the data."
    assert not Page(project, problem.remedy.recipe).problems


def test_no_word_is_broken():
    face = Typeface("Arial", 7)
    assert face.wrap("bigger than", 1) == ["bigger", "than"]
    assert face.wrap("Mixtral-8x7B/Instruct", 5) == ["Mixtral-8x7B/Instruct"]
    assert face.wrap("a\nb\nc", 50, most=2) == ["a", "b", "…"]


def test_a_heat_map_has_a_colour_key(project):
    run = lab.run(project, lab.design(sessions=2))
    assert Page(project, figure(view("pairs", run))).texts("text")[-1] == "Proportion correct"


def test_grey_grids_have_digits_or_else_patterns(project):
    small, large = (TaskSource(task_set=PAPER, task=name) for name in ("25ff71a9", "05f2a901"))
    assert not set(Page(project, figure(small)).texts("panel"))
    assert set(Page(project, figure(small, greyscale=True)).texts("panel")) == {"1", "2"}
    coloured, grey = (
        Page(project, figure(large, span="column", greyscale=g)) for g in (False, True)
    )
    assert not grey.texts("panel")
    strokes = [sum(len(one.lines) for one in page.shapes(Strokes)) for page in (coloured, grey)]
    assert strokes[1] > strokes[0] + 50


@pytest.mark.parametrize("name", lab.RUNNABLE)
def test_every_templates_procedure_is_drawn(project, name):
    source = ProcedureSource(run=lab.queue(project, lab.design(name, sessions=1), "random"))
    for page in (
        Page(project, figure(source, preset="springer", span=span)) for span in ("column", "page")
    ):
        assert page.composition.parts[1].content.cards
        assert [p.text for p in page.problems if "tall" not in p.text] == []
        assert not faults(page)
