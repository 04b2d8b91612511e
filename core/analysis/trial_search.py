"""Find single trials, and rebuild the conversation in which each took place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from puzzlebox.core.analysis.cells import passing
from puzzlebox.core.analysis.explore.derived import with_columns
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.trials.outcome import Status
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.history import History
from puzzlebox.models.protocol.request import Message, Request

SPEAKERS = {"system": "Instructions", "user": "Experimenter", "assistant": "Subject"}
OUTCOMES = {"": "Any outcome", "correct": "Correct", "wrong": "Wrong"} | {
    status.value: status.label for status in Status if status is not Status.ANSWERED
}


@dataclass(frozen=True)
class TrialFilter:
    picked: Sequence[tuple[int, Mapping[str, Any]]]  # as a chart's `Target` has them; none for all
    outcome: str
    text: str


def find_trials(project: Project, data: Sequence[TrialTable], wanted: TrialFilter) -> np.ndarray:
    """Their ids."""
    outcome: dict[str, Any] = {}
    if wanted.outcome in ("correct", "wrong"):
        outcome["correct"] = wanted.outcome == "correct"
    elif wanted.outcome:
        outcome["status"] = wanted.outcome
    found = [np.array([], dtype=int)]
    for one in (one for one in data if not one.trials.empty):
        ids = one.trials["id"].to_numpy()[passing(one.trials, outcome)]
        if wanted.picked:
            ids = np.intersect1d(ids, _picked_ids(one, wanted))
        if wanted.text and len(ids):
            ids = np.intersect1d(ids, trials.containing(project, one.run.id, wanted.text))
        found.append(ids)
    return np.concatenate(found)


def _picked_ids(table: TrialTable, wanted: TrialFilter) -> np.ndarray:
    """As in the chart that was clicked, without excluded sessions."""
    cells = {cell.condition: cell for cell in table.cells}
    found = [np.array([], dtype=int)]
    for run, where in wanted.picked:
        if run == table.run.id and (cell := cells.get(where["condition"])):
            found.append(with_columns(cell, where).where(where)["id"].to_numpy())
    return np.concatenate(found)


def trial_messages(project: Project, trial_id: int) -> list[Message]:
    """What the subject was sent, followed by what it replied and the feedback it got."""
    run_id, condition, instructions, (*earlier, record) = trials.conversation(project, trial_id)
    history = History.of(past.as_exchange() for past in earlier)
    responding = runs.get(project, run_id).conditions[condition].responding
    request = Request(instructions, history, record.trial.content, ANY_TEXT, 0, responding)
    messages = request.messages()
    response = record.response
    if response.reasoning:
        messages.append({"role": "Reasoning", "content": response.reasoning})
    messages.append({"role": "assistant", "content": response.text})
    if record.outcome.feedback:
        messages.append({"role": "user", "content": record.outcome.feedback})
    return messages
