"""The look of the window: colours, text sizes, spacing and icons."""

import re
from string import Template

import qtawesome
from PySide6.QtCore import QEvent, QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.models.base.folders import data_folder
from puzzlebox.resources import FOLDER

SPACE = 8
TOKENS = {  # name: (light, dark)
    "window": ("#F3F5F8", "#191C21"),
    "surface": ("#FFFFFF", "#23272E"),
    "hover": ("#E9EDF2", "#2F343D"),
    "selected": ("#DFEDFB", "#213A55"),
    "border": ("#DDE1E7", "#343A44"),
    "strong_border": ("#C3CAD4", "#4A525E"),
    "text": ("#1B2430", "#E7EAEF"),
    "muted": ("#596575", "#9DA8B7"),
    "disabled": ("#A5AEBA", "#5C6572"),
    "accent": ("#0B66C3", "#6DB3F8"),
    "accent_fill": ("#0B66C3", "#1F74CC"),
    "accent_hover": ("#0955A3", "#3385DA"),
    "good": ("#0B7A55", "#4FCB9B"),
    "warning": ("#8A5A00", "#F0C060"),
    "danger": ("#B42318", "#FF9187"),
}
# The style sheet takes its colours from the palette, so it is set only once: setting it again takes
# seconds. The last two rows are roles that Qt's own drawing hardly uses, lent to colours of ours.
ROLES = {
    "Window": "window", "Base": "surface", "Text": "text", "PlaceholderText": "muted",
    "Highlight": "accent_fill", "Link": "accent", "Mid": "border", "Dark": "strong_border",
    "Button": "surface", "WindowText": "text", "ButtonText": "text", "Accent": "accent_fill",
    "ToolTipBase": "surface", "ToolTipText": "text",
    "AlternateBase": "hover", "Midlight": "selected", "Shadow": "disabled",
    "LinkVisited": "accent_hover", "BrightText": "danger",
}  # fmt: skip
MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

# Changed in place, so that icons and painters holding one follow the theme.
colours = {name: QColor(light) for name, (light, _) in TOKENS.items()}


class Changes(QObject):
    changed = Signal()


class Restyler(QObject):
    """Gives widgets the new colours: those on show at once, and the thousands of others when shown."""

    def restyle(self, widget: QWidget) -> None:
        if not widget.isVisible():
            widget.installEventFilter(self)
            return
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        for child in widget.findChildren(
            QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly
        ):
            self.restyle(child)
        QWidget.update(widget)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
            watched.removeEventFilter(self)
            self.restyle(watched)
        return False


changes = Changes()
restyler = Restyler()


def preferences() -> QSettings:
    return QSettings(str(data_folder("window") / "preferences.ini"), QSettings.Format.IniFormat)


def mode() -> str:
    return str(preferences().value("theme", "system"))


def set_mode(name: str) -> None:
    preferences().setValue("theme", name)
    apply()


def apply() -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = mode() == "dark" or (mode() == "system" and system_is_dark)
    for name, pair in TOKENS.items():
        colours[name].setRgba(QColor(pair[is_dark]).rgba())
    if app.styleSheet():
        app.setPalette(_palette())
        for window in app.topLevelWidgets():
            restyler.restyle(window)
    else:
        app.setStyle("Fusion")
        app.setFont(_font(app))
        app.setPalette(_palette())
        app.setStyleSheet(_style_sheet(max(app.font().pointSize(), 9)))
    changes.changed.emit()


def _palette() -> QPalette:
    palette = QPalette(colours["surface"], colours["window"])
    for role, name in ROLES.items():
        palette.setColor(QPalette.ColorRole[role], colours[name])
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(
            QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], colours["disabled"]
        )
    return palette


def _font(app: QApplication) -> QFont:
    """A bare Linux system's fallback font is very wide."""
    is_fallback = app.font().family() in ("Sans Serif", "DejaVu Sans")
    has_better = is_fallback and QFontDatabase.hasFamily("Liberation Sans")
    return QFont("Liberation Sans", 10) if has_better else app.font()


def _style_sheet(points: int) -> str:
    values = {
        name: f"palette({re.sub('(?<=[a-z])(?=[A-Z])', '-', role).lower()})"
        for role, name in reversed(ROLES.items())
    }
    sizes = {"small": points - 1, "large": points + 5, "huge": points + 16}
    sheet = Template((FOLDER / "theme.qss").read_text(encoding="utf-8"))
    return sheet.substitute(values, **sizes, icons=(FOLDER / "icons").as_posix())


def icon(name: str, colour: str = "muted") -> QIcon:
    """A Material Design icon, in one of the theme's colours or in a literal one."""
    tint = colours.get(colour) or QColor(colour)
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=tint, color_disabled=colours["disabled"]))


def app_icon() -> QIcon:
    return QIcon(str(FOLDER / "icons" / "puzzlebox.svg"))


def smaller(font: QFont, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPointSizeF(max(font.pointSizeF() - 1, 7))
    result.setBold(bold)
    return result


def fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF() - 1)
    return font
