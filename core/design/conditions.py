"""The conditions of an experiment.

A condition's name is for reading, and can be reworded. Its id seeds its requests, and never changes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import field_validator, model_validator

from puzzlebox.core.paradigms.base import ParadigmSettings
from puzzlebox.models.base.settings import Settings
from puzzlebox.resources import read_toml

ONLY_CONDITION = "Standard"
ONLY_ID = "Standard"


class Control(Settings):
    """A further condition: the first one with some settings changed."""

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


def level_id(paradigm: str, setting: str, level: object, number: int) -> str:
    """`number` is the level's place among those of its factor, from 1."""
    released = read_toml("level_ids.toml").get(paradigm, {}).get(setting)
    if isinstance(released, str):
        return f"{released} {number}"
    return str((released or {}).get(level, f"{setting}={level}"))
