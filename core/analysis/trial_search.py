"""Find single trials, and rebuild the conversation in which each took place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from puzzlebox.core.analysis.data import select
from puzzlebox.core.analysis.loading import RunData
from puzzlebox.core.analysis.wording import STATUSES
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.models.protocol.subject import Exchange, Message, Request, split_reasoning

OUTCOMES = {"": "Any outcome", "correct": "Correct", "wrong": "Wrong"} | {
    status: name for status, name in STATUSES.items() if status != "answered"
}


@dataclass(frozen=True)
class TrialFilter:
    run: int | None
    where: Mapping[str, Any]
    outcome: str
    text: str


def find_trials(project: Project, data: Sequence[RunData], wanted: TrialFilter) -> np.ndarray:
    """Their ids."""
    where = dict(wanted.where)
    if wanted.outcome in ("correct", "wrong"):
        where["correct"] = int(wanted.outcome == "correct")
    elif wanted.outcome:
        where["status"] = wanted.outcome
    if wanted.run is not None:
        where["excluded"] = 0  # as in the chart that was clicked
    found = [np.array([], dtype=int)]
    for one in data:
        if wanted.run in (None, one.run.id) and not one.trials.empty:
            ids = select(one.trials, where)["id"].to_numpy()
            if wanted.text:
                ids = np.intersect1d(ids, trials.containing(project, one.run.id, wanted.text))
            found.append(ids)
    return np.concatenate(found)


def trial_messages(project: Project, trial_id: int) -> list[Message]:
    """What the subject was sent, followed by what it replied and the feedback it got."""
    instructions, (*earlier, trial) = trials.conversation(project, trial_id)
    history = tuple(
        Exchange(t["prompt"], split_reasoning(t["reply"])[1], t["feedback"], t["acknowledgement"])
        for t in earlier
    )
    responding = runs.get(project, trial["run"]).design.responding
    messages = Request(instructions, history, trial["prompt"], (), 0, responding).messages()
    if trial["reasoning"] and trial["reasoning"] not in trial["reply"]:
        messages.append({"role": "Reasoning", "content": trial["reasoning"]})
    messages.append({"role": "assistant", "content": trial["reply"]})
    return messages + (
        [{"role": "user", "content": trial["feedback"]}] if trial["feedback"] else []
    )
