"""A strip at the foot of the window that says where an export went."""

from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices

from puzzlebox.gui.common.widgets import Notice, button, icon_button

SHOWN_MS = 20_000


class ExportNotice(Notice):
    def __init__(self) -> None:
        self._folder = Path()
        self._show_folder = button("Show the folder", self._open, "folder-outline", "quiet")
        super().__init__(
            "info", self._show_folder, icon_button("Dismiss", "close", lambda: self.hide())
        )
        self._timer = QTimer(self, singleShot=True, interval=SHOWN_MS)
        self._timer.timeout.connect(self.hide)

    def tell(self, text: str) -> None:
        self._show_folder.hide()
        self.say(text)
        self._timer.start()

    def tell_of_file(self, path: Path) -> None:
        self.tell(f"Saved as {path}")
        self._folder = path.parent
        self._show_folder.show()

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._folder))
