"""Fit the learners to a subject's own choices, and compare them on sessions held out.

Settings are shared across sessions and chosen by likelihood from a quasi-random search, together
with a lapse rate and the side that lapses favour. Each session is scored with the settings that
best fit all the others.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import product
from typing import cast

import numpy as np

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.audit.replay import Seen, sessions_of
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.paradigms.base import PROBES
from puzzlebox.core.paradigms.training import SIDES as SIDE_RULES
from puzzlebox.core.strategies.learners import LEARNERS
from puzzlebox.core.strategies.memory import Memory
from puzzlebox.core.strategies.observer import Follower
from puzzlebox.core.strategies.shortcuts import SHORTCUTS
from puzzlebox.core.strategies.subject import STRATEGIES, shortcut_chances
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress

MOST_SESSIONS = 50
BASELINES = ("random", "logical", "pair-memory", "end-anchor")
FITTED = (*BASELINES, *LEARNERS)
CANDIDATES = (1, 16, 128, 256, 512)  # by the number of settings
LAPSES = (0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1.0)
SIDES = (0.5, 0.02, 0.25, 0.75, 0.98)  # the share of lapses that go to the first option


@dataclass(frozen=True)
class Fit:
    strategy: str
    settings: dict[str, float]
    # The log-likelihood of a choice in each held-out session, over all trials and by phase.
    held_out: np.ndarray
    training: float | None
    probes: float | None
    predictions: dict[int, float]  # trial id -> the probability of being right
    as_good: bool = True  # whether it cannot be told from the best

    @property
    def title(self) -> str:
        return STRATEGIES[self.strategy].title


def candidates(strategy: str) -> dict[str, np.ndarray]:
    """The defaults, then a Sobol sequence, denser at the low end where rates differ most."""
    from scipy.stats import qmc

    declared = fields(LEARNERS[strategy]) if strategy in LEARNERS else ()
    free = [f for f in declared if f.name != "noise"]  # the lapse rate stands for that
    if not free:
        return {}
    points = qmc.Sobol(len(free), seed=0).random(CANDIDATES[len(free)]).T
    found = {}
    for one, spread in zip(free, points, strict=True):
        low, high = one.metadata["limits"]
        shaped = np.sqrt(spread) if one.name == "recall" else spread**1.5
        found[one.name] = np.append(cast(float, one.default), low + (high - low) * shaped)
    return found


def _first_chances(
    strategy: str, settings: Mapping[str, np.ndarray], session: Sequence[Seen]
) -> np.ndarray:
    """(trial, candidate) -> the probability of taking the first option."""
    width = max(map(len, settings.values()), default=1)
    chances = np.empty((len(session), width), np.float32)
    if strategy in SHORTCUTS:
        memories = Follower(Memory)
        for n, seen in enumerate(session):
            chances[n] = shortcut_chances(
                SHORTCUTS[strategy].rule, memories.observer_for(seen.request), seen.request
            )[0]
        return chances
    quiet = {f.name: 0.0 for f in fields(LEARNERS[strategy]) if f.name == "noise"}
    learners = Follower(partial(LEARNERS[strategy], **settings, **quiet))
    for n, seen in enumerate(session):
        chances[n] = learners.observer_for(seen.request).chance(*seen.request.options)
    return chances.clip(0, 1)


def fit_one(
    strategy: str, sessions: Sequence[Sequence[Seen]], probes: Collection[int], sides_known: bool
) -> Fit:
    settings = candidates(strategy)
    lapse, side = np.array(list(product(LAPSES, SIDES if sides_known else SIDES[:1])), np.float32).T
    chances = [_first_chances(strategy, settings, session) for session in sessions]
    sums = []  # session, phase, lapse and side, candidate
    for session, first in zip(sessions, chances, strict=True):
        took_first = np.array([seen.choice == seen.request.options[0] for seen in session])[:, None]
        lapsing = lapse * np.where(took_first, side, 1 - side)
        logs = np.log(
            np.where(took_first, first, 1 - first)[:, None] * (1 - lapse)[:, None]
            + lapsing[..., None]
        )
        is_probe = np.array([seen.id in probes for seen in session])
        sums.append([logs[~is_probe].sum(axis=0).ravel(), logs[is_probe].sum(axis=0).ravel()])
    table = np.array(sums, dtype=float)
    totals = table.sum(axis=1)
    held_out = table[range(len(sessions)), :, (totals.sum(axis=0) - totals).argmax(axis=1)]
    error, best = divmod(int(totals.sum(axis=0).argmax()), chances[0].shape[1])
    predictions = {}
    for session, first in zip(sessions, chances, strict=True):
        for seen, p in zip(
            session, first[:, best] * (1 - lapse[error]) + lapse[error] * side[error], strict=True
        ):
            predictions[seen.id] = float(p if seen.expected == seen.request.options[0] else 1 - p)
    probed = sum(trial_id in probes for trial_id in predictions)
    training, probing = (
        float(total / count) if count else None
        for total, count in zip(
            held_out.sum(axis=0), (len(predictions) - probed, probed), strict=True
        )
    )
    chosen = {name: float(values[best]) for name, values in settings.items()}
    chosen |= {"lapse": float(lapse[error]), "first side": float(side[error])}
    return Fit(
        strategy,
        chosen,
        held_out.sum(axis=1) / list(map(len, sessions)),
        training,
        probing,
        predictions,
    )


def contenders(cell: Cell) -> list[str]:
    """The learners, and the design's shortcuts: the best of the learners may be a poor account."""
    shortcuts = (
        name for name in cell.description.shortcuts if cell.sides_known or name not in SIDE_RULES
    )
    return list(
        dict.fromkeys([*FITTED, *(name for name in shortcuts if not SHORTCUTS[name].needs_lists)])
    )


def explained(one: Fit) -> float:
    """McFadden's R squared: the share of a coin's uncertainty about the choices that it removes."""
    return float(1 - one.held_out.mean() / np.log(1 / 2))


def fit_all(cell: Cell, on_progress: OnProgress = ignore_progress) -> list[Fit]:
    """Best first. Empty with fewer than three sessions."""
    answered = (
        [seen for seen in session if seen.choice] for session in sessions_of(cell, MOST_SESSIONS)
    )
    sessions = [session for session in answered if session]
    if len(sessions) < 3:
        return []
    probes, found = set(cell.where(PROBES)["id"].tolist()), []
    names = contenders(cell)
    for done, name in enumerate(names):
        on_progress(Progress(f"Fitting {STRATEGIES[name].title}", done, len(names)))
        found.append(fit_one(name, sessions, probes, cell.sides_known))
    best, *rest = sorted(found, key=lambda one: -round(float(one.held_out.mean()), 6))
    worse = stats.holm([stats.p_above_zero(best.held_out - one.held_out, 0.001) for one in rest])
    return [
        best,
        *(replace(one, as_good=p >= stats.ALPHA) for one, p in zip(rest, worse, strict=True)),
    ]


def fits(cell: Cell, on_progress: OnProgress = ignore_progress) -> list[Fit]:
    return cell.once(fit_all, on_progress)


def is_fitted(cell: Cell) -> bool:
    return cell.knows(fit_all)
