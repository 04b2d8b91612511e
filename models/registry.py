"""The kinds of language model, and how to bring one to life from its settings."""

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.spec import SubjectSpec
from puzzlebox.models.protocol.subject import Subject

MODEL_SPECS = (LocalSpec, EndpointSpec)


def open_model(
    spec: SubjectSpec, place: tuple[str, ...] = (), on_progress: OnProgress = ignore_progress
) -> Subject:
    if isinstance(spec, LocalSpec):
        from puzzlebox.models.local.subject import LocalSubject  # loads llama.cpp

        return LocalSubject(spec.at(place), on_progress)
    if isinstance(spec, EndpointSpec):
        from puzzlebox.models.endpoint.subject import EndpointSubject  # openai is slow to import

        return EndpointSubject(spec, on_progress)
    raise PuzzleboxError(f"A subject of the kind “{spec.kind}” cannot be run by a program.")
