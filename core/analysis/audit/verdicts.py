"""Whether a shortcut explains a subject's choices, from the trials on which it fails."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from statistics import fmean

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.audit.replay import Seen, sessions_of
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.paradigms.training import SIDES
from puzzlebox.core.strategies.memory import Memory
from puzzlebox.core.strategies.observer import Follower
from puzzlebox.core.strategies.rules import ChoiceRule, Preference, chances_of
from puzzlebox.core.strategies.shortcuts import SHORTCUTS
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress

MOST_SESSIONS = 100
FEWEST_SESSIONS, FEWEST_TRIALS = 3, 10
LAPSES = 0.25  # a subject that follows a shortcut may still be right this often where it is wrong


class Explanation(StrEnum):
    """How a shortcut stands as an explanation of a subject's choices."""

    CONSISTENT = "consistent"
    CANNOT_TELL = "cannot_tell"
    RULED_OUT = "ruled_out"
    WITHHELD = "withheld"


VERDICT_NAMES = {
    Explanation.CONSISTENT: "Consistent with",
    Explanation.CANNOT_TELL: "This design cannot tell",
    Explanation.RULED_OUT: "Ruled out",
    Explanation.WITHHELD: "Withheld",
}


@dataclass
class Tally:
    """One shortcut in one session."""

    predicted: int = 0
    agreed: int = 0
    conflicts: int = 0
    guesses: int = 0
    right: int = 0  # on conflicts and guesses
    allowed: float = 0  # what the shortcut itself could score there
    # Where it is right, or guesses no worse than chance, any follower scores at least chance.
    safe: int = 0
    safe_excess: float = 0  # the subject's right answers there, beyond a guesser's
    sure: int = 0  # of those trials, the ones on which it is right
    sure_excess: float = 0

    def count(self, prediction: Preference, seen: Seen, recalled: bool) -> None:
        if isinstance(prediction, str):
            self.predicted += 1
            self.agreed += prediction == seen.choice
        options = seen.request.options
        chance = chances_of(prediction, options)[options.index(seen.expected)]
        excess = (seen.choice == seen.expected) - 1 / len(options)
        if chance >= 1 / len(options):
            self.safe += 1
            self.safe_excess += excess
        if prediction == seen.expected:
            self.sure += 1
            self.sure_excess += excess
        if recalled or prediction == seen.expected:
            return
        if chance:
            self.guesses += 1
        else:
            self.conflicts += 1
        self.allowed += chance or LAPSES
        self.right += seen.choice == seen.expected

    @property
    def telling(self) -> int:
        return self.conflicts + self.guesses


@dataclass(frozen=True)
class Finding:
    strategy: str
    verdict: Explanation
    agreement: float | None  # with its choices, where it makes one
    conflicts: int
    guesses: int
    sessions: int
    accuracy: float | None  # the subject's, where the shortcut is wrong or can only guess
    p: float | None  # with Holm's correction

    @property
    def title(self) -> str:
        return SHORTCUTS[self.strategy].title


def _tallies(cell: Cell, names: Sequence[str], on_progress: OnProgress) -> dict[str, list[Tally]]:
    audited = cell.where(cell.description.audited)
    wanted = set((audited if len(audited) else cell.trials)["id"].tolist())
    tallies: dict[str, list[Tally]] = {name: [] for name in names}
    recall = None if len(audited) else _memories(names)
    for session in sessions_of(cell, MOST_SESSIONS):
        on_progress(Progress("Playing the shortcuts"))
        judged = [seen for seen in session if seen.id in wanted]
        recall = _recall(names, judged) if recall is None else recall
        follower = Follower(Memory)
        playing = [(SHORTCUTS[name].rule, Tally()) for name in names]
        for seen in judged:
            if seen.choice is None:
                continue
            memory = follower.observer_for(seen.request)
            recalled = any(rule(memory, seen.request) for rule in recall)
            for rule, tally in playing:
                tally.count(rule(memory, seen.request), seen, recalled)
        for name, (_, tally) in zip(names, playing, strict=True):
            tallies[name].append(tally)
    return tallies


def _memories(names: Sequence[str]) -> list[ChoiceRule]:
    return [SHORTCUTS[name].rule for name in names if name in ("pair-memory", "number-memory")]


def _recall(names: Sequence[str], judged: Sequence[Seen]) -> list[ChoiceRule]:
    """A subject may remember what it was taught and use a shortcut for the rest.

    So what these rules remember is left out, provided that the test has new displays at all.
    """
    rules = _memories(names)
    follower = Follower(Memory)
    for seen in judged:
        memory = follower.observer_for(seen.request)
        if not seen.taught and not any(rule(memory, seen.request) for rule in rules):
            return rules
    return []


def _least_sd(trials: int, sessions: int) -> float:
    """A display is probed on both sides, so two trials may carry the information of one."""
    return 0.5 / math.sqrt(max(trials / sessions / 2, 1))


def _p_better(telling: Sequence[Tally]) -> float | None:
    trials = sum(tally.telling for tally in telling)
    if len(telling) < FEWEST_SESSIONS or trials < FEWEST_TRIALS:
        return None
    least_sd = _least_sd(trials, len(telling))
    return stats.p_above_zero([(t.right - t.allowed) / t.telling for t in telling], least_sd)


def _p_worse(tallies: Sequence[Tally]) -> float | None:
    """That the subject is below chance where a follower cannot be. It is doubled, as a second look."""
    having = [tally for tally in tallies if tally.safe]
    trials = sum(tally.safe for tally in having)
    if len(having) < FEWEST_SESSIONS or trials < FEWEST_TRIALS:
        return None
    shortfalls = [-tally.safe_excess / tally.safe for tally in having]
    return min(2 * stats.p_above_zero(shortfalls, _least_sd(trials, len(having))), 1)


def _is_unlike(total: Tally, p_worse: float | None) -> bool:
    """Whether the subject's scores are far from the shortcut's, reliably or not.

    `p_worse` is without correction.
    """
    if p_worse is not None and p_worse < stats.ALPHA:
        return True
    is_nearer_to_perfect = 2 * total.right > total.telling + total.allowed
    misses_its_hits = total.sure >= FEWEST_TRIALS and total.sure_excess < stats.MARGIN * total.sure
    is_far_below = total.safe >= FEWEST_TRIALS and total.safe_excess < -LAPSES * total.safe
    return is_nearer_to_perfect or misses_its_hits or is_far_below


def _corrected(p_values: Mapping[str, float | None]) -> dict[str, float]:
    tested = {name: p for name, p in p_values.items() if p is not None}
    return dict(zip(tested, stats.holm(list(tested.values())), strict=True))


def find(cell: Cell, on_progress: OnProgress = ignore_progress) -> list[Finding]:
    names = [name for name in cell.description.shortcuts if cell.sides_known or name not in SIDES]
    tallies = _tallies(cell, names, on_progress)
    telling = {name: [t for t in tallies[name] if t.telling] for name in names}
    names = [name for name in names if telling[name] or not SHORTCUTS[name].needs_lists]
    better = _corrected({name: _p_better(telling[name]) for name in names})
    p_worse = {name: _p_worse(tallies[name]) for name in names}
    worse = _corrected(p_worse)
    withheld = cell.is_withheld(cell.measure)
    findings = []
    for name in names:
        total = Tally(*(sum(getattr(t, f.name) for t in tallies[name]) for f in fields(Tally)))
        p = better.get(name)
        if worse.get(name, 1) < min(stats.ALPHA, p or 1):
            p = worse[name]
        if withheld:
            verdict = Explanation.WITHHELD
            p = None
        elif p is not None and p < stats.ALPHA:
            verdict = Explanation.RULED_OUT
        elif p is None or _is_unlike(total, p_worse[name]):
            # It lacks sessions, and is no match either.
            verdict = Explanation.CANNOT_TELL
        else:
            verdict = Explanation.CONSISTENT
        findings.append(
            Finding(
                name,
                verdict,
                total.agreed / total.predicted if total.predicted else None,
                total.conflicts,
                total.guesses,
                len(telling[name]),
                fmean(t.right / t.telling for t in telling[name]) if telling[name] else None,
                p,
            )
        )
    return sorted(findings, key=lambda finding: list(VERDICT_NAMES).index(finding.verdict))


def audit(cell: Cell, on_progress: OnProgress = ignore_progress) -> list[Finding]:
    return cell.once(find, on_progress) if cell.description.shortcuts else []
