"""Store imported trials as a finished run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import Plan, Planned
from puzzlebox.core.design.session import EndReason
from puzzlebox.core.design.subject_kinds import ImportedSpec
from puzzlebox.core.imports.interview import Saved
from puzzlebox.core.project import recording, runs, subjects, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.recording import SessionEvent
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.project.values import now, to_json
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Phase
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.history import NO_HISTORY
from puzzlebox.models.protocol.request import Request

Sessions = Mapping[tuple[str, int], Sequence[Record]]  # (condition, number) -> its trials


def store_run(
    project: Project,
    file: str,
    experiment: str,
    subject: str,
    frozen: FrozenDesign,
    sessions: Sessions,
) -> int:
    conditions: dict[str, Planned] = {}
    main = next(iter(frozen.descriptions.values())).measures[0]
    items = {
        record.trial.variables[main.item.name]
        for records in sessions.values()
        for record in records
        if main.over_items
    }
    for (name, _), records in sessions.items():
        most = max(len(records), conditions[name].trials if name in conditions else 0)
        conditions[name] = Planned(
            id=name, trials=most, fewest_trials=most, items=len(items), same_prompts=False
        )
    design = frozen.design.changed(sessions=max(number for _, number in sessions))
    design = design.with_value("responses", "free")
    no_request = Request("", NO_HISTORY, (), ANY_TEXT, 0, design.responding)
    plan = Plan(conditions, set(), no_request, repeats_requests=False, fingerprint="")
    colour = subjects.colour_for(project, subject)
    entry = SubjectEntry(0, subject, ImportedSpec(file=file), colour)
    time = now()
    with project.writing():
        run_id = runs.enqueue(project, experiment, replace(frozen, design=design), plan, entry)
        events = [
            SessionEvent(
                *key, "", record, EndReason.IMPORTED if record is records[-1] else None, time
            )
            for key, records in sessions.items()
            for record in records
        ]
        recording.append(project, run_id, None, events)
        identity = to_json({"access": "imported", "model": subject})
        project.update("runs", run_id, state=RunState.FINISHED, subject_identity=identity)
    return run_id


def saved_runs(project: Project, run_ids: Sequence[int]) -> Saved:
    lines = []
    for run in (runs.get(project, run_id) for run_id in run_ids):
        conditions = count_text(len(run.plan), "condition")
        size = count_text(trials.count(project, run.id), "trial")
        lines.append(f"Imported run {run.id}: {run.subject}, {conditions}, {size}.")
        if examples := trials.count_in_phase(project, run.id, Phase.EXAMPLE):
            lines.append(f"Not counted, as replies to a worked example: {examples:,}.")
    return Saved("runs", run_ids[0], lines)
