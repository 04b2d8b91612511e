"""Edits to a built design. Whatever refers to a thing follows it when it is renamed or moved."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.paths import value_at
from puzzlebox.core.design.rearranging import Part, rearranged
from puzzlebox.core.paradigms.built.flow import step_name
from puzzlebox.core.paradigms.built.measures import obvious
from puzzlebox.core.paradigms.built.placeholders import filled, names_in
from puzzlebox.core.paradigms.built.protocol import (
    MOST_PARTS,
    MeasureSettings,
    PhaseSettings,
    Protocol,
    Restriction,
    RoleSettings,
)
from puzzlebox.core.paradigms.built.trial_types import (
    OptionSettings,
    OutcomeSettings,
    Tag,
    TrialType,
)
from puzzlebox.core.paradigms.built.variables import factor_name
from puzzlebox.models.base.settings import Hints, SettingError, Settings

Names = dict[str, str]  # a part's path -> the name by which other settings refer to it
REMOVED_STEP = "A step that was removed"
# A kind of part -> its name, and the kinds of setting that refer to it from anywhere in the design.
# Later names are made from earlier ones: an option's from a role's, and a measure's from any.
REFERRED_TO: dict[type[Settings], tuple[Callable[[Any], str], set[str]]] = {
    RoleSettings: (lambda role: role.name, {"lasting role"}),
    OptionSettings: (lambda option: option.id, {"option"}),
    PhaseSettings: (lambda phase: phase.name, {"phase", "earlier phase"}),
    TrialType: (lambda trial_type: trial_type.name, {"trial type"}),
    Tag: (lambda tag: factor_name(tag.factor), {"factor", "listed factor"}),
    MeasureSettings: (lambda measure: measure.title, {"measure"}),
}


def with_setting(design: Design, path: str, value: Any) -> Design:
    """For any paradigm. Only a built design has parts that are referred to."""
    setting = design.locate(path)
    owner, part = setting.owner, path.rpartition(".")[0]
    if setting.name == "name" and isinstance(owner, RoleSettings | PhaseSettings | TrialType):
        value = _checked_name(design, path, value)
    edited = design.with_value(path, value)
    if isinstance(owner, OutcomeSettings) and setting.name == "points":
        if (value > 0) != (owner.points > 0) and f"{part}.reward" not in design.factors:
            edited = edited.with_value(f"{part}.reward", value > 0)
    elif isinstance(owner, TrialType) and setting.name == "table" and value and not owner.table:
        if owner.count == TrialType().count and f"{part}.count" not in design.factors:
            edited = edited.with_value(f"{part}.count", 1)  # of each row, from now on
    elif isinstance(owner, OptionSettings) and setting.name == "text":
        edited = _answered_by_position(edited, path)
    elif isinstance(owner, Tag) and setting.name == "level":
        edited = _following_level(edited, owner, value)
    can_rename = setting.hints.get("fixed") or isinstance(
        owner, OptionSettings | MeasureSettings | Restriction
    )
    return (
        following_renames(design, edited) if can_rename or owner.parts_of(setting.name) else edited
    )


def _answered_by_position(design: Design, option_text: str) -> Design:
    """Once an option shows a role's picture, which has no name that a subject could answer with."""
    path = f"{_step_of(option_text)}.answered_by"
    roles = _parts(design.first.settings, RoleSettings).values()
    names = names_in(design.locate(option_text).value)
    is_a_picture = any(role.is_pictured and role.name in names for role in roles)
    if is_a_picture and design.locate(path).value == "name" and path not in design.factors:
        return design.with_value(path, "letter")
    return design


def following_renames(before: Design, edited: Design) -> Design:
    """Parts are told apart by their places, so none may have been moved."""
    old = before.first.settings
    for cls in REFERRED_TO:
        edited = _following(edited, cls, _names(old, cls))
    return edited


def with_option_named(design: Design, path: str) -> Design:
    """Before an option's text comes to differ between conditions, so that it is counted as one."""
    setting = design.locate(path)
    if isinstance(setting.owner, OptionSettings) and setting.name == "text":
        return design.with_value(f"{path.removesuffix('text')}name", setting.owner.id)
    return design


def _checked_name(design: Design, path: str, typed: str) -> str:
    setting = design.locate(path)
    name = " ".join(typed.split())
    if isinstance(setting.owner, RoleSettings):
        name = re.sub("[{}]", "", name).strip()
    siblings = value_at(design.settings, path.rsplit(".", 2)[0])
    if not name:
        raise SettingError(path, setting.title, "It needs a name.")
    if name != setting.value and any(one["name"] == name for one in siblings):
        raise SettingError(path, setting.title, f"Another is called “{name}” already.")
    return name


def _parts(settings: Settings, cls: type[Settings], prefix: str = "") -> dict[str, Any]:
    """Those of one class, at any depth, by path."""
    found = {}
    for name, value in settings:
        for number, part in enumerate(value if isinstance(value, tuple) else (), 1):
            if isinstance(part, cls):
                found[f"{prefix}{name}.{number}"] = part
            elif isinstance(part, Settings):
                found |= _parts(part, cls, f"{prefix}{name}.{number}.")
    return found


def _names(settings: Settings, cls: type[Settings]) -> Names:
    name_of, _ = REFERRED_TO[cls]
    return {path: name_of(part) for path, part in _parts(settings, cls).items()}


def _following(design: Design, cls: type[Settings], before: Names) -> Design:
    after = _names(design.first.settings, cls)
    changed = [
        path for path in before if before[path] and after.get(path, "") not in ("", before[path])
    ]
    gone = {before[path]: after[path] for path in changed if before[path] not in after.values()}
    if cls is OptionSettings:
        design = _following_in_steps(design, before, after, changed)
    elif cls is TrialType:
        for path in (path for path in changed if before[path] not in gone):
            design = _following_namesake(design, path, before[path])
    named_at = {
        _shape(f"{path}.name")
        for path in changed
        if cls in (PhaseSettings, TrialType, RoleSettings)
    }

    def rewrite(path: str, hints: Hints, value: Any) -> Any:
        if cls is RoleSettings and hints.get("template"):
            return filled(value, lambda name: f"{{{gone[name]}}}" if name in gone else None)
        if hints.get("refers") not in REFERRED_TO[cls][1] and _shape(path) not in named_at:
            return value
        return gone.get(value, value) if isinstance(value, str) else [gone.get(v, v) for v in value]

    return design.rewritten(rewrite) if gone else design


def _shape(path: str) -> str:
    """Without its numbers, which are other ones in a control's own copy of a row."""
    return ".".join(path.split(".")[::2])


def _following_namesake(design: Design, path: str, old: str) -> Design:
    """For a trial type whose old name is still that of one in another phase."""
    new = design.locate(f"{path}.name").value
    phases = list(_parts(design.first.settings, PhaseSettings).values())
    own = phases[int(path.split(".")[1]) - 1]
    for where, measure in _parts(design.first.settings, MeasureSettings).items():
        admitted = [phase for phase in phases if phase.name in (measure.phases or [phase.name])]
        if old in measure.trial_types and own in admitted:
            is_left = any(one.name == old for phase in admitted for one in phase.trial_types)
            kept = [
                name for name in measure.trial_types if name != new and (name != old or is_left)
            ]
            design = design.with_value(f"{where}.trial_types", [*kept, new])
    return design


def _step_of(path: str) -> str:
    return ".".join(path.split(".")[:6])


def _following_in_steps(
    design: Design, before: Names, after: Names, changed: Sequence[str]
) -> Design:
    """Not where an option's old name is still in its step, or its new one is there twice."""
    counts = Counter((_step_of(path), name) for path, name in after.items())
    renamed = {
        (_step_of(path), before[path]): after[path]
        for path in changed
        if not counts[_step_of(path), before[path]] and counts[_step_of(path), after[path]] == 1
    }

    def rewrite(path: str, hints: Hints, value: Any) -> Any:
        names_an_option = hints.get("refers") in ("right option", "response")
        return renamed.get((_step_of(path), value), value) if names_an_option else value

    return design.rewritten(rewrite, _step_of(changed[0])) if renamed else design


def _following_level(design: Design, old: Tag, level: str) -> Design:
    factor = factor_name(old.factor)
    in_use = {
        (factor_name(tag.factor), tag.level.strip())
        for tag in _parts(design.first.settings, Tag).values()
    }
    if (factor, old.level.strip()) in in_use or not level.strip():
        return design

    def rewrite(path: str, hints: Hints, value: Any) -> Any:
        if (
            hints.get("refers") != "level"
            or design.locate(path).owner.model_dump()["factor"] != factor
        ):
            return value
        return [level.strip() if one == old.level.strip() else one for one in value]

    return design.rewritten(rewrite)


def with_parts(design: Design, path: str, parts: Sequence[Part]) -> Design:
    """Like `rearranged`. Jumps to a step, and measures of one, follow it to its new number."""
    if not path.endswith(".steps"):
        return rearranged(design, path, parts)
    numbers = {part: n for n, part in enumerate(parts, 1) if isinstance(part, int)}
    targets = {
        step_name(n): step_name(numbers[n]) if n in numbers else REMOVED_STEP
        for n in range(1, len(value_at(design.settings, path)) + 1)
    }
    own_measures = _measures_of_one_step(design, path)

    def rewrite(inner: str, hints: Hints, value: Any) -> Any:
        if hints.get("refers") == "step" and inner.startswith(f"{path}."):
            return targets.get(value, value)
        if inner in own_measures and value:
            return numbers.get(
                value, min(len(parts) + 1, MOST_PARTS["steps"])
            )  # no step: a mistake
        return value

    return rearranged(design, path, parts).rewritten(rewrite, path)


def _measures_of_one_step(design: Design, steps: str) -> set[str]:
    """The paths of “Only step”, in the measures for which that is a step of this trial type alone."""
    settings = design.first.settings
    types = _parts(settings, TrialType)
    phases = _names(settings, PhaseSettings)
    found = set()
    for path, measure in _parts(settings, MeasureSettings).items():
        admitted = [
            f"{where}.steps"
            for where, one in types.items()
            if one.name in (measure.trial_types or [one.name])
            and (not measure.phases or phases[where.rsplit(".", 2)[0]] in measure.phases)
            and len(one.steps) >= measure.step
        ]
        if admitted == [steps]:
            found.add(f"{path}.step")
    return found


def new_part(design: Design, path: str) -> dict[str, Any]:
    """For the row of parts at `path`, with whatever can be foreseen filled in."""
    setting = design.locate(path)
    cls = setting.owner.parts_of(setting.name)
    taken = {getattr(part, "name", "") for part in setting.value}
    if cls is RoleSettings:
        letters = (chr(ord("A") + n % 26) + str(n // 26 or "") for n in count())
        like_the_last = setting.value[-1].model_dump() if setting.value else {}
        return like_the_last | {
            "name": next(one for one in letters if one not in taken),
            "word": "",
        }
    if cls in (PhaseSettings, TrialType):
        names = (f"{setting.title.removesuffix('s')} {n}" for n in count(len(taken) + 1))
        return {"name": next(name for name in names if name not in taken)}
    if cls is OutcomeSettings:
        covered = {outcome.after for outcome in setting.value}
        options = getattr(setting.owner, "option_ids", [])
        return {"after": next((one for one in options if one not in covered), "")}
    if cls is MeasureSettings and isinstance(setting.owner, Protocol):
        return _next_measure(setting.owner)
    if cls is Tag and (tags := list(_parts(design.first.settings, Tag).values())):
        own = {tag.factor for tag in setting.value}
        return {"factor": next((tag.factor for tag in tags if tag.factor not in own), "")}
    return {}


def _next_measure(protocol: Protocol) -> dict[str, Any]:
    """The first of those that suit the design which it lacks."""
    taken = {(one.kind, one.option) for one in protocol.measures}
    for one in obvious(protocol):
        if (one.kind, one.option) not in taken:
            phases = one.phases if len(protocol.phases) > 1 else ()
            return one.changed(name="", phases=phases).model_dump(mode="json")
    return {}


def copy_of(design: Design, path: str, number: int) -> Mapping[str, Any]:
    """Of a part, for the same row, under a name of its own."""
    parts = value_at(design.settings, path)
    part = dict(parts[number - 1])
    if name := part.get("name"):
        stem = re.sub(r" \d+$", "", name)
        names = (f"{stem} {n}" for n in count(2))
        part["name"] = next(one for one in names if all(one != other["name"] for other in parts))
    if "back_to" in part:
        part["back_to"] = part["name"] if part["back_to"] == name else ""
    return part
