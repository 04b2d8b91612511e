"""One session: the equivalent of one animal. It offers requests and records responses; no I/O."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.paradigms.base import Answer, Block, Outcome, Trial
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.subject import Exchange, Request, Response, split_reasoning

COMPLETED, CONTEXT_FULL = "completed", "context_full"


class ChangedProcedureError(PuzzleboxError):
    def __init__(self) -> None:
        super().__init__(
            "This version of Puzzlebox would give the rest of this run different trials from the "
            "version that started it. What is recorded is safe. Start a new run of the experiment."
        )


@dataclass(frozen=True, slots=True)
class Record:
    """A finished trial."""

    number: int  # from 1, within the session
    trial: Trial
    seed: int
    response: Response
    outcome: Outcome
    kept: bool  # whether it stays in the conversation
    feedback: str = ""
    acknowledgement: str | None = None


@dataclass(frozen=True, slots=True)
class Stored:
    """As much of a finished trial as resuming needs."""

    number: int
    prompt: str
    reply: str
    outcome: Outcome
    feedback: str
    acknowledgement: str | None


class Session:
    def __init__(self, frozen: FrozenDesign, condition: str, number: int) -> None:
        self.design = frozen.design
        self.condition = condition
        self.number = number
        self.ended: str | None = None
        self.lane = 0  # set by a runner that advances several sessions together
        settings = frozen.conditions[condition].settings
        self.instructions = settings.instructions
        self.trials: dict[int, Trial] = {}  # the current block, by trial number
        self._streams = RandomStreams(self.design.seed, number)
        self._procedure = self.design.kind.session(settings, frozen.stimuli, self._streams)
        self._history: tuple[Exchange, ...] = ()
        self._seeds: dict[int, int] = {}
        self._outcomes: dict[int, Outcome] = {}
        self._unacknowledged: Record | None = None
        self._kept = False
        self._begin(next(self._procedure, None))

    def pending(self) -> dict[int, Request]:
        """The requests now waiting for the subject, by trial number."""
        if self.ended:
            return {}
        if record := self._unacknowledged:
            said = _exchange(record.trial, record.response.text, record.outcome, "", None)
            responding = self.design.responding.changed(answer_prefix="")
            history, seed = (*self._history, said), self._seed(-record.number)
            request = Request(
                self.instructions, history, record.feedback, (), seed, responding, lane=self.lane
            )
            return {record.number: request}
        return {n: self._request(n) for n in self.trials if n not in self._outcomes}

    def record(self, number: int, response: Response) -> Record | None:
        """Score a response. Returns the trial, or None if the subject has one more turn in it."""
        if record := self._unacknowledged:
            self._unacknowledged = None
            record = replace(record, acknowledgement=split_reasoning(response.text)[1])
        else:
            record = self._score(number, response)
            if record.feedback and record.trial.feedback and record.trial.feedback.asked:
                self._unacknowledged = record
                return None
        self._finish(
            number, record.response.text, record.outcome, record.feedback, record.acknowledgement
        )
        return record

    def record_whole(self, number: int, response: Response) -> Record:
        """For a subject who writes no turn after the feedback: that turn is scripted."""
        feedback = self.trials[number].feedback
        scripted = Response((feedback and feedback.acknowledgement) or "")
        record = self.record(number, response) or self.record(number, scripted)
        assert record is not None
        return record

    def replay(self, stored: Iterable[Stored]) -> None:
        """Resume, by feeding recorded trials back through the procedure in order."""
        for past in stored:
            if past.number not in self.trials or self.trials[past.number].prompt != past.prompt:
                raise ChangedProcedureError
            self._finish(past.number, past.reply, past.outcome, past.feedback, past.acknowledgement)

    def _begin(self, block: Block | None) -> None:
        first = max(self.trials, default=0) + 1
        self._outcomes = {}
        if block is None:
            self.ended = COMPLETED
        else:
            self.trials, self._kept = dict(enumerate(block.trials, first)), block.kept
            self._seeds = {number: self._seed(number) for number in self.trials}

    def _seed(self, trial: int) -> int:
        key = f"{self.design.seed}/{self.number}/{self.condition}/{trial}"
        return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=4).digest()) >> 1

    def _request(self, number: int) -> Request:
        trial, responding = self.trials[number], self.design.responding
        if trial.max_tokens and trial.max_tokens < responding.max_tokens:
            responding = responding.changed(max_tokens=trial.max_tokens)
        return Request(
            self.instructions,
            self._history,
            trial.prompt,
            trial.options,
            self._seeds[number],
            responding,
            trial.shown,
            self.lane,
        )

    def _score(self, number: int, response: Response) -> Record:
        trial = self.trials[number]
        outcome = read_response(self.design, trial, response)
        given, after = "", None
        if (texts := trial.feedback) and outcome.status != "too_long":
            given = {True: texts.right, False: texts.wrong, None: texts.unreadable}[outcome.correct]
            after = texts.acknowledgement if given else None
        return Record(
            number, trial, self._seeds[number], response, outcome, self._kept, given, after
        )

    def _finish(
        self, number: int, reply: str, outcome: Outcome, feedback: str, acknowledgement: str | None
    ) -> None:
        self._outcomes[number] = outcome
        if self._kept:
            past = _exchange(self.trials[number], reply, outcome, feedback, acknowledgement)
            self._history += (past,)
        if len(self._outcomes) < len(self.trials):
            return
        outcomes = [self._outcomes[n] for n in self.trials]
        # Dropping early trials to make room would make lost training look like failed inference.
        if self.design.kind.must_fit and any(o.status == "too_long" for o in outcomes):
            self.ended = CONTEXT_FULL
            return
        try:
            self._begin(self._procedure.send(outcomes))
        except StopIteration:
            self._begin(None)


def read_response(design: Design, trial: Trial, response: Response) -> Outcome:
    if response.stop in ("too_long", "refused", "filtered"):
        return Outcome("too_long" if response.stop == "too_long" else "refused")
    cut_off = response.stop == "length"
    choice: Answer | None
    if response.chosen is not None:
        choice = trial.options[response.chosen]
    else:
        choice = design.kind.read(split_reasoning(response.text)[1], trial, cut_off)
    if choice is not None:
        return Outcome("answered", choice, choice == trial.expected)
    still_thinking = response.text.rfind("<think>") > response.text.rfind("</think>")
    return Outcome("cut_off" if cut_off or still_thinking else "unreadable")


def _exchange(
    trial: Trial, reply: str, outcome: Outcome, feedback: str, acknowledgement: str | None
) -> Exchange:
    return Exchange(
        trial.prompt,
        split_reasoning(reply)[1],  # as in any chat, a model does not see its earlier reasoning
        feedback,
        acknowledgement,
        trial.options,
        outcome.choice if isinstance(outcome.choice, str) else None,
        outcome.correct if feedback else None,
        trial.shown,
    )
