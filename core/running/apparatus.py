"""The apparatus check: a few of an experiment's trials, to see whether a model's answers can be read.

Nothing of it is recorded, and it never looks at whether an answer was right.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.outcome import Status, read_response
from puzzlebox.core.trials.trial import UNSCORED, Trial
from puzzlebox.models.base.units import share_text
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.response import LOW_SHARE, Response

TRIALS = 6
PUZZLES = 2  # their replies are long
OPENING = 12  # trials at the start of a session, among which it picks
TOLERATED = 0.25  # of the trials may go wrong in any one way without a word
PREFIX = "Answer:"


@dataclass(frozen=True)
class Remedy:
    label: str
    changes: Mapping[str, Any]  # to how subjects respond

    def applied_to(self, design: Design) -> Design:
        return design.changed(responding=design.responding.changed(**self.changes))


THINKING_OFF = Remedy("Turn thinking off", {"thinking": "off"})


@dataclass(frozen=True)
class Problem:
    text: str
    remedies: tuple[Remedy, ...] = ()


@dataclass(frozen=True)
class Sample:
    trials: list[Trial]
    requests: list[Request]
    varied: Collection[str] = ()  # settings that differ between conditions, which no remedy may set

    @property
    def responding(self) -> Responding:
        return self.requests[0].responding

    @property
    def has_choices(self) -> bool:
        return any(request.options for request in self.requests)


def sample_of(frozen: FrozenDesign) -> Sample:
    """Spread over the conditions, from session 0, which no run has."""
    conditions = list(frozen.conditions)[:TRIALS]
    each = TRIALS // len(conditions)
    played = []
    for condition in conditions:
        session = rehearse(frozen, condition, 0, always_right)
        scored = (one for one in session if one[1].trial.phase not in UNSCORED)
        opening = list(islice(scored, OPENING))
        played += opening[:: -max(len(opening) // each, 1)][:each][::-1]
    if any(record.trial.response_format.kind is FormatKind.GRID for _, record in played):
        played = sorted(played, key=lambda one: len(one[0].prompt))[:PUZZLES]
    design = frozen.design
    varied = {*design.factors, *(path for control in design.controls for path in control.changes)}
    return Sample(
        [record.trial for _, record in played], [request for request, _ in played], varied
    )


def problems(
    sample: Sample, responses: Sequence[Response], can_start_answers: bool
) -> list[Problem]:
    """`can_start_answers` is false if any of the experiment's subjects is behind a server."""
    by_status: dict[Status, list[Response]] = {status: [] for status in Status}
    for trial, response in zip(sample.trials, responses, strict=True):
        outcome = read_response(trial.response_format, None, response, trial.prompt)
        by_status[outcome.status].append(response)
    on_format = tuple(_remedies_for_format(sample, can_start_answers))
    kinds = [
        (
            by_status[Status.CUT_OFF],
            "were cut off before they gave an answer",
            (*_for_length(sample, responses), *on_format),
        ),
        (by_status[Status.UNREADABLE], "could not be read as an answer", on_format),
        (by_status[Status.REFUSED], "were refusals", ()),
        (
            by_status[Status.TOO_LONG],
            "were never written, as the trial did not fit in the context",
            (),
        ),
        (
            [response for response in responses if response.details.get("thought_cut_off")],
            "were given before the model had finished thinking",
            tuple(_for_thoughts(sample.responding)),
        ),
    ]
    found = [
        Problem(f"{len(some)} of {len(responses)} replies {what}.{_example(some[0])}", remedies)
        for some, what, remedies in kinds
        if len(some) > TOLERATED * len(responses)
    ]
    shares = [one.option_share for one in responses if one.option_share is not None]
    if shares and median(shares) < LOW_SHARE:
        found.append(_low_share(median(shares), on_format))
    return [
        Problem(
            one.text, tuple(r for r in one.remedies if r.changes.keys().isdisjoint(sample.varied))
        )
        for one in found
    ]


def _example(response: Response) -> str:
    text = " ".join(response.text.split())
    if not text:
        return " The model was still thinking." if response.reasoning else ""
    return f" One was: “{text[:120]}{'…' if len(text) > 120 else ''}”"


def _low_share(share: float, on_format: tuple[Remedy, ...]) -> Problem:
    remedies = [remedy for remedy in on_format if "constrained" not in remedy.changes]
    if not remedies:
        remedies.append(Remedy("Use free replies", {"responses": "free", "constrained": False}))
    return Problem(
        f"The options held little of the model's probability (median {share_text(share)}), so it "
        "would usually have written something else. If they hold under half in the run, its results "
        "will not be tested.",
        tuple(remedies),
    )


def _for_length(sample: Sample, responses: Sequence[Response]) -> Iterator[Remedy]:
    how = sample.responding
    thinks = any(response.reasoning for response in responses)
    if thinks and how.thinking != "off":
        yield THINKING_OFF
    longer = min(max(how.max_tokens * 4, 2048 if thinks else 256), 100_000)
    if longer > how.max_tokens:
        yield Remedy(f"Allow replies of {longer:,} tokens", {"max_tokens": longer})


def _for_thoughts(how: Responding) -> Iterator[Remedy]:
    longer = min(how.thinking_budget * 4, 100_000)
    yield Remedy(f"Allow thoughts of {longer:,} tokens", {"thinking_budget": longer})
    yield THINKING_OFF


def _remedies_for_format(sample: Sample, can_start_answers: bool) -> Iterator[Remedy]:
    how = sample.responding
    if sample.has_choices and not how.practice:
        yield Remedy("Add practice turns", {"practice": True})
    if can_start_answers and not how.answer_prefix.strip():
        yield Remedy(f"Start answers with “{PREFIX}”", {"answer_prefix": PREFIX})
    if sample.has_choices and not how.constrained and how.responses != "probability":
        yield Remedy("Keep replies to the options", {"constrained": True})
