"""Find single trials, and rebuild the conversation in which each took place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from puzzlebox.core.analysis.cells import passing
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.trials.outcome import Status
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.history import History
from puzzlebox.models.protocol.request import Message, Request

OUTCOMES = {"": "Any outcome", "correct": "Correct", "wrong": "Wrong"} | {
    status.value: status.label for status in Status if status is not Status.ANSWERED
}


@dataclass(frozen=True)
class TrialFilter:
    run: int | None
    where: Mapping[str, Any]
    outcome: str
    text: str


def find_trials(project: Project, data: Sequence[TrialTable], wanted: TrialFilter) -> np.ndarray:
    """Their ids."""
    where = dict(wanted.where)
    if wanted.outcome in ("correct", "wrong"):
        where["correct"] = wanted.outcome == "correct"
    elif wanted.outcome:
        where["status"] = wanted.outcome
    if wanted.run is not None:
        where["excluded"] = False  # as in the chart that was clicked
    found = [np.array([], dtype=int)]
    for one in data:
        if wanted.run in (None, one.run.id) and not one.trials.empty:
            ids = one.trials["id"].to_numpy()[passing(one.trials, where)]
            if wanted.text:
                ids = np.intersect1d(ids, trials.containing(project, one.run.id, wanted.text))
            found.append(ids)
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
