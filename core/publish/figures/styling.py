"""A chart with the user's edits, ready to be laid out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.levels import SUBJECT, subject_levels
from puzzlebox.core.charts.mean_marks import marks_text, span_of
from puzzlebox.core.charts.plotting import EXACT_NOTE
from puzzlebox.core.publish.figures import scales
from puzzlebox.core.publish.figures.brackets import Bracket
from puzzlebox.core.publish.figures.contents import ChartContent
from puzzlebox.core.publish.figures.palette import (
    UNNAMED,
    Identity,
    has_a_look,
    identity,
    level_of,
    series_of,
)
from puzzlebox.core.publish.figures.plots import Plot, Series, plot_of
from puzzlebox.core.publish.figures.wording import Wording

Named = tuple[c.Level, str]  # a level, with its name in this figure


@dataclass(frozen=True)
class StyledChart:
    plots: Sequence[Plot]
    columns: int
    is_grid: bool  # whether its columns are a factor's levels, and so cannot be folded
    row_headings: Sequence[Named]
    column_headings: Sequence[Named]
    keys: Sequence[c.Key]  # each with its level
    key_title: str
    heat_scale: c.HeatScale | None
    brackets: Sequence[Bracket] = ()


def _series(
    chart: c.Chart, wording: Wording, appearances: Mapping[Identity, c.Appearance]
) -> dict[c.Appearance, Series]:
    keys = sorted(series_of(chart), key=lambda key: wording.place(level_of(key)))
    return {
        key.appearance: Series(level_of(key), appearances[identity(level_of(key))], place)
        for place, key in enumerate(keys)
    }


def _keys(chart: c.Chart, wording: Wording, series: Mapping[c.Appearance, Series]) -> list[c.Key]:
    """Without those whose name has been cleared, or stands under their bars."""
    on_axis = {identity(level) for panel in chart.panels for level in panel.x.levels.values()}
    mark = wording.panel.marking.mark if any(panel.means for panel in chart.panels) else ""
    keys = []
    for key in sorted(chart.keys, key=lambda key: wording.place(level_of(key))):
        level = level_of(key)
        key = replace(key, label=wording.name(level, key.label), level=level)
        if has_a_look(key):
            kind = {"": key.kind, "bars": c.Bars, "boxes": c.Bars}.get(mark, c.Line)
            key = replace(key, appearance=series[key.appearance].appearance, kind=kind)
        if key.label and identity(level) not in on_axis:
            keys.append(key)
    return keys


def _titled(plot: Plot, wording: Wording) -> Plot:
    names = ", ".join(wording.name(level) for level in plot.levels)
    if len(plot.levels) == 1:
        return replace(plot, title=names)
    if not plot.title:
        return plot
    slot = "title " + ("/".join(level.id for level in plot.levels) or plot.title)
    usual = plot.title if plot.title in wording.by_text or not names else names
    return replace(plot, title=wording.text(slot, "Title of a plot", usual), slot=slot)


def axis_slot(name: str, axis: c.Axis) -> str:
    """Among the panel's texts."""
    return f"{name} {axis.meaning or axis.label.partition(' (in bins')[0] or 'groups'}"


def _labelled(plot: Plot, wording: Wording) -> Plot:
    def labelled(name: str, axis: c.Axis) -> c.Axis:
        slot = axis_slot(name, axis)
        label = wording.text(slot, f"Label of the {name} axis", axis.label)
        return replace(axis, label=label, meaning=slot.removeprefix(f"{name} "))

    return replace(plot, x=labelled("x", plot.x), y=labelled("y", plot.y))


def _with_room(plots: Sequence[Plot], wording: Wording) -> list[Plot]:
    """Other error bars or dots than the chart's own may reach further."""
    marking = wording.panel.marking
    if not (marking.mark or marking.spread or marking.dots):
        return list(plots)
    axes: dict[str, c.Axis] = {}
    for plot in plots:
        if not plot.y.levels and (reach := plot.reach()):
            known = axes.get(repr(plot.y), plot.y)
            axes[repr(plot.y)] = scales.covering(known, *reach)
    return [replace(plot, y=axes.get(repr(plot.y), plot.y)) for plot in plots]


def legend_slot(keys: Sequence[c.Key]) -> str:
    return " ".join(["legend", *sorted({level_of(key).variable for key in keys})])


def style_chart(
    chart: c.Chart, wording: Wording, appearances: Mapping[Identity, c.Appearance]
) -> StyledChart:
    series = _series(chart, wording, appearances)
    keys = _keys(chart, wording, series)
    panels = list(chart.panels)
    if all(panel.levels for panel in panels):
        usual = [list(dict.fromkeys(one)) for one in zip(*(p.levels for p in panels), strict=True)]
        panels.sort(
            key=lambda panel: [
                (wording.place(level), own.index(level))
                for level, own in zip(panel.levels, usual, strict=True)
            ]
        )
    plots = [plot_of(panel, wording, series) for panel in panels]
    if any(one.series == UNNAMED for plot in plots for one in plot.means):
        wording.name(UNNAMED)
    rows: list[Named] = []
    columns: list[Named] = []
    if chart.is_crossed and wording.panel.marking.headings:
        rows = [(p.levels[0], wording.name(p.levels[0])) for p in plots[:: chart.columns]]
        columns = [(p.levels[1], wording.name(p.levels[1])) for p in plots[: chart.columns]]
        plots = [replace(plot, title="") for plot in plots]
    else:
        plots = [_titled(plot, wording) for plot in plots]
    variables = {level_of(key).variable_label for key in keys}
    is_a_factor = len(variables) == 1 and all(key.level for key in chart.keys) and len(keys) > 1
    is_plain = not is_a_factor or level_of(keys[0]).variable in (SUBJECT, "condition", "figure 2")
    usual_title = "" if is_plain else variables.pop()
    scale = chart.heat_scale
    return StyledChart(
        _with_room([_labelled(plot, wording) for plot in plots], wording),
        chart.columns,
        chart.is_crossed,
        rows,
        columns,
        keys,
        wording.text(legend_slot(keys), "Title of the legend", usual_title) if keys else "",
        scale and replace(scale, label=wording.text("key", "Label of the colour key", scale.label)),
    )


def unnamed_subject(content: ChartContent) -> c.Level | None:
    """A chart's only subject, if nothing in it gives its name."""
    levels = set(subject_levels(content.runs).values())
    texts = [level_of(key).text for key in content.chart.keys]
    for panel in content.chart.panels:
        texts += [panel.title, *(text for _, text in (*panel.x.ticks, *panel.y.ticks))]
    is_named = any(text.startswith(content.runs[0].label) for text in texts)
    return levels.pop() if len(levels) == 1 and not is_named else None


def note_of(chart: c.Chart, styled: StyledChart) -> str:
    """The chart's note, but true of the marks that the figure has."""
    placed = [one for plot in styled.plots for one in plot.means]
    means = [one.mean for one in placed]

    def manner(some: Sequence[c.Mean]) -> set[tuple[str, str, bool]]:
        return {(mean.mark, mean.spread, mean.has_dots) for mean in some}

    if manner(means) == manner([mean for panel in chart.panels for mean in panel.means]):
        return chart.note
    baseline = re.search(r"; the dashed line is [^.;]*", chart.marks_note)
    counts = "Labels are tasks solved of tasks run. " if any(one.label for one in placed) else ""
    rest = chart.note.removeprefix(chart.marks_note)
    if means[0].spread != "ci" or means[0].mark == "boxes":
        rest = rest.replace(EXACT_NOTE, "")
    return f"{counts}{marks_text(means)}{baseline[0] if baseline else ''}.{rest}"


def data_of(chart: c.Chart, styled: StyledChart) -> list[dict[str, Any]]:
    """The plotted values, with the ends of any error bars other than CIs."""
    rows = [dict(row) for row in chart.data]
    for mean in (one.mean for plot in styled.plots for one in plot.means):
        if mean.spread in ("sem", "sd") and (span := span_of(mean)):
            rows[mean.row] |= dict(
                zip((f"{mean.spread}_low", f"{mean.spread}_high"), span, strict=True)
            )
    return rows
