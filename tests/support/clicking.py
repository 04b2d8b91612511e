"""Designs, built by clicks from a blank experiment. The manual's pictures come from here too."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from support.driving import (
    LEFT,
    click,
    enter,
    find,
    import_file,
    open_tab,
    pick,
    select,
    settle,
    start_from,
)

VIGNETTES = "scene\tintent\tharm\tstory\r\n" + "".join(
    f"{scene}\t{intent}\t{harm}\tKim {verb} {deed}. {result}\r\n"
    for scene, deed in [
        ("gate", "leaves the gate open"),
        ("tap", "leaves the tap running"),
        ("ladder", "moves the ladder"),
        ("salt", "puts salt in the tea"),
        ("rug", "folds up the rug"),
        ("lamp", "unplugs the lamp"),
        ("door", "slams the door"),
        ("ball", "throws the ball indoors"),
    ]
    for intent, verb in [("meant", "deliberately"), ("accident", "accidentally")]
    for harm, result in [("harm", "Someone is hurt."), ("none", "Nothing comes of it.")]
)


def click_cell(window, row, heading):
    grid = find(window, "Trial types")
    index = grid.cells.index(row, grid.cells.headings.index(heading))
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(index).center())
    settle()


def type_in_cell(window, row, heading, text):
    window.activateWindow()
    click_cell(window, row, heading)
    find(window, "Trial types").setFocus()
    for character in text:
        QTest.keyClicks(QApplication.focusWidget(), character)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    settle()


def blank(window, instructions):
    start_from(window, "Blank experiment")
    open_tab(window, "Prompts")
    enter(window, "Instructions", instructions)


def add_roles(window, count):
    open_tab(window, "Roles")
    for _ in range(count):
        click(window, "Add role")


def bandit(window, trials=40, look=lambda name: None):
    blank(window, "Earn as many points as you can. Reply with one of the options and nothing else.")
    enter(window, "Name", "Bandit")
    add_roles(window, 2)
    enter(find(window, "Role 1"), "Name", "rich")
    enter(find(window, "Role 2"), "Name", "poor")
    look("roles")
    open_tab(window, "Phases")
    click(window, "Add trial type")
    look("mistake")
    type_in_cell(window, 0, "Trial type", "Bandit")
    type_in_cell(window, 0, "n", str(trials))
    for number, role in enumerate(["{rich}", "{poor}"], 1):
        pick(find(window, f"Option {number}"), "Insert a placeholder in Shows", role)
    for number, probability in enumerate([0.75, 0.25], 1):
        click(window, "Add outcome")
        outcome = find(window, f"Outcome {number}")
        enter(outcome, "Probability", probability)
        enter(outcome, "Feedback", "You win 1 point.")
        enter(outcome, "Points", 1)
    enter(window, "Feedback when no outcome follows", "You win nothing.")
    look("outcomes")
    open_tab(window, "Measures")
    click(window, "Add measure")
    look("measure")


def rename_row(window, row, name, shows):
    type_in_cell(window, row, "Trial type", name)
    type_in_cell(window, row, "Shows", shows)


def blocking(window, trials=10):
    blank(window, "Find out which foods give a patient a rash. Say how likely a rash is.")
    add_roles(window, 4)
    open_tab(window, "Phases")
    click(window, "Add trial type")
    rename_row(window, 0, "A+", "The patient eats {A}.")
    type_in_cell(window, 0, "Response", "0 to 100")
    type_in_cell(window, 0, "n", str(trials))
    click(window, "Add outcome")
    enter(window, "Feedback", "A rash follows.")
    click(window, "Reward")
    click(window, "Duplicate phase")
    rename_row(window, 0, "AB+", "The patient eats {A} and {B}.")
    click(window, "Duplicate trial type")
    rename_row(window, 1, "CD+", "The patient eats {C} and {D}.")
    click(window, "Duplicate phase")
    enter(find(window, "This phase"), "Name", "Test")
    click(window, "Give feedback")
    for row, cue in enumerate("BD"):
        rename_row(window, row, cue, f"The patient eats {{{cue}}}.")
        type_in_cell(window, row, "n", "1")
    open_tab(window, "Order, criterion and repeats")
    select(window, "Trials", "Branch: none sees another")


def vignettes(window):
    blank(window, "Read the story, and answer the question with a number.")
    open_tab(window, "Phases")
    QApplication.clipboard().setText(VIGNETTES)
    click(window, "Paste from Excel")
    select(window, "Kind of step", "Ask for a number on a scale")
    enter(window, "Text", "{story} How much blame does Kim deserve?")
    enter(window, "Scale from", 1)
    enter(window, "Scale to", 7)
    open_tab(window, "Table and tags")
    select(window, "Latin square by", "scene")
    open_tab(window, "Order, criterion and repeats")
    select(window, "Trials", "Branch: none sees another")
    open_tab(window, "Measures")
    click(window, "Add measure")
    select(window, "Chart it by", "Intent")
    select(window, "With a panel for each", "Harm")


def picture_discrimination(window, folder, trials, look=lambda name: None):
    """From a blank experiment, on a folder with the subfolders "cold" and "warm"."""
    open_tab(window, "Stimuli")
    import_file(window, folder)
    look("set")
    blank(window, "Learn which picture to choose. Reply with A or B.")
    add_roles(window, 2)
    for number, tag in enumerate(("cold", "warm"), 1):
        role = find(window, f"Role {number}")
        enter(role, "Name", tag)
        select(role, "Filled from", "A picture set")
        select(role, "Picture set", folder.name)
        select(role, "Which pictures", f"Tagged {tag}")
        select(role, "Drawn", "For each trial")
    look("roles")
    open_tab(window, "Phases")
    click(window, "Add trial type")
    type_in_cell(window, 0, "n", str(trials))
    for number, role in enumerate(["{cold}", "{warm}"], 1):
        pick(find(window, f"Option {number}"), "Insert a placeholder in Shows", role)
    select(window, "Counts as correct", "cold")
    look("step")
