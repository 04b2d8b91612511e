"""The rules by which sessions are excluded, and what a reader must be told of exclusions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.project.packed import CHANCE_LEVEL, FINISHED
from puzzlebox.core.trials.trial import Phase
from puzzlebox.models.base.units import count_text, some_text

Kind = Literal["learning", "side", "unanswered"]
BY_RULE = "by rule, "  # begins the reason for such an exclusion
REASONS: dict[Kind, str] = {
    "learning": "accuracy below {limit} over the last {last} training trials",
    "side": "the same side on more than {limit} of choices between two options",
    "unanswered": "no answer on more than {limit} of trials",
}


@dataclass(frozen=True)
class ExclusionRule:
    kind: Kind
    limit: float  # a proportion
    last: int = 20  # training trials, for the learning criterion

    @property
    def reason(self) -> str:
        return BY_RULE + REASONS[self.kind].format(limit=decimal(self.limit), last=f"{self.last:,}")

    @classmethod
    def behind(cls, reason: str) -> "ExclusionRule | None":
        """The rule that gave a session this reason, if one did."""
        for kind, wording in REASONS.items():
            pattern = wording.format(limit=r"(\d?\.\d+)", last=r"(\d[\d,]*)")
            if match := re.fullmatch(BY_RULE + pattern, reason):
                limit, *last = match.groups()
                return cls(kind, float(limit), *(int(one.replace(",", "")) for one in last))
        return None

    def sessions_in(self, cell: Cell) -> list[int]:
        """The numbers of those that it excludes. One that is not finished cannot be judged yet."""
        trials = cell.trials[cell.trials[FINISHED]]
        if self.kind == "learning":
            has_right_answer = trials["correct"].notna() | trials["status"].ne("answered")
            training = trials[trials["phase"].eq(Phase.TRAINING) & has_right_answer]
            last = training.sort_values("trial").groupby("session").tail(self.last)
            accuracy = last["correct"].astype(float).groupby(last["session"]).mean()
            failing = accuracy < self.limit - 1e-9
        elif self.kind == "side":
            choices = replace(cell, trials=trials).where(
                {CHANCE_LEVEL: 1 / 2, **cell.description.balanced}
            )
            first = choices["chose_first"].astype(float).groupby(choices["session"]).mean()
            right = choices["correct"].astype(float).groupby(choices["session"]).mean()
            is_one_sided = (first - 1 / 2).abs() + 1 / 2 > self.limit + 1e-9
            was_the_right_side = right > self.limit + 1e-9
            failing = is_one_sided & ~was_the_right_side & cell.sides_known
        else:
            failing = (
                trials["status"].ne("answered").groupby(trials["session"]).mean()
                > self.limit + 1e-9
            )
        return [int(number) for number in failing.index[failing]]


def excluded_by(rule: ExclusionRule, cells: Sequence[Cell]) -> list[tuple[int, str, int]]:
    """Each session's run, condition and number."""
    return [
        (cell.run.id, cell.condition, number) for cell in cells for number in rule.sessions_in(cell)
    ]


def escaped_sentences(cells: Sequence[Cell]) -> list[str]:
    """A rule judges only the sessions that were finished when it was applied."""
    escaped = 0
    for cell in cells:
        rules = filter(None, map(ExclusionRule.behind, cell.exclusions.reasons))
        escaped += len({number for rule in rules for number in rule.sessions_in(cell)})
    if not escaped:
        return []
    return [
        f"{count_text(escaped, 'session is', 'sessions are')} still included despite meeting a rule "
        "by which others were excluded. Apply the rule again."
    ]


def exclusion_sentences(cells: Sequence[Cell]) -> list[str]:
    sentences = []
    if count := sum(cell.exclusions.sessions for cell in cells):
        sentences.append(f"Excluded sessions are left out: {count:,}.")
    if emptied := list(dict.fromkeys(name for cell in cells for name in cell.exclusions.emptied)):
        sentences.append(f"Every session was excluded in: {some_text(emptied, 4, '; ')}.")
    return [*sentences, *escaped_sentences(cells)]
