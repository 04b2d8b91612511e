"""Store imported trials as a finished run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import Plan, Planned
from puzzlebox.core.design.session import Record
from puzzlebox.core.design.subject_kinds import ImportedSpec
from puzzlebox.core.project import recording, runs, subjects
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.project.values import now, to_json
from puzzlebox.models.protocol.subject import Request

IMPORTED = "imported"
Sessions = Mapping[tuple[str, int], Sequence[Record]]  # (condition, number) -> its trials


def store_run(
    project: Project, source: Path, subject: str, frozen: FrozenDesign, sessions: Sessions
) -> int:
    planned = {}
    for (condition, _), records in sorted(sessions.items(), key=lambda entry: len(entry[1])):
        tasks = len(frozen.tasks_by_name(condition))
        planned[condition] = Planned(
            trials=len(records), fewest_trials=len(records), tasks=tasks, same_prompts=False
        )
    conditions = {condition: planned[condition] for condition, _ in sessions}
    design = frozen.design.changed(sessions=max(number for _, number in sessions)).with_value(
        "responses", "free"
    )
    plan = Plan(conditions, Request("", (), "", (), 0, design.responding), False, fingerprint="")
    colours = {run.subject: run.colour for run in runs.all_runs(project)}
    colour = colours.get(subject, len(colours) % subjects.COLOURS)
    entry, time = SubjectEntry(0, subject, ImportedSpec(file=source.name), colour), now()
    with project.writing():
        run_id = runs.enqueue(project, source.stem, replace(frozen, design=design), plan, entry)
        entries = [
            SessionEvent(*key, "", record, IMPORTED if record is records[-1] else None, time)
            for key, records in sessions.items()
            for record in records
        ]
        recording.append(project, run_id, None, entries)
        identity = to_json({"access": IMPORTED, "model": subject})
        project.update("runs", run_id, state=runs.FINISHED, subject_identity=identity)
    return run_id
