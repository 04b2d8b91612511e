"""Turns of a conversation in boxes: one column of them, or a procedure's stages joined by arrows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.contents import Card, CardsContent, Turn
from puzzlebox.core.publish.figures.page.grids_frame import draw_arrow
from puzzlebox.core.publish.figures.page.inks import Inks
from puzzlebox.core.publish.figures.page.insets import Illustrated
from puzzlebox.core.publish.figures.page.scene import Box, Patches, Point, Scene, Strokes, Thing
from puzzlebox.core.publish.figures.page.typeface import Typeface

ARROW, PAD, GAP = 4.5, 1.1, 0.8
NARROWEST = 13  # of a stage, in sizes of the type
UNTIDINESS = 1.15  # one column of stages is easier to follow, and may be this much taller
SIGNS = {  # the strokes of a tick and of a cross, and their colours
    "right": ([[(0, 0.55), (0.35, 0.9), (1, 0.1)]], "#007A58"),
    "wrong": ([[(0.1, 0.1), (0.9, 0.9)], [(0.9, 0.1), (0.1, 0.9)]], "#C24A00"),
}


def _rounded(box: Box, radius: float = 0.8) -> list[Point]:
    centres = box.grown(-radius).corners
    return [
        (x + radius * math.cos(angle), y + radius * math.sin(angle))
        for number, (x, y) in enumerate(centres)
        for angle in (math.pi * (1 + number / 2 + step / 8) for step in range(5))
    ]


@dataclass(frozen=True)
class _Set:
    """A turn, in lines."""

    turn: Turn
    speaker: list[str]
    lines: list[str]
    width: float
    height: float
    illustrated: Illustrated | None = None  # in place of the lines, if it has pictures


class _Column:
    def __init__(
        self, card: Card, number: int, width: float, part: Part, face: Typeface, most: int
    ) -> None:
        self.width, self.face, self.panel = width, face, part.panel.id
        self.slots = f"stage {number}", f"summary {number}"
        self.is_boxed = bool(card.heading)
        self.inner = width - (2 * PAD if self.is_boxed else 0.2)
        self.heading: list[str] = []
        self.summary: list[str] = []
        if self.is_boxed:
            say = part.wording.text
            self.heading = face.wrap(
                say(self.slots[0], "Name of a stage", card.heading), self.inner, True
            )
            self.summary = face.wrap(
                say(self.slots[1], "Under that name", card.summary), self.inner
            )
        self.rows = self._in_rows([self._set(turn, most) for turn in card.turns])
        self.opening = (len(self.heading) + len(self.summary)) * face.line + (
            PAD + GAP if self.is_boxed else 0
        )
        self.height = self.opening + sum(row[0].height + GAP for row in self.rows) + PAD - GAP

    def _set(self, turn: Turn, most: int) -> _Set:
        face = self.face
        is_boxed = turn.voice in ("prompt", "reply", "aside")
        margins = 2 * GAP if is_boxed else 1.4 * face.em
        room = self.inner - margins - (3 if turn.voice == "reply" else 0)
        speaker = face.wrap(turn.speaker, self.inner - 2 * GAP, True)
        if turn.parts:
            whole = Illustrated(turn.parts, room, face, most)
            width = min(max(whole.width, face.widest(speaker, True)) + margins, self.inner)
            return _Set(
                turn, speaker, [], width, len(speaker) * face.line + whole.height + GAP, whole
            )
        lines = face.wrap(turn.text.strip() or "[nothing]", room, most=most)
        width = min(max(face.widest(lines), face.widest(speaker, True)) + margins, self.inner)
        height = (len(speaker) + len(lines)) * face.line + (GAP if is_boxed else 0)
        return _Set(turn, speaker, lines, self.inner if turn.voice == "gap" else width, height)

    def _in_rows(self, turns: Sequence[_Set]) -> list[list[_Set]]:
        """If every trial of a stage fits on one line, its prompt, reply and feedback are in columns."""
        trials: list[list[_Set]] = []
        for one in turns:
            if trials and one.turn.voice not in ("prompt", "aside"):
                trials[-1].append(one)
            else:
                trials.append([one])
        whole = [trial for trial in trials if len(trial) > 1]
        self._stops = [
            max((trial[n].width + 2 * GAP for trial in whole if n < len(trial)), default=0)
            for n in range(3)
        ]
        are_short = all(one.height <= trial[0].height for trial in whole for one in trial)
        if self.is_boxed and are_short and sum(self._stops) - 2 * GAP <= self.inner:
            return trials
        return [[one] for one in turns]

    def draw(self, scene: Scene, box: Box, inks: Inks) -> None:
        left, y = box.middle[0] - self.inner / 2, box.top + self.opening
        if self.is_boxed:
            scene.add(Patches([_rounded(box.grown(-0.1), 1.2)], "white", "black"))
            heading, summary = (Thing("text", self.panel, slot) for slot in self.slots)
            scene.write(self.heading, (left, box.top + PAD), heading, bold=True, room=box)
            scene.write(self.summary, (left, y - GAP), summary, "left", "bottom", room=box)
        for row in self.rows:
            x = left
            for number, one in enumerate(row):
                if one.turn.voice == "reply" and len(row) == 1:
                    x = left + self.inner - one.width
                self._draw_turn(scene, one, Box(x, y, x + one.width, y + row[0].height), inks)
                x += self._stops[number] if len(row) > 1 else 0
            y += row[0].height + GAP

    def _draw_turn(self, scene: Scene, one: _Set, box: Box, inks: Inks) -> None:
        face, voice, thing = self.face, one.turn.voice, Thing("panel", self.panel)
        middle = box.middle[1]
        box = box._replace(top=middle - one.height / 2, bottom=middle + one.height / 2)
        if voice == "gap":
            scene.write(one.lines, (box.middle[0], box.top), thing, "center", room=box)
        elif voice in SIGNS:
            strokes, colour = SIGNS[voice]
            size, top = 0.85 * face.em, box.top + 0.15 * face.em
            lines = [
                [(box.left + x * size + 0.2, top + y * size) for x, y in line] for line in strokes
            ]
            scene.add(Strokes(lines, "black" if inks.greyscale else colour, 1.0))
            scene.write(one.lines, (box.left + 1.4 * face.em, box.top), thing, room=box)
        elif voice == "feedback":
            scene.write(one.lines, (box.left + GAP, box.top), thing, room=box)
        else:
            outline = _rounded(box)
            if voice == "aside":
                scene.add(Strokes([[*outline, outline[0]]], "#777777", dashes=(3, 2)))
            elif voice == "reply":
                scene.add(Patches([outline], "#E2E2E2"))
            else:
                scene.add(Patches([outline], "white", "#777777"))
            left = box.left + GAP
            scene.write(one.speaker, (left, box.top + GAP / 2), thing, bold=True, room=box)
            scene.write(one.lines, (left, box.bottom - GAP / 2), thing, "left", "bottom", room=box)
            if whole := one.illustrated:
                whole.draw(scene, (left, box.bottom - GAP / 2 - whole.height), thing, inks, box)


def _arrangements(count: int, fitting: int) -> Iterator[list[int]]:
    """How many stages each row might have. The first, of instructions, may have a row to itself."""

    def even(stages: int) -> list[int]:
        across = math.ceil(stages / math.ceil(stages / fitting))
        return [min(across, stages - start) for start in range(0, stages, across)]

    yield even(count)
    if count > fitting:
        yield [1, *even(count - 1)]
        yield [1] * count


class CardsFrame:
    """Stages run across the panel. If it is too narrow, they are set in the rows that take least room."""

    def __init__(self, part: Part, width: float, face: Typeface, inks: Inks) -> None:
        content = part.content
        assert isinstance(content, CardsContent)
        self.inks = inks

        def rows_of(sizes: Sequence[int]) -> list[list[_Column]]:
            cards = enumerate(content.cards)
            return [
                [
                    _Column(
                        card, number, (width + ARROW) / size - ARROW, part, face, content.most_lines
                    )
                    for number, card in islice(cards, size)
                ]
                for size in sizes
            ]

        def height(rows: Sequence[Sequence[_Column]]) -> float:
            return sum(max(one.height for one in row) + ARROW for row in rows) - ARROW

        fitting = max(int((width + ARROW) / (NARROWEST * face.em + ARROW)), 1)
        self._rows = min(
            map(rows_of, _arrangements(len(content.cards), fitting)),
            key=lambda rows: height(rows) * (1 if len(rows) == len(content.cards) else UNTIDINESS),
        )
        self._heights = [max(one.height for one in row) for row in self._rows]
        self.natural_height = self.least_height = height(self._rows)

    def draw(self, scene: Scene, box: Box) -> None:
        top, last, heights = box.top, None, self._heights
        if len(heights) == 1 and 0 < box.height - heights[0] < heights[0]:
            heights = [box.height]  # level with its neighbours
        for row, height in zip(self._rows, heights, strict=True):
            for number, column in enumerate(row):
                left = box.left + number * (column.width + ARROW)
                own = Box(left, top, left + column.width, top + height)
                column.draw(scene, own, self.inks)
                if last:
                    _join(scene, last, own)
                last = own
            top += height + ARROW


def _join(scene: Scene, one: Box, other: Box) -> None:
    if one.top == other.top:
        y = one.middle[1]
        draw_arrow(scene, (one.right + 0.6, y), (other.left - 0.6, y))
        return
    x = min(one, other, key=lambda box: box.width).middle[0]
    if one.left < x < one.right and other.left < x < other.right:
        draw_arrow(scene, (x, one.bottom + 0.5), (x, other.top - 0.5))
        return
    (start, _), (end, _), y = one.middle, other.middle, one.bottom + 1.6
    path: Sequence[Point] = [(start, one.bottom + 0.5), (start, y), (end, y), (end, y + 0.2)]
    scene.add(Strokes([path], line_points=0.75))
    draw_arrow(scene, (end, y), (end, other.top - 0.5))
