"""Pictures in the window: sets, designs, transcripts, a person's sitting and figures."""

from pypdf import PdfReader
from PySide6.QtGui import QTextFormat
from PySide6.QtWidgets import QInputDialog, QPushButton
from support import clicking, lab
from support.driving import (
    accept_import,
    answering,
    begin_sitting,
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
    run_with,
    select,
    settle,
    start_from,
    table_text,
    until,
    until_done,
    when_shown,
    words,
)
from support.pictures import NAMES, disc, discrimination, folder_of_discs

from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.project import experiments, picture_sets, runs, subjects
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.run import sitting


def discs_in(view):
    """The names of the discs in a text, in order."""
    document, names = view.document(), []
    block = document.begin()
    while block.isValid():
        for part in block.textFormats():
            if part.format.isImageFormat():
                image = document.resource(2, part.format.property(QTextFormat.Property.ImageName))
                names += [NAMES[image.pixelColor(image.rect().center()).getRgb()[:3]]] * part.length
        block = block.next()
    return names


def in_order(row):
    pair = [value for name, value in row.items() if name.startswith("picture_")]
    return pair if row["expected"] == "A" else pair[::-1]


def typing(text):
    def answer(box):
        box.setTextValue(text)
        box.accept()

    return when_shown(QInputDialog, answer)


def test_from_a_folder_of_pictures_to_one_figure_of_stimuli_and_result(
    window, project, starter_vision, tmp_path
):
    subjects.add(window.workspace.study.editor, "SmolVLM", starter_vision)
    folder = folder_of_discs(tmp_path, side=512)
    for spare in ("cold/teal.png", "warm/amber.png"):  # each picture takes seconds to encode
        (folder / spare).unlink()
    clicking.picture_discrimination(window, folder, trials=4)
    assert sorted(discs_in(find(window, "Preview"))) == ["navy", "scarlet"]
    open_tab(window, "Conditions")
    enter(window, "Sessions per condition", 2)
    run_with(window, "SmolVLM")
    until_done(window)
    rows = lab.rows(project, runs.get(project, 1))
    assert len(rows) == 8
    assert all(row["option_share"] > 0.5 for row in rows)
    until(lambda: discs_in(find(window, "Latest trials"))[-2:] == in_order(rows[-1]))
    click(window, "See results")
    click(window, "Export figure…")
    pick(window, "Add a panel", "Pictures from a set…")
    click(dialog(window), "Add")
    with choosing(tmp_path / "figure.pdf"):
        click(window, "Export…")
    [page] = PdfReader(tmp_path / "figure.pdf").pages
    assert all(text in page.extract_text() for text in ("Proportion correct", "cold", "warm"))
    assert len(page.images) == 2
    open_tab(window, "Results")
    open_tab(window, "Trials")
    click_row(find(window, "Trials", TextTable), 1)
    assert discs_in(find(window, "The trial's conversation")) == in_order(rows[0]) + in_order(
        rows[1]
    )


def test_a_set_is_dropped_tagged_searched_and_mended(window, project, tmp_path):
    folder = folder_of_discs(tmp_path)
    (folder / "warm" / "<b>broken.jpg").write_text("no")
    window.workspace.take_files([folder])
    accept_import(window)
    said = message(window)
    assert said.startswith("Imported “Discs”: 4 pictures.")
    assert "warm/<b>broken.jpg is not a PNG" in said
    view = find(window, "Pictures")
    click_row(view, 0)
    with typing("dark, test"):
        pick(window, "Selected pictures", "Add a tag…")
    pick(window, "Selected pictures", "Take off the tag “cold”")
    with typing("midnight"):
        pick(window, "Selected pictures", "Rename…")
    select(window, "Show", "Tagged dark")
    assert view.captions.captions == ["midnight\ndark, test"]
    select(window, "Show", "All pictures")
    enter(window, "Search names and tags", "WARM")
    assert "2 of 4 pictures" in words(window)
    click_row(view, 0)
    pick(window, "Selected pictures", "Remove from the set")
    disc((1, 2, 3)).save(tmp_path / "extra.webp")
    with choosing(tmp_path / "extra.webp"):
        pick(window, "Add pictures", "Picture files…")
    names = [entry.name for entry in picture_sets.load(project, "Discs").entries]
    assert names == ["midnight", "teal", "scarlet", "extra"]
    keys(window, "Ctrl+Z", "Ctrl+Z")
    assert "amber" in [entry.name for entry in picture_sets.load(project, "Discs").entries]


def test_a_discrimination_offers_the_sets_categories_though_a_picture_has_a_further_tag(
    window, project, tmp_path
):
    window.workspace.take_files([folder_of_discs(tmp_path)])
    accept_import(window)
    settle()
    click_row(find(window, "Pictures"), 0)
    with typing("phone"):
        pick(window, "Selected pictures", "Add a tag…")
    click(window, "Make an experiment")
    making = dialog(window)
    assert find(making, "Not rewarded").currentText() == "Tagged warm"
    click(making, "Make the experiment")
    [experiment] = experiments.all_experiments(project)
    roles = experiment.design.first.settings.roles
    assert [(one.selection, one.drawn) for one in roles] == [
        ("tag: cold", "trial"),
        ("tag: warm", "trial"),
    ]


def test_a_table_brings_its_pictures_names_a_missing_one_and_gains_it_when_refreshed(
    window, project, tmp_path
):
    folder_of_discs(tmp_path)
    (table := tmp_path / "items.csv").write_text("image,kind\nnavy.png,cold\nambre.png,warm\n")
    open_tab(window, "Stimuli")
    with choosing(table):
        pick(window, "Import", "Files…")
    select(dialog(window), "It holds", "A table of items")
    accept_import(window)
    assert "The table names ambre.png, which is not in its folder" in message(window)
    table.write_text(table.read_text().replace("ambre", "amber"))
    with answering("Replace"):
        click(window, "Refresh from the file")
    assert [one.name for one in picture_sets.load(project, "items pictures").entries] == [
        "navy",
        "amber",
    ]
    click(window, "Make an experiment")
    [experiment] = experiments.all_experiments(project)
    assert ("pictures", "items pictures") in experiment.design.sets_used()


def test_made_arrays_show_the_cues_that_remain(window, project):
    open_tab(window, "Stimuli")
    pick(window, "New", "Pictures of shapes or dots…")
    making = dialog(window)
    select(making, "Kind", "Arrays of dots")
    enter(making, "Of each number", 2)
    select(making, "Class", "Equal size")
    assert table_text(find(making, "Cues other than number"))[0] == [
        "Total area",
        "100%",
        "0%",
        "0%",
        "100%",
    ]
    select(making, "Class", "Equal area")
    shown = table_text(find(making, "Cues other than number"))
    assert shown[0] == ["Total area", "0%", "100%", "0%", "50%"]
    click(making, "Add the pictures")
    assert table_text(find(window, "Cues other than number")) == shown
    assert len(picture_sets.load(project, "Dots, equal area").selected("tag: 4")) == 2


def test_a_model_that_cannot_see_cannot_be_run(window):
    start_from(window, "Numerosity, in pictures")
    open_tab(window, "Subjects")
    choose(window, "SmolLM2 135M")
    assert "which SmolLM2 135M cannot see: it reads text only" in words(window)
    assert not find(window, "Run", QPushButton).isEnabled()


def test_a_person_sees_the_pictures_and_answers_by_label(window, project, tmp_path, monkeypatch):
    monkeypatch.setattr(sitting, "FEEDBACK_MS", 0)
    study = window.workspace.study
    study.start([lab.queue(project, discrimination(study.editor, tmp_path), PersonSpec())])
    open_tab(window, "Run")
    seat = begin_sitting(window)
    seen = []
    for _ in range(4):
        until(seat.pictures.isVisible)
        settle()
        assert not seat.pictures.verticalScrollBar().isVisible()
        seen.append(discs_in(seat.pictures))
        keys(seat, "A" if seen[-1][0] in ("navy", "teal") else "B")
    until(lambda: "Thank you" in seat.text.text())
    rows = lab.rows(project, runs.get(project, 1))
    assert seen == list(map(in_order, rows))
    assert all(row["correct"] for row in rows)
