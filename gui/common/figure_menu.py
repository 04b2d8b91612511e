"""Start a figure or a table from what is on show, or add that to a figure."""

from functools import partial
from itertools import count

from puzzlebox.core.project import figures
from puzzlebox.core.project.figures import Kind
from puzzlebox.core.publish.figures import arranging
from puzzlebox.core.publish.figures.kept import keep_figure, kept_figures
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import Source
from puzzlebox.core.publish.figures.style import FigureStyle
from puzzlebox.core.publish.kept_tables import TableRecipe, keep_table
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Action

FIGURES, TABLES = figures.TABLES["figure"], figures.TABLES["table"]


def _next_name(study: Study, kind: Kind) -> str:
    taken = figures.taken_names(study.project, kind)
    return next(name for n in count(1) if (name := f"{kind.capitalize()} {n}") not in taken)


def new_figure(study: Study, source: Source | None = None) -> None:
    """For the same journal as the last one, and in its font."""
    last = [Recipe(), *kept_figures(study.project).values()][-1].style
    style = FigureStyle(preset=last.preset, font=last.font, font_pt=last.font_pt)
    recipe = Recipe(name=_next_name(study, "figure"), style=style)
    figure_id = keep_figure(
        study.editor, None, arranging.added(recipe, source) if source else recipe
    )
    study.reveal.emit("Figures", (FIGURES, figure_id))


def open_figure_of(study: Study, source: Source) -> None:
    """A new one, unless there is a figure of this alone already."""
    for figure_id, recipe in kept_figures(study.project).items():
        if [panel.source for panel in recipe.panels] == [source]:
            study.reveal.emit("Figures", (FIGURES, figure_id))
            return
    new_figure(study, source)


def _add_to(study: Study, figure_id: int, source: Source) -> None:
    keep_figure(
        study.editor, figure_id, arranging.added(kept_figures(study.project)[figure_id], source)
    )
    study.reveal.emit("Figures", (FIGURES, figure_id))


def figure_entries(study: Study, source: Source) -> dict[str, Action]:
    kept = kept_figures(study.project).items()
    return {
        "A new figure": partial(new_figure, study, source),
        **{f"Add to “{one.name}”": partial(_add_to, study, n, source) for n, one in kept},
    }


def new_table(study: Study, recipe: TableRecipe) -> None:
    table_id = keep_table(study.editor, None, recipe.changed(name=_next_name(study, "table")))
    study.reveal.emit("Figures", (TABLES, table_id))
