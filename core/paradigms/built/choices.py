"""What the pickers of a built design offer: the things in it that a setting can refer to."""

from typing import Any

from puzzlebox.core.paradigms.built import rows
from puzzlebox.core.paradigms.built.flow import step_name
from puzzlebox.core.paradigms.built.placeholders import CHOSEN, OPTIONS, RIGHT_ANSWER
from puzzlebox.core.paradigms.built.protocol import Protocol
from puzzlebox.core.paradigms.built.trial_types import Step
from puzzlebox.core.paradigms.built.variables import ITEM, STEP_ID, all_variables, listed_factors
from puzzlebox.core.stimuli.pictures.sets import PictureSet
from puzzlebox.core.stimuli.sets import Stimuli


def choices(protocol: Protocol, stimuli: Stimuli, path: str, kind: str) -> dict[str, str]:
    """Value -> label, for the setting at this path. The kind "placeholder" is for a text."""
    if kind in ("factor", "listed factor"):
        variables = (all_variables if kind == "factor" else listed_factors)(protocol, stimuli)
        return {name: one.label for name, one in variables.items() if one not in (ITEM, STEP_ID)}
    within = _parts_along(protocol, path)
    if kind == "picture":
        return stimuli.pictures.get(within["roles"].picture_set, PictureSet()).selections()
    if kind == "right option":
        columns = rows.columns_of(within["trial_types"], stimuli)
        return {name: name for name in within["steps"].option_ids if name} | {
            f"{{{name}}}": f"As in the column {name}" for name in columns
        }
    is_in_a_phase = path.startswith("phases.")
    names = (
        _in_a_phase(protocol, stimuli, path, kind)
        if is_in_a_phase
        else _in_a_measure(protocol, stimuli, path, kind)
    )
    return {name: name for name in names if name}


def _parts_along(protocol: Protocol, path: str) -> dict[str, Any]:
    """Such as "phases" -> the phase that the path goes through."""
    steps = path.split(".")
    owner, found = protocol, {}
    for name, number in zip(steps[::2], steps[1::2], strict=False):
        owner = found[name] = getattr(owner, name)[int(number) - 1]
    return found


def _in_a_phase(protocol: Protocol, stimuli: Stimuli, path: str, kind: str) -> list[str]:
    within = _parts_along(protocol, path)
    if kind == "earlier phase":
        return [phase.name for phase in protocol.phases[: int(path.split(".")[1])]]
    if kind == "lasting role":
        can_be_typed = within["phases"].between == "swap"
        lasting = (
            role for role in protocol.roles if role.lasts in ("experiment", "rotated", "session")
        )
        return [role.name for role in lasting if can_be_typed or not role.is_chosen]
    roles = [role.name for role in protocol.roles]
    if "trial_types" not in within:
        return roles
    trial_type = within["trial_types"]
    columns = rows.columns_of(trial_type, stimuli)
    if kind == "column":
        return list(columns)
    if kind == "row level":
        return (
            stimuli.item_tables[trial_type.table].levels(trial_type.only_column)
            if trial_type.only_column in columns
            else []
        )
    if kind == "step":
        return [step_name(n + 1) for n in range(len(trial_type.steps))]
    if kind == "response":
        return list(within["steps"].option_ids)
    return [*roles, *columns, *_own_placeholders(within["steps"], path)]


def _own_placeholders(step: Step, path: str) -> list[str]:
    if path.endswith((".feedback", ".otherwise")):
        offered = {CHOSEN: step.is_choice, RIGHT_ANSWER: step.is_scored}
        return [name for name, applies in offered.items() if applies]
    is_the_steps_text = path.endswith(".text") and ".options." not in path
    return [OPTIONS] if step.is_choice and is_the_steps_text else []


def _in_a_measure(protocol: Protocol, stimuli: Stimuli, path: str, kind: str) -> list[str]:
    within = _parts_along(protocol, path)
    types = [one for phase in protocol.phases for one in phase.trial_types]
    if kind == "phase":
        return [phase.name for phase in protocol.phases]
    if kind == "trial type":
        return [one.name for one in types]
    if kind == "option":
        return [option for one in types for step in one.steps for option in step.option_ids]
    if kind == "level":
        factor = listed_factors(protocol, stimuli).get(within["restrictions"].factor)
        return list(factor.levels) if factor else []
    return [measure.title for measure in protocol.measures if measure is not within["measures"]]
