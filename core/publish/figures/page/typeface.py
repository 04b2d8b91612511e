"""Measure and wrap text in the figure's font. No word is ever broken."""

import logging
import re
import threading
import warnings
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

from puzzlebox.core.analysis.apa import unbroken
from puzzlebox.core.publish.figures.style import FONTS

POINT = 25.4 / 72  # mm
LEADING = 1.2  # from one line to the next, in sizes of the type
OTHER_SCRIPTS = (
    "DejaVu Sans", "Microsoft YaHei", "Arial Unicode MS", "Noto Sans CJK JP", "Droid Sans Fallback",
)  # fmt: skip
# A word with the spaces before it. Chinese and Japanese may break after any character.
WORD = re.compile(r" *(?:[\u3040-\u30ff\u3400-\u9fff]|[^ \u3040-\u30ff\u3400-\u9fff]+)")
UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
lock = threading.RLock()  # matplotlib's settings are global
for noisy in ("matplotlib.font_manager", "fontTools"):
    logging.getLogger(noisy).setLevel(logging.ERROR)


@cache
def installed_fonts(font: str) -> tuple[str, ...]:
    """The one that stands for this font here, and then those that fill in other scripts."""
    installed = set(font_manager.get_font_names())
    main = next(one for one in FONTS[font] if one in installed)
    return main, *(one for one in OTHER_SCRIPTS if one in installed and one != main)


@lru_cache(maxsize=50_000)
def _ems(text: str, fonts: tuple[str, ...], bold: bool) -> float:
    properties = FontProperties(family=list(fonts), weight="bold" if bold else "normal", size=1)
    with lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of missing characters, which the check reports
        return TextToPath().get_text_width_height_descent(text, properties, ismath=False)[0]


@cache
def can_print(character: str, fonts: tuple[str, ...]) -> bool:
    files = (font_manager.findfont(FontProperties(family=[font])) for font in fonts)
    return any(font_manager.get_font(file).get_char_index(ord(character)) for file in files)


class Typeface:
    def __init__(self, font: str, points: float) -> None:
        self.fonts = installed_fonts(font)
        self.points = points
        self.em = points * POINT
        self.line = self.em * LEADING

    def width(self, text: str, bold: bool = False) -> float:
        return _ems(text, self.fonts, bold) * self.em if text else 0

    def widest(self, lines: list[str], bold: bool = False) -> float:
        return max((self.width(line, bold) for line in lines), default=0)

    def wrap(
        self, text: str, room: float, bold: bool = False, most: int | None = None
    ) -> list[str]:
        """A word that is longer than the room has a line to itself. Past `most` lines come dots."""
        if not text.strip():
            return []
        lines: list[str] = []
        for paragraph in UNPRINTABLE.sub(" ", text).split("\n"):
            line, used = "", 0.0
            for word in WORD.findall(unbroken(paragraph) if "p " in paragraph else paragraph):
                gap = (len(word) - len(word.lstrip(" "))) * (self.width("x x") - self.width("xx"))
                width = self.width(word.lstrip(" "), bold)
                if line and used + gap + width > room:
                    lines.append(line)
                    line, used = word.lstrip(" "), width
                else:
                    line, used = line + word, used + gap + width
                if most and len(lines) > most:
                    break
            lines.append(line)
            if most and len(lines) > most:
                return [line.replace("\xa0", " ") for line in (*lines[:most], "…")]
        return [line.replace("\xa0", " ") for line in lines]
