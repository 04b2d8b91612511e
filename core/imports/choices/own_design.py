"""Choices in the task of one of the study's built designs, so that they get its measures and charts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.imports import phases
from puzzlebox.core.imports.choices.any_task import Factors, Placed, factors_of, sessions_of
from puzzlebox.core.imports.choices.offers import settle_options
from puzzlebox.core.imports.choices.rows import Row
from puzzlebox.core.imports.choices.sessions import Sessions
from puzzlebox.core.imports.columns import Columns
from puzzlebox.core.imports.interview import Interview
from puzzlebox.core.paradigms.built import measures, observed
from puzzlebox.core.paradigms.built.measures import Place
from puzzlebox.core.paradigms.built.protocol import Protocol
from puzzlebox.core.paradigms.built.variables import (
    STEP_ID,
    TRIAL_TYPE,
    factor_name,
    listed_factors,
)
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.base.errors import PuzzleboxError

Signs = tuple[tuple[str, str], ...]  # what tells a row's kind: a variable or "phase", and its level
EVERY_ROW = "all trials"


def read(
    name: str,
    frozen: FrozenDesign,
    rows: Sequence[Row],
    records: Records,
    columns: Columns,
    interview: Interview,
) -> Sessions | None:
    protocol = frozen.design.first.settings
    assert isinstance(protocol, Protocol)
    places = _named_places(protocol)
    if not places:
        raise PuzzleboxError(f"“{name}” has no step with a choice.")
    signs = _signs(rows, factors_of(rows, records, columns, Interview()), places)
    kinds = _settle_kinds(records.file, signs, places, interview)
    kept = [(row, kinds[own]) for row, own in zip(rows, signs, strict=True)]
    kept = [(row, kind) for row, kind in kept if kind != phases.OMIT]
    if None in kinds.values():
        return None
    phases.check_some_kept(kept)
    own = [places[kind or ""] for _, kind in kept]
    counts = {len(place.step.options) for place in own}
    usual = counts.pop() if len(counts) == 1 else None
    if not (
        offered := settle_options([row for row, _ in kept], records, columns, interview, usual)
    ):
        return None
    rows, sides_known = offered
    roles = _settle_roles(records.file, rows, own, protocol, frozen.stimuli, interview)
    if None in roles.values():
        return None
    placed = [_placed(row, place, roles, records) for row, place in zip(rows, own, strict=True)]
    factors = _as_designed(factors_of(rows, records, columns, interview), protocol, frozen.stimuli)
    settings = observed.Observed(design=protocol.model_dump(mode="json"))
    stimuli = Stimuli(item_tables=frozen.stimuli.item_tables)
    return sessions_of(placed, factors, sides_known, settings, stimuli, name)


def _named_places(protocol: Protocol) -> dict[str, Place]:
    choices = [place for place in measures.places(protocol) if place.step.is_choice]
    named = {}
    for place in choices:
        name = place.phase.name
        if len({one.trial_type.name for one in choices if one.phase is place.phase}) > 1:
            name += f": {place.trial_type.name}"
        if sum(one.trial_type is place.trial_type for one in choices) > 1:
            name += f", step {place.number}"
        named[name] = place
    return named


def _tags(place: Place) -> dict[str, str]:
    return {factor_name(tag.factor): tag.level.strip() for tag in place.trial_type.tags}


def _signs(rows: Sequence[Row], factors: Factors, places: Mapping[str, Place]) -> list[Signs]:
    tagged = {name for place in places.values() for name in _tags(place)}
    names = [name for name in factors.values if name in (TRIAL_TYPE.name, "factor_step", *tagged)]
    found = []
    for number, row in enumerate(rows):
        levels = {"phase": row.phase} | {name: str(factors.values[name][number]) for name in names}
        found.append(tuple((name, level.casefold()) for name, level in levels.items() if level))
    return found


def _fits(place: Place, name: str, level: str) -> bool:
    if name in ("phase", TRIAL_TYPE.name):
        return level in (place.phase.name.casefold(), place.trial_type.name.casefold())
    return level == (
        str(place.number) if name == "factor_step" else _tags(place).get(name, level).casefold()
    )


def _is_probe(place: Place) -> bool:
    return not place.phase.has_feedback(place.trial_type)


def _usual_place(signs: Signs, places: Mapping[str, Place]) -> str | None:
    """By the design's own names, or else by whether a word means training or a probe."""
    fitting = places
    for name, level in signs:
        named = {key: place for key, place in fitting.items() if _fits(place, name, level)}
        meaning = phases.usual_meaning(level) if name in ("phase", TRIAL_TYPE.name) else None
        alike = {
            key: place
            for key, place in fitting.items()
            if meaning and _is_probe(place) == (meaning == phases.PROBE)
        }
        fitting = named or alike
    return next(iter(fitting)) if len(fitting) == 1 else None


def _settle_kinds(
    file: str, signs: Sequence[Signs], places: Mapping[str, Place], interview: Interview
) -> dict[Signs, str | None]:
    words = {own: ", ".join(level for _, level in own) or EVERY_ROW for own in dict.fromkeys(signs)}
    usual = {word: _usual_place(own, places) for own, word in words.items()}
    choices = {name: name for name in places} | {phases.OMIT: phases.MEANINGS[phases.OMIT]}
    each_row = map(words.__getitem__, signs)
    found = phases.settle_words(file, each_row, choices, usual.get, interview, "the kind of trial")
    if len(found) == 1 < len(places):
        interview.warnings.append(
            "The design has several kinds of trial. If a column of the file tells them apart, give "
            "it the meaning Trial type."
        )
    return {own: found[word] for own, word in words.items()}


def _settle_roles(
    file: str,
    rows: Sequence[Row],
    places: Sequence[Place],
    protocol: Protocol,
    stimuli: Stimuli,
    interview: Interview,
) -> dict[str, str | None]:
    """A label -> the design's name for that option, wherever a measure or the scoring needs it."""
    counted = {
        place.id
        for measure in measures.declared(protocol)
        if measure.kind == "option"
        for place in measures.counted(measure, protocol, stimuli)
    }
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    for row, place in zip(rows, places, strict=True):
        step = place.step
        is_told_by_scoring = step.right in step.option_ids and row.right and len(row.options) == 2
        is_unscored = not (row.right or row.was_right is not None) and row.chosen
        if (place.id in counted and not is_told_by_scoring) or is_unscored:
            for label in row.options:
                labels[label] |= {role: role for role in step.option_ids}
    roles: dict[str, str | None] = {}
    if len(labels) > phases.MOST_WORDS:
        raise PuzzleboxError(
            f"{file} must say which option was correct, or name its options as the design does."
        )
    for label, choices in labels.items():
        same = next((role for role in choices if role.casefold() == label.casefold()), None)
        roles |= phases.settle_words(
            file, [label], choices, {label: same}.get, interview, "the option"
        )
    return roles


def _placed(row: Row, place: Place, roles: Mapping[str, str | None], records: Records) -> Placed:
    step = place.step
    own: tuple[str, ...] = ()
    if all(label in roles for label in row.options):
        own = tuple(roles[label] or label for label in row.options)
        if step.right in own and not row.right and row.was_right is None:
            row = replace(row, right=row.options[own.index(step.right)])
    elif step.right in step.option_ids and row.right and len(row.options) == 2:
        other = next((role for role in step.option_ids if role != step.right), "other")
        own = tuple(step.right if label == row.right else other for label in row.options)
    if step.is_scored and row.chosen and not row.right and row.was_right is None:
        raise records.error(row.where, "it does not say which option was correct.")
    variables: dict[str, Value] = {
        STEP_ID.name: place.id,
        TRIAL_TYPE.name: place.trial_type.name,
        **_tags(place),
    }
    return Placed(row, place.phase.name, _is_probe(place), variables, own)


def _as_designed(factors: Factors, protocol: Protocol, stimuli: Stimuli) -> Factors:
    """With levels spelled as the design spells them."""
    values = dict(factors.values)
    for name, variable in listed_factors(protocol, stimuli).items():
        spelled: dict[Value, Value] = {level.casefold(): level for level in variable.levels}
        if name in values:
            values[name] = [spelled.get(str(one).casefold(), one) for one in values[name]]
    return replace(factors, values=values)
