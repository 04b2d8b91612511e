"""Legends, and the colour keys of heat maps."""

from collections.abc import Sequence
from itertools import accumulate

from puzzlebox.core.charts import chart as c
from puzzlebox.core.publish.figures.page.inks import Inks
from puzzlebox.core.publish.figures.page.scene import Box, Patches, Point, Scene, Thing
from puzzlebox.core.publish.figures.page.typeface import Typeface
from puzzlebox.core.publish.figures.palette import level_of
from puzzlebox.core.publish.figures.styling import legend_slot

KEY_WIDTH, KEY_STEPS = 28, 40


class Legend:
    """In as few rows as fit the room, or else in one column."""

    def __init__(
        self,
        keys: Sequence[c.Key],
        title: str,
        room: float,
        face: Typeface,
        is_a_column: bool = False,
    ) -> None:
        self._entries: dict[tuple[c.Level, str], dict[object, c.Key]] = {}
        for key in keys:  # a subject that is drawn as bars and as a line has both in one entry
            self._entries.setdefault((level_of(key), key.label), {}).setdefault(key.kind, key)
        for kinds in self._entries.values():
            if len(kinds) > 1:
                kinds.pop(c.Points, None)  # its colour says enough
        self._slot = legend_slot(keys)
        self._sample = 1.7 * face.em
        self._indents = [
            self._sample * len(kinds) + 0.3 * face.em for kinds in self._entries.values()
        ]
        labels = zip(self._entries, self._indents, strict=True)
        self._labels = [face.wrap(label, room - indent) for (_, label), indent in labels]
        self._title = face.wrap(title, room) if keys else []
        gap = 1.2 * face.em
        widths = [
            indent + face.widest(lines) + gap
            for indent, lines in zip(self._indents, self._labels, strict=True)
        ]
        title_width = face.widest(self._title) + gap if self._title else 0
        is_one_line = not is_a_column and title_width + sum(widths) - gap <= room
        across = 1 if is_a_column else len(widths)
        while across > 1 and sum(max(widths[n::across]) for n in range(across)) - gap > room:
            across -= 1
        across = max(across, 1)
        columns = (max(widths[n::across], default=0) for n in range(across))
        lefts = list(accumulate(columns, initial=title_width if is_one_line else 0))
        rows = (self._labels[start : start + across] for start in range(0, len(widths), across))
        heights = (max(map(len, row)) * face.line + 0.3 for row in rows)
        tops = list(accumulate(heights, initial=0 if is_one_line else len(self._title) * face.line))
        self._places = [(lefts[n % across], tops[n // across]) for n in range(len(widths))]
        self.width = max(lefts[-1], title_width) - gap if keys else 0
        self.height = tops[-1] if keys else 0

    def draw(self, scene: Scene, corner: Point, inks: Inks, panel: int, title_of: int) -> Box:
        """`title_of` is the panel among whose texts its title is."""
        left, top = corner
        box = Box(left, top, left + self.width, top + self.height)
        room = scene.panels.get(panel) or Box(0, 0, scene.width, scene.height)
        scene.spots.append((box.grown(0.6), Thing("legend", panel)))
        scene.write(self._title, corner, Thing("text", title_of, self._slot), room=room)
        entries = zip(self._entries.items(), self._labels, self._places, self._indents, strict=True)
        for ((level, _), keys), lines, (x, y), indent in entries:
            x, y = left + x, top + y
            for number, key in enumerate(keys.values()):
                start, middle = x + number * self._sample, y + scene.face.line / 2
                half = 0.38 * scene.face.em
                _sample(
                    scene,
                    key,
                    Box(start, middle - half, start + self._sample - 0.3, middle + half),
                    inks,
                )
            thing = Thing("group", panel, level.variable, level.id)
            scene.write(lines, (x + indent, y), thing, room=room)
        return box


def _sample(scene: Scene, key: c.Key, box: Box, inks: Inks) -> None:
    middle = box.middle
    if key.kind is c.Bars:
        scene.add(inks.bars([box], key.appearance))
    elif key.kind is c.Heat:
        scene.add(Patches([box.corners], inks.heat(key.heat), "#777777"))
    elif key.kind is c.Published:
        scene.add(inks.published([middle], key.appearance))
    elif key.kind is c.Points:
        scene.add(inks.dots([middle], key.appearance))
    else:
        scene.add(inks.line([(box.left, middle[1]), (box.right, middle[1])], key.appearance))
        if key.has_marker:
            scene.add(inks.markers([middle], key.appearance))


def colour_key_height(face: Typeface) -> float:
    return 2 * face.line + face.em + 1.5


def draw_colour_key(scene: Scene, scale: c.HeatScale, room: Box, inks: Inks, panel: int) -> None:
    """Centred in the room: its label, the colours, and their values."""
    face, middle, width = scene.face, room.middle[0], min(KEY_WIDTH, room.width - 4)
    scene.write([scale.label], (middle, room.top + 1), Thing("text", panel, "key"), "center")
    top = room.top + 1.2 + face.line
    bar = Box(middle - width / 2, top, middle + width / 2, top + face.em)
    shares = [step / KEY_STEPS for step in range(KEY_STEPS)]
    strips = [bar._replace(left=bar.left + share * width).corners for share in shares]
    values = (scale.zero + (1 - scale.zero) * (share + 0.5 / KEY_STEPS) for share in shares)
    scene.add(Patches(strips, [inks.heat(value, scale) for value in values]))
    scene.add(Patches([bar.corners], "none", "#777777"))
    for share in (0, 0.5, 1):
        at = bar.left + share * width, bar.bottom + 0.3
        scene.write([f"{share:g}"], at, Thing("panel", panel), "center")
