"""One session: the equivalent of one animal. It offers requests and records responses; no I/O."""

import hashlib
from collections.abc import Iterable
from enum import StrEnum
from random import Random

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.trials.contingency import Contingency
from puzzlebox.core.trials.formats import Answer
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.outcome import Outcome, Status, answered, read_response
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Block, Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.content import text_content
from puzzlebox.models.protocol.history import NO_HISTORY, Exchange
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response


class EndReason(StrEnum):
    COMPLETED = "completed"
    CONTEXT_FULL = "context_full"
    STOPPED = "stopped"
    IMPORTED = "imported"
    INCOMPLETE = (
        "incomplete"  # an earlier release ended it, though some of its trials had been lost
    )


class ChangedProcedureError(PuzzleboxError):
    def __init__(self) -> None:
        super().__init__(
            "This version of Puzzlebox would give the rest of this run different trials from the "
            "version that started it. What is recorded is safe. Start a new run of the experiment."
        )


class Session:
    def __init__(self, frozen: FrozenDesign, condition: str, number: int) -> None:
        self.design = frozen.design
        self.condition = frozen.conditions[condition]
        self.number = number
        self.ended: EndReason | None = None
        self.lane = 0  # set by a runner that advances several sessions together
        self.instructions = self.condition.settings.told
        self.trials: dict[int, Trial] = {}  # the current block, by trial number
        self._task_rule = frozen.descriptions[condition].rule
        self._streams = RandomStreams(self.design.seed, number, self.design.earlier_sides)
        self._history = NO_HISTORY
        self._in_view = NO_HISTORY  # of the current block: the history, or a branch from it
        self._last: Record | None = None
        self._seeds: dict[int, int] = {}
        self._outcomes: dict[int, Outcome] = {}
        self._unacknowledged: Record | None = None
        self._kept = False
        begin = self.design.definition.session
        self._procedure = begin(self.condition.settings, frozen.stimuli, self._streams)
        self._begin(next(self._procedure, None))

    def pending(self) -> dict[int, Request]:
        """The requests now waiting for the subject, by trial number."""
        if self.ended:
            return {}
        if record := self._unacknowledged:
            return {record.number: self._request_to_acknowledge(record)}
        return {n: self._request(n) for n in self.trials if n not in self._outcomes}

    def record(self, number: int, response: Response) -> Record | None:
        """Score a response. Returns the trial, or None if the subject has one more turn in it."""
        if record := self._unacknowledged:
            self._unacknowledged = None
            return self._finish(record._replace(acknowledgement=response.text))
        record = self._score(number, response)
        contingency = record.trial.contingency
        if record.outcome.feedback and contingency and contingency.asks_acknowledgement:
            self._unacknowledged = record
            return None
        return self._finish(record)

    def record_whole(self, number: int, response: Response, answer: Answer | None = None) -> Record:
        """For a subject who writes no turn after the feedback: that turn is scripted.

        An `answer` is taken as given, and the response is then not read.
        """
        record = self._score(number, response, answer)
        contingency = record.trial.contingency
        if record.acknowledgement and contingency and contingency.asks_acknowledgement:
            written = record.acknowledgement.strip()  # as a subject's own turn is
            record = record._replace(acknowledgement=written)
        return self._finish(record)

    def replay(self, stored: Iterable[Record]) -> None:
        """Resume, by feeding recorded trials back through the procedure in order."""
        for record in stored:
            trial = self.trials.get(record.number)
            if trial is None or trial.content != record.trial.content:
                raise ChangedProcedureError
            self._finish(record)

    def _begin(self, block: Block | None) -> None:
        first = max(self.trials, default=0) + 1
        self._outcomes = {}
        if block is None:
            self.ended = EndReason.COMPLETED
            return
        self.trials = dict(enumerate(block.trials, first))
        self._kept = block.kept
        if self._last and block.trials and block.trials[0].continues:
            self._in_view = self._in_view.followed_by(self._last.as_exchange())
        else:
            self._in_view = self._history
        self._seeds = {number: self._seed(number) for number in self.trials}

    def _seed(self, trial: int) -> int:
        key = f"{self.design.seed}/{self.number}/{self.condition.id}/{trial}"
        return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=4).digest()) >> 1

    def _request(self, number: int) -> Request:
        trial = self.trials[number]
        responding = self.condition.responding
        if trial.max_tokens and trial.max_tokens < responding.max_tokens:
            responding = responding.changed(max_tokens=trial.max_tokens)
        return Request(
            self.instructions,
            self._in_view,
            trial.content,
            trial.response_format.concealed(),
            self._seeds[number],
            responding,
            trial.display,
            self._task_rule,
            self.lane,
        )

    def _request_to_acknowledge(self, record: Record) -> Request:
        return Request(
            self.instructions,
            self._in_view.followed_by(Exchange(record.trial.content, record.response.text.strip())),
            text_content(record.outcome.feedback),
            ANY_TEXT,
            self._seed(-record.number),
            self.condition.responding.changed(answer_prefix=""),
            lane=self.lane,
        )

    def _score(self, number: int, response: Response, answer: Answer | None = None) -> Record:
        trial = self.trials[number]
        if answer is None:
            outcome = read_response(trial.response_format, trial.expected, response, trial.prompt)
        else:
            outcome = answered(trial.response_format, trial.expected, answer)
        acknowledgement = None
        if trial.contingency and outcome.status is not Status.TOO_LONG:
            outcome = self._with_consequence(number, trial.contingency, outcome)
            acknowledgement = trial.contingency.acknowledgement if outcome.feedback else None
        return Record(
            number, trial, self._seeds[number], response, outcome, self._kept, acknowledgement
        )

    def _with_consequence(self, number: int, contingency: Contingency, outcome: Outcome) -> Outcome:
        """Each option has its own luck on each trial, which is the same for every subject."""
        answer = outcome.answer

        def stream() -> Random:
            option = answer.id if isinstance(answer, Option) else ""
            return self._streams.of_session(f"consequence {number} {option}")

        given = contingency.consequence(answer, outcome.correct, stream)
        reinforced = given.is_reinforcing(answer)
        return Outcome(
            outcome.status, answer, outcome.correct, given.feedback, given.points, reinforced
        )

    def _finish(self, record: Record) -> Record:
        self._outcomes[record.number] = record.outcome
        self._last = record
        if self._kept:
            self._history = self._history.followed_by(record.as_exchange())
        if len(self._outcomes) == len(self.trials):
            self._end_block([self._outcomes[number] for number in self.trials])
        return record

    def _end_block(self, outcomes: list[Outcome]) -> None:
        # Dropping early trials to make room would make lost training look like failed inference.
        too_long = Status.TOO_LONG in [outcome.status for outcome in outcomes]
        if too_long and self.design.definition.must_fit:
            self.ended = EndReason.CONTEXT_FULL
            return
        try:
            self._begin(self._procedure.send(outcomes))
        except StopIteration:
            self._begin(None)
