"""Bring a recipe's contents and its edits together, as everything that is to go on the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

from puzzlebox.core.charts.chart import Appearance, Axis
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures import brackets, scales, styling
from puzzlebox.core.publish.figures.caption import Described, caption_of, shared_notes
from puzzlebox.core.publish.figures.contents import ChartContent, Content, Missing
from puzzlebox.core.publish.figures.kept import study_looks
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.looks import AllLooks
from puzzlebox.core.publish.figures.palette import Identity, appearances
from puzzlebox.core.publish.figures.recipe import Panel, Recipe
from puzzlebox.core.publish.figures.styling import StyledChart
from puzzlebox.core.publish.figures.wording import Wording
from puzzlebox.models.base.progress import OnProgress, ignore_progress


@dataclass
class Part:
    """A panel, with what it shows."""

    panel: Panel
    content: Content
    wording: Wording
    chart: StyledChart | None = None
    heading: str = ""
    letters: Sequence[str] = ()  # one, or one for each plot, or none
    lost_brackets: int = 0  # that were chosen, and can no longer be tested

    @property
    def span(self) -> str:
        return "–".join(dict.fromkeys([*self.letters[:1], *self.letters[-1:]]))

    @property
    def name(self) -> str:
        return f"panel {self.span}" if self.letters else "the panel"

    @property
    def note(self) -> str:
        if not (self.chart and isinstance(self.content, ChartContent)):
            return self.content.note
        tests = brackets.note(self.chart.brackets, self.panel.marking.p_values)
        return f"{styling.note_of(self.content.chart, self.chart)} {tests}".strip()


@dataclass(frozen=True)
class Composition:
    recipe: Recipe
    parts: Mapping[int, Part]  # by the panel's id, in reading order
    looks: AllLooks
    appearances: Mapping[Identity, Appearance] = field(default_factory=dict)

    @property
    def _described(self) -> list[Described]:
        return [Described(one.span, _caption(one), one.note) for one in self.parts.values()]

    @property
    def note(self) -> str:
        return shared_notes(self._described)

    @property
    def caption(self) -> str:
        return f"{caption_of(self.recipe.opening, self._described)} {self.note}".strip()

    @property
    def cautions(self) -> list[str]:
        charts = (one.content for one in self.parts.values())
        said = (text for one in charts if isinstance(one, ChartContent) for text in one.cautions)
        return list(dict.fromkeys(said))

    @property
    def data(self) -> list[dict[str, Any]]:
        """The plotted values."""
        return [
            {"panel": part.span, **row} if len(self.parts) > 1 else row
            for part in self.parts.values()
            if part.chart and isinstance(part.content, ChartContent)
            for row in styling.data_of(part.content.chart, part.chart)
        ]


def _caption(part: Part) -> str:
    usual = "" if isinstance(part.content, Missing) else part.content.caption
    return part.wording.text("caption", "In the caption", usual)


def _letter(parts: Sequence[Part], recipe: Recipe) -> None:
    counts = [len(p.chart.plots) if p.chart and p.panel.marking.each_lettered else 1 for p in parts]
    if sum(counts) > len(ascii_lowercase):
        counts = [1] * len(parts)
    letters = (
        ascii_lowercase.upper() if recipe.style.journal["letters"] == "upper" else ascii_lowercase
    )
    start = 0
    for part, count in zip(parts, counts if sum(counts) > 1 else (), strict=False):
        part.letters = letters[start : start + count]
        start += count


def _scale(parts: Mapping[int, Part], name: str) -> None:
    """Panels that share an axis get one with room for them all, and the limits of the one they follow."""

    def own(part: Part) -> list[Axis]:
        axes = (getattr(plot, name) for plot in (part.chart.plots if part.chart else ()))
        return [axis for axis in axes if not axis.levels]

    def leader(part: Part) -> int:
        seen = [part.panel.id]
        while (
            other := getattr(parts[seen[-1]].panel, name).same_as
        ) in parts and other not in seen:
            seen.append(other)
        return min(seen) if other in seen else seen[-1]

    groups: dict[int, list[Part]] = {}
    for part in filter(own, parts.values()):
        groups.setdefault(leader(part), []).append(part)
    for first, group in groups.items():
        group.sort(key=lambda part: part.panel.id != first)
        scale = getattr(group[0].panel, name)
        shared = scales.joined([axis for part in group for axis in own(part)])
        for part in group:
            assert part.chart
            label, plots = own(part)[0].label, []
            for plot in part.chart.plots:
                axis = getattr(plot, name)
                if axis.label == label and not axis.levels:
                    axis = replace(shared, label=label) if len(group) > 1 else axis
                    axis = scales.scaled(axis, scale)
                    plot = replace(plot, x=axis) if name == "x" else replace(plot, y=axis)
                plots.append(plot)
            part.chart = replace(part.chart, plots=plots)


def compose(
    project: Project,
    recipe: Recipe,
    loader: Loader | None = None,
    on_progress: OnProgress = ignore_progress,
    apart: bool = False,
) -> Composition:
    """`apart` leaves the slow fits behind brackets to another process."""
    loader = loader or Loader()
    looks = study_looks(project) | recipe.looks
    parts = {
        panel.id: Part(
            panel,
            loader.content(project, panel.source, on_progress),
            Wording(panel, looks, recipe.wording),
        )
        for panel in recipe.panels
    }
    contents = (part.content for part in parts.values())
    colours = appearances([one.chart for one in contents if isinstance(one, ChartContent)], looks)
    everyone = {run.label for part in parts.values() for run in part.content.runs}
    subjects: set[str] = set()  # if there is only one, it is named once
    for part in parts.values():
        content, heading = part.content, part.content.heading
        if isinstance(content, ChartContent):
            part.chart = styling.style_chart(content.chart, part.wording, colours)
            subject = styling.unnamed_subject(content, part.wording)
            heading = "" if subject in subjects and len(everyone) == 1 else subject
            subjects.add(subject)
            if chosen := part.panel.brackets:
                found = [
                    b for b in brackets.on_offer(content, on_progress, apart) if b.means in chosen
                ]
                part.chart = replace(part.chart, brackets=found)
                part.lost_brackets = len(chosen) - len(found)
        part.heading = part.wording.text("heading", "Heading", heading)
        _caption(part)
    for name in ("x", "y"):
        _scale(parts, name)
    _letter(list(parts.values()), recipe)
    return Composition(recipe, parts, looks, colours)
