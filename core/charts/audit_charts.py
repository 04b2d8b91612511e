"""The audit as a matrix and as a table, and the page of the five principles."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from puzzlebox.core.analysis.apa import decimal, p_text
from puzzlebox.core.analysis.audit.claims import RULED_OUT
from puzzlebox.core.analysis.audit.principles import by_run, findings
from puzzlebox.core.analysis.audit.verdicts import (
    MOST_SESSIONS,
    VERDICT_NAMES,
    Explanation,
    Finding,
    audit,
)
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.naming import subject_names
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.axes import heat_axes
from puzzlebox.core.charts.plotting import MOST_PANELS, by_condition, n_text
from puzzlebox.core.strategies.shortcuts import SHORTCUTS

LOOKS = {  # a verdict -> its place on the scale of colours, its cell's text, and what that means
    Explanation.CONSISTENT: (0.0, "Could explain", "Could explain the choices"),
    Explanation.CANNOT_TELL: (None, "Cannot tell", "These trials cannot tell"),
    Explanation.RULED_OUT: (1.0, "Ruled out", "Ruled out"),
    Explanation.WITHHELD: (None, "Withheld", "Verdict withheld"),
}
NO_TEST = "There are too few sessions, or too few trials on which the shortcut fails."
NO_MATCH = "The subject does not score as the shortcut does, but may follow it some of the time."
HEADINGS = (
    "Subject", "Shortcut", "Verdict", "Chose alike", "Trials it gets wrong", "Trials it must guess",
    "Subject's accuracy on those", "Sessions", "Test",
)  # fmt: skip
RELEASED_HEADINGS = (  # of the matrix's values as a table, which scripts may read
    "Subject", "Shortcut", "Verdict", "Agreement", "Its errors", "Its guesses", "Subject on those",
    "n", "Test",
)  # fmt: skip


def _records(cells: Sequence[Cell], headings: Sequence[str]) -> list[dict[str, Any]]:
    return [
        dict(
            zip(
                headings,
                (
                    cell_name(cell),
                    found.title,
                    VERDICT_NAMES[found.verdict],
                    found.agreement,
                    found.conflicts,
                    found.guesses,
                    found.accuracy,
                    found.sessions,
                    None if found.p is None else p_text(found.p),
                ),
                strict=True,
            )
        )
        for cell in cells
        for found in audit(cell)
    ]


def _target(cell: Cell, found: Finding, x: int, y: int) -> c.Target:
    lines = [
        f"{cell_name(cell)}: {LOOKS[found.verdict][2].lower()}",
        f"{found.title}. {SHORTCUTS[found.strategy].about}",
    ]
    if found.verdict is Explanation.CANNOT_TELL:
        lines.append(NO_TEST if found.p is None else NO_MATCH)
    if found.agreement is not None:
        lines.append(f"The subject chose as it does on {found.agreement:.0%} of trials.")
    if found.accuracy is not None:
        lines.append(
            f"Where it is wrong or must guess, the subject scored {decimal(found.accuracy)}."
        )
    where = {**cell.description.audited, "condition": cell.condition}
    return c.Target(x, y, "\n".join(lines), [(cell.run.id, where)])


def matrix(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """A panel for each condition, with a row for each shortcut and a column for each subject."""
    titles = {found.strategy: found.title for cell in cells for found in audit(cell)}
    names = [name for name in SHORTCUTS if name in titles]
    groups = by_condition(cells)
    subjects = subject_names(cell.run for cell in cells)
    if len(set(subjects.values())) == 1:  # then its conditions are the columns
        groups = {next(iter(subjects.values())): list(cells)}
    panels = []
    for title, group in islice(groups.items(), MOST_PANELS):
        values: list[list[float | None]] = [[None] * len(group) for _ in names]
        texts = [[""] * len(group) for _ in names]
        targets = []
        for x, cell in enumerate(group):
            for found in audit(cell):
                y = names.index(found.strategy)
                values[y][x], texts[y][x], _ = LOOKS[found.verdict]
                targets.append(_target(cell, found, x, y))
        is_alone = len(set(subjects.values())) == 1
        columns = [cell.title if is_alone else subjects[cell.run.id] for cell in group]
        axes = heat_axes("", columns, "", [titles[name] for name in names])
        panels.append(c.Panel(title, *axes, [c.Heat(values, texts)], targets))
    present = {found.verdict for cell in cells for found in audit(cell)}
    keys = [
        c.Key(meaning, c.Appearance(c.heat_colour(value)), c.Heat, heat=value)
        for verdict, (value, _, meaning) in LOOKS.items()
        if verdict in present
    ]
    caption = f"Could a simple shortcut explain the subject's choices? {RULED_OUT}"
    counts = {
        min(cell.trials["session"].nunique() - len(cell.left_out), MOST_SESSIONS) for cell in cells
    }
    note = f"n = {n_text('session', counts)}."
    if len(groups) > MOST_PANELS:
        note += f" Only the first {MOST_PANELS} of {len(groups)} conditions are drawn."
    return c.Chart("Audit", panels, 1, keys, note, caption, _records(cells, RELEASED_HEADINGS))


def numbers(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    caption = (
        "A shortcut is ruled out if the subject gets right what the shortcut gets wrong or must "
        "guess, or is below chance where the shortcut is right. “Chose alike” counts only the trials "
        f"on which the shortcut makes a choice, so it can be high all the same. {RULED_OUT}"
    )
    note = (
        f"Up to the first {MOST_SESSIONS} sessions are used. p is from a one-sided t test, with "
        "Holm's correction."
    )
    meanings = {VERDICT_NAMES[verdict]: meaning for verdict, (*_, meaning) in LOOKS.items()}
    owners = (cell for cell in cells for _ in audit(cell))
    rows = [
        {"Subject": "", "Condition": cell.title or cell.condition}
        | record
        | {"Subject": cell.subject, "Verdict": meanings[record["Verdict"]]}
        for cell, record in zip(owners, _records(cells, HEADINGS), strict=True)
    ]
    return c.Chart("Audit", [], caption=caption, note=note, data=rows)


def page(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    return c.Chart(
        "Five principles",
        [],
        caption=f"Each run under the five principles of Rane et al. {RULED_OUT}",
    )


def lines(cells: Sequence[Cell]) -> list[str]:
    """Lines that start with # or ## are headings."""
    written = []
    for group in by_run(cells):
        written.append(f"# {group[0].run.label}, {group[0].run.experiment}")
        for heading, texts in findings(group).items():
            written += [f"## {heading}", *(f" {text}" for text in texts)]
    return written
