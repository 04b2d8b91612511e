"""A built design's measures: those that the user declared, or else the obvious ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from puzzlebox.core.paradigms.built import rows
from puzzlebox.core.paradigms.built.placeholders import names_in
from puzzlebox.core.paradigms.built.protocol import (
    MOST_STEPS,
    MeasureSettings,
    PhaseSettings,
    Protocol,
)
from puzzlebox.core.paradigms.built.questions import offers
from puzzlebox.core.paradigms.built.trial_types import Step, TrialType
from puzzlebox.core.paradigms.built.variables import (
    COUNTS,
    ITEM,
    PHASE_NAME,
    STEP,
    STEP_ID,
    factor_name,
    spelled_name,
    step_id,
)
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.columns import CHOSEN_ROLE, POINTS, RESPONSE_VALUE, SESSION, STANDARD
from puzzlebox.core.trials.measures import CHANCE, Measure, Reducer, Reduction
from puzzlebox.core.trials.trial import Phase
from puzzlebox.core.trials.variables import Role, Variable, VariableKind


class Place(NamedTuple):
    """A step that asks, and that a session can reach."""

    id: str
    phase: PhaseSettings
    trial_type: TrialType
    number: int

    @property
    def step(self) -> Step:
        return self.trial_type.steps[self.number - 1]


def places(protocol: Protocol) -> list[Place]:
    return [
        Place(step_id(phase_number, type_number, number), phase, trial_type, number)
        for phase_number, phase in protocol.given.items()
        for type_number, trial_type in enumerate(phase.trial_types, 1)
        for number, step in enumerate(trial_type.steps, 1)
        if step.asks and trial_type.count
    ]


def _suits(settings: MeasureSettings, place: Place) -> bool:
    """Whether the step gives what the measure is of."""
    step = place.step
    if settings.kind in ("option", "probability"):
        return (
            settings.option in step.option_ids
            if settings.option
            else step.is_choice and step.is_scored
        )
    if settings.kind == "rating":
        return step.response == "rating"
    if settings.kind == "trials":
        return place.phase.criterion != "none" and not place.trial_type.probe
    if settings.kind == "accuracy":
        return step.is_scored
    return any(one.pays for one in place.phase.steps)  # a trial that never pays earns 0


def _has_levels(
    trial_type: TrialType, wanted: Mapping[str, Sequence[str]], stimuli: Stimuli
) -> bool:
    tags = {factor_name(tag.factor): tag.level.strip() for tag in trial_type.tags}
    headings = {factor_name(heading): heading for heading in rows.columns_of(trial_type, stimuli)}
    return any(
        all(
            (row.cells[headings[name]] if name in headings else tags.get(name)) in levels
            for name, levels in wanted.items()
        )
        for row in rows.all_rows(trial_type, stimuli)
    )


def _restrictions(settings: MeasureSettings) -> dict[str, list[str]]:
    return {one.factor: list(one.levels) for one in settings.restrictions}


def counted(settings: MeasureSettings, protocol: Protocol, stimuli: Stimuli) -> list[Place]:
    return [
        place
        for place in places(protocol)
        if _suits(settings, place)
        and (not settings.phases or place.phase.name in settings.phases)
        and (not settings.trial_types or place.trial_type.name in settings.trial_types)
        and settings.step in (0, place.number)
        and _has_levels(place.trial_type, _restrictions(settings), stimuli)
    ]


def declared(protocol: Protocol) -> Sequence[MeasureSettings]:
    return protocol.measures or list(obvious(protocol))


def obvious(protocol: Protocol) -> Iterator[MeasureSettings]:
    """One of each kind for each phase. The last phase comes first, since it is usually the test."""
    asking = [phase for phase in protocol.phases if any(step.asks for step in phase.steps)]
    for phase in reversed(protocol.given.values()):
        for measure in _of_a_phase([place for place in places(protocol) if place.phase is phase]):
            if len(asking) > 1 and measure.name:
                measure = measure.changed(name=f"{phase.name}, {measure.name.lower()}")
            elif len(asking) == 1:  # which need not be named
                measure = measure.changed(name=measure.title)
            yield measure.changed(phases=(phase.name,))


def _of_a_phase(own: Sequence[Place]) -> Iterator[MeasureSettings]:
    scored = [place.trial_type for place in own if place.step.is_scored]
    if len({one.probe for one in scored}) > 1:
        for probe, name in ((True, "Probes"), (False, "Other trials")):
            types = tuple(dict.fromkeys(one.name for one in scored if one.probe == probe))
            yield MeasureSettings(name=name, trial_types=types)
    elif scored:  # a criterion decides how many trials count, so a test of them would mislead
        yield MeasureSettings(baseline="chance" if own[0].phase.criterion == "none" else "none")
    steps = [place.step for place in own]
    free = (step for step in steps if len(step.option_ids) > 1 and not step.is_scored)
    for option in dict.fromkeys(step.option_ids[0] for step in free):
        yield MeasureSettings(kind="option", option=option)
    if any(step.response == "rating" for step in steps):
        yield MeasureSettings(kind="rating")
    if any(step.pays for step in steps):
        yield MeasureSettings(kind="points")
    if own and own[0].phase.criterion != "none":
        yield MeasureSettings(kind="trials")


def probability_of(option: str) -> Variable:
    return Variable(
        f"p_option_{spelled_name(option) or option.encode().hex()}",
        f"Probability of {option}",
        VariableKind.NUMBER,
        f"Built designs: the probability of the option “{option}”, normalised over the options.",
        Role.MEASURE,
    )


def _quantity(settings: MeasureSettings, own: Sequence[Place]) -> dict[str, Any]:
    """The arguments of a `Measure` that say what it is of."""
    each_trial = (COUNTS["trial_in_session"],)
    if settings.kind == "option" and settings.option:
        return {
            "variable": CHOSEN_ROLE,
            "equals": settings.option,
            "axis": f"Proportion choosing {settings.option}",
        }
    if settings.kind == "probability":
        return {
            "variable": probability_of(settings.option)
            if settings.option
            else STANDARD["p_correct"]
        }
    if settings.kind == "rating":
        ends = [end for place in own for end in (place.step.low, place.step.high)]
        return {"variable": RESPONSE_VALUE, "scale": (min(ends), max(ends)) if ends else None}
    if settings.kind == "points":
        in_session = (SESSION, *each_trial)
        return {
            "variable": POINTS,
            "steps": (Reduction(Reducer.SUM, in_session),),
            "axis": "Points a trial",
            "unanswered": 0,
        }
    if settings.kind == "total":
        return {
            "variable": POINTS,
            "steps": (Reduction(Reducer.SUM, (SESSION,)),),
            "axis": "Points in all",
            "unanswered": 0,
            "needs_whole_sessions": True,
        }
    if settings.kind == "trials":
        each_time = (SESSION, PHASE_NAME, COUNTS["repetition"])
        return {
            "variable": STEP,
            "steps": (
                Reduction(Reducer.MAX, (*each_time, *each_trial)),
                Reduction(Reducer.COUNT, each_time),
            ),
            "axis": "Trials to criterion",
            "needs_whole_sessions": True,
            "definition": (
                "Where the criterion was never met, trials to criterion are all the trials "
                "that were given."
            ),
        }
    if any(place.phase.criterion != "none" for place in own):
        return {
            "definition": "A criterion ended the phase, so slow learning gave more of the trials."
        }
    return {}


def _baseline(settings: MeasureSettings, own: Sequence[Place], stimuli: Stimuli) -> Any:
    if settings.baseline != "chance":
        return settings.value if settings.baseline == "number" else None
    if settings.kind in ("accuracy", "option"):
        return CHANCE
    if settings.kind != "probability":
        return None
    counts = {
        len(offers(place.step, row.cells.get))
        for place in own
        for row in rows.all_rows(place.trial_type, stimuli)
    }
    return 1 / counts.pop() if len(counts) == 1 else None


def is_over_items(settings: MeasureSettings, protocol: Protocol, own: Sequence[Place]) -> bool:
    """Sessions with nothing of their own give the same items again, so they are no sample."""
    if settings.unit != "automatic":
        return settings.unit == "item"
    has_own_roles = any(
        role.lasts not in ("experiment", "rotated")
        for role in protocol.roles
        if _is_used(role.name, protocol)
    )
    has_a_history = any(place.phase.stays(place.trial_type) for place in places(protocol))
    is_by_trial = settings.kind not in ("total", "trials")
    return (
        is_by_trial
        and bool(own)
        and all(place.trial_type.table for place in own)
        and not (has_own_roles or has_a_history)
    )


def _is_used(role: str, protocol: Protocol) -> bool:
    return any(
        role in names_in(text)
        for phase in protocol.given.values()
        for step in phase.steps
        for text in (step.text, *(one.text for one in step.options))
    )


def measure_of(settings: MeasureSettings, protocol: Protocol, stimuli: Stimuli) -> Measure:
    own = counted(settings, protocol, stimuli)
    where: dict[str, Any] = {
        "phase": [Phase.TRAINING, Phase.PROBE],
        STEP_ID.name: [place.id for place in own],
        **_restrictions(settings),
    }
    if settings.counter:
        where[settings.counter] = range(settings.first, (settings.last or MOST_STEPS) + 1)
    return Measure(
        settings.title if protocol.measures else settings.changed(name="").title,
        settings.title,
        where,
        unit=ITEM if is_over_items(settings, protocol, own) else SESSION,
        baseline=_baseline(settings, own, stimuli),
        **_quantity(settings, own),
    )
