"""A session as a row of stages with example trials, for a diagram of the procedure."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from operator import itemgetter

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import Script, always_right, always_wrong, rehearse
from puzzlebox.core.paradigms.picture_choices import OPTION_NAMES
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.content import Content, pictures_in, plain_text, text_content
from puzzlebox.models.protocol.response import Response

MOST_ROLES = 15
LONG_PROMPT = 40  # characters
HEADINGS = {
    Phase.TRAINING: "Training",
    Phase.CORRECTION: "Training",
    Phase.BASELINE: "Baseline probes",
    Phase.INTERIM: "Interim probes",
    Phase.PROBE: "Probes",
    Phase.TEST: "Test",
    Phase.THOUGHT: "Tree of thoughts",
}


@dataclass(frozen=True)
class Stage:
    heading: str
    summary: str
    examples: Sequence[Record]


@dataclass(frozen=True)
class Storyboard:
    instructions: str
    roles: dict[str, Content]  # a role or an item -> its word or picture in this session
    stages: Sequence[Stage]


def _stage_of(record: Record) -> tuple[str, Hashable]:
    trial = record.trial
    return str(trial.variables.get("phase_name", HEADINGS[trial.phase])), trial.variables.get(
        "stage"
    )


def _trial_of(record: Record) -> object:
    """A built design's trial can have several steps."""
    return record.trial.variables.get("trial_in_session", record.number)


def _stages(records: Sequence[Record]) -> dict[tuple[str, Hashable], list[list[Record]]]:
    """Each with every time that it was given."""
    found: dict[tuple[str, Hashable], list[list[Record]]] = {}
    for stage, own in groupby(records, _stage_of):
        found.setdefault(stage, []).append(list(own))
    return found


def _length(records: Sequence[Record]) -> int:
    return len(set(map(_trial_of, records)))


def _summary(given: Sequence[Sequence[Record]], if_wrong: Sequence[Sequence[Record]]) -> str:
    first = given[0]
    text = count_text(_length(first), "trial")
    if if_wrong and _length(if_wrong[0]) > _length(first):
        text = f"At least {text}"
    played = [record for one in (first, *if_wrong[:1]) for record in one]
    with_feedback = {_trial_of(record) for record in first if record.outcome.feedback}
    if not any(record.outcome.feedback for record in played):
        text += ", without feedback"
    elif len(with_feedback) == _length(first):
        text += ", with feedback"
    else:
        text += ", some with feedback"
    return f"{text}. It can come again later" if len(given) > 1 else text


def _erring_once(erring: int, number: int, trial: Trial) -> Response:
    return (always_wrong if number == erring else always_right)(number, trial)


def _item(option: Option) -> Content:
    return option.content if pictures_in(option.content) else text_content(option.label)


def _roles_in(record: Record) -> dict[str, Content]:
    """A trained pair is named by its ranks, the right one first."""
    trial = record.trial
    if not isinstance(trial.response_format, Choice):
        return {}
    options = trial.response_format.options
    pair = trial.variables.get("pair")
    if isinstance(pair, str) and len(pair) == len(options) == 2 and record.outcome.feedback:
        in_order = sorted(options, key=lambda option: option != trial.expected)
        return {rank: _item(option) for rank, option in zip(pair, in_order, strict=True)}
    if OPTION_NAMES[0].name in trial.variables:  # its options are pictures that fill no role
        return {}
    return {option.id: _item(option) for option in options if option.id != option.label}


def _roles(records: Sequence[Record]) -> dict[str, Content]:
    """None, unless each has one word throughout."""
    pairs = {pair for record in records for pair in _roles_in(record).items()}
    is_fixed = len(pairs) == len(dict(pairs)) == len({word for _, word in pairs}) <= MOST_ROLES
    has_numbers = any(plain_text(word).isdigit() for _, word in pairs)
    return dict(sorted(pairs, key=itemgetter(0))) if is_fixed and not has_numbers else {}


def storyboard(frozen: FrozenDesign, condition: str, session: int, examples: int) -> Storyboard:
    """Where there is feedback, the second example is an error, so that both outcomes are seen.

    Of long trials there are only as many examples as that takes.
    """

    def played(script: Script, most: int | None = None) -> list[Record]:
        return [record for _, record in islice(rehearse(frozen, condition, session, script), most)]

    right, wrong = played(always_right), _stages(played(always_wrong))
    stages = []
    for stage, given in _stages(right).items():
        first = given[0]
        second = next((r for r in first if _trial_of(r) != _trial_of(first[0])), None)
        if second and second.outcome.feedback:
            again = played(partial(_erring_once, second.number), first[-1].number)
            first = [r for r in again[first[0].number - 1 :] if _stage_of(r) == stage]
        trials = [list(steps) for _, steps in islice(groupby(first, _trial_of), examples)]
        if len(trials[0]) > 1 or len(first[0].trial.prompt) > LONG_PROMPT:
            trials = trials[: 2 if first[0].outcome.feedback else 1]
        shown = [record for steps in trials for record in steps]
        summary = _summary(given, wrong.get(stage, []))
        note = frozen.design.definition.phase_note(frozen.conditions[condition].settings, stage[0])
        stages.append(Stage(stage[0], f"{summary}. {note}" if note else summary, shown))
    request, _ = next(rehearse(frozen, condition, session, always_right))
    return Storyboard(request.instructions, _roles(right), stages)
