"""One meaning for each colour and each pattern, throughout a figure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from puzzlebox.core.charts import chart as c
from puzzlebox.core.publish.figures.looks import AllLooks, Look

UNNAMED = c.Level("series", "all", "Means that no legend names", "Series")
Identity = tuple[str, str]


def level_of(key: c.Key) -> c.Level:
    return key.level or c.Level("series", key.label, key.label, "Series")


def identity(level: c.Level) -> Identity:
    return level.variable, level.id


def has_a_look(key: c.Key) -> bool:
    """Whether its colour is ours to choose."""
    return key.kind not in (c.Published, c.Heat)


def series_of(chart: c.Chart) -> list[c.Key]:
    """Its legend, and an entry for the means that that does not name."""
    named = {key.appearance for key in chart.keys}
    others = {mean.appearance for panel in chart.panels for mean in panel.means} - named
    unnamed = [c.Key("", others.pop(), level=UNNAMED)] if len(others) == 1 else []
    return [*filter(has_a_look, chart.keys), *unnamed]


def with_look(appearance: c.Appearance, look: Look) -> c.Appearance:
    colour = look.colour.upper() or appearance.colour
    return replace(appearance, colour=colour, marker=look.marker, hatching=look.hatching)


def _look(looks: AllLooks, level: c.Level) -> Look:
    return looks[level.variable].look_of(level) if level.variable in looks else Look()


def _first_free(wanted: Iterable[str], taken: set[str], otherwise: str) -> str:
    return next((colour for colour in wanted if colour not in taken), otherwise)


def appearances(charts: Sequence[c.Chart], looks: AllLooks) -> dict[Identity, c.Appearance]:
    """Each series keeps its own colour, unless an earlier one has that or the user chose another."""
    keys: dict[Identity, c.Key] = {}
    for key in sorted((k for chart in charts for k in series_of(chart)), key=lambda k: not k.label):
        keys.setdefault(identity(level_of(key)), key)
    chosen = {name: _look(looks, level_of(key)) for name, key in keys.items()}
    colours = {look.colour.upper() for look in chosen.values()}
    if any(isinstance(mark, c.Heat) for chart in charts for p in chart.panels for mark in p.marks):
        colours |= {c.heat_colour(0), c.heat_colour(1)}
    own = {key.appearance.colour for key in keys.values()}
    patterns: set[int] = set()
    found = {}
    for name, key in keys.items():
        colour, pattern = key.appearance.colour, key.appearance.pattern
        if colour in colours and not chosen[name].colour:
            colour = _first_free(c.ALL_COLOURS, colours | own, colour)
        if pattern in patterns:
            pattern = next(one for one in count() if one not in patterns)
        found[name] = with_look(c.Appearance(colour, pattern), chosen[name])
        colours.add(found[name].colour)
        patterns.add(pattern)
    return found
