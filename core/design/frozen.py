"""A design as it is when a run starts, which no later edit can reach."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from puzzlebox.core.design.conditions import Condition
from puzzlebox.core.design.design import Design
from puzzlebox.core.paradigms.base import Description
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.errors import PuzzleboxError


@dataclass(frozen=True)
class FrozenDesign:
    """A design with its own copy of the stimuli: everything that decides what a subject is shown."""

    design: Design
    stimuli: Stimuli
    # Of a run: each condition's id -> the name that it had when the run began.
    names: Mapping[str, str] | None = None

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        """By name. An imported run's are not in its design, which says only how to analyse them."""
        designed = self.design.conditions()
        if self.names is None:
            return {condition.name: condition for condition in designed}
        by_id = {condition.id: condition for condition in designed}
        return {
            name: replace(by_id.get(condition_id, designed[0]), id=condition_id, name=name)
            for condition_id, name in self.names.items()
        }

    @cached_property
    def mistake(self) -> str:
        """The first thing that keeps a half-built design from being run, and where it is."""
        for number, condition in enumerate(self.conditions.values()):
            for path, text in self.design.definition.mistakes(
                condition.settings, self.stimuli
            ).items():
                opening = f"In the condition “{condition.name}”: " if number else ""
                return f"{opening}{condition.locate(path).full_title}: {text}"
        return ""

    def check(self) -> None:
        """A run was checked as it began. Stricter rules since then must not keep it from resuming."""
        if self.names is None and self.mistake:
            raise PuzzleboxError(self.mistake)

    @cached_property
    def descriptions(self) -> dict[str, Description]:
        """Of each condition, by its name."""
        describe = self.design.definition.describe
        return {
            name: describe(condition.settings, self.stimuli)
            for name, condition in self.conditions.items()
        }
