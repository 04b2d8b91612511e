"""Brackets between means, from the same model and contrasts as the Results tab shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from puzzlebox.core.analysis.apa import p_text
from puzzlebox.core.analysis.explore import model
from puzzlebox.core.analysis.explore.contrasts import between_means
from puzzlebox.core.analysis.stats import ALPHA
from puzzlebox.core.charts.built_chart import mean_id
from puzzlebox.core.charts.levels import factor_levels
from puzzlebox.core.publish.figures.contents import ChartContent
from puzzlebox.models.base.progress import OnProgress, ignore_progress

STARS = {0.001: "***", 0.01: "**", ALPHA: "*"}
MEANINGS = {
    "*": "* p < .05",
    "**": "** p < .01",
    "***": "*** p < .001",
    "ns": "ns, not significant",
}


@dataclass(frozen=True)
class Bracket:
    means: tuple[str, str]  # their ids, sorted
    name: str
    where: str  # the levels of the other factors
    p: float  # with Holm's correction
    kind: model.Kind

    def text(self, as_p_value: bool) -> str:
        stars = next((stars for limit, stars in STARS.items() if self.p < limit), "ns")
        return p_text(self.p) if as_p_value else stars


def on_offer(
    content: ChartContent, on_progress: OnProgress = ignore_progress, apart: bool = False
) -> list[Bracket]:
    """Between means that are in one plot. `apart` leaves a slow fit to another process."""
    if "brackets" not in content.memory:
        content.memory["brackets"] = _tested(content, on_progress, apart)
    return cast(list[Bracket], content.memory["brackets"])


def _tested(content: ChartContent, on_progress: OnProgress, apart: bool) -> list[Bracket]:
    if not (data := content.dataset):
        return []
    fitted = model.fit(data, on_progress, apart)
    levels = [factor_levels(data, factor) for factor in data.factors]
    plots = {mean.id: n for n, panel in enumerate(content.chart.panels) for mean in panel.means}
    found = []
    for contrast in between_means(fitted):
        first, second = sorted(mean_id(levels, key) for key in contrast.means)
        if plots[first] == plots[second] and not contrast.is_open:
            means = first, second
            found.append(
                Bracket(means, contrast.name, contrast.within, contrast.p_holm, fitted.kind)
            )
    return found


def note(brackets: Sequence[Bracket], as_p_values: bool) -> str:
    if not brackets:
        return ""
    text = (
        f"Brackets are contrasts from {model.NAMES[brackets[0].kind]}, with Holm's correction for all of "
        "that factor's contrasts"
    )
    if as_p_values:
        return f"{text}."
    drawn = {bracket.text(as_p_value=False) for bracket in brackets}
    return f"{text} ({'; '.join(meaning for sign, meaning in MEANINGS.items() if sign in drawn)})."
