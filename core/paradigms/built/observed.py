"""Choices that were collected elsewhere. They cannot be run, only analysed as a built design's are."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from puzzlebox.core.paradigms.base import Description, Paradigm, ParadigmSettings
from puzzlebox.core.paradigms.built import description
from puzzlebox.core.paradigms.built.protocol import Protocol
from puzzlebox.core.paradigms.built.variables import COUNTS, PHASE_NAME
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.columns import CHOSEN_ROLE, CORRECT, SESSION
from puzzlebox.core.trials.measures import ANSWERED, Breakdown, Measure
from puzzlebox.core.trials.trial import Procedure
from puzzlebox.core.trials.variables import Variable, listed_variable
from puzzlebox.models.base.errors import PuzzleboxError

NAME = "observed"


class Observed(ParadigmSettings):
    instructions: str = ""
    labels: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults. Of the file's factors
    levels: dict[str, list[str]] = {}  # noqa: RUF012
    design: dict[str, Any] = {}  # noqa: RUF012 - the built design whose task it was, if any
    # With no such design:
    phases: dict[str, bool] = {}  # noqa: RUF012 - a name -> whether its trials are probes
    is_scored: bool = True
    options: list[str] = []  # noqa: RUF012 - whose choice is measured, if nothing was correct


def session(settings: Observed, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    raise PuzzleboxError("These choices were collected elsewhere, and cannot be run.")


def describe(settings: Observed, stimuli: Stimuli) -> Description:
    factors = [
        listed_variable(
            name,
            label[0].upper() + label[1:],
            settings.levels[name],
            "Imported choices: a column of the file.",
        )
        for name, label in settings.labels.items()
    ]
    if settings.design:
        return _as_designed(
            description.describe(Protocol.checked(settings.design), stimuli), factors
        )
    measures = list(_measures(settings))
    if not measures:
        measures = [ANSWERED]
    phase = replace(PHASE_NAME, levels=tuple(settings.phases))
    varying = [one for one in factors if 1 < len(one.levels) <= description.MOST_LEVELS]
    whole = replace(measures[0], name="all", title="All trials", where={})
    firsts = {measure.where.get(phase.name): measure for measure in reversed(measures)}
    curves = tuple(
        Breakdown(name, COUNTS["trial_in_phase"], firsts[name])
        for name, is_probe in settings.phases.items()
        if name in firsts and not is_probe
    )
    return Description(
        variables=(phase, *COUNTS.values(), *factors),
        measures=tuple(measures),
        views=tuple(view for view in description.VIEWS if curves or view != "learning"),
        breakdowns=tuple(Breakdown(one.label, one, measures[0]) for one in varying)
        or (Breakdown(phase.label, phase, whole),),
        curves=curves,
        rule=TaskRule.OWN,
    )


def _measures(settings: Observed) -> Iterator[Measure]:
    """The last phase of probes comes first, since it is usually the test."""
    for name in sorted(settings.phases, key=settings.phases.__getitem__)[::-1]:
        where = {PHASE_NAME.name: name}
        if settings.is_scored:
            yield Measure(name, name, where)
            continue
        for option in settings.options if settings.options[2:] else settings.options[:1]:
            title = f"Choice of {option}" + (f" in {name}" if len(settings.phases) > 1 else "")
            axis = f"Proportion choosing {option}"
            yield Measure(title, title, where, CHOSEN_ROLE, option, axis=axis)


def _as_designed(built: Description, factors: list[Variable]) -> Description:
    """With only the measures that choices can give, and with individuals as their units."""

    def is_known(measure: Measure) -> bool:
        return measure.variable in (CORRECT, CHOSEN_ROLE)

    def of_individuals(measure: Measure) -> Measure:
        return replace(measure, unit=SESSION)

    def kept(charts: tuple[Breakdown, ...]) -> tuple[Breakdown, ...]:
        known = (one for one in charts if is_known(one.measure))
        return tuple(replace(one, measure=of_individuals(one.measure), cap=0) for one in known)

    designed = {variable.name for variable in built.variables}
    return replace(
        built,
        variables=(*built.variables, *(one for one in factors if one.name not in designed)),
        measures=tuple(map(of_individuals, filter(is_known, built.measures))) or (ANSWERED,),
        contrasts=tuple(
            (of_individuals(first), of_individuals(second))
            for first, second in built.contrasts
            if is_known(first) and is_known(second)
        ),
        breakdowns=kept(built.breakdowns),
        curves=kept(built.curves),
        items=(),
        derive=None,
        shortcuts=(),  # what the subject saw is not known well enough to replay them
    )


PARADIGM = Paradigm(Observed, session, describe)
