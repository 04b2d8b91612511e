"""A chart's plots in a grid: equal in size, with shared axes drawn once and headings at the edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from puzzlebox.core.charts.chart import Axis
from puzzlebox.core.charts.mean_marks import MOST_INTERVALS, span_of
from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.page import axes
from puzzlebox.core.publish.figures.page.axes import GAP, TICK, Ticks
from puzzlebox.core.publish.figures.page.inks import Inks
from puzzlebox.core.publish.figures.page.legend import colour_key_height, draw_colour_key
from puzzlebox.core.publish.figures.page.marks import Pen, headroom
from puzzlebox.core.publish.figures.page.scene import Box, Scene, Strokes, Thing
from puzzlebox.core.publish.figures.page.typeface import Typeface
from puzzlebox.core.publish.figures.plots import Plot

BETWEEN = 2.0  # plots
NARROWEST = 30  # below this a plot and its axis, if they are no column of a grid, go on a new row
LOWEST = 15
WIDEST_BAR, NARROW_BAR = 9.0, 2.5


def _is_alike(one: Axis, other: Axis) -> bool:
    return (one.label, one.limits, one.ticks) == (other.label, other.limits, other.ticks)


@dataclass(frozen=True)
class _Margins:
    """Around the plots, for a plot of some height."""

    width: float  # of a plot
    lefts: Sequence[float]  # of each column
    right: float
    tops: Sequence[float]  # of each row
    bottoms: Sequence[float]
    x_ticks: Sequence[Ticks]  # of each plot
    y_ticks: Sequence[Ticks]

    @property
    def height(self) -> float:
        return sum(self.tops) + sum(self.bottoms)


class ChartFrame:
    def __init__(
        self, part: Part, width: float, face: Typeface, inks: Inks, shares_y: bool
    ) -> None:
        """`shares_y` if the panel at its left has the same y axis, and names it."""
        assert part.chart
        self.part, self.chart, self.width, self.face, self.inks = (
            part,
            part.chart,
            width,
            face,
            inks,
        )
        self.plots = list(self.chart.plots)
        self._shares_y = shares_y
        self.columns = self.chart.columns
        if not self.chart.is_grid or not self.chart.row_headings:
            fitting = min(self.columns, max(int((width - 8) // NARROWEST), 1))
            self.columns = min(part.panel.marking.columns or fitting, len(self.plots))
        self.rows = -(-len(self.plots) // self.columns)
        self.bar_width = WIDEST_BAR  # at most
        self.more_above = self.more_below = 0.0  # to line its plots up with its neighbours'
        self._least_left = 0.0
        self._letters = part.letters if len(part.letters) > 1 else ()
        self._has_one_label = {
            name: len({getattr(plot, name).label for plot in self.plots}) == 1 for name in "xy"
        }

    def _names_x(self, n: int) -> bool:
        below = n + self.columns
        return below >= len(self.plots) or not _is_alike(self.plots[n].x, self.plots[below].x)

    def _names_y(self, n: int) -> bool:
        if n % self.columns == 0:
            return not self._shares_y
        return not _is_alike(self.plots[n].y, self.plots[n - 1].y)

    def _label(self, n: int, name: str, room: float) -> list[str]:
        """Of a plot's own axis. A label that all share is written once, by `_shared_label`."""
        is_named = self._names_x(n) if name == "x" else self._names_y(n)
        is_own = is_named and not self._has_one_label[name]
        return self.face.wrap(getattr(self.plots[n], name).label, room) if is_own else []

    def _shared_label(self, name: str, room: float) -> list[str]:
        is_shared = self._has_one_label[name] and not (name == "y" and self._shares_y)
        return self.face.wrap(getattr(self.plots[0], name).label, room) if is_shared else []

    def _title(self, n: int, width: float) -> list[str]:
        is_heading = n < len(self.chart.column_headings)
        text = self.chart.column_headings[n][1] if is_heading else self.plots[n].title
        return self.face.wrap(text, width - (2 * self.face.em if self._letters else 0))

    @cached_property
    def _level_room(self) -> float:
        """For rows' headings, if they are short enough not to be turned: a turned “>” is a “v”."""
        room = max(0.1 * self.width, 3.6 * self.face.em)
        wrapped = [self.face.wrap(text, room) for _, text in self.chart.row_headings]
        fits = all(len(lines) <= 3 and self.face.widest(lines) <= room for lines in wrapped)
        return room if fits else 0

    def _row_heading(self, text: str, height: float) -> list[str]:
        return self.face.wrap(text, self._level_room or height + BETWEEN)

    def _depth(self, lines: Sequence[str]) -> float:
        return len(lines) * self.face.line + GAP if lines else 0

    def _margins(self, height: float) -> _Margins:
        face, count, columns = self.face, len(self.plots), self.columns
        y_ticks = [axes.y_ticks(p.y, height, self.width / columns * 0.42, face) for p in self.plots]
        beside = [
            y_ticks[n].depth + self._depth(self._label(n, "y", height + 4))
            if self._names_y(n)
            else TICK
            for n in range(count)
        ]
        lefts = [max(beside[n::columns]) + (BETWEEN if n else 0) for n in range(columns)]
        if label := self._shared_label("y", self._span(height)):
            lefts[0] += self._depth(label) + GAP
        lefts[0] = max(lefts[0], self._least_left)
        headings = [self._row_heading(text, height) for _, text in self.chart.row_headings]
        depths = (
            face.widest(lines) + GAP if self._level_room else self._depth(lines)
            for lines in headings
        )
        right = max((depth + GAP for depth in depths), default=0)
        x_ticks: list[Ticks] = []
        for _ in range(3):  # labels that overhang narrow the plots, which may change the labels
            for n, ticks in enumerate(x_ticks):
                left_of, right_of = ticks.overhang if self._names_x(n) else (0, 0)
                column = n % columns
                lefts[column] = max(lefts[column], left_of + (BETWEEN / 2 if column else 0))
                if column == columns - 1:
                    right = max(right, right_of)
                else:
                    lefts[column + 1] = max(lefts[column + 1], 2 * right_of + BETWEEN / 2)
            width = max((self.width - sum(lefts) - right) / columns, 2)
            x_ticks = [axes.x_ticks(plot.x, width, face) for plot in self.plots]
        as_p = self.part.panel.marking.p_values
        above = [
            max(self._depth(self._title(n, width + 1)), face.line + GAP if self._letters else 0)
            + max(
                headroom(plot, self.chart.brackets, width, face, as_p),
                0 if plot.heat else face.em / 2,
            )
            for n, plot in enumerate(self.plots)
        ]
        below = [
            x_ticks[n].depth + self._depth(self._label(n, "x", width)) if self._names_x(n) else TICK
            for n in range(count)
        ]
        starts = range(0, count, columns)
        tops = [max(above[n : n + columns]) + (BETWEEN / 2 if n else 0) for n in starts]
        bottoms = [max(below[n : n + columns]) for n in starts]
        bottoms[-1] += self._depth(self._shared_label("x", self.width - lefts[0]))
        bottoms[-1] += colour_key_height(face) if self.chart.heat_scale else 0
        return _Margins(width, lefts, right, tops, bottoms, x_ticks, y_ticks)

    def _span(self, height: float) -> float:
        """The room for a label along all the rows."""
        return self.rows * (height + BETWEEN) + 1

    def _lowest_plot(self, margins: _Margins) -> float:
        """A heat map needs its rows' names, and any other plot its label's longest word."""
        lowest = float(LOWEST)
        for plot, ticks in zip(self.plots, margins.y_ticks, strict=True):
            if plot.heat:
                lines = max(map(len, ticks.labels.values()), default=1)
                lowest = max(lowest, len(plot.y.levels) * (lines * self.face.line + 0.2))
        turned = () if self._level_room else self.chart.row_headings
        words = [word for _, text in turned for word in text.split()]
        return max(lowest, self.face.widest(words) - BETWEEN / 2)

    @cached_property
    def _natural(self) -> tuple[float, _Margins]:
        margins = self._margins(30)
        height = min(max(0.68 * margins.width, 21), 46 if self.rows == 1 else 34)
        if maps := [plot for plot in self.plots if plot.heat]:
            height = max(len(p.y.levels) * min(margins.width / len(p.x.levels), 5.5) for p in maps)
        height = max(height, self._lowest_plot(margins))
        return height, self._margins(height)

    @property
    def left(self) -> float:
        return self._natural[1].lefts[0]

    def indent(self, left: float) -> None:
        """To line its y axis up with those of the panels above and below."""
        if left > self.left:
            self._least_left = left
            del self._natural

    @property
    def above(self) -> float:
        return self._natural[1].tops[0]

    @property
    def below(self) -> float:
        return self._natural[1].bottoms[-1]

    @property
    def natural_height(self) -> float:
        height, margins = self._natural
        return self.rows * height + margins.height + self.more_above + self.more_below

    @property
    def least_height(self) -> float:
        height, margins = self._natural
        return self.natural_height - self.rows * (height - self._lowest_plot(margins))

    def _bar(self, plot: Plot, width: float) -> float:
        return plot.bar_width * width / abs(plot.x.limits[1] - plot.x.limits[0])

    @property
    def narrowest_bar(self) -> float | None:
        widths = (self._bar(plot, self._natural[1].width) for plot in self.plots)
        return min(filter(None, widths), default=None)

    def draw(self, scene: Scene, box: Box) -> None:
        room = box.height - self.more_above - self.more_below
        height, margins = self._natural
        for _ in range(2):  # lower plots may need more lines for their labels
            height = max((room - margins.height) / self.rows, 1)
            margins = self._margins(height)
        boxes = []
        for n in range(len(self.plots)):
            row, column = divmod(n, self.columns)
            left = box.left + sum(margins.lefts[: column + 1]) + column * margins.width
            top = (
                box.top
                + self.more_above
                + sum(margins.tops[: row + 1])
                + sum(margins.bottoms[:row])
            )
            boxes.append(
                Box(left, top + row * height, left + margins.width, top + (row + 1) * height)
            )
            self._draw_plot(scene, n, boxes[-1], margins)
        scene.plots[self.part.panel.id] = boxes
        self._draw_edges(
            scene, box, Box.around([at for one in boxes for at in one.corners]), margins
        )

    def _draw_plot(self, scene: Scene, n: int, box: Box, margins: _Margins) -> None:
        plot, panel = self.plots[n], self.part.panel
        if bar := self._bar(plot, box.width):
            plot = plot.narrowed(min(self.bar_width / bar, 1))
            bar = min(self.bar_width, bar)
        marked = sum(one.mean.mark == "dots" or span_of(one.mean) is not None for one in plot.means)
        is_dense = len({one.mean.place for one in plot.means}) > MOST_INTERVALS  # then it has bands
        if pitch := bar or (box.width / marked if marked and not is_dense else 0):
            scene.pitches[panel.id] = min(pitch, scene.pitches.get(panel.id, pitch))
        pen = Pen(scene, plot, box, self.inks, panel.id, self.chart.heat_scale)
        pen.draw()
        pen.draw_brackets(self.chart.brackets, panel.marking.p_values)
        if not plot.heat:
            scene.add(
                Strokes([[(box.left, box.top), (box.left, box.bottom), (box.right, box.bottom)]])
            )
        x, y = Thing("x", panel.id), Thing("y", panel.id)
        margins.x_ticks[n].draw_below(scene, box, x, self._names_x(n))
        margins.y_ticks[n].draw_beside(scene, box, y, self._names_y(n))
        middle_x, middle_y = box.middle
        at = middle_x, box.bottom + margins.x_ticks[n].depth + GAP
        scene.write(self._label(n, "x", box.width), at, x, "center")
        at = box.left - margins.y_ticks[n].depth - GAP, middle_y
        lines = self._label(n, "y", box.height + 4)
        scene.write(lines, at, y, "center", "bottom", angle=90)
        self._draw_titles(scene, n, box, margins.tops[n // self.columns])

    def _draw_titles(self, scene: Scene, n: int, box: Box, above: float) -> None:
        plot, panel = self.plots[n], self.part.panel.id
        row, column = divmod(n, self.columns)
        top = box.top - above + (BETWEEN / 2 if row else 0)
        level = plot.levels[-1] if plot.levels and not plot.slot else None
        thing = (
            Thing("group", panel, level.variable, level.id)
            if level
            else Thing("text", panel, plot.slot)
        )
        indent = self.face.em if self._letters else 0
        scene.write(
            self._title(n, box.width + 1), (box.middle[0] + indent / 2, top), thing, "center"
        )
        if self._letters:
            at, points = (box.left - TICK, top), self.face.points + 1
            scene.write([self._letters[n]], at, Thing("panel", panel), bold=True, points=points)
        if self.chart.row_headings and column == self.columns - 1:
            level, text = self.chart.row_headings[row]
            lines = self._row_heading(text, box.height)
            at = box.right + 2 * GAP, box.middle[1]
            thing = Thing("group", panel, level.variable, level.id)
            if self._level_room:
                scene.write(lines, at, thing, "left", "center")
            else:
                scene.write(lines, at, thing, "center", "bottom", angle=270)

    def _draw_edges(self, scene: Scene, box: Box, plots: Box, margins: _Margins) -> None:
        panel, scale = self.part.panel.id, self.chart.heat_scale
        lines = self._shared_label("y", self._span(scene.plots[panel][0].height))
        beside = max((one.depth for one in margins.y_ticks[:: self.columns]), default=0)
        at = plots.left - beside - 2 * GAP, plots.middle[1]
        scene.write(lines, at, Thing("y", panel), "center", "bottom", angle=90)
        bottom = plots.bottom + margins.bottoms[-1]
        if scale:
            bottom -= colour_key_height(self.face)
            draw_colour_key(
                scene, scale, Box(plots.left, bottom, plots.right, box.bottom), self.inks, panel
            )
        lines = self._shared_label("x", self.width - margins.lefts[0])
        middle = min(plots.middle[0], box.right - self.face.widest(lines) / 2)
        scene.write(lines, (middle, bottom), Thing("x", panel), "center", "bottom")
