"""What rehearsing a design shows: its size, its longest request and its fingerprint."""

import hashlib
import json
from dataclasses import dataclass

from pydantic import BaseModel

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import always_right, always_wrong, improving, rehearse
from puzzlebox.core.design.session import Record
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.subject import Request

MOST_TRIALS = 5_000_000  # in one run


class Planned(BaseModel, frozen=True):
    """One condition's session."""

    trials: int  # at most: a subject who learns may need fewer
    fewest_trials: int
    tasks: int
    same_prompts: bool  # whether every session shows exactly the same


@dataclass(frozen=True)
class Plan:
    conditions: dict[str, Planned]
    longest: Request
    repeats_requests: bool  # within a session
    # Of what the procedure yields. Replay alone would miss, say, a criterion not yet reached.
    fingerprint: str

    def trials(self, sessions: int) -> int:
        return sessions * sum(planned.trials for planned in self.conditions.values())


def _plays(frozen: FrozenDesign, condition: str) -> list[list[tuple[Request, Record]]]:
    try:
        return [
            list(rehearse(frozen, condition, number, script))
            for number, script in enumerate((always_wrong, improving, always_right), 1)
        ]
    except PuzzleboxError as error:
        if condition == next(iter(frozen.conditions)):
            raise
        raise PuzzleboxError(f"In the condition “{condition}”: {error}") from None


def make_plan(frozen: FrozenDesign) -> Plan:
    """Raises PuzzleboxError if the design cannot be carried out."""
    digest, conditions, requests, repeats = hashlib.sha256(), {}, [], False
    for name in frozen.conditions:
        plays = _plays(frozen, name)
        for play in plays:
            for request, record in play:
                digest.update(_describe(request, record))
            digest.update(json.dumps(play[-1][0].messages() if play else []).encode())
        if not plays[0]:
            raise PuzzleboxError(f"The condition “{name}” has no trials.")
        prompts = [[request.prompt for request, _ in play] for play in plays]
        repeats |= len({(len(r.history), r.prompt) for r, _ in plays[0]}) < len(plays[0])
        conditions[name] = Planned(
            trials=max(map(len, plays)),
            fewest_trials=min(map(len, plays)),
            tasks=len({record.trial.factors.get("task_id") for _, record in plays[0]} - {None}),
            same_prompts=set(prompts[0]) == set(prompts[1]) and not plays[0][-1][0].history,
        )
        for play in plays:
            requests.append(
                max((r for r, _ in play), key=lambda r: (len(r.history), len(r.prompt)))
            )
    plan = Plan(conditions, max(requests, key=characters), repeats, digest.hexdigest())
    if (trials := plan.trials(frozen.design.sessions)) > MOST_TRIALS:
        raise PuzzleboxError(f"This design has {trials:,} trials. The limit is {MOST_TRIALS:,}.")
    return plan


def characters(request: Request) -> int:
    """A request's length, counting the chat template's own marks as 20 characters a turn."""
    return sum(len(message["content"]) + 20 for message in request.messages())


def _describe(request: Request, record: Record) -> bytes:
    trial = record.trial
    facts = [trial.phase, trial.prompt, trial.options, trial.expected, record.kept, request.seed]
    return json.dumps([*facts, record.feedback, record.acknowledgement]).encode()


def design_warnings(frozen: FrozenDesign, plan: Plan) -> list[str]:
    design = frozen.design
    found = [
        warning
        for condition in frozen.conditions.values()
        for warning in design.kind.warnings(condition.settings, frozen.stimuli)
    ]
    if not design.responding.temperature:
        if design.sessions > 1 and any(p.same_prompts for p in plan.conditions.values()):
            found.append(
                "Every session shows the same prompts, so at temperature 0 a model's sessions "
                "are copies and will count as one."
            )
        if plan.repeats_requests:
            found.append(
                "Some trials repeat a request, so at temperature 0 their replies are copies."
            )
    return list(dict.fromkeys(found))
