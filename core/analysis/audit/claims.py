"""What the audit allows to be claimed."""

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.audit.verdicts import FEWEST_SESSIONS, audit
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.wording import (
    cell_name,
)

RULED_OUT = (
    "“Ruled out” means only that a shortcut does not explain the choices. It is no evidence of "
    "reasoning."
)


def named(cell: Cell, verdict: str) -> str:
    return "; ".join(found.title.lower() for found in audit(cell) if found.verdict == verdict)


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
    if consistent := named(cell, "consistent"):
        text += f", but the choices are consistent with: {consistent}"
    if open_ones := named(cell, "cannot_tell"):
        text += f"; this design cannot tell it from: {open_ones}"
    if consistent or open_ones:
        return f"{text}. No more may be claimed than that."
    return (
        f"{text}, and no shortcut tested explains it. The ability may be called functional; its "
        "mechanism is not shown."
    )


def audit_sentence(cell: Cell) -> str:
    said, consistent = claim(cell), named(cell, "consistent")
    more = f" Its choices are consistent with: {consistent}." * (consistent not in said)
    if len(cell.scores(cell.measure)) < FEWEST_SESSIONS:
        more += f" Ruling a shortcut out takes at least {FEWEST_SESSIONS} sessions."
    return f"{cell_name(cell)}: {said}{more}"
