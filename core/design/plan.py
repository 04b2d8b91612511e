"""What rehearsing a design shows: its size, its longest request and its fingerprint."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import astuple, dataclass, field

from pydantic import BaseModel

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import (
    Script,
    always_right,
    always_wrong,
    improving,
    preferring,
    rehearse,
)
from puzzlebox.core.trials.formats import FormatKind, Rating
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.content import Picture, pictures_in
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.tokens import PICTURE_TOKENS

MOST_TRIALS = 5_000_000  # in one run
PICTURE_LENGTH = 3 * PICTURE_TOKENS  # as characters, of which a token has about three


class Planned(BaseModel, frozen=True):
    """One condition's session."""

    id: str  # the condition's
    trials: int  # at most: a subject who learns may need fewer
    fewest_trials: int
    items: int  # how many the main measure has, if it is scored by item
    same_prompts: bool  # whether every session shows exactly the same


@dataclass(frozen=True)
class Plan:
    conditions: dict[str, Planned]  # by name
    formats: set[FormatKind]
    longest: Request
    repeats_requests: bool  # within a session
    # Of what the procedure yields. Replay alone would miss, say, a criterion not yet reached.
    fingerprint: str
    picture: Picture | None = None  # one that it shows, if it shows any

    def trials(self, sessions: int) -> int:
        return sessions * sum(planned.trials for planned in self.conditions.values())


@dataclass
class Play:
    """What is kept of one rehearsed session."""

    longest: Request
    last: Request
    trials: int = 0
    requests: set[tuple[int, str]] = field(default_factory=set)  # (history's length, prompt)
    formats: set[FormatKind] = field(default_factory=set)
    items: set[Value] = field(default_factory=set)
    has_free_choices: bool = False
    picture: Picture | None = None

    @property
    def prompts(self) -> set[str]:
        return {prompt for _, prompt in self.requests}


def _size(request: Request) -> tuple[int, int]:
    return len(request.history), len(request.prompt) + PICTURE_LENGTH * len(
        pictures_in(request.content)
    )


def _check_variables(trial: Trial, declared: set[str], main: Measure) -> None:
    if undeclared := trial.variables.keys() - declared:
        raise PuzzleboxError(f"The paradigm does not declare its variable {min(undeclared)}.")
    for name, value in trial.variables.items():
        if not isinstance(value, str | int | float | None):
            raise PuzzleboxError(f"The paradigm's variable {name} must be a text or a number.")
    if main.over_items and main.counts(trial) and main.item.name not in trial.variables:
        raise PuzzleboxError(f"A trial that is scored by {main.unit_name} does not name its own.")


def _play(
    frozen: FrozenDesign,
    condition: str,
    number: int,
    script: Script,
    digest: Callable[[bytes], None],
) -> Play:
    description = frozen.descriptions[condition]
    declared = {variable.name for variable in description.variables}
    if not description.measures:
        raise PuzzleboxError("The paradigm declares no measure.")
    main = description.measures[0]
    play = None
    for request, record in rehearse(frozen, condition, number, script):
        trial = record.trial
        _check_variables(trial, declared, main)
        digest(_facts(record))
        play = play or Play(request, request)
        play.trials += 1
        play.requests.add((len(request.history), request.prompt))
        play.has_free_choices |= trial.expected is None and bool(trial.response_format.labels)
        play.formats.add(trial.response_format.kind)
        if main.over_items and main.counts(trial):
            play.items.add(trial.variables[main.item.name])
        play.longest = max(play.longest, request, key=_size)
        play.last = request
        play.picture = play.picture or next(iter(pictures_in(trial.content)), None)
    if play is None:
        raise PuzzleboxError("The session has no trials.")
    digest(json.dumps(play.last.messages(), default=astuple).encode())
    return play


def _plays(frozen: FrozenDesign, condition: str, digest: Callable[[bytes], None]) -> list[Play]:
    try:
        return [
            _play(frozen, condition, number, script, digest)
            for number, script in enumerate((always_wrong, improving, always_right), 1)
        ]
    except PuzzleboxError as error:
        if condition == next(iter(frozen.conditions)):
            raise
        raise PuzzleboxError(f"In the condition “{condition}”: {error}") from None


def make_plan(frozen: FrozenDesign) -> Plan:
    """Raises PuzzleboxError if the design cannot be carried out."""
    frozen.check()
    digest = hashlib.sha256()
    conditions = {}
    formats: set[FormatKind] = set()
    longest: dict[str, Request] = {}  # in each condition
    repeats = False
    picture = None
    for name, condition in frozen.conditions.items():
        plays = _plays(frozen, name, digest.update)
        first, second, _ = plays
        if first.has_free_choices:  # which may lead to further steps
            plays += [_play(frozen, name, 1, preferring(end), lambda _: None) for end in (min, max)]
        conditions[name] = Planned(
            id=condition.id,
            trials=max(play.trials for play in plays),
            fewest_trials=min(play.trials for play in plays),
            items=len(first.items),
            same_prompts=first.prompts == second.prompts and not first.last.history,
        )
        formats.update(*(play.formats for play in plays))
        longest[name] = max((play.longest for play in plays), key=characters)
        picture = picture or next(filter(None, (play.picture for play in plays)), None)
        repeats |= len(first.requests) < first.trials
        trials = frozen.design.sessions * sum(planned.trials for planned in conditions.values())
        if trials > MOST_TRIALS:
            at_least = "" if len(conditions) == len(frozen.conditions) else "over "
            raise PuzzleboxError(
                f"This design has {at_least}{trials:,} trials. The limit is {MOST_TRIALS:,}."
            )
    return Plan(
        conditions,
        formats,
        max(longest.values(), key=characters),
        repeats,
        digest.hexdigest(),
        picture,
    )


def characters(request: Request) -> int:
    """A request's length, counting the chat template's own marks as 20 characters a turn."""
    written = sum(len(message["content"]) + 20 for message in request.messages())
    return written + PICTURE_LENGTH * len(request.pictures())


def _facts(record: Record) -> bytes:
    """What goes into the fingerprint. Paused runs hold theirs, so only a new kind of fact can join."""
    trial = record.trial
    response_format = trial.response_format
    expected = trial.expected.label if isinstance(trial.expected, Option) else trial.expected
    facts: list[object] = [
        trial.phase,
        trial.prompt,
        response_format.labels,
        expected,
        record.kept,
        record.seed,
    ]
    facts += [record.outcome.feedback, record.acknowledgement]
    if record.outcome.points is not None:
        facts.append(record.outcome.points)
    if trial.continues:
        facts.append("continues")
    if isinstance(response_format, Rating):
        facts.append((response_format.low, response_format.high))
    return json.dumps(facts).encode()


def design_warnings(frozen: FrozenDesign, plan: Plan) -> list[str]:
    design = frozen.design
    found = [
        warning
        for condition in frozen.conditions.values()
        for warning in design.definition.warnings(condition.settings, frozen.stimuli)
    ]
    for path in design.factors:
        settings = (
            condition.locate(path)
            for condition in frozen.conditions.values()
            if condition.level_of(path) is not None
        )
        if not any(one.name in one.owner.in_use() for one in settings):
            found.append(
                f"“{design.locate(path).full_title}” is varied, but is not in use, so its "
                "levels make no difference."
            )
    if design.earlier_sides:
        found.append(
            "This experiment keeps an earlier order of sides, in which the correct side changes on "
            "about 60% of training trials, so a subject that reads no word can beat chance. Untick "
            "that setting under Design before you start a new study."
        )
    unsampled = [name for name, one in frozen.conditions.items() if not one.responding.temperature]
    if design.sessions > 1 and any(plan.conditions[name].same_prompts for name in unsampled):
        found.append(
            "Every session shows the same prompts, so at temperature 0 a model's sessions "
            "are copies and will count as one."
        )
    if unsampled and plan.repeats_requests:
        found.append(
            "Some trials repeat a request, so at temperature 0 their replies are copies. Set a "
            "temperature under Responses if you want them to vary."
        )
    return list(dict.fromkeys(found))
