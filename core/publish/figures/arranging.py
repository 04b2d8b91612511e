"""Add, move, resize and change a figure's panels. Each function gives a new recipe."""

from typing import Any, Literal

from puzzlebox.core.publish.figures.recipe import Panel, Recipe, Row
from puzzlebox.core.publish.figures.sources import Source
from puzzlebox.models.base.errors import PuzzleboxError

Side = Literal["left", "right", "above", "below"]
MOST_PANELS = 26  # one for each letter
LEAST_SHARE = 0.05  # of a row's width


def _with_rows(recipe: Recipe, rows: list[Row]) -> Recipe:
    return recipe.changed(rows=[row for row in rows if row.panels])


def with_panel(recipe: Recipe, panel_id: int, **changes: Any) -> Recipe:
    def changed(panel: Panel) -> Panel:
        return panel.changed(**changes) if panel.id == panel_id else panel

    return _with_rows(recipe, [r.changed(panels=list(map(changed, r.panels))) for r in recipe.rows])


def added(recipe: Recipe, source: Source) -> Recipe:
    """In a row of its own, at the foot."""
    if len(recipe.panels) >= MOST_PANELS:
        raise PuzzleboxError(f"A figure can have at most {MOST_PANELS} panels.")
    panel = Panel(id=max((one.id for one in recipe.panels), default=0) + 1, source=source)
    return _with_rows(recipe, [*recipe.rows, Row(panels=(panel,))])


def _without(recipe: Recipe, panel_id: int) -> Recipe:
    rows = [r.changed(panels=[p for p in r.panels if p.id != panel_id]) for r in recipe.rows]
    return _with_rows(recipe, rows)


def removed(recipe: Recipe, panel_id: int) -> Recipe:
    for panel in recipe.panels:
        scales = {"x": panel.x, "y": panel.y}
        unshared = {
            n: one.changed(same_as=0) for n, one in scales.items() if one.same_as == panel_id
        }
        recipe = with_panel(recipe, panel.id, **unshared)
    return _without(recipe, panel_id)


def moved(recipe: Recipe, panel_id: int, side: Side, of_id: int) -> Recipe:
    """To that side of another panel. Above or below itself, it leaves its row for one of its own."""
    panel = recipe.panel(panel_id)
    if panel_id == of_id:
        fellows = [p.id for p in recipe.rows[recipe.row_of(of_id)].panels if p.id != panel_id]
        of_id = fellows[0] if fellows and side in ("above", "below") else 0
    if panel is None or not of_id:
        return recipe
    rest = _without(recipe, panel_id)
    rows, number = list(rest.rows), rest.row_of(of_id)
    if side in ("above", "below"):
        rows.insert(number + (side == "below"), Row(panels=(panel,)))
        return _with_rows(rest, rows)
    panels = list(rows[number].panels)
    place = [one.id for one in panels].index(of_id) + (side == "right")
    if recipe.row_of(panel_id) != recipe.row_of(of_id):
        panel = panel.changed(width=sum(one.width for one in panels) / len(panels))
    panels.insert(place, panel)
    rows[number] = rows[number].changed(panels=panels)
    return _with_rows(rest, rows)


def stepped(recipe: Recipe, panel_id: int, step: int) -> Recipe:
    """One place earlier or later: out of its row, into the next one, or past its neighbour there."""
    ids, number = [panel.id for panel in recipe.panels], recipe.row_of(panel_id)
    place = ids.index(panel_id) + step
    neighbour = ids[place] if 0 <= place < len(ids) else 0
    if neighbour and recipe.row_of(neighbour) == number:
        return moved(recipe, panel_id, "right" if step > 0 else "left", neighbour)
    if len(recipe.rows[number].panels) > 1:
        return moved(recipe, panel_id, "below" if step > 0 else "above", panel_id)
    return moved(recipe, panel_id, "left" if step > 0 else "right", neighbour)


def share_of(recipe: Recipe, panel: Panel) -> float:
    return panel.width / sum(one.width for one in recipe.rows[recipe.row_of(panel.id)].panels)


def with_share(recipe: Recipe, panel: Panel, share: float) -> Recipe:
    """Of its row's width. The others there give way in proportion."""
    share = min(max(share, LEAST_SHARE), 1 - LEAST_SHARE)
    others = panel.width / share_of(recipe, panel) - panel.width
    return with_panel(recipe, panel.id, width=others * share / (1 - share)) if others else recipe


def divided(recipe: Recipe, left: Panel, right: Panel, share: float) -> Recipe:
    """The left of two neighbours gets this share of the room that they have together."""
    share, both = min(max(share, LEAST_SHARE), 1 - LEAST_SHARE), left.width + right.width
    recipe = with_panel(recipe, left.id, width=both * share)
    return with_panel(recipe, right.id, width=both * (1 - share))


def with_height(recipe: Recipe, number: int, height_mm: float) -> Recipe:
    rows = list(recipe.rows)
    rows[number] = rows[number].changed(height_mm=height_mm)
    return _with_rows(recipe, rows)
