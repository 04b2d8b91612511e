"""What an art editor would send back: text that overlaps, is clipped or is too small, and the like."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from puzzlebox.core.publish.figures import arranging
from puzzlebox.core.publish.figures.compose import Composition
from puzzlebox.core.publish.figures.contents import Missing
from puzzlebox.core.publish.figures.page.layout import lay_out
from puzzlebox.core.publish.figures.page.scene import PAGE, Box, Point, Scene, Text, Thing
from puzzlebox.core.publish.figures.page.typeface import can_print
from puzzlebox.core.publish.figures.plots import Plot
from puzzlebox.core.publish.figures.recipe import Recipe, Row, Scale
from puzzlebox.models.base.units import count_text, some_text

SMALLEST_PLOT = 10.0
LEAST_PITCH = 0.75  # for a bar, or a point with its error bar
SLACK = 0.3  # by which text may pass the edge of its room
ADVICE = "Shorten the names, show less, or give it more room."


@dataclass(frozen=True)
class Remedy:
    text: str
    recipe: Recipe


@dataclass(frozen=True)
class Problem:
    text: str
    thing: Thing
    is_of_room: bool = False  # whether more room, or smaller text, may mend it
    remedy: Remedy | None = None

    @property
    def with_remedy(self) -> str:
        if self.remedy:
            return f"{self.text} Remedy: {self.remedy.text[0].lower()}{self.remedy.text[1:]}."
        return f"{self.text} {ADVICE}" if self.is_of_room else self.text


def _overlap(one: Sequence[Point], other: Sequence[Point]) -> bool:
    """Of two rectangles at any angle: no side of either parts them."""
    a, b = np.array(one), np.array(other)
    for side in (a[1] - a[0], a[2] - a[1], b[1] - b[0], b[2] - b[1]):
        along_a, along_b = (points @ side / (np.linalg.norm(side) or 1) for points in (a, b))
        if min(along_a.max() - along_b.min(), along_b.max() - along_a.min()) < 0.05:
            return False
    return True


def _overlapping(texts: Sequence[Text]) -> Iterator[tuple[Text, Text]]:
    boxed = sorted(((Box.around(text.outline), text) for text in texts), key=lambda one: one[0].top)
    for number, (box, text) in enumerate(boxed):
        for other_box, other in boxed[number + 1 :]:
            if other_box.top >= box.bottom:
                break
            if box.meets(other_box) and _overlap(text.outline, other.outline):
                yield text, other


def _quoted(text: Text) -> str:
    return f"“{text.text if len(text.text) < 50 else text.text[:48] + '…'}”"


def _sentence(composition: Composition, thing: Thing, text: str) -> str:
    part = composition.parts.get(thing.panel)
    if part and part.letters:
        return f"In {part.name}, {text}."
    return f"{text[0].upper()}{text[1:]}."


def _of_text(composition: Composition, scene: Scene) -> Iterator[Problem]:
    texts = [shape for shape in scene.shapes if isinstance(shape, Text)]
    page = Box(0, 0, scene.width, scene.height)
    found: dict[tuple[int, str], list[tuple[Thing, str]]] = {}
    for one, other in _overlapping(texts):
        entry = one.thing, f"{_quoted(one)} overlaps {_quoted(other)}"
        found.setdefault((one.thing.panel, "overlap"), []).append(entry)
    for text in texts:
        if not all(page.grown(0.01).has(*corner) for corner in text.outline):
            fault = "is clipped by the edge of the page"
        elif text.room and not all(text.room.grown(SLACK).has(*corner) for corner in text.outline):
            fault = "runs out of its room"
        else:
            continue
        found.setdefault((text.thing.panel, "clipped"), []).append(
            (text.thing, f"{_quoted(text)} {fault}")
        )
    for (thing, first), *others in found.values():
        more = f", with {count_text(len(others), 'more fault')} like it" if others else ""
        yield Problem(_sentence(composition, thing, first + more), thing, is_of_room=True)
    used = {character for text in texts for character in text.text if not character.isspace()}
    if missing := sorted(one for one in used if not can_print(one, scene.face.fonts)):
        yield Problem(
            f"No installed font has {some_text(missing, 8, ' ')}, so boxes are printed there.", PAGE
        )


def _of_room(composition: Composition, scene: Scene) -> Iterator[Problem]:
    journal = composition.recipe.style.journal
    if scene.height > journal["max_height_mm"] + 0.05:
        most = f"{journal['title']} allows {journal['max_height_mm']:g}"
        text = f"The figure is {scene.height:.0f} mm tall, and {most}."
        yield Problem(text, PAGE, is_of_room=True)
    for panel, (plot, *_) in scene.plots.items():
        if min(plot.width, plot.height) < SMALLEST_PLOT:
            thing = Thing("panel", panel)
            text = f"a plot is only {plot.width:.0f} × {plot.height:.0f} mm"
            yield Problem(_sentence(composition, thing, text), thing, is_of_room=True)
        elif (pitch := scene.pitches.get(panel, LEAST_PITCH)) < LEAST_PITCH:
            thing, text = Thing("panel", panel), f"each bar or point has only {pitch:.1f} mm"
            yield Problem(_sentence(composition, thing, text), thing, is_of_room=True)
    for text, thing in dict.fromkeys(scene.remarks):
        remedy = None
        if thing.kind == "legend":
            marking = composition.parts[thing.panel].panel.marking.changed(legend="top")
            remedy = Remedy(
                "Put it above the panel",
                arranging.with_panel(composition.recipe, thing.panel, marking=marking),
            )
        yield Problem(_sentence(composition, thing, text), thing, remedy=remedy)


def _of_data(composition: Composition) -> Iterator[Problem]:
    """Edits that would mislead."""
    recipe = composition.recipe
    for part in composition.parts.values():
        panel = part.panel
        if part.lost_brackets and part.chart:
            thing, kept = (
                Thing("brackets", panel.id),
                [bracket.means for bracket in part.chart.brackets],
            )
            text = f"{count_text(part.lost_brackets, 'bracket')} can no longer be tested or drawn"
            remedy = Remedy("Forget them", arranging.with_panel(recipe, panel.id, brackets=kept))
            yield Problem(_sentence(composition, thing, text), thing, remedy=remedy)
        typed = [slot for slot in panel.texts if slot.startswith("caption ")]
        if typed and part.caption_slot not in typed and not isinstance(part.content, Missing):
            thing = Thing("text", panel.id, part.caption_slot)
            text = "your wording of the caption was for other data, and is not used"
            texts = {slot: own for slot, own in panel.texts.items() if slot not in typed}
            texts[part.caption_slot] = panel.texts[typed[-1]]
            remedy = Remedy(
                "Use it all the same", arranging.with_panel(recipe, panel.id, texts=texts)
            )
            yield Problem(_sentence(composition, thing, text), thing, remedy=remedy)
        for name in ("x", "y"):
            thing = Thing("x" if name == "x" else "y", panel.id)
            owner = recipe.panel(getattr(panel, name).same_as) or panel
            scale: Scale = getattr(owner, name)
            if part.chart and _cuts_off(part.chart.plots, name, scale):
                whole = arranging.with_panel(recipe, owner.id, **{name: Scale()})
                text = _sentence(
                    composition, thing, f"the limits of the {name} axis cut off some of the data"
                )
                yield Problem(text, thing, remedy=Remedy("Let the data set the limits", whole))


def _reach(plot: Plot, name: str) -> tuple[float, float] | None:
    """The least and the most that its data go along the x or the y axis."""
    if name == "y":
        return plot.reach()
    places = [one.mean.place for one in plot.means]
    return (min(places), max(places)) if places else None


def _cuts_off(plots: Sequence[Plot], name: str, scale: Scale) -> bool:
    if scale.low is None and scale.high is None:
        return False
    for plot in plots:
        reach = _reach(plot, name)
        low, high = getattr(plot, name).limits
        if (
            reach
            and not getattr(plot, name).levels
            and (reach[0] < low - 1e-9 or reach[1] > high + 1e-9)
        ):
            return True
    return False


def _found(composition: Composition, scene: Scene) -> list[Problem]:
    return [*_of_text(composition, scene), *_of_room(composition, scene)]


def _ways_to_make_room(recipe: Recipe, scene: Scene) -> Iterator[Remedy]:
    """The mildest first."""
    style, journal = recipe.style, recipe.style.journal

    def restyled(**changes: Any) -> Recipe:
        return recipe.changed(style=style.changed(**changes))

    if style.height_mm or any(row.height_mm for row in recipe.rows):
        rows = [row.changed(height_mm=0) for row in recipe.rows]
        yield Remedy("Let the heights be automatic", restyled(height_mm=0).changed(rows=rows))
    smaller = max(style.text_pt - 2, journal["least_pt"])
    for points in np.arange(style.text_pt - 1, smaller - 0.01, -1).tolist():
        yield Remedy(f"Set the text in {points:g} pt", restyled(font_pt=points))
    if len(recipe.rows) < len(recipe.panels):
        rows = [Row(panels=(panel,)) for panel in recipe.panels]
        yield Remedy("Give each panel a row of its own", recipe.changed(rows=rows))
    if scene.width < (full := journal["widths_mm"][1]):
        yield Remedy(f"Use the full width of {full:g} mm", restyled(span="page", width_mm=0))


def _room_remedy(composition: Composition, scene: Scene) -> Remedy | None:
    """The first that is seen to leave no such problem."""
    for remedy in _ways_to_make_room(composition.recipe, scene):
        changed = replace(composition, recipe=remedy.recipe)
        if not any(problem.is_of_room for problem in _found(changed, lay_out(changed))):
            return remedy
    return None


def check(composition: Composition, scene: Scene, with_remedies: bool = True) -> list[Problem]:
    """A remedy for want of room is tried before it is offered, which takes time."""
    recipe, style = composition.recipe, composition.recipe.style
    problems = [*_found(composition, scene), *_of_data(composition)]
    if with_remedies and any(problem.is_of_room for problem in problems):
        remedy = _room_remedy(composition, scene)
        problems = [replace(one, remedy=remedy) if one.is_of_room else one for one in problems]
    if style.text_pt < (least := style.journal["least_pt"]):
        journal = style.journal["title"]
        text = f"The text is {style.text_pt:g} pt, and {journal} asks for at least {least:g}."
        remedy = Remedy(
            f"Set the text in {least:g} pt", recipe.changed(style=style.changed(font_pt=least))
        )
        problems.append(Problem(text, PAGE, remedy=remedy))
    return problems
