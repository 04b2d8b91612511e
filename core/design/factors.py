"""Which settings can be varied, and what their levels are called unless the user names them."""

from collections.abc import Collection, Sequence
from typing import Any

from puzzlebox.core.design.conditions import Condition
from puzzlebox.core.design.differences import value_text
from puzzlebox.core.design.paths import Located, each_setting
from puzzlebox.models.base.settings import SettingError

LONGEST_NAME = 30  # of a text that serves as its own level's name
AUTOMATIC = "automatic"  # is decided for a whole run, so it cannot be one condition's level


def can_vary(setting: Located) -> bool:
    return not (setting.owner.parts_of(setting.name) or setting.hints.get("fixed")) and bool(
        type(setting.owner).model_fields[setting.name].title
    )


def variable_settings(condition: Condition) -> list[Located]:
    found = (*each_setting(condition.settings), *each_setting(condition.responding))
    return list(filter(can_vary, found))


def check_can_vary(setting: Located, levels: Sequence[Any]) -> None:
    if not can_vary(setting):
        raise SettingError(setting.path, setting.title, "It takes one value only.")
    if AUTOMATIC in levels and AUTOMATIC in setting.hints.get("choices", ()):
        raise SettingError(
            setting.path, setting.title, "Automatic cannot be compared. Choose what it should be."
        )


def usual_level_name(setting: Located, level: Any, number: int) -> str:
    hints = setting.hints
    if hints.get("factor") and "choices" in hints:
        return hints["choices"].get(level, str(level))
    text = " ".join(value_text(hints, level).split())
    if "lines" in hints or not 0 < len(text) <= LONGEST_NAME:
        return f"{setting.title} {number}"
    return f"{setting.title}: {text}"


def first_levels(setting: Located, choices: Collection[str]) -> list[Any]:
    """Two to start from: different ones where that is easy to foresee."""
    value = list(setting.value) if isinstance(setting.value, tuple) else setting.value
    if isinstance(value, bool):
        return [value, not value]
    if isinstance(value, str) and choices:
        ordered = sorted(choices, key=lambda one: one != value)
        return [one for one in ordered if one != AUTOMATIC][:2] or [value]
    return [value, value]
