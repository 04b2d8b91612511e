"""Bring a recipe's contents and its edits together, as everything that is to go on the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

from puzzlebox.core.charts.chart import Appearance
from puzzlebox.core.charts.levels import subject_levels
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures import brackets, styling
from puzzlebox.core.publish.figures.caption import Described, caption_of, shared_notes
from puzzlebox.core.publish.figures.contents import ChartContent, Content, Missing
from puzzlebox.core.publish.figures.kept import study_looks
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.looks import AllLooks
from puzzlebox.core.publish.figures.palette import Identity, appearances
from puzzlebox.core.publish.figures.recipe import Panel, Recipe
from puzzlebox.core.publish.figures.sharing import with_scales
from puzzlebox.core.publish.figures.styling import StyledChart
from puzzlebox.core.publish.figures.wording import Wording
from puzzlebox.models.base.errors import PuzzleboxError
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
    heading_slot: str = "heading"
    caption: str = ""

    @property
    def caption_slot(self) -> str:
        """The user's wording was of these subjects, and of what the usual caption says."""
        return " ".join(
            ["caption", self.content.caption, *(run.label for run in self.content.runs)]
        )

    @property
    def lost_brackets(self) -> int:
        """That were chosen, and can no longer be tested."""
        return len(self.panel.brackets) - len(self.chart.brackets) if self.chart else 0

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
        return [Described(one.span, one.caption, one.note) for one in self.parts.values()]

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

    def refuse_if_blank(self) -> None:
        contents = [part.content for part in self.parts.values()]
        if not contents:
            raise PuzzleboxError("That figure has no panels yet.")
        if all(isinstance(content, Missing) for content in contents):
            raise PuzzleboxError(contents[0].caption)


def _head(parts: Sequence[Part]) -> None:
    """A chart that does not name its subject is headed by it. If the figure has no other, once."""
    has_one_subject = len({run.label for part in parts for run in part.content.runs}) == 1
    is_named = False
    for part in parts:
        usual = part.content.heading
        if part.chart and isinstance(part.content, ChartContent):
            subject = styling.unnamed_subject(part.content)
            if subject and not (has_one_subject and is_named):
                usual, is_named = part.wording.name(subject), True
                part.heading_slot = f"heading {subject.id}"
        part.heading = part.wording.text(part.heading_slot, "Heading", usual)


def _letter(parts: Sequence[Part], recipe: Recipe) -> None:
    counts = [len(p.chart.plots) if p.chart and p.panel.marking.each_lettered else 1 for p in parts]
    if sum(counts) > len(ascii_lowercase):
        counts = [1] * len(parts)
    letters = (
        ascii_lowercase.upper() if recipe.style.journal["letters"] == "upper" else ascii_lowercase
    )
    start = 0
    if sum(counts) > 1:
        for part, count in zip(parts, counts, strict=False):
            part.letters = letters[start : start + count]
            start += count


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
    parts = {}
    for panel in recipe.panels:
        content = loader.content(project, panel.source, on_progress)
        if isinstance(content, ChartContent) and not content.chart.panels:
            content = Missing(caption="This view is a table, and no chart.", cells=content.cells)
        subjects = list(subject_levels(content.runs).values())
        parts[panel.id] = Part(panel, content, Wording(panel, looks, recipe.wording, subjects))
    contents = (part.content for part in parts.values())
    colours = appearances([one.chart for one in contents if isinstance(one, ChartContent)], looks)
    for part in parts.values():
        if isinstance(part.content, ChartContent):
            part.chart = styling.style_chart(part.content.chart, part.wording, colours)
            if chosen := part.panel.brackets:
                offered = brackets.on_offer(part.content, on_progress, apart)
                part.chart = replace(part.chart, brackets=[b for b in offered if b.means in chosen])
    _head(list(parts.values()))
    for part in parts.values():
        usual = "" if isinstance(part.content, Missing) else part.content.caption
        part.caption = part.wording.text(part.caption_slot, "In the caption", usual)
    charts = {n: part.chart for n, part in parts.items() if part.chart}
    for name in ("x", "y"):
        charts = with_scales(charts, {n: getattr(parts[n].panel, name) for n in charts}, name)
    for n, chart in charts.items():
        parts[n].chart = chart
    _letter(list(parts.values()), recipe)
    return Composition(recipe, parts, looks, colours)
