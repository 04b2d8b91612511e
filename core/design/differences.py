"""Settings in the words of their form, and exactly how two conditions differ."""

import textwrap
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from puzzlebox.core.design.conditions import Condition
from puzzlebox.core.design.paths import Located, each_setting
from puzzlebox.models.base.settings import Hints, Settings

BRIEF = 100  # characters of a text, on screen. A Methods section has all of it


def value_text(hints: Hints, value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list | tuple):
        return ", ".join(value) or hints.get("zero", "None")
    if not value and "zero" in hints:
        return hints["zero"]
    if isinstance(value, str):
        return {**hints.get("choices", {}), **hints.get("labels", {})}.get(value, value)
    return f"{value:.12g} {hints.get('unit', '')}".strip()


def quoted(hints: Hints, value: Any, brief: bool = False) -> str:
    """For the middle of a sentence."""
    text = value_text(hints, value)
    if isinstance(value, bool):
        return text.lower()
    if isinstance(value, int | float) and (value or "zero" not in hints):
        return text
    return f"“{textwrap.shorten(text, BRIEF, placeholder='…') if brief else text}”"


def setting_facts(settings: Settings) -> Iterator[tuple[str, str]]:
    """(title, value as the form shows it) for each setting in use."""
    for one in each_setting(settings):
        if not one.owner.parts_of(one.name):
            yield ": ".join([*one.places, one.title]), value_text(one.hints, one.value)


def differences(first: Condition, other: Condition, brief: bool = False) -> list[str]:
    """Each is a clause, such as “Series length: 5 items instead of 7 items”."""
    return [
        *_between(first.settings, other.settings, (), brief),
        *_between(first.responding, other.responding, (), brief),
    ]


def _between(
    before: Settings, after: Settings, places: tuple[str, ...], brief: bool
) -> Iterator[str]:
    were_in_use = before.in_use()
    for name in after.in_use():
        setting = Located(name, after, name, places)
        old, new = getattr(before, name), setting.value
        if after.parts_of(name):
            yield from _between_parts(before, after, name, places, brief)
        elif name not in were_in_use:
            yield f"{setting.full_title}: {quoted(setting.hints, new, brief)}"
        elif old != new:
            yield f"{setting.full_title}: {_change(setting.hints, old, new, brief)}"


def _change(hints: Hints, old: Any, new: Any, brief: bool) -> str:
    if "lines" in hints and old and new.startswith(old):
        return f"the same, followed by {quoted({}, new.removeprefix(old).strip(), brief)}"
    return f"{quoted(hints, new, brief)} instead of {quoted(hints, old, brief)}"


def _between_parts(
    before: Settings, after: Settings, name: str, places: tuple[str, ...], brief: bool
) -> Iterator[str]:
    old, new = getattr(before, name), getattr(after, name)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        paired = min(old_end - old_start, end - start)
        for n in range(paired):
            place = after.part_title(name, start + n + 1)
            yield from _between(old[old_start + n], new[start + n], (*places, place), brief)
        for n in range(old_start + paired, old_end):
            yield f"{', '.join([*places, before.part_title(name, n + 1)])} of the first was left out"
        for n in range(start + paired, end):
            facts = (f"{title}: {value}" for title, value in setting_facts(new[n]))
            details = new[n].card()[1] if brief else ", ".join(facts)
            yield f"{', '.join([*places, after.part_title(name, n + 1)])} was added ({details})"


def changes_between(first: Condition, other: Condition) -> dict[str, Any]:
    """By path, what makes the one into the other. A row whose parts were rearranged is one change."""
    return {
        **dict(_changes(first.settings, other.settings, "")),
        **dict(_changes(first.responding, other.responding, "")),
    }


def _is_rearranged(old: Sequence[Settings], new: Sequence[Settings]) -> bool:
    return len(old) != len(new) or any(
        one != other
        and (other in old or getattr(one, "name", "") not in ("", getattr(other, "name", "")))
        for one, other in zip(old, new, strict=True)
    )


def _changes(before: Settings, after: Settings, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, new in after:
        old = getattr(before, name)
        if old != new and after.parts_of(name) and not _is_rearranged(old, new):
            for number, parts in enumerate(zip(old, new, strict=True), 1):
                yield from _changes(*parts, f"{prefix}{name}.{number}.")
        elif old != new:
            yield prefix + name, after.model_dump(mode="json", include={name})[name]
