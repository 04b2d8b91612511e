"""An experiment's design: a paradigm's settings, crossed into conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, product
from math import prod
from typing import Any, Self

from pydantic import model_validator

from puzzlebox.core.design.conditions import ONLY_CONDITION, ONLY_ID, Condition, Control, level_id
from puzzlebox.core.design.differences import differences
from puzzlebox.core.design.factors import check_can_vary, usual_level_name
from puzzlebox.core.design.paths import Located, Rewrite, each_setting, rewritten
from puzzlebox.core.paradigms.base import Changes, Paradigm
from puzzlebox.core.paradigms.registry import PARADIGMS
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import SettingError, Settings, setting
from puzzlebox.models.protocol.responding import Responding

MOST_CONDITIONS = 64
OWN_SETTINGS = ("sessions", "seed", "earlier_sides")


class Design(Settings):
    paradigm: str
    settings: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults
    factors: dict[str, list[Any]] = {}  # noqa: RUF012 - a setting's path -> two or more levels
    level_names: dict[str, list[str]] = {}  # noqa: RUF012 - for a factor whose levels the user named
    factor_names: dict[str, str] = {}  # noqa: RUF012 - for a factor that the user named
    controls: tuple[Control, ...] = ()
    responding: Responding = Responding()
    sessions: int = setting(
        10,
        "Sessions per condition",
        "Here a session is not a day's work, but the equivalent of one animal: a fresh subject that "
        "goes through the whole experiment, with its own stimuli and trial order.",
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
        if any(
            len(names) != len(self.factors.get(path, ()))
            for path, names in self.level_names.items()
        ):
            raise ValueError("A factor needs as many names as it has levels.")
        conditions = self.conditions()
        names = {condition.name for condition in conditions}
        ids = {condition.id for condition in conditions}
        if not conditions or min(len(names), len(ids)) < len(conditions):
            raise ValueError("Every condition needs a name of its own.")
        self.__dict__["settings"] = conditions[0].settings.model_dump(mode="json")
        self.__dict__["responding"] = conditions[0].responding
        return self

    @property
    def definition(self) -> Paradigm[Any]:
        return PARADIGMS[self.paradigm]

    def conditions(self) -> list[Condition]:
        plain = self.first
        crossed = [self._crossed(plain, levels) for levels in product(*self.factors.values())]
        controls = [
            self._changed(crossed[0], control.id, control.name, control.changes)
            for control in self.controls
            if crossed
        ]
        return crossed + controls

    def _crossed(self, plain: Condition, values: Sequence[Any]) -> Condition:
        if not values:
            return plain
        levels = dict(zip(self.factors, values, strict=True))
        ids, names = [], []
        for path, level in levels.items():
            place = self.factors[path].index(level)
            ids.append(level_id(self.paradigm, path, level, place + 1))
            names.append(self._level_name(plain.locate(path), place))
        return self._changed(plain, ", ".join(ids), ", ".join(names), levels)

    def _changed(
        self, origin: Condition, condition_id: str, name: str, changes: Changes
    ) -> Condition:
        changed = replace(origin.with_changes(changes), id=condition_id, name=name)
        return replace(changed, levels={path: changed.level_of(path) for path in self.factors})

    def _level_name(self, setting: Located, place: int) -> str:
        if setting.path in self.level_names:
            return self.level_names[setting.path][place]
        return usual_level_name(setting, self.factors[setting.path][place], place + 1)

    def locate(self, path: str) -> Located:
        """In the first condition."""
        return self.first.locate(path)

    def name_of_factor(self, path: str) -> str:
        """The user's, or else the setting's, with its place if another factor has the same title."""
        if path in self.factor_names:
            return self.factor_names[path]
        setting = self.locate(path)
        titles = [self.factor_names.get(one) or self.locate(one).title for one in self.factors]
        return setting.title if titles.count(setting.title) == 1 else setting.full_title

    def with_factor_named(self, path: str, name: str) -> "Design":
        """An empty name brings the setting's own back."""
        others = {one: own for one, own in self.factor_names.items() if one != path}
        if name.casefold() in map(str.casefold, ["Subject", "Condition", *others.values()]):
            raise PuzzleboxError(f"The results already have a factor called “{name}”.")
        is_named = name and path in self.factors
        return self.changed(factor_names={**others, path: name} if is_named else others)

    def names_of_levels(self, path: str) -> list[str]:
        setting = self.locate(path)
        return [self._level_name(setting, place) for place in range(len(self.factors[path]))]

    def with_levels(
        self, path: str, levels: Sequence[Any], names: Sequence[str] | None = None
    ) -> "Design":
        """Set one of the paradigm's settings, or how subjects respond. Several levels make a factor."""
        setting = self.locate(path)
        if not levels:
            raise SettingError(path, setting.title, "Tick at least one.")
        if len(levels) > MOST_CONDITIONS:
            raise PuzzleboxError(f"An experiment can have at most {MOST_CONDITIONS} conditions.")
        checked = [self.first.with_changes({path: level}).level_of(path) for level in levels]
        distinct = [level for n, level in enumerate(checked) if level not in checked[:n]]
        if len(distinct) > 1:
            check_can_vary(setting, distinct)
        factors = {**self.factors, path: distinct}
        level_names = {
            **self.level_names,
            path: list(names) if names else self._names_kept(path, distinct),
        }
        order = [*self.definition.settings.model_fields, *Responding.model_fields]
        crossed = sorted(
            (n for n in factors if len(factors[n]) > 1),
            key=lambda n: order.index(n.partition(".")[0]),
        )
        first = self.first.with_changes({path: distinct[0]})
        bare = self.changed(
            settings=first.settings.model_dump(mode="json"),
            responding=first.responding,
            factors={n: factors[n] for n in crossed},
            level_names={n: level_names[n] for n in crossed if level_names.get(n)},
            factor_names={n: name for n, name in self.factor_names.items() if n in crossed},
            controls=(),
        )
        return bare.changed(controls=self.controls_for(bare)) if self.controls else bare

    def _names_kept(self, path: str, levels: Sequence[Any]) -> list[str]:
        """A level that is reworded keeps its name, as does any that outlasts another."""
        names = self.level_names.get(path, [])
        if not names or len(names) == len(levels):
            return names
        old = self.factors[path]
        return [
            names[old.index(level)]
            if level in old
            else usual_level_name(self.locate(path), level, number)
            for number, level in enumerate(levels, 1)
        ]

    def controls_for(self, edited: "Design") -> list[Control]:
        """A ready control is worked out afresh, or it would keep the settings it was made from."""
        before, after = (
            self.definition.controls(design.first.settings) for design in (self, edited)
        )
        return [
            control.changed(changes=after[control.id])
            if before.get(control.id) == control.changes
            else control
            for control in self.controls
        ]

    def with_value(self, path: str, value: Any) -> "Design":
        """Set any setting: the design's own, how subjects respond, or the paradigm's."""
        if path in OWN_SETTINGS:
            return self.changed(**{path: value})
        return self.with_levels(path, [value])

    def with_control(
        self, name: str, changes: Changes, instead_of: Control | None = None
    ) -> "Design":
        """A control that is replaced keeps its place and its id, and so its seeds."""
        for path, value in changes.items():
            if path in Responding.model_fields:
                check_can_vary(self.locate(path), [value])
        name = " ".join(name.split())[:100] or "Control"
        if instead_of:
            control = instead_of.changed(name=name, changes=dict(changes))
            return self.changed(
                controls=[control if one == instead_of else one for one in self.controls]
            )
        taken = {control.id for control in self.controls}
        free_id = next(
            text for text in chain([name], (f"{name} {n}" for n in count(2))) if text not in taken
        )
        return self.changed(
            controls=(*self.controls, Control(name=name, changes=dict(changes), id=free_id))
        )

    def ready_controls(self) -> dict[str, Changes]:
        """The paradigm's usual controls, less those that are here already."""
        conditions = self.conditions()
        first = conditions[0].settings
        return {
            name: changes
            for name, changes in self.definition.controls(first).items()
            if not any(c.name == name or c.settings == first.changed(**changes) for c in conditions)
        }

    def change_text(self, changes: Changes, brief: bool = True) -> str:
        """What a control does differently, in the words of the form."""
        found = differences(self.first, self.first.with_changes(changes), brief)
        return "; ".join(found) or "Nothing is different"

    def sets_used(self) -> set[tuple[str, str]]:
        """(kind, name) of each stimulus set that the settings name."""
        return {
            (one.hints["source"], one.value)
            for condition in self.conditions()
            for one in each_setting(condition.settings)
            if "source" in one.hints and (one.value or "labels" not in one.hints)
        }

    def with_sets_renamed(self, new_names: Mapping[str, str]) -> "Design":
        return self.rewritten(
            lambda _, hints, value: new_names.get(value, value) if "source" in hints else value
        )

    def rewritten(self, rewrite: Rewrite, because_of: str = "") -> "Design":
        """With every value of the paradigm's settings rewritten, in factors and controls too.

        A control that has its own copy of what is at the path `because_of` keeps that copy as it is.
        """

        def new(path: str, value: Any) -> Any:
            if path in Responding.model_fields:
                return value
            return rewritten(self.definition.settings, path, value, rewrite)

        return self.changed(
            settings={path: new(path, value) for path, value in self.settings.items()},
            factors={
                path: [new(path, level) for level in levels]
                for path, levels in self.factors.items()
            },
            controls=[
                control.changed(
                    changes={
                        path: value if f"{because_of}.".startswith(f"{path}.") else new(path, value)
                        for path, value in control.changes.items()
                    }
                )
                for control in self.controls
            ],
        )

    @property
    def first(self) -> Condition:
        """The first condition, without working out the others."""
        settings = self.definition.settings.checked(self.settings)
        return Condition(ONLY_ID, ONLY_CONDITION, {}, settings, self.responding)
