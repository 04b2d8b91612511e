"""The Figures tab, by clicks."""

import docx
from PIL import Image
from pypdf import PdfReader
from PySide6.QtWidgets import QApplication
from support import lab
from support.driving import (
    answering,
    choose,
    choosing,
    click,
    click_row,
    dialog,
    enter,
    find,
    keys,
    message,
    open_tab,
    pick,
    select,
    settle,
    shown_tab,
    table_text,
    until,
    words,
)
from support.figure_clicks import add_chart, drag, export, page_of, tap, ten_requests

from puzzlebox.core.project import runs
from puzzlebox.core.publish.figures.kept import kept_figures, study_looks
from puzzlebox.core.publish.figures.page.scene import Text

SHORT = lab.design(sessions=3, phases=lab.SHORT)


def started(window, project, *subjects, design=SHORT):
    """With a figure of the Results tab's first view."""
    made = [lab.run(project, design, subject) for subject in subjects]
    window.workspace.study.poll()
    open_tab(window, "Results")
    click(window, "Export figure…")
    return made


def texts(window):
    return [one.text for one in page_of(window).drawing.scene.shapes if isinstance(one, Text)]


def test_a_co_authors_ten_requests(window, project, tmp_path):
    lab.run(project, SHORT, name="n-term")
    for subject in ("logical", "end-anchor"):
        lab.run(project, lab.design("premises-paper", sessions=6), subject)
    window.workspace.study.poll()
    open_tab(window, "Figures")
    ten_requests(window, "n-term, as in run 1", "Logical", "End anchor")
    assert "No problems found." in words(window)
    with choosing(tmp_path / "Figure.pdf"):
        pick(window, "More for this figure", "Export with the caption and source data…")
    assert f"Saved as {tmp_path / 'Figure.pdf'}" in words(window)
    text = PdfReader(tmp_path / "Figure.pdf").pages[0].extract_text()
    for wanted in ("The task", "Training", "Accuracy", "0.8", "*", "Reversed"):
        assert wanted in text
    assert text.index("End items only (simulated)") < text.index("Reasoner (simulated)")
    caption = (tmp_path / "Figure caption.txt").read_text("utf-8")
    for wanted in ("Boxes are medians", "Means ± 1 SEM (d)", "Brackets are contrasts"):
        assert wanted in caption
    boxes = page_of(window).drawing.scene.panels
    assert boxes[2].top == boxes[3].top
    assert boxes[2].width > 1.5 * boxes[3].width


def test_edits_are_saved_undone_duplicated_and_follow_new_data(window, project):
    run, _ = started(window, project, "elo", "random")
    tap(window, "y")
    enter(window, "Label of the y axis", "<b>Mine</b> $x$")
    assert kept_figures(project)[1].panels[0].texts == {"y inner_pairs": "<b>Mine</b> $x$"}
    keys(window, "Ctrl+Z")
    assert "Proportion correct" in texts(window)
    keys(window, "Ctrl+Shift+Z")
    pick(window, "More for this figure", "Duplicate")
    select(window, "Journal", "PLOS")
    assert [one.style.preset for one in kept_figures(project).values()] == ["nature", "plos"]
    pick(window, "More for this figure", "Copy as a picture")
    assert QApplication.clipboard().image().width() == int(132 / 25.4 * 300)

    tap(window, "group", name="subject", level="elo")
    click(window, "The same in all of the study's figures")
    enter(window, "Its name", "Only here")
    assert "Only here (simulated)" in " ".join(texts(window))
    assert not study_looks(project)
    choose(window, "Figure 1")
    assert "Only here" not in " ".join(texts(window))
    assert "<b>Mine</b> $x$" in texts(window)

    runs.add_sessions(project, run.id, 1)
    lab.finish(project, run.id)
    until(lambda: "n = 3–4 sessions" in page_of(window).drawing.composition.caption)
    with answering("Delete"):
        pick(window, "More for this figure", "Delete…")
    assert list(kept_figures(project)) == [2]
    keys(window, "Ctrl+Z")
    assert page_of(window).draft.id == 1


def test_bad_limits_are_explained_and_a_remedy_is_one_click(window, project):
    started(window, project, "elo", design=lab.design("premises-paper", sessions=2))
    tap(window, "y")
    enter(window, "From", "0,8")
    assert "cut off some of the data" in words(window)
    for typed, reason in (
        ("low", "“low” is not a number"),
        ("1,000", "could be thousands or a decimal"),
        ("0.2", "“From” must be less than “To”"),
    ):
        enter(window, "To", typed)
        assert reason in words(window)
    click(window, "Let the data set the limits")
    select(window, "Selected", "The page")
    enter(window, "Exact width", 5)
    assert "at least 20 mm each way" in words(window)
    enter(window, "Exact width", 22)
    assert "” overlaps “" in words(window)
    click(window, "Set the text in 5 pt")
    assert "No problems found." in words(window)


def test_panels_are_of_chosen_conditions_and_are_dragged_into_place(window, project):
    started(window, project, "logical", design=SHORT.with_control("Shorter", {"length": 5}))
    add_chart(window, "Learning: Curve")
    choose(window, "Standard")
    assert [plot.title for plot in page_of(window).drawing.composition.parts[2].chart.plots] == [
        "Shorter"
    ]
    choose(window, "Shorter")
    assert "At least one condition" in message(window)
    boxes = page_of(window).drawing.scene.panels
    drag(window, boxes[2].middle, (boxes[1].middle[0], boxes[1].top + 1))
    assert [panel.id for panel in kept_figures(project)[1].panels] == [2, 1]
    first = page_of(window).drawing.scene.panels[2]
    drag(window, (20, first.bottom + 2), (20, first.top + 42))
    assert page_of(window).drawing.scene.panels[2].height == 40
    click(window, "Move the panel later")
    assert len(kept_figures(project)[1].rows) == 1
    click(window, "Remove")
    assert [panel.id for panel in kept_figures(project)[1].panels] == [1]


def test_tasks_attempts_conversations_and_pictures_are_panels(window, project, tmp_path):
    started(window, project, "random", design=lab.design("arc-paper", smallest=1, attempts=1))
    pick(window, "Add a panel", "An ARC task…")
    select(dialog(window), "Set", "Paper's 50")
    click_row(find(dialog(window), "Tasks"), 3)
    click(dialog(window), "Add")
    choose(window, "Example 4")
    assert "Task 25ff71a9" in texts(window)
    assert page_of(window).draft.recipe.panel(2).source.left_out == (3,)
    pick(window, "Add a panel", "An ARC attempt…")
    click(dialog(window), "Add")
    open_tab(window, "Results")
    open_tab(window, "Trials")
    pick(window, "Send to", "Add to “Figure 1”")
    (tmp_path / "cage.png").write_text("no picture")
    with choosing(tmp_path / "cage.png"):
        pick(window, "Add a panel", "A picture file…")
    assert "cage.png is not a PNG" in message(window)
    Image.new("RGB", (2400, 200), "#123456").save(tmp_path / "cage.png")
    window.workspace.take_files([tmp_path / "cage.png"])
    (tmp_path / "cage.png").unlink()
    settle()
    kinds = [panel.source.kind for panel in kept_figures(project)[1].panels]
    assert kinds == ["chart", "task", "attempt", "conversation", "picture"]
    export(window, tmp_path / "f.png")
    with Image.open(tmp_path / "f.png") as image:
        assert image.getpixel((image.width // 2, image.height - 40)) == (0x12, 0x34, 0x56)


def test_a_table_is_kept_edited_copied_and_exported_as_it_looks(window, project, tmp_path):
    started(window, project, "elo", "random")
    open_tab(window, "Results")
    pick(window, "More for this table", "Keep it under Figures")
    assert table_text(shown_tab(window).table_page.table)[0][0] == "Subject"
    open_tab(window, "Results")
    open_tab(window, "Tables")
    pick(window, "Send to", "A new table")
    open_tab(window, "Text")
    click(window, "Show Condition")
    enter(window, "Heading of Mean", "M")
    table = shown_tab(window).table_page.table
    on_screen = [list(table.rows.headings), *table_text(table)]
    assert on_screen[0][:3] == ["Subject", "Trials", "M"]
    click(window, "Copy")
    assert [line.split("\t") for line in QApplication.clipboard().text().splitlines()] == on_screen
    assert "<table" in QApplication.clipboard().mimeData().html()
    QApplication.clipboard().clear()
    export(window, tmp_path / "Table 2.docx")
    [written] = docx.Document(tmp_path / "Table 2.docx").tables
    assert [[cell.text for cell in row.cells] for row in written.rows] == on_screen


def test_limits_outlast_sharing_the_axis_and_rebuilding_the_chart(window, project):
    started(window, project, "elo", "random")
    add_chart(window, "Distance: All pairs")
    tap(window, "y", 2)
    enter(window, "To", 1.5)
    open_tab(window, "Tests")
    click(window, "Rebuild the chart")
    tap(window, "y", 2)
    select(window, "Share it with", "Panel a")
    enter(window, "From", -1)
    parts = page_of(window).drawing.composition.parts
    assert parts[2].panel.source.chart.x == "distance"
    assert [part.chart.plots[0].y.limits for part in parts.values()] == [(-1, 1.5)] * 2
    tap(window, "y", 1)
    assert "It is shared with panel b." in words(window)
