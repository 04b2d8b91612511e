"""The design that a set of pages is editing, with what is wrong with it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal

from puzzlebox.core.design import building
from puzzlebox.core.design.design import OWN_SETTINGS, Design
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import finish_typing
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.settings import Settings

Save = Callable[[Design], None]


class Draft(QObject):
    changed = Signal()
    validity_changed = Signal()

    def __init__(
        self, parent: QObject, study: Study, design: Design, save: Save, is_control: bool = False
    ) -> None:
        """A control is one condition, and keeps the names that it shares with the others."""
        super().__init__(parent)
        self.study = study
        self.design = design
        self.first = design.first
        self.save = save
        self.is_control = is_control
        self.stimuli = Stimuli()
        self.mistakes: Mapping[str, str] = {}  # by path
        self._latest = Latest(self, self._show_mistakes, on_refusal(lambda reason: None))

    def show_design(self, design: Design) -> None:
        """Tables can be long, so they are read, and the mistakes found, on another thread."""
        self.design = design
        self.first = first = design.first

        def work(project: Project, on_progress: OnProgress) -> tuple[Stimuli, Mapping[str, str]]:
            found = stimuli.available(project, design)
            return found, design.definition.mistakes(first.settings, found)

        self._latest.start(self.study.elsewhere(work))
        self.changed.emit()

    def _show_mistakes(self, result: tuple[Stimuli, Mapping[str, str]]) -> None:
        self.stimuli, self.mistakes = result
        self.changed.emit()

    def mistakes_in(self, *paths: str) -> list[str]:
        """At these settings, or anywhere inside them."""
        inside = tuple(f"{path}." for path in paths)
        return [text for path, text in self.mistakes.items() if f"{path}.".startswith(inside)]

    def parts(self, path: str) -> Sequence[Settings]:
        found: Sequence[Settings] = self.first.locate(path).value
        return found

    def offered(self, path: str, kind: str) -> Mapping[str, str]:
        """Value -> label, for the picker of a setting."""
        if kind == self.first.locate(path).hints.get("source"):
            return {name: name for name in stimuli.set_names(self.study.project, kind)}
        return self.design.definition.choices(self.first.settings, self.stimuli, path, kind)

    def set_levels(self, path: str, levels: Sequence[Any]) -> None:
        if any(level in levels[:n] for n, level in enumerate(levels)):
            raise PuzzleboxError("Two wordings are the same. Change one of them, or remove it.")
        if path in OWN_SETTINGS:
            self.save(self.design.with_value(path, levels[0]))
        elif len(levels) != 1:
            self.save(self.design.with_levels(path, levels))
        else:
            design = (
                building.with_option_named(self.design, path) if self.is_control else self.design
            )
            self.save(building.with_setting(design, path, levels[0]))

    def add(self, path: str, after: int, is_a_copy: bool = False) -> None:
        """`after` is the number of the part that it is to follow."""
        numbers = self._numbers(path)
        part = (
            building.copy_of(self.design, path, after)
            if is_a_copy
            else building.new_part(self.design, path)
        )
        self.save(
            building.with_parts(self.design, path, [*numbers[:after], part, *numbers[after:]])
        )

    def move(self, path: str, number: int, to: int) -> None:
        numbers = self._numbers(path)
        numbers.insert(to - 1, numbers.pop(number - 1))
        self.save(building.with_parts(self.design, path, numbers))

    def remove(self, path: str, number: int) -> None:
        rest = [other for other in self._numbers(path) if other != number]
        self.save(building.with_parts(self.design, path, rest))

    def _numbers(self, path: str) -> list[int]:
        finish_typing()  # before the field comes to stand for another part
        return list(range(1, len(self.parts(path)) + 1))
