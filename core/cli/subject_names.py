"""Subjects as they are named on the command line."""

import re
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
