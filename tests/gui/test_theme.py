"""The light and the dark theme, and the window's size."""

from PySide6.QtWidgets import QApplication
from support.driving import find, open_tab, settle

from puzzlebox.gui.common import theme


def test_a_page_that_was_hidden_follows_a_change_of_theme(window):
    def background():
        return find(window, "Notes").grab().toImage().pixelColor(40, 40).name().upper()

    open_tab(window, "Stimuli")
    sheet = QApplication.instance().styleSheet()
    for is_dark, mode in ((True, "dark"), (False, "light")):
        open_tab(window, "Run")
        theme.set_mode(mode)
        open_tab(window, "Stimuli")
        settle()
        assert background() == theme.TOKENS["surface"][is_dark]
    assert QApplication.instance().styleSheet() == sheet  # setting it again is what is slow


def test_the_window_fits_a_small_screen_with_its_title_bar(window):
    for tab in ("Stimuli", "Models", "Experiments", "Run", "Results", "Figures"):
        open_tab(window, tab)
    assert window.height() <= window.screen().availableSize().height() - 40
    assert window.minimumSizeHint().width() <= 1280
