"""A design as it is when a run starts, which no later edit can reach."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from puzzlebox.core.design.design import Condition, Design
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.sets import Stimuli


@dataclass(frozen=True)
class FrozenDesign:
    """A design with its own copy of the stimuli: everything that decides what a subject is shown."""

    design: Design
    stimuli: Stimuli

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        return {condition.name: condition for condition in self.design.conditions()}

    def tasks_by_name(self, condition: str) -> dict[str, Task]:
        """The ARC tasks that a condition tests."""
        if condition not in self._tasks:  # an imported run's conditions are not in its design
            known = self.conditions.get(condition) or next(iter(self.conditions.values()))
            tasks = self.stimuli.tasks.get(getattr(known.settings, "task_set", ""), ())
            self._tasks[condition] = {task.name: task for task in tasks}
        return self._tasks[condition]

    @cached_property
    def _tasks(self) -> dict[str, dict[str, Task]]:
        return {}

    def task_of(self, row: Mapping[str, Any]) -> Task | None:
        return self.tasks_by_name(row["condition"]).get(row.get("task_id", ""))

    def derived(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        """The paradigm's further columns for a recorded trial."""
        derive = self.design.kind.derive
        return derive(row, self.task_of(row)) if derive else {}
