"""Ready-made experiments, one TOML file each in resources/templates."""

from functools import cache

from pydantic import BaseModel

from puzzlebox.core.design.design import Design
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.resources import FOLDER, read_toml


class Template(BaseModel, frozen=True):
    name: str
    title: str
    question: str
    source: str
    position: int
    design: Design


@cache
def templates() -> dict[str, Template]:
    found = [
        Template(name=file.stem, **read_toml(f"templates/{file.name}"))
        for file in (FOLDER / "templates").glob("*.toml")
    ]
    return {template.name: template for template in sorted(found, key=lambda t: t.position)}


def template(name: str) -> Template:
    if name not in templates():
        raise PuzzleboxError(
            f"There is no template “{name}”. Choose from: {', '.join(templates())}."
        )
    return templates()[name]
