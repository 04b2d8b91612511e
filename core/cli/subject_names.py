"""Subjects as they are named on the command line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from puzzlebox.core.project import subjects
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.keys import OPENAI
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.library import catalogue, downloads
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.spec import SubjectSpec


def resolve_subject(editor: Editor, text: str) -> SubjectEntry:
    """The project's subject of that name or with those settings, added if there is none."""
    known = subjects.all_subjects(editor.project)
    if named := next((subject for subject in known if subject.name == text), None):
        return named
    name, spec = _parse(text, [subject.name for subject in known])
    same = next((subject for subject in known if subject.spec == spec), None)
    return same or subjects.add(editor, name, spec)


def with_settings(chosen: Sequence[SubjectEntry], changes: Sequence[str]) -> list[SubjectEntry]:
    """Each change goes to the subjects that have that setting. The saved subjects stay as they are."""
    adjusted = list(chosen)
    known = dict.fromkeys(name for subject in chosen for name in _settable(subject.spec))
    values = {}
    for change in changes:
        name, equals, text = change.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or name not in known:
            raise PuzzleboxError(
                f"--subject-set {change}: write NAME=VALUE, with one of {', '.join(known)}."
            )
        values[name] = text
    for n, subject in enumerate(chosen):
        own = {name: text for name, text in values.items() if name in _settable(subject.spec)}
        adjusted[n] = replace(subject, spec=subject.spec.changed(**own))
    return adjusted


def _settable(spec: SubjectSpec) -> list[str]:
    """Not those that say who the subject is, which would leave it under another's name."""
    fields = type(spec).model_fields
    return [n for n in fields if fields[n].title and n not in ("address", "model", "strategy")]


def _parse(text: str, names: list[str]) -> tuple[str, SubjectSpec]:
    scheme, _, rest = text.partition(":")
    if scheme == "sim":
        if rest not in STRATEGIES:
            raise PuzzleboxError(
                f"There is no simulated subject “{rest}”. Choose from: {', '.join(STRATEGIES)}."
            )
        return rest, SimulatedSpec(strategy=rest)
    if scheme == "gguf":
        path = Path(rest).expanduser().absolute()
        read_header(path)
        return path.stem, LocalSpec(file=str(path))
    if scheme == "api":
        model, address = re.fullmatch(r"(.*?)(?:@(\w+://.*))?", rest, re.DOTALL).groups()  # type: ignore[union-attr]
        spec = EndpointSpec.checked({"model": model, "address": address or OPENAI})
        addresses.allow(spec.address)
        return model, spec
    entry = catalogue.entries().get(text)
    if downloads.find(text) or (entry and entry.convert):
        return text, LocalSpec(weights=text)
    raise PuzzleboxError(
        f"“{text}” is not a subject. Use starter, gguf:PATH, api:MODEL, sim:NAME or a name from "
        f"`models list`{', or one of: ' + ', '.join(names) if names else ''}."
    )
