"""What keeps a built design from being run, each mistake at the setting where it is."""

from collections.abc import Sequence
from difflib import get_close_matches
from math import inf

from puzzlebox.core.paradigms.built import picture_use, rows
from puzzlebox.core.paradigms.built.cast import spare_items
from puzzlebox.core.paradigms.built.choices import choices
from puzzlebox.core.paradigms.built.measures import (
    Place,
    counted,
    is_over_items,
    places,
    probability_of,
)
from puzzlebox.core.paradigms.built.placeholders import unknown
from puzzlebox.core.paradigms.built.protocol import (
    MOST_STEPS,
    TYPED,
    MeasureSettings,
    PhaseSettings,
    Protocol,
)
from puzzlebox.core.paradigms.built.step_mistakes import Mistakes, in_names, in_trial_type, within
from puzzlebox.core.procedures.criterion import Criterion
from puzzlebox.core.procedures.fair_sides import LEAST_LIMIT
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.settings import Settings

NEEDS_A_RIGHT_ANSWER = "This needs a right answer. Set “Counts as correct” in a step of this phase."
NOTHING_TO_MEASURE = {
    "accuracy": "has a right answer",
    "option": "offers that option",
    "probability": "offers that option",
    "rating": "asks for a number",
    "points": "earns points",
    "total": "earns points",
    "trials": "is in a phase with a criterion",
}


def mistakes(protocol: Protocol, stimuli: Stimuli) -> dict[str, str]:
    """Each setting's path -> the first thing that is wrong with it."""
    found: dict[str, str] = {}
    for path, text in _all(protocol, stimuli):
        found.setdefault(path, text)
    return found


def _all(protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    yield from within("roles", _in_roles(protocol, stimuli))
    yield from within("phases", in_names([phase.name for phase in protocol.phases], "phase"))
    yield from _in_references(protocol, stimuli, protocol, "")
    for number, phase in enumerate(protocol.phases, 1):
        yield from within(f"phases.{number}", _in_phase(phase, protocol, stimuli))
    yield from _in_repeats(protocol)
    if not protocol.phases:
        yield "phases", "Add a phase."
    elif not places(protocol) and all(phase.trial_types for phase in protocol.phases):
        yield "phases", "No trial asks for a response yet."
    elif (size := _size(protocol, stimuli)) > MOST_STEPS:
        yield "phases", f"A session could have {size:,} steps. The limit is {MOST_STEPS:,}."
    titles = [one.title for one in protocol.measures]
    for number, measure in enumerate(protocol.measures, 1):
        if titles[number - 1] in titles[: number - 1]:
            yield f"measures.{number}.name", "Another measure has this name already."
        yield from within(f"measures.{number}", _in_measure(measure, protocol, stimuli))


def _in_roles(protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    yield from in_names([role.name for role in protocol.roles], "role")
    words = [
        role.word.strip().casefold() if role.source in TYPED else None for role in protocol.roles
    ]
    for number, role in enumerate(protocol.roles, 1):
        if set(role.name) & set("{}\n"):
            yield f"{number}.name", "Write the name without braces."
        if words[number - 1] == "":
            yield f"{number}.word", "Type the word."
        elif role.source in TYPED and words[number - 1] in words[: number - 1]:
            yield f"{number}.word", "Another role has this word already."
        if role.source == "list" and role.word_list not in stimuli.lists:
            yield f"{number}.word_list", "Choose one of the study's word lists."
        elif role.source == "list" and spare_items(role, protocol, stimuli) < 1:
            yield (
                f"{number}.word_list",
                "The list has too few items for every role to have its own.",
            )
        if role.is_pictured:
            yield from within(str(number), picture_use.in_role(role, protocol, stimuli))
        if (
            role.lasts == "rotated"
            and sum(one.lasts == "rotated" and one.pool == role.pool for one in protocol.roles) < 2
        ):
            yield (
                f"{number}.{'source' if role.source in TYPED else 'drawn'}",
                "Rotation needs two or more roles with the same source.",
            )


def _in_references(
    protocol: Protocol, stimuli: Stimuli, settings: Settings, prefix: str
) -> Mistakes:
    """Placeholders, and settings that name something which is not there."""
    for name in settings.in_use():
        value, hints, path = getattr(settings, name), settings.hints(name), prefix + name
        if settings.parts_of(name):
            for number, part in enumerate(value, 1):
                yield from _in_references(protocol, stimuli, part, f"{path}.{number}.")
        elif hints.get("template") and "{" in value:
            known = choices(protocol, stimuli, path, "placeholder")
            for wrong in unknown(value, known):
                alike = [
                    one for one in known if one.casefold() == wrong.casefold()
                ] or get_close_matches(wrong, known, 1)
                advice = (
                    f"Did you mean {{{alike[0]}}}?"
                    if alike
                    else "Add it under Roles, or choose a table that has it."
                )
                yield path, f"{{{wrong}}} is neither a role nor a column. {advice}"
        elif "refers" in hints and value:
            known = {**hints.get("labels", {}), **choices(protocol, stimuli, path, hints["refers"])}
            for wrong in (
                one for one in (value if isinstance(value, tuple) else [value]) if one not in known
            ):
                yield path, f"“{wrong}” cannot be chosen here any more. Choose again."


def _in_phase(phase: PhaseSettings, protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    types = phase.trial_types
    if not types and not phase.opening.strip():
        yield "trial_types", "Add a trial type."
    yield from within("trial_types", in_names([one.name for one in types], "trial type"))
    for number, trial_type in enumerate(types, 1):
        for find in (picture_use.in_trial_type, in_trial_type):
            yield from within(f"trial_types.{number}", find(trial_type, protocol, stimuli))
    sizes = [rows.block_size(one, stimuli) for one in types]
    for trial_type, size in zip(types, sizes, strict=True):
        gaps = sum(sizes) - size + (phase.blocks == 1)  # a run goes on into the next block
        if phase.order == "mixed" and phase.type_run and size > phase.type_run * gaps:
            yield (
                "type_run",
                f"The {size:,} trials of “{trial_type.name}” cannot be ordered with at most "
                f"{phase.type_run} in a row. Add other trials, or raise the limit.",
            )
    if 0 < phase.side_run < LEAST_LIMIT:
        yield (
            "side_run",
            f"So tight a limit would give the answer away. Allow at least {LEAST_LIMIT}.",
        )
    judged = [
        phase.blocks * size
        for one, size in zip(types, sizes, strict=True)
        if one.is_scored and size and not one.probe
    ]
    if phase.feedback and phase.corrections and not judged:
        yield "corrections", NEEDS_A_RIGHT_ANSWER
    if phase.criterion != "none" and not judged:
        yield "criterion", NEEDS_A_RIGHT_ANSWER
    elif phase.criterion == "recent":
        try:
            Criterion(phase.needed, phase.window).check(
                min(judged) if phase.each_type else sum(judged)
            )
        except ValueError as error:
            yield "window", str(error)


def _in_repeats(protocol: Protocol) -> Mistakes:
    repeated = set[int]()
    for group in protocol.repeats():
        last, path = protocol.phases[group[-1] - 1], f"phases.{group[-1]}"
        if repeated.intersection(group):
            yield f"{path}.back_to", "These phases overlap another repeat."
        repeated.update(group)
        if last.between != "keep" and not last.roles:
            yield f"{path}.roles", "Tick the roles."
        elif last.between == "swap" and len(last.roles) % 2:
            yield f"{path}.roles", "Roles swap in twos. Tick an even number."
        elif last.between == "swap":
            pictured = [role.is_pictured for role in protocol.roles if role.name in last.roles]
            if pictured[::2] != pictured[1::2]:
                yield f"{path}.roles", "A role with a picture cannot swap with a role with a word."


def _size(protocol: Protocol, stimuli: Stimuli) -> int:
    """If every step is taken once, and every correction is needed. An empty block counts as a step."""
    times = {
        number: protocol.phases[group[-1] - 1].times
        for group in protocol.repeats()
        for number in group
    }
    total = 0
    for number, phase in protocol.given.items():
        block = 0
        for one in phase.trial_types:
            steps = sum(1 if step.asks else max(step.showings, 1) for step in one.steps)
            attempts = 1 + phase.corrections if one.is_scored and phase.has_feedback(one) else 1
            block += rows.block_size(one, stimuli) * steps * attempts
        total += times.get(number, 1) * phase.blocks * max(block, 1)
    return total


def _in_measure(measure: MeasureSettings, protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    factors = [one.factor for one in measure.restrictions]
    for number, one in enumerate(measure.restrictions, 1):
        if not one.factor or one.factor in factors[: number - 1]:
            yield f"restrictions.{number}.factor", "Choose a factor that no other filter has."
        elif not one.levels:
            yield f"restrictions.{number}.levels", "Tick the levels to count."
    if measure.counter and 0 < measure.last < measure.first:
        yield "last", "The range must not end before it starts."
    # A control may leave out all that a measure counts, and that is no mistake.
    everything = protocol.model_copy(
        update={"phases": tuple(map(_with_everything, protocol.phases))}
    )
    own = counted(measure, everything, stimuli)
    if not own and measure.kind in ("option", "probability") and not measure.option:
        yield "option", "Choose an option. No trial that it counts has a right one."
    elif not own and all(one.levels for one in measure.restrictions):
        yield "kind", f"No trial that passes its filters {NOTHING_TO_MEASURE[measure.kind]}."
    if measure.baseline == "number" and own:
        low, high = _possible_scores(measure, own)
        if not low <= measure.value <= high:
            yield "value", f"This measure runs from {low:g} to {high:g}."
    options = {one.option for one in protocol.measures if one.kind == "probability"} - {
        measure.option,
        "",
    }
    if measure.kind == "probability" and probability_of(measure.option).name in {
        probability_of(one).name for one in options
    }:
        yield "option", "Another option's name differs only in capitals or signs. Rename one."
    if measure.unit == "item" and not all(place.trial_type.table for place in own):
        yield "unit", "Some of its trials come from no table."
    for other in (one for one in protocol.measures if one.title == measure.minus):
        units = {
            is_over_items(one, protocol, counted(one, protocol, stimuli))
            for one in (measure, other)
        }
        kinds = {"option" if one.kind == "accuracy" else one.kind for one in (measure, other)}
        if len(units) > 1 or len(kinds) > 1:
            yield "minus", "The two are on different scales, or score different units."


def _possible_scores(measure: MeasureSettings, own: Sequence[Place]) -> tuple[float, float]:
    if measure.kind == "rating":
        return min(place.step.low for place in own), max(place.step.high for place in own)
    return (0, 1) if measure.kind in ("accuracy", "option", "probability") else (-inf, inf)


def _with_everything(phase: PhaseSettings) -> PhaseSettings:
    types = tuple(one.model_copy(update={"count": 1}) for one in phase.trial_types)
    return phase.model_copy(update={"skipped": False, "trial_types": types})
