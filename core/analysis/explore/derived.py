"""Variables that are worked out from the recorded trials when a chart asks for them."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.scoring import FALSE_ALARM, HIT, MISS, REJECTION
from puzzlebox.core.project.packed import CHANCE_LEVEL, FORMAT, ROLES
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.variables import Role, Variable, VariableKind

STAY = Variable("_stay", "Stay", VariableKind.YES_NO, role=Role.MEASURE)
DETECTION = Variable("_detection", "Detection", VariableKind.NUMBER, role=Role.MEASURE)
AFTER_REWARD = Variable(
    "after_reward",
    "Last choice rewarded",
    VariableKind.YES_NO,
    "Whether the last trial with the same options was rewarded.",
)
OPTION_COUNT = Variable("option_count", "Number of options", VariableKind.NUMBER)
OFFERS = "_offers "  # and a role: whether that is among the options
FACTORS = (AFTER_REWARD, OPTION_COUNT)


def _orders(cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's place among the distinct lists of options, and those lists."""
    return pd.factorize(cell.having([ROLES]).trials[ROLES].to_numpy(), use_na_sentinel=False)


def _last_time(cell: Cell, values: "pd.Series[Any]") -> "pd.Series[Any]":
    """On the last trial with the same options that the subject can still see."""
    trials = cell.trials
    codes, orders = _orders(cell)
    sets: dict[frozenset[str], int] = {}
    offered = np.array([sets.setdefault(frozenset(roles), len(sets)) for roles in orders])[codes]
    groups = pd.factorize(trials["session"].to_numpy(np.int64) * len(sets) + offered)[0]
    is_seen = trials["in_history"].fillna(False).astype(bool) & (trials[CHANCE_LEVEL] < 1)
    return values.where(is_seen).groupby(groups).shift().groupby(groups).ffill()


def _chosen(cell: Cell) -> "pd.Series[Any]":
    """A number for each role. Between two options the side tells, which saves reading a column."""
    codes, orders = _orders(cell)
    if any(len(roles) != 2 for roles in orders):
        chosen = cell.having(["chosen_role"]).trials["chosen_role"]
        return pd.Series(pd.factorize(chosen)[0], chosen.index).where(chosen.notna())
    numbers = pd.factorize(np.array(list(orders), object).ravel())[0].reshape(-1, 2)
    first = cell.trials["chose_first"]
    sides = 1 - first.fillna(False).to_numpy(int)
    return pd.Series(numbers[codes, sides], first.index).where(first.notna())


def _stay(cell: Cell) -> "pd.Series[Any]":
    codes = _chosen(cell)
    last = _last_time(cell, codes)
    return (codes == last).astype("boolean").where(codes.notna() & last.notna())


def _after_reward(cell: Cell) -> "pd.Series[Any]":
    trials = cell.trials
    rewarded = trials["reinforced"].astype(float)
    if "trial_in_session" in trials:  # a later step of the trial may bring its reward
        keys = [trials["session"], trials["trial_in_session"]]
        rewarded = rewarded.fillna(rewarded.groupby(keys).transform("max"))
    # A trial with no outcome must not pass on an earlier one's.
    last = _last_time(cell, rewarded.fillna(-1).where(trials["chose_first"].notna()))
    return last.where(last >= 0).astype("boolean")


def _option_count(cell: Cell) -> "pd.Series[Any]":
    counts = (1 / cell.trials[CHANCE_LEVEL]).round()
    return counts.where(cell.trials[FORMAT] == FormatKind.CHOICE).astype("Int64")


def _offers(cell: Cell, role: str) -> "pd.Series[Any]":
    offered = cell.having([ROLES]).trials[ROLES]
    having = {roles for roles in set(offered) if role in (roles or ())}
    return pd.Series([roles in having for roles in offered], offered.index)


def _of_two_options(cell: Cell) -> "pd.Series[bool]":
    return (cell.trials[CHANCE_LEVEL] == 1 / 2) & cell.trials["correct"].notna()


def yes_role(cell: Cell) -> str | None:
    """One of the two answers, if every scored choice of two is between the same two."""
    offered = cell.having([ROLES]).trials[ROLES][_of_two_options(cell)]
    sets = {frozenset(roles or ()) for roles in set(offered)}
    return min(sets.pop()) if len(sets) == 1 else None


def _detection(cell: Cell) -> "pd.Series[Any]":
    """The signal is that one answer is right, or else that the first option is."""
    trials = cell.having(["chosen_role"]).trials if (role := yes_role(cell)) else cell.trials
    said = trials["chosen_role"].eq(role) if role else trials["chose_first"].fillna(False)
    yes, right = said.to_numpy(bool), trials["correct"].fillna(False).to_numpy(bool)
    kinds = np.select([yes & right, yes, right], [HIT, FALSE_ALARM, REJECTION], MISS)
    return pd.Series(kinds, trials.index).where(_of_two_options(cell))


WORKED_OUT: dict[str, Callable[[Cell], "pd.Series[Any]"]] = {
    STAY.name: _stay,
    DETECTION.name: _detection,
    AFTER_REWARD.name: _after_reward,
    OPTION_COUNT.name: _option_count,
}


def with_columns(cell: Cell, names: Collection[str]) -> Cell:
    """With any of these that can be read or worked out. A lab's own column of that name comes first."""
    missing = [name for name in names if name not in cell.trials]
    derived = {name: WORKED_OUT[name](cell) for name in missing if name in WORKED_OUT}
    derived |= {
        name: _offers(cell, name.removeprefix(OFFERS))
        for name in missing
        if name.startswith(OFFERS)
    }
    cell = cell.having([*missing, ROLES] if "chosen_role" in names else missing)
    return replace(cell, trials=cell.trials.assign(**derived)) if derived else cell
