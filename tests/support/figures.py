"""Short ways to make a figure, and to read its page."""

from itertools import count

from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.publish.figures.compose import compose
from puzzlebox.core.publish.figures.export import save_figure
from puzzlebox.core.publish.figures.page.layout import lay_out
from puzzlebox.core.publish.figures.page.problems import check
from puzzlebox.core.publish.figures.page.scene import Text
from puzzlebox.core.publish.figures.recipe import Panel, Recipe, Row
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.core.publish.figures.style import FigureStyle


def view(name, *runs, **more):
    return ChartSource(view=name, runs=[run.id for run in runs], **more)


def built(*runs, **boxes):
    return ChartSource(chart=ChartSpec.checked(boxes), runs=[run.id for run in runs])


def figure(*rows, **style):
    """Each row is a source, or a list of them. Panels are numbered from 1."""
    ids = count(1)
    lists = (row if isinstance(row, list) else [row] for row in rows)
    return Recipe(
        rows=[Row(panels=[Panel(id=next(ids), source=one) for one in row]) for row in lists],
        style=FigureStyle(**style),
    )


def saved(project, recipe, path):
    return save_figure(compose(project, recipe), path)


class Page:
    def __init__(self, project, recipe, loader=None):
        self.composition = compose(project, recipe, loader)
        self.scene = lay_out(self.composition)

    @property
    def problems(self):
        return check(self.composition, self.scene)

    def shapes(self, kind):
        return [shape for shape in self.scene.shapes if isinstance(shape, kind)]

    def texts(self, kind=None, panel=None):
        return [
            one.text
            for one in self.shapes(Text)
            if kind in (None, one.thing.kind) and panel in (None, one.thing.panel)
        ]

    def plots(self, panel=1):
        return self.composition.parts[panel].chart.plots

    def means(self, panel=1, plot=0):
        """From left to right."""
        return sorted(self.plots(panel)[plot].means, key=lambda one: one.mean.x)
