from PySide6.QtCore import QPoint, QUrl
from support.driving import dialog, find, keys, words


def test_the_manual_is_searched_across_its_pages(bare_window):
    bare_window.show_manual()
    manual = dialog(bare_window)
    search = find(manual, "Search the manual")
    search.setFocus()
    search.setText("sign-flip")
    keys(search, "Return")
    assert manual.pages.source().fileName() == "statistics.md"
    assert manual.pages.textCursor().selectedText() == "sign-flip"
    search.setText("okapi")
    keys(search, "Return")
    assert "Not found." in words(manual)


def test_a_link_opens_the_manual_at_its_heading(bare_window):
    bare_window.show_manual()
    pages = dialog(bare_window).pages
    pages.setSource(QUrl("statistics.md#the-mixed-model"))
    assert pages.cursorForPosition(QPoint(20, 14)).block().text() == "The mixed model"
