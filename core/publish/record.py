"""A run's frozen record as plain facts."""

from collections.abc import Iterator, Mapping
from typing import Any

from puzzlebox.core.design.differences import setting_facts
from puzzlebox.core.project import runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run


def _flat(facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}: ")
        elif value is not None:
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            yield (prefix + name).replace("_", " "), text


def run_record(project: Project, run: Run) -> list[tuple[str, str, str]]:
    """(part, fact, value)."""
    if not run.can_go_on:  # its design only says how to analyse it
        return [
            ("Subject", *fact) for fact in (*_flat(run.identity or {}), *setting_facts(run.spec))
        ]
    design = run.design.changed(sessions=run.sessions)
    first, *others = design.conditions()
    shared = list(setting_facts(first.settings))
    parts: dict[str, list[tuple[str, str]]] = {
        "Subject": [*_flat(run.identity or {}), *setting_facts(run.spec)],
        "Design": [*setting_facts(design), *setting_facts(design.responding)],
        f"Condition: {first.name}": shared,
    }
    known = {*shared, *parts["Design"]}
    for condition in others:
        facts = (*setting_facts(condition.settings), *setting_facts(condition.responding))
        parts[f"Condition: {condition.name}"] = [fact for fact in facts if fact not in known]
    for number, launch in enumerate(runs.launches(project, run.id), 1):
        times = {"started": launch.started_at, "last active": launch.heartbeat_at}
        parts[f"Launch {number}"] = list(_flat({**times, **launch.conditions, **launch.versions}))
    return [(part, *fact) for part, facts in parts.items() for fact in facts]
