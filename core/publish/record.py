"""A run's frozen record as plain facts."""

from collections.abc import Iterator, Mapping
from typing import Any

from puzzlebox.core.project import runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.models.base.settings import Settings


def setting_facts(settings: Settings, prefix: str = "") -> Iterator[tuple[str, str]]:
    """(title, value as the form shows it) for each setting that applies."""

    def applies(name: str) -> bool:
        other, needed = settings.hints(name).get("shown_if", ("", None))
        return not other or (getattr(settings, other) == needed and applies(other))

    for name, value in settings:
        hints, title = settings.hints(name), prefix + settings.title_of(name)
        if not type(settings).model_fields[name].title or not applies(name):
            continue
        if settings.parts_of(name):
            for number, part in enumerate(value, 1):
                yield from setting_facts(part, f"{title.removesuffix('s')} {number}: ")
        elif isinstance(value, bool):
            yield title, "Yes" if value else "No"
        elif value == 0 and "zero" in hints:
            yield title, hints["zero"]
        else:
            text = hints["choices"][value] if "choices" in hints else value
            yield title, f"{text} {hints.get('unit', '')}".strip()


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
    for condition in others:
        differences = [fact for fact in setting_facts(condition.settings) if fact not in shared]
        parts[f"Condition: {condition.name}"] = differences
    for number, launch in enumerate(runs.launches(project, run.id), 1):
        times = {"started": launch.started_at, "last heard": launch.heartbeat_at}
        parts[f"Launch {number}"] = list(_flat({**times, **launch.conditions, **launch.versions}))
    return [(part, *fact) for part, facts in parts.items() for fact in facts]
