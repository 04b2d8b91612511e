"""Set a figure's rows of panels on a page of exact size."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from puzzlebox.core.charts.chart import Key
from puzzlebox.core.publish.figures.compose import Composition, Part
from puzzlebox.core.publish.figures.contents import CardsContent, GridsContent
from puzzlebox.core.publish.figures.page.chart_frame import NARROW_BAR, WIDEST_BAR, ChartFrame
from puzzlebox.core.publish.figures.page.frames import PanelFrame
from puzzlebox.core.publish.figures.page.inks import Inks
from puzzlebox.core.publish.figures.page.legend import Legend
from puzzlebox.core.publish.figures.page.scene import PAGE, Box, Scene, Text
from puzzlebox.core.publish.figures.page.typeface import Typeface
from puzzlebox.core.publish.figures.style import FigureStyle
from puzzlebox.core.publish.figures.wording import MARKS, NOT_REAL
from puzzlebox.models.base.errors import PuzzleboxError

EDGE = 1.0
BETWEEN = 4.0  # panels
NEARLY = 5.0  # y axes that are nearer than this to being in line are put in line


def _is_crowded(part: Part) -> bool:
    """Whether it wants more than one column of the journal."""
    if part.chart:
        ticks = [plot.x.ticks for plot in part.chart.plots]
        has_long_names = any(
            len(one) > 12 or sum(len(text) for _, text in one) > 90 for one in ticks
        )
        return (
            part.chart.columns > 1
            or has_long_names
            or max(len(p.means) for p in part.chart.plots) > 60
        )
    if isinstance(part.content, CardsContent):
        return len(part.content.cards) > 2
    if isinstance(part.content, GridsContent):
        grids = (pair.input or pair.output for pair in part.content.pairs)
        return sum(len(grid[0]) for grid in grids if grid) > 50
    return False


def _legends(
    parts: Sequence[Part], style: FigureStyle
) -> tuple[str, list[Part], dict[int, tuple[str, list[Key]]]]:
    """The place of the page's legend and the panels that it serves; and each panel's own."""
    following = [
        part for part in parts if part.chart and part.chart.keys and not part.panel.marking.legend
    ]
    place = style.legend
    if place == "automatic":
        variables = {
            tuple(dict.fromkeys(k.level and k.level.variable for k in p.chart.keys))
            for p in following
            if p.chart
        }
        is_shared = len(following) == len(parts) > 1 and len(variables) == 1
        place = "top" if is_shared else "first"
    own = {}
    shown: list[Sequence[Key]] = []
    for part in parts:
        keys = list(part.chart.keys) if part.chart else []
        where = part.panel.marking.legend or ("top" if place in ("each", "first") else "none")
        is_repeated = place == "first" and part in following and keys in shown
        own[part.panel.id] = where, [] if where == "none" or is_repeated else keys
        shown.append(own[part.panel.id][1])
    return place, following if place in ("top", "bottom", "right") else [], own


def _shares_y(left: Part, part: Part) -> bool:
    """Whether it can do without its y axis' numbers, having been told to share its neighbour's."""
    if not (left.chart and part.chart):
        return False
    ids = {left.panel.y.same_as or left.panel.id, part.panel.y.same_as or part.panel.id}
    axes = {repr(replace(plot.y, meaning="")) for plot in (*left.chart.plots, *part.chart.plots)}
    return len(ids) == len(axes) == 1 and len(left.chart.plots) == len(part.chart.plots) == 1


def _line_up(rows: Sequence[Sequence[PanelFrame]]) -> None:
    firsts = [row[0].frame for row in rows if isinstance(row[0].frame, ChartFrame)]
    for frame in firsts:
        frame.indent(max(one.left for one in firsts if one.left < frame.left + NEARLY))
    for row in rows:
        _level(row)


def _level(row: Sequence[PanelFrame]) -> None:
    """The plots of a row begin and end at the same heights, unless that would waste much room."""
    charts = [(panel, panel.frame) for panel in row if isinstance(panel.frame, ChartFrame)]
    tops = [panel.above + chart.above for panel, chart in charts]
    bottoms = [panel.below + chart.below for panel, chart in charts]
    for (_, chart), top, bottom in zip(charts, tops, bottoms, strict=True):
        chart.more_above = max(tops) - top
        chart.more_below = max(bottoms) - bottom if max(bottoms) - bottom < 20 else 0


def _equal_bars(panels: Sequence[PanelFrame]) -> None:
    """One width throughout, but a chart of very many bars does not thin the others."""
    frames = (panel.frame for panel in panels if isinstance(panel.frame, ChartFrame))
    widths = {frame: width for frame in frames if (width := frame.narrowest_bar)}
    common = min([WIDEST_BAR, *(max(width, NARROW_BAR) for width in widths.values())])
    for frame, width in widths.items():
        frame.bar_width = min(width, common)


def _heights(
    composition: Composition, rows: Sequence[Sequence[PanelFrame]], fixed: float
) -> list[float]:
    """Rows without a height of their own give way to an exact height, or to the journal's limit."""
    style, chosen = composition.recipe.style, [row.height_mm for row in composition.recipe.rows]
    natural = [
        own or max(p.natural_height for p in row) for own, row in zip(chosen, rows, strict=True)
    ]
    least = [own or max(p.least_height for p in row) for own, row in zip(chosen, rows, strict=True)]
    room = (style.height_mm or style.journal["max_height_mm"]) - fixed
    if sum(natural) <= room and not style.height_mm:
        return natural
    slack = sum(natural) - sum(least)
    if slack > 1e-6 and room >= sum(least):
        share = (room - sum(least)) / slack
        return [low + share * (usual - low) for low, usual in zip(least, natural, strict=True)]
    return [low * max(room, 1) / sum(least) for low in least] if style.height_mm else least


def _unreal(composition: Composition, scene: Scene) -> list[str]:
    """The marks on simulated data and pilots that no text on the page carries."""
    runs = [run for part in composition.parts.values() for run in part.content.runs]
    text = " ".join(shape.text for shape in scene.shapes if isinstance(shape, Text))
    said = " ".join(MARKS.findall(text))
    marks = [
        mark for mark in NOT_REAL if any(getattr(run, mark) for run in runs) and mark not in said
    ]
    return [f"Includes {' and '.join(marks)} data."] if marks else []


def lay_out(composition: Composition) -> Scene:
    """A figure travels without its caption, so it carries any warning about its data itself."""
    style = composition.recipe.style
    foot = [composition.note] if style.with_note else composition.cautions
    scene = _lay_out(composition, foot)
    return _lay_out(composition, [*foot, *more]) if (more := _unreal(composition, scene)) else scene


def _lay_out(composition: Composition, foot: Sequence[str]) -> Scene:
    recipe, style, parts = (
        composition.recipe,
        composition.recipe.style,
        list(composition.parts.values()),
    )
    width = style.width_for(
        any(len(row.panels) > 1 for row in recipe.rows) or any(map(_is_crowded, parts))
    )
    if min(width, style.height_mm or 20) < 20 or style.text_pt < 3:
        raise PuzzleboxError("A figure needs at least 20 mm each way, and text of 3 pt.")
    face, room = Typeface(style.font, style.text_pt), width - 2 * EDGE
    place, served, own = _legends(parts, style)
    keys = [key for part in served if part.chart for key in part.chart.keys]
    titles = {part.chart.key_title for part in served if part.chart}
    title = titles.pop() if len(titles) == 1 else ""
    legend = Legend(keys, title, room * 0.3 if place == "right" else room, face, place == "right")
    beside = legend.width + BETWEEN / 2 if keys and place == "right" else 0
    rows = []
    for row in recipe.rows:
        own_parts = [composition.parts[panel.id] for panel in row.panels]
        unit = (room - beside - BETWEEN * (len(own_parts) - 1)) / sum(
            panel.width for panel in row.panels
        )
        shares = [False, *(_shares_y(*pair) for pair in pairwise(own_parts))]
        rows.append(
            [
                PanelFrame(
                    part, max(part.panel.width * unit, 5), face, style, own[part.panel.id], shares_y
                )
                for part, shares_y in zip(own_parts, shares, strict=True)
            ]
        )
    _line_up(rows)
    _equal_bars([panel for row in rows for panel in row])
    heading, note = face.wrap(style.title, room, True), face.wrap(" ".join(foot), room)
    legend_top = EDGE + (len(heading) * face.line + EDGE if heading else 0)
    top = legend_top + (legend.height + EDGE if keys and place == "top" else 0)
    note_height = len(note) * face.line + EDGE if note else 0
    below = EDGE + note_height + (legend.height + EDGE if keys and place == "bottom" else 0)
    fixed = top + below + BETWEEN * max(len(rows) - 1, 0)
    heights = _heights(composition, rows, fixed) if rows else []
    least = max(legend.height + top + below if beside else 0, 20)
    scene = Scene(
        face, width, style.height_mm or max(round(fixed + sum(heights) + 0.049, 1), least)
    )
    if not style.height_mm and 0 < scene.height - style.journal["max_height_mm"] < 0.2:
        scene.height = style.journal["max_height_mm"]
    y = top
    for row_frames, height in zip(rows, heights, strict=True):
        x = EDGE
        for panel in row_frames:
            panel.draw(scene, Box(x, y, x + panel.width, y + height))
            x += panel.width + BETWEEN
        y += height + BETWEEN
    scene.write(heading, (width / 2, EDGE), PAGE, "center", bold=True)
    scene.write(note, (EDGE, scene.height - EDGE), PAGE, "left", "bottom")
    if keys:
        corners = {
            "top": ((width - legend.width) / 2, legend_top),
            "bottom": ((width - legend.width) / 2, scene.height - below + EDGE),
            "right": (
                width - EDGE - legend.width,
                (top + scene.height - below - legend.height) / 2,
            ),
        }
        legend.draw(
            scene, corners[place], Inks(style.greyscale, style.has_patterns), 0, served[0].panel.id
        )
    return scene
