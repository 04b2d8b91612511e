"""The audit and the fits as tables, charts and sentences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

import pandas as pd

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.plotting import Canvas, category_axis, proportion_axis
from puzzlebox.core.analysis.series_charts import by_distance
from puzzlebox.core.analysis.tables import compare
from puzzlebox.core.analysis.wording import (
    CHANCE,
    cautions,
    cell_name,
    decimal,
    p_text,
)
from puzzlebox.core.arc.failures import FAILURES
from puzzlebox.core.audit import fitting
from puzzlebox.core.audit.verdicts import MOST_SESSIONS, VERDICT_NAMES, audit
from puzzlebox.core.figures import chart as c
from puzzlebox.core.paradigms.series import ALL_PAIRS
from puzzlebox.models.units import count_text, some_text

RULED_OUT = (
    "“Ruled out” means only that a shortcut does not explain the choices. It is no evidence of "
    "reasoning."
)
DRAWN = 3


def audit_table(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = [
        {
            "Subject": cell_name(cell),
            "Shortcut": found.title,
            "Verdict": VERDICT_NAMES[found.verdict],
            "Follows it": found.agreement,
            "Wrong on": found.conflicts,
            "Guesses on": found.guesses,
            "Subject there": found.accuracy,
            "n": found.sessions,
            "Test": None if found.p is None else p_text(found.p),
        }
        for cell in cells
        for found in audit(cell)
    ]
    caption = (
        "“Follows it” is agreement where the shortcut chooses. The verdict is from the trials "
        f"that it is wrong on or guesses on, and the subject's accuracy there. {RULED_OUT}"
    )
    note = f"n counts sessions, up to the first {MOST_SESSIONS}; p has Holm's correction."
    return c.Chart("Audit", [], caption=caption, note=note, data=rows)


def _named(cell: Cell, verdict: str) -> str:
    return ", ".join(found.title.lower() for found in audit(cell) if found.verdict == verdict)


def claim(cell: Cell) -> str:
    """What may be said of the subject."""
    measure = cell.measure
    if not cell.kind.shortcuts:
        return (
            "Scores show behaviour only, and not how it came about; rate the "
            "reasoning on the Review page."
        )
    if stats.compare_with(cell.scores(measure), cell.chance).verdict != "above":
        return (
            f"Accuracy {measure.when} was not shown to be above chance, so there is no "
            "evidence of the ability, whichever shortcuts are ruled out."
        )
    text = f"Accuracy {measure.when} was above chance"
    if consistent := _named(cell, "consistent"):
        text += f", but the choices are consistent with: {consistent}"
    if open_ones := _named(cell, "cannot_tell"):
        text += f"; this design cannot tell it from: {open_ones}"
    if consistent or open_ones:
        return f"{text}. No more may be claimed than that."
    return (
        f"{text}, and no shortcut tested explains it. The ability may be called functional; its "
        "mechanism is not shown."
    )


def audit_sentence(cell: Cell) -> str:
    said, consistent = claim(cell), _named(cell, "consistent")
    more = f" Its choices are consistent with: {consistent}." * (consistent not in said)
    return f"{cell_name(cell)}: {said}{more}"


def _robustness(group: Sequence[Cell]) -> str:
    if len(group) == 1:
        return (
            "Only one condition was run, so robustness to other stimuli and wordings is untested."
        )
    means = {cell.condition: s.mean() for cell in group if len(s := cell.scores(cell.measure))}
    if not means:
        return "No condition has answered trials yet."
    low, high = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    if means[low] == means[high]:
        return f"The main score was {decimal(means[low])} in every condition."
    differing = sum(one.test.verdict != "inconclusive" for one in compare(group))
    return (
        f"Over {len(group)} conditions the main score ran from {decimal(means[low])} ({low}) to "
        f"{decimal(means[high])} ({high}); {count_text(differing, 'pair')} of conditions differed reliably."
    )


def _failure_types(cell: Cell) -> str:
    if "failure" in cell.trials:
        counts = cell.trials["failure"].value_counts()
        kinds = (f"{FAILURES[str(kind)].lower()} {n:,}" for kind, n in counts.items() if n)
        return f"Of {count_text(len(cell.trials), 'attempt')}: {', '.join(kinds)}."
    scores = [
        f"{1 - s.mean():.0%} {m.when}" for m in cell.kind.measures if len(s := cell.scores(m))
    ]
    first = cell.trials["chose_first"].mean()
    side = (
        f"; the first option was chosen on {first:.0%} of trials"
        if cell.sides_known and pd.notna(first)
        else ""
    )
    return f"Errors were {', '.join(scores)}{side}." if scores else "No trial was answered."


def principles(group: Sequence[Cell]) -> dict[str, list[str]]:
    """One run under Rane et al.'s five principles."""
    run = group[0].run

    def each(describe: Callable[[Cell], str]) -> list[str]:
        said = defaultdict(list)
        for cell in group:
            said[describe(cell)].append(cell.condition)
        if len(said) == 1:
            return ["In each condition: " * (len(group) > 1) + text for text in said]
        return [f"{'; '.join(conditions)}: {text}" for text, conditions in said.items()]

    def ruled_out(cell: Cell) -> str:
        counts = Counter(found.verdict for found in audit(cell))
        left = [
            f" {VERDICT_NAMES[v]}: {_named(cell, v)}."
            for v in ("consistent", "cannot_tell")
            if counts[v]
        ]
        return f"{counts['ruled_out']} of {counts.total()} shortcuts were ruled out.{''.join(left)}"

    varied = [run.design.kind.settings.title_of(name).lower() for name in run.design.factors]
    controls = (
        "Controls run: "
        f"{', '.join(control.name for control in run.design.controls) or 'none added'}."
    )
    return {
        "1. Controls": [
            controls + f" Crossed: {', '.join(varied)}." * bool(varied),
            *(each(ruled_out) if run.design.kind.shortcuts else ()),
        ],
        "2. Robustness": [_robustness(group)],
        "3. Failure types": each(_failure_types),
        "4. What may be claimed": each(claim),
        "5. Limits of the apparatus": each(
            lambda cell: " ".join(cautions(cell)) or "Every trial was answered."
        ),
    }


def by_run(cells: Sequence[Cell]) -> list[list[Cell]]:
    return [list(group) for _, group in groupby(cells, lambda cell: cell.run.id)]


def principles_page(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    return c.Chart(
        "Five principles",
        [],
        caption=f"Each run under the five principles of Rane et al. {RULED_OUT}",
    )


def principles_text(cells: Sequence[Cell]) -> list[str]:
    """Lines that start with # or ## are headings."""
    lines = []
    for group in by_run(cells):
        lines.append(f"# {group[0].run.label}, {group[0].run.experiment}")
        for heading, texts in principles(group).items():
            lines += [f"## {heading}", *(f" {text}" for text in texts)]
    return lines


def fit_table(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = [
        {
            "Subject": cell_name(cell),
            "Learner": one.title,
            "Fit": "Worse" if not one.as_good else "As good" if place else "Best",
            "All trials": f"{one.held_out.mean():.3f}",
            "Training": one.training and f"{one.training:.3f}",
            "Probes": one.probes and f"{one.probes:.3f}",
            "Settings": ", ".join(f"{name} {value:.2g}" for name, value in one.settings.items()),
        }
        for cell in cells
        for place, one in enumerate(fitting.fits(cell))
    ]
    caption = (
        "Log-likelihood per choice in held-out sessions. Nearer zero is better, and guessing "
        "scores −0.693."
    )
    return c.Chart(
        "Learner fits",
        [],
        caption=caption,
        note=f"Up to the first {fitting.MOST_SESSIONS} sessions are used.",
        data=rows,
    )


def fit_chart(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas, data = Canvas(cells), c.Look("#BBBBBB", 2)
    keys = {"": c.Key("The subject", data)}
    for cell in cells:
        scores, probes = cell.split("pair", ALL_PAIRS.where), cell.where(ALL_PAIRS.where)
        pairs = sorted(scores, key=by_distance)
        for x, pair in enumerate(pairs):
            estimate = canvas.value(cell, x, pair, scores[pair], {**ALL_PAIRS.where, "pair": pair})
            canvas.add(c.Bars([x], [estimate.mean], 0.7, data))
            if estimate.interval:
                canvas.add(c.Intervals([x], [estimate.interval[0]], [estimate.interval[1]]))
        for one in fitting.fits(cell)[:DRAWN] if pairs else ():
            look = c.Look(c.subject_colour(len(keys) - 1), len(keys) - 1 + len(keys) // 9)
            key = keys.setdefault(one.strategy, c.Key(one.title, look, c.Line))
            predicted = (
                probes["id"]
                .map(one.predictions)
                .groupby(probes["pair"], observed=True)
                .mean()
                .dropna()
            )
            shown = [pair for pair in pairs if pair in predicted]
            canvas.add(
                c.Line(
                    [pairs.index(pair) for pair in shown], list(predicted[shown]), key.look, True
                )
            )
        canvas.add(c.Rule(CHANCE))
        canvas.finish_panel(cell_name(cell), category_axis("Probe pair", pairs), proportion_axis())
    caption = (
        f"Probe accuracy, with the predictions of the {DRAWN} learners that best fit the "
        "subject's choices."
    )
    return canvas.chart(
        "Learners",
        caption,
        "Bars are means with 95% CIs.",
        list(keys.values()),
        1 + (len(cells) > 3),
    )


def fit_sentence(cell: Cell) -> str:
    if not (found := fitting.fits(cell)):
        return f"{cell_name(cell)}: fitting needs at least three sessions."
    rivals = [one.title for one in found[1:] if one.as_good]
    ending = (
        f"but it cannot be told apart from {some_text(rivals, 6)}"
        if rivals
        else "and every other learner fits reliably worse"
    )
    return (
        f"{cell_name(cell)}: {found[0].title} fits best, {ending}. A good fit describes the "
        "choices, and does not show the mechanism."
    )
