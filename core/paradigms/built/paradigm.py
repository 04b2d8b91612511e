"""The paradigm of built designs."""

from collections.abc import Iterator

from puzzlebox.core.paradigms.base import Paradigm
from puzzlebox.core.paradigms.built import flow, picture_use
from puzzlebox.core.paradigms.built.choices import choices
from puzzlebox.core.paradigms.built.description import describe
from puzzlebox.core.paradigms.built.interpreter import session
from puzzlebox.core.paradigms.built.measures import places
from puzzlebox.core.paradigms.built.methods import phase_note, procedure
from puzzlebox.core.paradigms.built.mistakes import mistakes
from puzzlebox.core.paradigms.built.protocol import PhaseSettings, Protocol
from puzzlebox.core.stimuli.sets import Stimuli


def warnings(protocol: Protocol, stimuli: Stimuli) -> list[str]:
    """What can be run, but is unlikely to be what was meant."""
    found = [text for phase in protocol.given.values() for text in _of_phase(phase)]
    found += picture_use.warnings(protocol, stimuli)
    last = list(protocol.given.values())[-1]
    if not any(place.phase is last for place in places(protocol)) and not last.back_to:
        found.append(f"No question follows what “{last.name}” shows, so no subject will see it.")
    return found


def _of_phase(phase: PhaseSettings) -> Iterator[str]:
    for one in phase.trial_types:
        where = f"In “{phase.name}”, “{one.name}”"
        for number in set(range(1, len(one.steps) + 1)) - flow.reachable(one.steps):
            yield f"{where} never reaches its step {number}."
        if not phase.has_feedback(one):
            continue
        outcomes = [outcome for step in one.steps for outcome in step.outcomes]
        if any(outcome.points and not outcome.feedback.strip() for outcome in outcomes):
            yield (
                f"{where} gives points without feedback. A subject reads only the feedback, so "
                "say there what it won."
            )
        if one.is_scored and not phase.stays(one) and not phase.corrections and one.asks == 1:
            yield (
                f"The trials of “{phase.name}” branch, so a model never reads their feedback. "
                "Untick Give feedback, or let them stay in the conversation."
            )


PARADIGM = Paradigm(
    Protocol,
    session,
    describe,
    procedure,
    warnings=warnings,
    mistakes=mistakes,
    choices=choices,
    phase_note=phase_note,
)
