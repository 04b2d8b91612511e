"""The look of the window: colours, text sizes, spacing and icons."""

from string import Template

import qtawesome
from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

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
    "warning_fill": ("#FFF3D6", "#3D3319"),
    "danger": ("#B42318", "#FF9187"),
    "danger_fill": ("#FDE8E5", "#452524"),
}
ROLES = {
    "Window": "window", "Base": "surface", "AlternateBase": "window", "Button": "surface",
    "WindowText": "text", "Text": "text", "ButtonText": "text", "PlaceholderText": "muted",
    "Highlight": "accent_fill", "Accent": "accent_fill", "Link": "accent", "Mid": "border",
    "ToolTipBase": "surface", "ToolTipText": "text",
}  # fmt: skip
MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

# Changed in place, so that icons and painters holding one follow the theme.
colours = {name: QColor(light) for name, (light, _) in TOKENS.items()}


class Changes(QObject):
    changed = Signal()


changes = Changes()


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
    dark = mode() == "dark" or (mode() == "system" and system_is_dark)
    values = {name: pair[dark] for name, pair in TOKENS.items()}
    for name, value in values.items():
        colours[name].setRgba(QColor(value).rgba())
    palette = QPalette(colours["surface"], colours["window"])
    for role, name in ROLES.items():
        palette.setColor(QPalette.ColorRole[role], colours[name])
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(
            QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], colours["disabled"]
        )
    font = app.font()
    if font.family() in ("Sans Serif", "DejaVu Sans") and QFontDatabase.hasFamily(
        "Liberation Sans"
    ):
        font = QFont("Liberation Sans", 10)  # a bare Linux system's fallback font is very wide
    base = max(font.pointSize(), 9)
    sizes = {"small": base - 1, "large": base + 5, "huge": base + 16}
    sheet = Template((FOLDER / "theme.qss").read_text(encoding="utf-8"))
    if app.styleSheet():
        app.setStyleSheet(
            ""
        )  # replacing one sheet by another restyles each widget once per ancestor
    else:
        app.setStyle("Fusion")
        app.setFont(font)
    app.setPalette(palette)
    app.setStyleSheet(sheet.substitute(values, **sizes, icons=(FOLDER / "icons").as_posix()))
    changes.changed.emit()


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
