"""What the rest of Puzzlebox is told of a built design: its measures, charts, balance and shortcuts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from puzzlebox.core.paradigms.base import Balance, Description
from puzzlebox.core.paradigms.built import rows
from puzzlebox.core.paradigms.built.measures import (
    Place,
    counted,
    declared,
    measure_of,
    places,
    probability_of,
)
from puzzlebox.core.paradigms.built.picture_use import picture_columns, shows_pictures
from puzzlebox.core.paradigms.built.protocol import MeasureSettings, Protocol
from puzzlebox.core.paradigms.built.variables import (
    COUNTS,
    ITEM,
    PHASE_NAME,
    STEP,
    STEP_ID,
    TRIAL_TYPE,
    all_variables,
    factor_name,
)
from puzzlebox.core.paradigms.picture_choices import shortcuts_for_pictures
from puzzlebox.core.paradigms.training import SIDES
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.measures import Breakdown, Measure
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.core.trials.variables import Variable

VIEWS = ("accuracy", "factors", "learning", "replies", "side-bias")
SHORTCUTS = (
    "pair-memory",
    "win-stay-item",
    "reward-count",
    "copying",
    "familiarity",
    "novelty",
    "alphabet",
    "length",
    *SIDES,
)
MOST_LEVELS = (
    12  # of a column that is charted without being asked for, or that has a panel for each
)
FEWEST_IN_A_CURVE = 4


def describe(protocol: Protocol, stimuli: Stimuli) -> Description:
    variables = all_variables(protocol, stimuli)
    measures = {one: measure_of(one, protocol, stimuli) for one in declared(protocol)}
    by_title = {measure.title: measure for measure in measures.values()}
    options = sorted({one.option for one in measures if one.kind == "probability" and one.option})
    description = Description(
        variables=(*variables.values(), *map(probability_of, options)),
        views=VIEWS,
        items=(ITEM,),
        rule=TaskRule.OWN,
        curves=tuple(_curves(protocol, stimuli)),
        balance=partial(_balance, places(protocol)),
        balanced={
            STEP_ID.name: [one.id for one in places(protocol) if one.step.order == "balanced"]
        },
        has_luck=any(
            0 < outcome.probability < 1
            for phase in protocol.given.values()
            for step in phase.steps
            for outcome in step.outcomes
        ),
        derive=partial(_probabilities, options) if options else None,
    )
    if not measures:
        return description
    main, *_ = measures
    charted = [
        one
        for one in measures
        if one.by
        or one is main
        or (protocol.measures and _varying(counted(one, protocol, stimuli), stimuli))
    ]
    own = counted(main, protocol, stimuli)
    is_audited = measures[main].is_accuracy and any(place.step.is_choice for place in own)
    shortcuts = shortcuts_for_pictures(SHORTCUTS) if shows_pictures(protocol) else SHORTCUTS
    return replace(
        description,
        measures=tuple(measures.values()),
        contrasts=tuple(
            (measure, by_title[one.minus])
            for one, measure in measures.items()
            if one.minus in by_title
        ),
        breakdowns=tuple(
            replace(breakdown, title=f"{breakdown.title}: {measures[one].phrase}")
            if len(charted) > 1
            else breakdown
            for one in charted
            for breakdown in _breakdowns(
                one, measures[one], counted(one, protocol, stimuli), variables, stimuli
            )
        ),
        shortcuts=shortcuts if is_audited else (),
        audited=measures[main].where,
    )


def _probabilities(options: Sequence[str], recorded: RecordedTrial) -> dict[str, float | None]:
    choice, chances = recorded.trial.response_format, recorded.response.probabilities
    by_option = (
        dict(zip(choice.ids, chances, strict=True))
        if chances and isinstance(choice, Choice)
        else {}
    )
    return {probability_of(option).name: by_option.get(option) for option in options}


def _breakdowns(
    settings: MeasureSettings,
    measure: Measure,
    own: Sequence[Place],
    variables: Mapping[str, Variable],
    stimuli: Stimuli,
) -> list[Breakdown]:
    if settings.by not in variables:
        names = _varying(own, stimuli) or [TRIAL_TYPE.name]
        return [
            Breakdown(variables[name].label, variables[name], measure)
            for name in names
            if name in variables
        ]
    by = variables[settings.by]
    if settings.split not in variables:
        return [Breakdown(by.label, by, measure)]
    split = variables[settings.split]
    levels = [
        level for level in split.levels if level in measure.where.get(split.name, split.levels)
    ]
    return [
        Breakdown(
            f"{by.label} ({split.label.lower()}: {level})",
            by,
            measure.narrowed(**{split.name: level}),
        )
        for level in levels
    ]


def _varying(own: Sequence[Place], stimuli: Stimuli) -> list[str]:
    """The factors that have several levels among these steps."""
    levels: dict[str, set[object]] = defaultdict(set)
    for place in own:
        for tag in place.trial_type.tags:
            levels[factor_name(tag.factor)].add(tag.level)
        for column in rows.hidden_columns(place.trial_type, stimuli):
            found = {row.cells[column] for row in rows.all_rows(place.trial_type, stimuli)}
            if len(found) <= MOST_LEVELS and column not in picture_columns(
                place.trial_type, stimuli
            ):
                levels[factor_name(column)] |= found
        levels[TRIAL_TYPE.name].add(place.trial_type.name)
        levels[PHASE_NAME.name].add(place.phase.name)
    if len({place.phase.name for place in own}) == 1 and own[0].phase.back_to == own[0].phase.name:
        levels["repetition"] = set(range(own[0].phase.times))
    if len({place.trial_type.name for place in own}) < len(
        {(place.trial_type.name, place.number) for place in own}
    ):
        levels[STEP.name] = {place.number for place in own}
    return [name for name, found in levels.items() if len(found) > 1]


def _curves(protocol: Protocol, stimuli: Stimuli) -> Iterator[Breakdown]:
    """For each phase in which a subject can learn: its accuracy, or else its choices or its ratings."""
    chosen = [one.option for one in declared(protocol) if one.kind == "option" and one.option]
    for phase in protocol.given.values():
        own = [
            place
            for place in places(protocol)
            if place.phase is phase and phase.stays(place.trial_type)
        ]
        types = {place.trial_type.name: place.trial_type for place in own}
        most = phase.blocks * sum(rows.block_size(one, stimuli) for one in types.values())
        if most < FEWEST_IN_A_CURVE:
            continue
        cap = phase.blocks * sum(
            rows.block_size(one, stimuli) for one in phase.trial_types if one.asks
        )
        offered = [
            option
            for place in own
            if len(place.step.option_ids) > 1
            for option in place.step.option_ids
        ]
        whole = MeasureSettings(phases=(phase.name,), trial_types=tuple(types), unit="session")
        if any(place.step.is_scored for place in own):
            curves = {phase.name: whole}
        elif offered:
            option = next((option for option in chosen if option in offered), offered[0])
            curves = {phase.name: whole.changed(kind="option", option=option)}
        else:
            rated = dict.fromkeys(
                place.trial_type.name for place in own if place.step.response == "rating"
            )
            curves = {
                f"{phase.name}, {name}": whole.changed(kind="rating", trial_types=[name])
                for name in rated
            }
        for title, settings in curves.items():
            yield Breakdown(
                title,
                COUNTS["trial_in_phase"],
                measure_of(settings, protocol, stimuli),
                0 if phase.criterion == "none" else cap,
            )


def _balance(asked: Sequence[Place], trials: Sequence[Trial]) -> Balance:
    """Positions are those of the right option, or else of the one that is listed first."""
    by_id = {place.id: place for place in asked}
    positions: dict[str, list[int | None]] = defaultdict(list)
    series = []
    for trial in (trial for trial in trials if trial.phase is not Phase.CORRECTION):
        place = by_id[str(trial.variables[STEP_ID.name])]
        position = trial.right_position
        if position is None and isinstance(choice := trial.response_format, Choice):
            position = next(
                choice.ids.index(option) for option in place.step.option_ids if option in choice.ids
            )
        positions[place.id].append(position)
        if len(trial.response_format.labels) > 1 and place.phase.stays(place.trial_type):
            series.append(position)
    table: list[list[object]] = []
    for place in (place for place in asked if place.id in positions):
        counts = Counter(positions[place.id])
        name = place.trial_type.name + (
            f", step {place.number}" if place.trial_type.asks > 1 else ""
        )
        sides = " | ".join(str(counts[n]) for n in range(len(place.step.option_ids)))
        if asked[0].phase is not asked[-1].phase:
            name = f"{place.phase.name}: {name}"
        table.append([name, counts.total(), sides])
    if changes := [one != other for one, other in pairwise(series)]:
        table.append(["Changes of position", len(changes), f"{sum(changes) / len(changes):.0%}"])
    return Balance(["Trial type", "Trials", "By position"], table)
