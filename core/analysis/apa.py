"""Numbers and statistics, written in APA style."""

import re

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.stats import Estimate, Test
from puzzlebox.models.base.units import count_text


def decimal(value: float, places: int = 2) -> str:
    """Without the leading zero, as APA writes what cannot exceed 1."""
    text = f"{round(value, places) + 0:.{places}f}".replace("-", "−")
    return text.replace("0.", ".", 1) if abs(round(value, places)) < 1 else text


def p_text(p: float, adjusted: bool = False) -> str:
    if p < 0.001:
        text = "p < .001"
    elif p > 0.999:
        text = "p > .999"
    else:
        text = f"p = {decimal(p, 3)}"
    return f"Holm-adjusted {text}" if adjusted else text


def bare_p(p: float) -> str:
    """For a column that is headed p."""
    return p_text(p).removeprefix("p ").removeprefix("= ")


def signed(value: float, places: int = 2) -> str:
    """With its leading zero, for what can exceed 1."""
    return f"{round(value, places) + 0:,.{places}f}".replace("-", "−")


def unbroken(text: str) -> str:
    """With no-break spaces inside statistics, such as p = .443 and CI [.41, .59]."""
    return re.sub(
        r"(F\(\S+ )?\S+ [=<>] (?=\S)|CI \[\S+ ", lambda match: match[0].replace(" ", "\xa0"), text
    )


def estimate_text(estimate: Estimate) -> str:
    interval = estimate.interval
    between = f"95% CI [{decimal(interval[0])}, {decimal(interval[1])}], " if interval else ""
    return f"{decimal(estimate.mean)}, {between}n = {count_text(estimate.n, estimate.unit)}"


def test_text(test: Test) -> str:
    if test.p is None:
        return ""
    name = f"{test.method} test"
    if test.t is not None and test.method in ("t", "Welch's t"):
        name = f"{test.method}({test.df}) = {signed(test.t)}"
    text = f"{name}, {p_text(test.p, test.adjusted)}"
    if test.verdict == "equivalent" and test.p_equivalent is not None:
        text += f"; within ±{decimal(stats.MARGIN)}, {p_text(test.p_equivalent)}"
    return text


def cell_text(value: object) -> str:
    """As a table shows it, on screen and in print."""
    if value is None:
        return ""
    return decimal(value) if isinstance(value, float) else str(value)
