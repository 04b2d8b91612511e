"""An experiment's design: a paradigm's settings, crossed into conditions."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, Self

from pydantic import model_validator

from puzzlebox.core.design.conditions import ONLY_CONDITION, ONLY_ID, Condition, Control, level_id
from puzzlebox.core.paradigms.base import Changes, Paradigm, ParadigmSettings
from puzzlebox.core.paradigms.registry import PARADIGMS
from puzzlebox.models.base.settings import SettingError, Settings, setting
from puzzlebox.models.protocol.responding import Responding

MOST_CONDITIONS = 64


class Design(Settings):
    paradigm: str
    settings: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults
    factors: dict[str, list[Any]] = {}  # noqa: RUF012 - setting -> its levels, two or more
    controls: tuple[Control, ...] = ()
    responding: Responding = Responding()
    sessions: int = setting(
        10,
        "Sessions per condition",
        "A session is the equivalent of one animal: a fresh subject with its own stimuli and "
        "trial order.",
        limits=(1, 10_000),
    )
    seed: int = setting(
        1,
        "Seed",
        "The same seed gives every subject the same sessions.",
        limits=(0, 2**31 - 1),
        advanced=True,
    )
    earlier_sides: bool = setting(
        False,
        "Keep the order of sides that this experiment was saved with",
        "Untick this for an order that gives nothing away. Its sessions will then differ from "
        "those of earlier runs.",
        shown_if=("earlier_sides", True),
    )

    @model_validator(mode="after")
    def is_complete(self) -> Self:
        """Spell out every setting, so that a later change of a default changes no experiment."""
        if self.paradigm not in PARADIGMS:
            raise ValueError(f"This version of Puzzlebox has no paradigm “{self.paradigm}”.")
        if prod(map(len, self.factors.values())) + len(self.controls) > MOST_CONDITIONS:
            raise ValueError(f"An experiment can have at most {MOST_CONDITIONS} conditions.")
        conditions = self.conditions()
        names = {condition.name for condition in conditions}
        ids = {condition.id for condition in conditions}
        if not conditions or min(len(names), len(ids)) < len(conditions):
            raise ValueError("Every condition needs a name of its own.")
        self.__dict__["settings"] = conditions[0].settings.model_dump(mode="json")
        return self

    @property
    def definition(self) -> Paradigm[Any]:
        return PARADIGMS[self.paradigm]

    def conditions(self) -> list[Condition]:
        crossed = [self._crossed(levels) for levels in product(*self.factors.values())]
        controls = [
            self._condition(
                control.id, control.name, crossed[0].settings.changed(**control.changes)
            )
            for control in self.controls
            if crossed
        ]
        return crossed + controls

    def _crossed(self, values: Sequence[Any]) -> Condition:
        levels = dict(zip(self.factors, values, strict=True))
        settings = self.definition.settings.checked({**self.settings, **levels})
        names = [self.level_name(name, level) for name, level in levels.items()]
        ids = [
            level_id(self.paradigm, name, level, self.factors[name].index(level) + 1)
            for name, level in levels.items()
        ]
        return self._condition(
            ", ".join(ids) or ONLY_ID, ", ".join(names) or ONLY_CONDITION, settings
        )

    def _condition(self, condition_id: str, name: str, settings: ParadigmSettings) -> Condition:
        levels = {factor: getattr(settings, factor) for factor in self.factors}
        return Condition(condition_id, name, levels, settings)

    def level_name(self, name: str, level: Any) -> str:
        if choices := self.definition.settings.hints(name).get("choices"):
            return str(choices[level])
        return f"{self.definition.settings.title_of(name)} {self.factors[name].index(level) + 1}"

    def with_levels(self, name: str, levels: list[Any]) -> "Design":
        """Set one of the paradigm's settings. Several levels make it a factor."""
        cls = self.definition.settings
        levels = [v for n, v in enumerate(levels) if v not in levels[:n]]
        if not levels:
            raise SettingError(name, cls.title_of(name), "Tick at least one.")
        if len(levels) > 1 and not (name in cls.model_fields and cls.hints(name).get("factor")):
            raise SettingError(name, cls.title_of(name), "It takes one value only.")
        factors = {**self.factors, name: levels}
        in_order = {n: factors[n] for n in cls.model_fields if len(factors.get(n, ())) > 1}
        bare = self.changed(
            settings={**self.settings, name: levels[0]}, factors=in_order, controls=()
        )
        return bare.changed(controls=self._controls_for(bare)) if self.controls else bare

    def _controls_for(self, edited: "Design") -> list[Control]:
        """A ready control is worked out afresh, or it would keep the settings it was made from."""
        before, after = (
            self.definition.controls(d.conditions()[0].settings) for d in (self, edited)
        )
        return [
            control.changed(changes=after[control.name])
            if before.get(control.name) == control.changes
            else control
            for control in self.controls
        ]

    def with_value(self, name: str, value: Any) -> "Design":
        """Set any setting by name: the design's own, how subjects respond, or the paradigm's."""
        if name in ("sessions", "seed"):
            return self.changed(**{name: value})
        if name in Responding.model_fields:
            return self.changed(responding=self.responding.changed(**{name: value}))
        return self.with_levels(name, [value])

    def with_control(self, name: str, changes: Mapping[str, Any]) -> "Design":
        control = Control(name=" ".join(name.split())[:100] or "Control", changes=dict(changes))
        return self.changed(controls=(*self.controls, control))

    def ready_controls(self) -> dict[str, Changes]:
        """The paradigm's usual controls, less those that are here already."""
        conditions = self.conditions()
        first = conditions[0].settings
        return {
            name: changes
            for name, changes in self.definition.controls(first).items()
            if not any(c.name == name or c.settings == first.changed(**changes) for c in conditions)
        }

    def change_text(self, changes: Changes) -> str:
        """What a control does differently, in the words of the form."""
        cls = self.definition.settings
        parts = []
        for name, value in changes.items():
            hints = cls.hints(name)
            if part := cls.parts_of(name):
                value = ", then ".join(part.checked(one).card()[1] for one in value)
            elif isinstance(value, bool):
                value = "yes" if value else "no"
            elif (
                isinstance(value, str) and value.startswith(old := str(self.settings[name])) and old
            ):
                value = f"…{value.removeprefix(old)}" if "choices" not in hints else value
            text = str(hints.get("choices", {}).get(value) or value or hints.get("zero", value))
            parts.append(f"{cls.title_of(name)}: {textwrap.shorten(text, 120, placeholder='…')}")
        return "; ".join(parts)

    def sets_used(self) -> set[tuple[str, str]]:
        """(kind, name) of each stimulus set that the settings mention."""
        return {used for condition in self.conditions() for used in _sets_in(condition.settings)}

    def with_sets_renamed(self, new_names: Mapping[str, str]) -> "Design":
        cls = self.definition.settings
        controls = [c.changed(changes=_renamed(cls, c.changes, new_names)) for c in self.controls]
        return self.changed(settings=_renamed(cls, self.settings, new_names), controls=controls)


def _sets_in(settings: Settings) -> Iterator[tuple[str, str]]:
    for name, value in settings:
        if kind := settings.hints(name).get("source"):
            yield kind, value
        elif settings.parts_of(name):
            yield from (used for part in value for used in _sets_in(part))


def _renamed(
    cls: type[Settings], values: Mapping[str, Any], new_names: Mapping[str, str]
) -> dict[str, Any]:
    renamed = dict(values)
    for name, value in values.items():
        if "source" in cls.hints(name):
            renamed[name] = new_names.get(value, value)
        elif part := cls.parts_of(name):
            renamed[name] = [_renamed(part, one, new_names) for one in value]
    return renamed
