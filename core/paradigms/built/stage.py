"""Gives one trial of a built design, step by step.

A model cannot be shown something without being asked something. So what a Show step shows is held,
and goes before the text of the next Ask step, in this trial or a later one.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from random import Random

from puzzlebox.core.paradigms.built import flow
from puzzlebox.core.paradigms.built.cast import Cast
from puzzlebox.core.paradigms.built.flow import Reply
from puzzlebox.core.paradigms.built.placeholders import (
    Item,
    ValueOf,
    as_text,
    filled,
    names_in,
    shown,
)
from puzzlebox.core.paradigms.built.protocol import Protocol
from puzzlebox.core.paradigms.built.questions import (
    Question,
    choice_question,
    offers,
    right_offer,
    written_question,
)
from puzzlebox.core.paradigms.built.schedule import Planned, Schedule
from puzzlebox.core.paradigms.built.trial_types import OutcomeSettings, Step, TrialType
from puzzlebox.core.paradigms.built.variables import TrialVariables
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.pictures.sets import PictureEntry, names_a_picture
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.outcome import Outcome
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.content import Content, Text, joined, plain_text, stripped
from puzzlebox.models.protocol.display import Display, Pairing

LONGEST_SHOWN = 1_000_000  # characters, before one question
LONGEST_CUE = 200  # characters, by which a simulated subject knows a text


@dataclass
class Shown:
    """What has been shown since the last question."""

    screens: list[Content] = field(default_factory=list)
    pairings: list[Pairing] = field(default_factory=list)
    length: int = 0

    def add(self, content: Content) -> None:
        text = plain_text(content)
        self.length += len(text)
        if self.length > LONGEST_SHOWN:
            raise PuzzleboxError(
                f"Over {LONGEST_SHOWN:,} characters are shown before one question, which is the limit."
            )
        if text:
            *parts, last = joined([content, "\n\n"])
            self.screens.append((*parts, Text(plain_text((last,)), own_screen=True)))

    def forget(self, gone: Sequence[Content]) -> None:
        self.screens = [one for one in self.screens if not any(one is other for other in gone)]

    def copy(self) -> "Shown":
        return Shown(list(self.screens), list(self.pairings), self.length)


@dataclass
class Attempt:
    """One trial, or one correction of it, as far as it has come."""

    planned: Planned
    kind: Phase
    shown: Shown
    continues: bool = False  # whether a question of this trial has been asked already
    cues: list[str] = field(default_factory=list)
    verdicts: list[bool] = field(default_factory=list)


class Stage:
    def __init__(
        self,
        protocol: Protocol,
        stimuli: Stimuli,
        cast: Cast,
        schedule: Schedule,
        streams: RandomStreams,
    ) -> None:
        self.protocol = protocol
        self._stimuli = stimuli
        self._cast = cast
        self._schedule = schedule
        self._streams = streams
        self._variables = TrialVariables(protocol, stimuli)
        self._shown = Shown()
        self._phase = protocol.phases[0]
        self._luck = Random(0)
        self._opening: list[Content] = []  # of this phase

    def begin_phase(self, number: int, repetition: int) -> None:
        if any(step.asks for step in self._phase.steps):  # its opening was for its own questions
            self._shown.forget(self._opening)
        self._phase = self.protocol.phases[number - 1]
        self._variables.begin_phase(number, repetition)
        self._luck = self._streams.of_session(f"luck in phase {number}, repetition {repetition}")

    def begin_block(self, number: int) -> None:
        self._cast.end("block", "trial", "step")
        self._variables.begin_block(number)
        if number == 1:
            before = len(self._shown.screens)
            self._shown.add(shown(self._phase.opening, self._cast.item))
            self._opening = self._shown.screens[before:]

    def trial(self, planned: Planned) -> Generator[Block, list[Outcome], bool | None]:
        """With its corrections. Returns whether the first attempt was right, if it could be."""
        phase, trial_type = self._phase, planned.trial_type
        self._cast.end("trial")
        self._variables.begin_trial(planned)
        luck = Random(
            self._luck.getrandbits(64)
        )  # the same for every subject, whatever it did before
        has_feedback = phase.has_feedback(trial_type)
        so_far = self._shown if phase.stays(trial_type) else self._shown.copy()
        kind = Phase.TRAINING if has_feedback and trial_type.tells else Phase.PROBE
        attempt = first = Attempt(planned, kind, so_far)
        yield from self._steps(attempt, luck)
        for _ in range(phase.corrections if has_feedback else 0):
            if all(attempt.verdicts):
                break
            attempt = Attempt(planned, Phase.CORRECTION, attempt.shown, continues=True)
            yield from self._steps(attempt, luck)
        if phase.stays(trial_type):
            self._shown = attempt.shown
        return all(first.verdicts) if first.verdicts else None

    def _steps(self, attempt: Attempt, luck: Random) -> Generator[Block, list[Outcome], None]:
        steps = attempt.planned.trial_type.steps
        number = 1
        for _ in range(flow.MOST_TURNS):
            if steps[number - 1].asks:
                reply, outcome = yield from self._ask(attempt, number, luck)
            else:
                reply, outcome = Reply(), self._show(attempt, steps[number - 1], luck)
            number = flow.next_step(steps, number, reply, outcome)
            if number == flow.OVER:
                return

    def _value_of(self, planned: Planned) -> ValueOf:
        cells, pictures = (
            planned.row.cells,
            self._stimuli.pictures.get(planned.trial_type.picture_set),
        )

        def value_of(name: str) -> Item | None:
            if name in cells:
                cell = cells[name]
                return pictures.named_by(cell) if pictures and names_a_picture(cell) else cell
            item = self._cast.item(name)
            if isinstance(item, PictureEntry):
                self._variables.note_picture(name, item.name)
            return item

        return value_of

    def _show(self, attempt: Attempt, step: Step, luck: Random) -> OutcomeSettings | None:
        """Returns the outcome of its last showing."""
        trial_type = attempt.planned.trial_type
        value_of = self._value_of(attempt.planned)
        has_feedback = self._phase.has_feedback(trial_type)
        outcome = None
        for _ in range(step.showings):
            self._cast.end("step")
            cues = _cues(step.text, value_of)
            attempt.cues += cues
            outcome = flow.drawn(flow.outcomes_after(step, Reply()), luck.random())
            feedback = (outcome.feedback if outcome else step.otherwise) if has_feedback else ""
            lines = shown(step.text, value_of), filled(feedback, value_of)
            attempt.shown.add(stripped(joined(lines, "\n")))
            if not trial_type.asks or (has_feedback and step.outcomes):
                rewarded = has_feedback and outcome is not None and outcome.reward
                attempt.shown.pairings.append(
                    Pairing(tuple(cues or [step.text[:LONGEST_CUE]]), rewarded)
                )
        return outcome

    def _ask(
        self, attempt: Attempt, number: int, luck: Random
    ) -> Generator[Block, list[Outcome], tuple[Reply, OutcomeSettings | None]]:
        trial_type = attempt.planned.trial_type
        self._cast.end("step")
        question = self._question(attempt.planned, number)
        attempt.cues += _cues(question.step.text, question.value_of)
        results = question.results(luck.random)
        stays = self._phase.stays(trial_type)
        trial = Trial(
            attempt.kind,
            (*chain.from_iterable(attempt.shown.screens), *question.content),
            question.response_format,
            question.expected,
            self._variables.at_step(number),
            question.contingency(results, self.protocol, self._phase.has_feedback(trial_type)),
            Display(
                cues=tuple(attempt.cues or _plain_cues(trial_type, number)),
                pairings=tuple(attempt.shown.pairings),
            ),
            continues=attempt.continues and not stays,
        )
        attempt.shown = Shown()
        attempt.continues = True
        [outcome] = yield Block([trial], kept=stays)
        reply = question.reply_of(outcome)
        if question.expected is not None or (trial_type.is_scored and not reply.is_read):
            attempt.verdicts.append(bool(outcome.correct))
        return reply, results[reply]

    def _question(self, planned: Planned, number: int) -> Question:
        step, cells = planned.trial_type.steps[number - 1], planned.row.cells
        value_of = self._value_of(planned)
        if not step.is_choice:
            return written_question(step, value_of)
        unfilled = offers(step, cells.get)  # a column names an option by the row alone
        right = right_offer(step, unfilled, cells)
        offered = offers(step, value_of)
        right = next((offer for offer in offered if right and offer.id == right.id), None)
        return choice_question(
            step,
            self._schedule.arranged(self._phase, planned, number, offered, right),
            right,
            value_of,
            is_of_a_row=any(name in cells for one in step.options for name in names_in(one.text)),
        )


def _cues(text: str, value_of: ValueOf) -> list[str]:
    return [as_text(value)[:LONGEST_CUE] for name in names_in(text) if (value := value_of(name))]


def _plain_cues(trial_type: TrialType, number: int) -> list[str]:
    """A trial without placeholders is known by its own words."""
    return [step.text[:LONGEST_CUE] for step in trial_type.steps[:number] if step.text.strip()]
