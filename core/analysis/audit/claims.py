"""What the audit allows to be claimed."""

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.audit.verdicts import FEWEST_SESSIONS, Explanation, audit
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.summary import baseline_test
from puzzlebox.core.analysis.wording import cell_name, withheld_sentence
from puzzlebox.core.trials.formats import FormatKind

RULED_OUT = (
    "“Ruled out” means only that a shortcut does not explain the choices. It is no evidence of "
    "reasoning."
)


def named(cell: Cell, verdict: Explanation) -> str:
    return "; ".join(found.title.lower() for found in audit(cell) if found.verdict == verdict)


def claim(cell: Cell) -> str:
    """What may be said of the subject."""
    measure = cell.measure
    if cell.is_withheld(measure):
        return withheld_sentence(cell, measure)
    if not (cell.description.shortcuts and measure.is_accuracy):
        advice = "; rate the reasoning on the Review page" if cell.has(FormatKind.GRID) else ""
        if cell.has(FormatKind.CHOICE) and not measure.is_accuracy:
            advice = (
                ". No shortcut is tested, since that needs a main test of right and wrong answers"
            )
        return f"Scores show behaviour only, and not how it came about{advice}."
    test = baseline_test(cell, measure, cell.sample(measure))
    if test is stats.WITHHELD:
        return withheld_sentence(cell, measure)
    if measure.baseline is None:
        return f"Accuracy {measure.when} was not tested against chance, so no ability is claimed."
    if test is None or test.verdict != "above":
        return (
            f"Accuracy {measure.when} was not shown to be above chance, so there is no "
            "evidence of the ability, whichever shortcuts are ruled out."
        )
    text = f"Accuracy {measure.when} was above chance"
    if consistent := named(cell, Explanation.CONSISTENT):
        text += f", but the choices are consistent with: {consistent}"
    if open_ones := named(cell, Explanation.CANNOT_TELL):
        text += f"; these trials cannot tell it from: {open_ones}"
    if consistent or open_ones:
        return f"{text}. No more may be claimed than that."
    return (
        f"{text}, and no shortcut tested explains it. The ability may be called functional; its "
        "mechanism is not shown."
    )


def audit_sentence(cell: Cell) -> str:
    sentences = [claim(cell)]
    consistent = named(cell, Explanation.CONSISTENT)
    if consistent not in sentences[0]:
        sentences.append(f"Its choices are consistent with: {consistent}.")
    if cell.trials["session"].nunique() - len(cell.left_out) < FEWEST_SESSIONS:
        sentences.append(f"Ruling a shortcut out takes at least {FEWEST_SESSIONS} sessions.")
    return f"{cell_name(cell)}: {' '.join(sentences)}"
