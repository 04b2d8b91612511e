"""Before a run: what simple strategies would score, where the main measure has no right answer."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from puzzlebox.core.design.applicability import USUAL_STRATEGIES, only_guessing
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.session import Session
from puzzlebox.core.strategies.subject import STRATEGIES, SimulatedSubject
from puzzlebox.core.trials.columns import CHOSEN_ROLE, POINTS, RESPONSE_VALUE
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.recorded import Record
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress

SESSIONS = 30
MOST_TRIALS = 2000  # for one strategy in one condition, beyond its first session


@dataclass(frozen=True)
class Benchmarks:
    measure: Measure
    scores: dict[str, dict[str, float]]  # a condition -> a strategy's title -> its mean score


def benchmarks(
    frozen: FrozenDesign, on_progress: OnProgress = ignore_progress
) -> Benchmarks | None:
    """Each strategy plays sessions of its own. None unless the measure is of choices, points or ratings."""
    measure = next(iter(frozen.descriptions.values())).measures[0]
    if measure.variable not in (CHOSEN_ROLE, POINTS, RESPONSE_VALUE):
        return None
    guessing = only_guessing(frozen, USUAL_STRATEGIES)
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for condition, description in frozen.descriptions.items():
        own = next((one for one in description.measures if one.name == measure.name), None)
        for name in (name for name in USUAL_STRATEGIES if name not in guessing):
            on_progress(Progress(f"Playing {STRATEGIES[name].title}"))
            if own and (found := _session_scores(frozen, condition, name, own)):
                scores[condition][STRATEGIES[name].title] = fmean(found)
    return Benchmarks(measure, dict(scores))


def _session_scores(
    frozen: FrozenDesign, condition: str, strategy: str, measure: Measure
) -> list[float]:
    subject = SimulatedSubject(strategy)
    scores = []
    played = 0
    for number in range(1, SESSIONS + 1):
        session = Session(frozen, condition, number)
        groups: dict[object, list[float]] = defaultdict(list)
        while pending := session.pending():
            for n, request in pending.items():
                record = session.record_whole(n, subject.respond(request))
                if measure.counts(record.trial) and (score := _score(record, measure)) is not None:
                    groups[_group(record, measure)].append(score)
            played += len(pending)
        if groups:
            scores.append(fmean(map(sum, groups.values())))
        if played > MOST_TRIALS:
            break
    return scores


def _group(record: Record, measure: Measure) -> object:
    """Trials whose scores are summed before the mean is taken. Most measures sum none."""
    if not measure.steps:
        return record.number
    return tuple(record.trial.variables.get(variable.name) for variable in measure.steps[0].by)


def _score(record: Record, measure: Measure) -> float | None:
    answer = record.outcome.answer
    if measure.variable == POINTS:
        return record.outcome.points or 0
    if isinstance(answer, Option):
        return float(answer.id == measure.equals)
    return answer if isinstance(answer, float) else None
