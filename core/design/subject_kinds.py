"""Every kind of subject: the language models, and those that only the laboratory knows."""

from collections.abc import Mapping
from typing import Any

from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import SimulatedSubject
from puzzlebox.models import registry
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress
from puzzlebox.models.base.settings import setting
from puzzlebox.models.local.source import why_blind
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.spec import SubjectSpec
from puzzlebox.models.protocol.subject import Subject


class PersonSpec(SubjectSpec):
    """Sits the experiment in the window, so no worker ever takes the run."""

    kind = "person"

    instructions: str = setting(
        "{instructions}",
        "Instructions for people",
        "{instructions} stands for the experiment's own, without the sentences that tell a model "
        "how to word its reply. How to answer on screen is added for you.",
        placeholders={"instructions": False},
        lines=5,
    )
    closing: str = setting(
        "That is the end of the session. Thank you.", "Message at the end", lines=3
    )
    counter: bool = setting(True, "Show which trial it is")

    def places(self) -> list[tuple[str, ...]]:
        return []


class ImportedSpec(SubjectSpec):
    """Was tested elsewhere."""

    kind = "imported"

    file: str = setting("", "Imported from")

    def places(self) -> list[tuple[str, ...]]:
        return []


SPECS: dict[str, type[SubjectSpec]] = {
    spec.kind: spec for spec in (*registry.MODEL_SPECS, SimulatedSpec, PersonSpec, ImportedSpec)
}


def open_subject(
    spec: SubjectSpec, place: tuple[str, ...] = (), on_progress: OnProgress = ignore_progress
) -> Subject:
    if isinstance(spec, SimulatedSpec):
        return SimulatedSubject(spec.strategy, spec.lapse, spec.parameters)
    return registry.open_model(spec, place, on_progress)


def read_spec(kind: str, values: Mapping[str, Any]) -> SubjectSpec:
    if kind not in SPECS:
        raise PuzzleboxError(f"This version of Puzzlebox has no subjects of the kind “{kind}”.")
    return SPECS[kind].checked(values)


def check_can_see(name: str, spec: SubjectSpec) -> None:
    """Whether a model behind a server can see is known only once it is asked, as its run begins."""
    if isinstance(spec, LocalSpec) and (reason := why_blind(spec)):
        raise PuzzleboxError(f"This experiment shows pictures, which {name} cannot see: {reason}.")
