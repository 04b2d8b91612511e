"""The audit as a table, and the page of the five principles."""

from collections.abc import Sequence

from puzzlebox.core.analysis.audit.claims import RULED_OUT
from puzzlebox.core.analysis.audit.principles import by_run, findings
from puzzlebox.core.analysis.audit.verdicts import (
    MOST_SESSIONS,
    VERDICT_NAMES,
    audit,
)
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.wording import (
    cell_name,
    p_text,
)
from puzzlebox.core.charts import chart as c


def audit_table(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = [
        {
            "Subject": cell_name(cell),
            "Shortcut": found.title,
            "Verdict": VERDICT_NAMES[found.verdict],
            "Agreement": found.agreement,
            "Its errors": found.conflicts,
            "Its guesses": found.guesses,
            "Subject on those": found.accuracy,
            "n": found.sessions,
            "Test": None if found.p is None else p_text(found.p),
        }
        for cell in cells
        for found in audit(cell)
    ]
    caption = (
        "Agreement is how often the subject chose as the shortcut does. The verdict is from the "
        f"subject's accuracy on the trials where the shortcut errs or guesses. {RULED_OUT}"
    )
    note = (
        f"n counts sessions, up to the first {MOST_SESSIONS}. p is from a one-sided t test that "
        "the subject beats the shortcut there, with Holm's correction."
    )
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
