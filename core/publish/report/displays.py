"""The report's figures and tables: the user's own, and a figure for an experiment that has none."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.compose import compose
from puzzlebox.core.publish.figures.contents import ChartContent
from puzzlebox.core.publish.figures.kept import kept_figures
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.page import paint
from puzzlebox.core.publish.figures.page.layout import lay_out
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import ChartSource, Source
from puzzlebox.core.publish.figures.style import FigureStyle
from puzzlebox.core.publish.kept_tables import edited, kept_tables, whole_table
from puzzlebox.core.publish.report.experiments import Experiment
from puzzlebox.core.publish.word import Paper
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress

DPI = 300
NUMBERED = re.compile(r"(Figure|Table) S?\d+[a-z]?")


@dataclass(frozen=True)
class Drawn:
    png: bytes
    size_mm: tuple[float, float]
    caption: str
    charted: set[int]  # the runs


def _runs_in(sources: Iterable[Source]) -> set[int]:
    ids = (
        run
        for one in sources
        for run in (one.runs if isinstance(one, ChartSource) else [getattr(one, "run", 0)])
    )
    return set(ids) - {0}


class Displays:
    def __init__(
        self, project: Project, paper: Paper, run_ids: Collection[int], on_progress: OnProgress
    ) -> None:
        """A figure or table that has only other runs than these is left out."""
        self._project, self._paper, self._on_progress = project, paper, on_progress
        self._loader = Loader()

        def belongs(sources: Iterable[Source]) -> bool:
            own = _runs_in(sources)
            return not own or not own.isdisjoint(run_ids)

        figures = kept_figures(project).values()
        self.figures = [
            one for one in figures if one.panels and belongs(p.source for p in one.panels)
        ]
        self.tables = [one for one in kept_tables(project).values() if belongs([one.source])]
        self._taken = {one.name for one in self.figures} | {one.name for one in self.tables}

    def number(self, kind: str) -> str:
        """The user's own keep their names, so beside those ours are a series apart."""
        series = "R" if (self.figures if kind == "Figure" else self.tables) else ""
        name = next(name for n in count(1) if (name := f"{kind} {series}{n}") not in self._taken)
        self._taken.add(name)
        return name

    def _drawn(self, recipe: Recipe) -> Drawn:
        composition = compose(self._project, recipe, self._loader, self._on_progress, apart=True)
        composition.refuse_if_blank()
        scene = lay_out(composition)
        contents = [part.content for part in composition.parts.values()]
        charted = {run.id for one in contents if isinstance(one, ChartContent) for run in one.runs}
        png = paint.as_file(scene, recipe.style.font, "png", DPI)
        return Drawn(png, (scene.width, scene.height), composition.caption, charted)

    @cached_property
    def _own_figures(self) -> dict[str, Drawn | PuzzleboxError]:
        """By their names. One that cannot be drawn does not keep the report from being written."""
        found: dict[str, Drawn | PuzzleboxError] = {}
        for recipe in self.figures:
            try:
                found[recipe.name] = self._drawn(recipe)
            except PuzzleboxError as error:
                found[recipe.name] = error
        return found

    def _add_figure(self, title: str, drawn: Drawn) -> None:
        self._paper.figure(title, drawn.png, drawn.size_mm, drawn.caption)

    def own_figures_of(self, experiment: Experiment) -> list[str]:
        """The numbers of those with a chart of its data."""
        ids = {run.id for run in experiment.runs}
        return [
            name if NUMBERED.fullmatch(name) else f"“{name}”"
            for name, drawn in self._own_figures.items()
            if isinstance(drawn, Drawn) and ids & drawn.charted
        ]

    def add_usual_figure(self, title: str, experiment: Experiment) -> None:
        view = "arc-solved" if "arc-solved" in experiment.cells[0].description.views else "main"
        source = ChartSource(view=view, runs=tuple(run.id for run in experiment.runs))
        span = "page" if len(experiment.cells) > 8 else "automatic"
        recipe = Recipe.of(source, style=FigureStyle(preset="apa", font_pt=8, span=span))
        try:
            self._add_figure(title, self._drawn(recipe))
        except PuzzleboxError as error:
            self._paper.say(f"[{title} could not be made. {error}]")

    def add_own(self) -> None:
        for name, drawn in self._own_figures.items():
            if isinstance(drawn, Drawn):
                self._add_figure(name, drawn)
            else:
                self._paper.say(f"[“{name}” could not be made. {drawn}]")
        for one in self.tables:
            try:
                table = edited(
                    whole_table(self._project, one, self._loader, self._on_progress, True), one
                )
            except PuzzleboxError as error:
                self._paper.say(f"[“{one.name}” could not be made. {error}]")
                continue
            if table.values and table.headings:
                self._paper.captioned_table(one.name, table)
