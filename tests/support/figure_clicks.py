"""Make figures on the Figures tab as a person does."""

from PySide6.QtTest import QTest

from support.driving import (
    LEFT,
    choosing,
    click,
    dialog,
    enter,
    find,
    open_tab,
    pick,
    select,
    settle,
    shown_tab,
)


def page_of(window):
    return shown_tab(window).figure_page


def tap(window, kind, panel=None, **facts):
    """Click the smallest such thing on the page."""
    page = page_of(window)
    scene = page.drawing.scene
    boxes = [
        box
        for box, thing in scene.spots
        if thing.kind == kind
        and panel in (None, thing.panel)
        and all(value in getattr(thing, name) for name, value in facts.items())
    ]
    assert boxes, f"the page has no {kind} {facts}"
    box = min(boxes, key=lambda box: box.width * box.height)
    at = (box.right - 0.2, box.top + 0.2) if kind == "panel" else box.middle
    QTest.mouseClick(page.sheet, LEFT, pos=page.sheet.to_pixels(*at).toPoint())
    settle()


def drag(window, start, end):
    """Between two points of the page, in millimetres."""
    sheet = page_of(window).sheet
    first, last = (sheet.to_pixels(*point).toPoint() for point in (start, end))
    QTest.mousePress(sheet, LEFT, pos=first)
    QTest.mouseMove(sheet, last)
    QTest.mouseRelease(sheet, LEFT, pos=last)
    settle()


def drag_beside(window, panel, other):
    boxes = page_of(window).drawing.scene.panels
    drag(window, boxes[panel].middle, (boxes[other].right - 3, boxes[other].middle[1]))


def add_procedure(window, entry):
    pick(window, "Add a panel", "A diagram of the procedure…")
    select(dialog(window), "Experiment", entry)
    click(dialog(window), "Add")


def add_chart(window, view, **boxes):
    pick(window, "Add a panel", "A chart")
    select(window, "Chart", view)
    for name, choice in boxes.items():
        select(window, name, choice)


def export(window, path):
    with choosing(path):
        click(window, "Export…")


def for_springer_in_grey(window):
    pick(window, "More for this figure", "Duplicate")
    select(window, "Journal", "Springer")
    select(window, "Size", "One column")
    click(window, "Greyscale, with patterns")


def ten_requests(window, procedure, first, second):
    """The last experiment to be run must be the published premises, with these two subjects."""
    own = "My own measure and factors"
    pick(window, "New", "A figure")
    add_procedure(window, procedure)
    add_chart(window, own, X="Stimuli")
    open_tab(page_of(window), "Tests")
    click(window, "Tick the reliable ones")
    add_chart(window, own, X="Operator")
    open_tab(page_of(window), "Look")
    select(window, "Marks", "Boxes")
    select(window, "A dot for each session", "Hide")
    add_chart(
        window, own, Measure="All pairs", X="Symbolic distance", Rows="Operator", Columns="Stimuli"
    )
    open_tab(page_of(window), "Look")
    select(window, "Marks", "Lines")
    select(window, "Error bars", "SEM")
    select(window, "Legend", "At its right")
    drag_beside(window, 3, 2)
    left = page_of(window).drawing.scene.panels[2]
    drag(window, (left.right + 2, left.middle[1]), (left.right + 32, left.middle[1]))

    tap(window, "y", 2)
    enter(window, "Label of the y axis", "Accuracy")
    for name, value in (("From", 0), ("To", 1), ("Step", 0.2)):
        enter(window, name, value)
    for panel in (3, 4):
        tap(window, "y", panel)
        enter(window, "Label of the y axis", "Accuracy")
    tap(window, "y", 3)
    select(window, "Share it with", "Panel b")
    tap(window, "text", 1, name="heading")
    enter(window, "Heading", "The task")

    tap(window, "group", name="subject", level=first)
    enter(window, "Its name", "Reasoner")
    click(window, "Red")
    select(window, "Marker", "Diamond")
    click(window, "Move down")
    tap(window, "group", name="subject", level=second)
    enter(window, "Its name", "End items only")
    click(window, "Sky blue")
    select(window, "Pattern", "Rising lines")
    assert find(window, "The same in all of the study's figures").isChecked()
