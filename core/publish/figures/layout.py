"""Set a chart on a page of exact size with matplotlib, so that no text is clipped or overlaps."""

import textwrap
from collections import defaultdict
from itertools import pairwise
from string import ascii_lowercase
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend_handler import HandlerTuple
from matplotlib.text import Text

from puzzlebox.core.analysis.wording import unbroken
from puzzlebox.core.charts.chart import Chart, Panel, merged
from puzzlebox.core.publish.figures.marks import Painter
from puzzlebox.core.publish.figures.style import FigureStyle, Page

MM = 1 / 25.4


PAD_MM = 1.0
MOST_KEYS_ACROSS = 10


def draw(chart: Chart, style: FigureStyle, page: Page) -> Figure:
    """The legend and notes are measured first, and the panels get the room that is left."""
    painter = Painter(style.greyscale, page.patterns)
    legend_room = 0.0 if style.height_mm else _margin_mm(chart, style, page, painter)
    height = (
        min(page.height_mm + legend_room, page.max_height_mm) if legend_room else page.height_mm
    )
    figure = _blank(page.width_mm, height)
    bottom, top = _frame(figure, chart, style, painter)
    figure.set_layout_engine(
        "constrained", rect=(0, bottom, 1, top - bottom), w_pad=PAD_MM * MM, h_pad=PAD_MM * MM
    )
    grid = figure.add_gridspec(chart.rows, chart.columns)
    all_axes = [figure.add_subplot(grid[index]) for index in range(len(chart.panels))]
    for index, (axes, panel) in enumerate(zip(all_axes, chart.panels, strict=True)):
        _draw_panel(axes, panel, painter, *chart.shows_labels(index))
        _fit(axes.title, page.width_mm / chart.columns - 20)
        _fit(axes.xaxis.label, page.width_mm / chart.columns - 14)
        _fit(axes.yaxis.label, height * (top - bottom) / chart.rows - 10)
        for label in axes.get_yticklabels():
            _fit(label, page.width_mm / chart.columns / 3)
        axes.set_yticks(axes.get_yticks(), [label.get_text() for label in axes.get_yticklabels()])
        if len(chart.panels) > 1 and index < len(ascii_lowercase):
            letter = ascii_lowercase[index]
            axes.annotate(
                letter.upper() if page.letters == "upper" else letter,
                (0, 1),
                (-2 * page.font_pt, 3),
                xycoords="axes fraction",
                textcoords="offset points",
                fontweight="bold",
                fontsize=page.font_pt + 1,
            )
    figure.draw_without_rendering()
    for axes in all_axes:
        _untangle(axes)
    figure.align_xlabels([axes for axes in all_axes if axes.get_xlabel()])
    return figure


def _blank(width_mm: float, height_mm: float) -> Figure:
    figure = Figure((width_mm * MM, height_mm * MM), dpi=144)
    FigureCanvasAgg(figure)
    return figure


def _margin_mm(chart: Chart, style: FigureStyle, page: Page, painter: Painter) -> float:
    bottom, top = _frame(_blank(page.width_mm, 1000), chart, style, painter)
    return round(1000 * (bottom + 1 - top))


def _frame(
    figure: Figure, chart: Chart, style: FigureStyle, painter: Painter
) -> tuple[float, float]:
    """Add the title, legend and note. Returns the heights between which the page is still free."""
    width_mm, height_mm = figure.get_size_inches() / MM
    pad, room = PAD_MM / height_mm, width_mm - 4 * PAD_MM
    bottom, top = 0.0, 1.0
    if style.title:
        title = figure.text(0.5, 1 - pad, style.title, ha="center", va="top", fontweight="bold")
        top -= _fit(title, room) / figure.bbox.height + 2 * pad
    if style.with_note and chart.note:
        note = figure.text(2 * PAD_MM / width_mm, pad, chart.note, va="bottom")
        bottom += _fit(note, room) / figure.bbox.height + 2 * pad
    # A subject that is drawn as bars and as a line has both in one entry.
    samples: dict[str, Any] = defaultdict(tuple)
    for key in chart.keys:
        samples[key.label] += (painter.sample(key),)
    for columns in range(min(len(samples), MOST_KEYS_ACROSS), 0, -1):
        legend = figure.legend(
            samples.values(),
            [f"\u200b{label}" if label.startswith("_") else label for label in samples],
            handler_map={tuple: HandlerTuple(ndivide=None)},
            loc="upper center",
            bbox_to_anchor=(0.5, top - pad),
            ncols=columns,
            frameon=False,
            borderaxespad=0,
            borderpad=0,
            handlelength=1.6 * max(map(len, samples.values())),
            handletextpad=0.5,
            columnspacing=1.4,
            labelspacing=0.3,
        )
        legend.set_in_layout(False)
        for text in legend.get_texts():
            _fit(text, room - 10)
        size = legend.get_window_extent()
        if size.width <= room * MM * figure.dpi or columns == 1:
            top -= size.height / figure.bbox.height + 2 * pad
            break
        legend.remove()
    return bottom, max(top, bottom + 0.05)


def _fit(text: Text, room_mm: float) -> float:
    """Break a text into lines that fit, keeping its size. Returns its height in pixels."""
    whole, figure = text.get_text(), text.get_figure(root=True)
    room = max(room_mm, 8) * MM * (figure.dpi if figure else 1)
    columns = len(whole)
    while True:
        size = text.get_window_extent()
        length = size.height if text.get_rotation() == 90 else size.width
        if length <= room or columns <= 4:
            return size.height
        columns = max(4, min(columns - 1, int(columns * room / length * 1.05)))
        text.set_text(textwrap.fill(unbroken(whole), columns).replace("\xa0", " "))


def _draw_panel(axes: Axes, panel: Panel, painter: Painter, x_label: bool, y_label: bool) -> None:
    for mark in merged(panel.marks):
        painter.draw(axes, mark)
    axes.set_xticks([at for at, _ in panel.x.ticks], [label for _, label in panel.x.ticks])
    axes.set_yticks([at for at, _ in panel.y.ticks], [label for _, label in panel.y.ticks])
    axes.set(xlim=panel.x.limits, ylim=panel.y.limits, title=panel.title)
    axes.set(xlabel=panel.x.label if x_label else "", ylabel=panel.y.label if y_label else "")
    if panel.bare:
        axes.set_aspect("equal")
        axes.set_axis_off()


def _untangle(axes: Axes) -> None:
    """Break, then slant, tick labels that would touch. Drop cell values that do not fit."""
    positions = list(axes.get_xticks())

    def crowded() -> bool:
        boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
        return any(left.x1 + 4 > right.x0 for left, right in pairwise(boxes))

    labels = [label.get_text() for label in axes.get_xticklabels()]
    if crowded():
        broken = [textwrap.fill(label, 9, break_long_words=False) for label in labels]
        axes.set_xticks(positions, broken)
    if crowded():
        axes.set_xticks(positions, labels, rotation=45, ha="right", rotation_mode="anchor")
    (x0, y0), (x1, y1) = axes.transData.transform([(0, 0), (1, 1)])
    cells = [text for text in axes.texts if text.get_gid() == "cell"]
    boxes = [text.get_window_extent() for text in cells]
    if any(box.width > abs(x1 - x0) or box.height > abs(y1 - y0) + 2 for box in boxes):
        for text in cells:
            text.remove()
