"""Ready-made experiments, one TOML file each in resources/templates."""

import re
from functools import cache

from pydantic import BaseModel

from puzzlebox.core.design.design import Design
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.resources import FOLDER, read_toml

AS_PUBLISHED = ", as published"


class Template(BaseModel, frozen=True):
    name: str
    title: str
    question: str
    source: str
    group: str = "Other"
    position: int
    design: Design


@cache
def templates() -> dict[str, Template]:
    found = [
        Template(name=file.stem, **read_toml(f"templates/{file.name}"))
        for file in (FOLDER / "templates").glob("*.toml")
    ]
    return {template.name: template for template in sorted(found, key=lambda t: t.position)}


def matching(words: str) -> list[Template]:
    """Those that have every one of the words, or a longer word that contains it."""
    wanted = words.casefold().split()

    def text_of(one: Template) -> str:
        return " ".join([one.name, one.title, one.question, one.source, one.group]).casefold()

    return [one for one in templates().values() if all(word in text_of(one) for word in wanted)]


def template(name: str) -> Template:
    if name not in templates():
        raise PuzzleboxError(
            f"There is no template “{name}”. Choose from: {', '.join(templates())}."
        )
    return templates()[name]


def true_name(name: str, design: Design) -> str:
    """An experiment is not “as published” once more than its sessions or its seed has changed."""
    for one in templates().values():
        if AS_PUBLISHED in one.title and re.fullmatch(rf"{re.escape(one.title)}(?: \d+)?", name):
            same_size = design.changed(sessions=one.design.sessions, seed=one.design.seed)
            if same_size != one.design:
                return one.title.replace(AS_PUBLISHED, ", adapted")
    return name
