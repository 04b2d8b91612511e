"""Draw a figure away from the interface thread, with the same code as its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from PySide6.QtGui import QImage

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore import factors, measures
from puzzlebox.core.charts import view_specs, views
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.compose import Composition, compose
from puzzlebox.core.publish.figures.contents import ChartContent, Content, Missing
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.page import paint
from puzzlebox.core.publish.figures.page.layout import lay_out
from puzzlebox.core.publish.figures.page.problems import Problem, check
from puzzlebox.core.publish.figures.page.scene import Scene
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.gui.results.analysis import Building
from puzzlebox.models.base.progress import OnProgress, Progress

MOST_PIXELS = 25e6


@dataclass(frozen=True)
class Offers:
    """What else a chart's runs could show."""

    cells: Sequence[Cell]
    views: Sequence[str]
    building: Building | None  # if it is built from boxes


def offers_of(content: Content, source: ChartSource) -> Offers:
    assert isinstance(content, ChartContent | Missing)
    memory = content.memory if isinstance(content, ChartContent) else {}
    if "offers" not in memory:
        cells, building = content.cells, None
        if cells and source.chart:
            dataset = content.dataset if isinstance(content, ChartContent) else None
            spec = view_specs.adapted(source.chart, cells)
            building = Building(spec, measures.offered(cells), factors.offered(cells), dataset)
        memory["offers"] = Offers(cells, views.offered(cells), building)
    return cast(Offers, memory["offers"])


@dataclass(frozen=True)
class Drawing:
    composition: Composition
    scene: Scene
    image: QImage
    problems: Sequence[Problem]
    offers: Mapping[int, Offers]  # of each panel that is a chart


def image_of(scene: Scene, font: str, pixels_per_mm: float) -> QImage:
    most = (MOST_PIXELS / (scene.width * scene.height)) ** 0.5
    image = paint.as_image(scene, font, 25.4 * min(pixels_per_mm, most))
    pixels = image.tobytes()
    return QImage(pixels, *image.size, 3 * image.width, QImage.Format.Format_RGB888).copy()


def draw(
    recipe: Recipe, loader: Loader, pixels_per_mm: float, project: Project, on_progress: OnProgress
) -> Drawing:
    composition = compose(project, recipe, loader, on_progress, apart=True)
    scene = lay_out(composition)
    on_progress(Progress("Drawing"))
    offers = {
        panel: offers_of(part.content, part.panel.source)
        for panel, part in composition.parts.items()
        if isinstance(part.panel.source, ChartSource)
    }
    image = image_of(scene, recipe.style.font, pixels_per_mm)
    return Drawing(
        composition, scene, image, check(composition, scene, with_remedies=False), offers
    )


def with_remedies(drawing: Drawing) -> Drawing:
    return replace(drawing, problems=check(drawing.composition, drawing.scene))
