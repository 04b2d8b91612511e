"""The conditions of an experiment.

A condition's name is for reading, and can be reworded. Its id seeds its requests, and never changes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import field_validator, model_validator

from puzzlebox.core.design.paths import Located, locate, with_value_at
from puzzlebox.core.paradigms.base import Changes, ParadigmSettings
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Settings
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.resources import read_toml

ONLY_CONDITION = "Standard"
ONLY_ID = "Standard"


class Control(Settings):
    """A further condition: the first one with some settings, named by their paths, changed."""

    name: str
    changes: dict[str, Any]
    id: str = ""  # the name that it was first given

    @field_validator("name")
    @classmethod
    def is_storable(cls, name: str) -> str:
        return name.replace("\0", "")  # SQLite's functions end a text there

    @model_validator(mode="after")
    def has_an_id(self) -> Self:
        self.__dict__["id"] = self.id or self.name
        return self


@dataclass(frozen=True)
class Condition:
    id: str
    name: str
    levels: Mapping[str, Any]  # each crossed setting -> its value here
    settings: ParadigmSettings
    responding: Responding

    def with_changes(self, changes: Changes) -> "Condition":
        settings, responding = self.settings, self.responding
        values = settings.model_dump(mode="json")
        for path in sorted(changes, key=len):  # a row of parts before any setting inside it
            if "." in path:
                locate(settings.checked(values), path)
            if path not in Responding.model_fields:
                values = with_value_at(values, path, changes[path])
        of_responding = {
            path: value for path, value in changes.items() if path in Responding.model_fields
        }
        return replace(
            self, settings=settings.checked(values), responding=responding.changed(**of_responding)
        )

    def level_of(self, path: str) -> Any:
        """As JSON holds it. None where a control has done away with the part that had it."""
        try:
            setting = self.locate(path)
        except PuzzleboxError:
            return None
        return setting.owner.model_dump(mode="json", include={setting.name})[setting.name]

    def locate(self, path: str) -> Located:
        return locate(self.responding if path in Responding.model_fields else self.settings, path)


def level_id(paradigm: str, setting: str, level: object, number: int) -> str:
    """`number` is the level's place among those of its factor, from 1."""
    released = read_toml("level_ids.toml").get(paradigm, {}).get(setting)
    if isinstance(released, str):
        return f"{released} {number}"
    own = f"{setting}={level}"
    return str(released.get(level, own)) if released else own
