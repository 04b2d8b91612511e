"""One Ask step as a subject gets it: its words, its response format, and what follows each response."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from string import ascii_uppercase
from typing import Any, NamedTuple

from puzzlebox.core.paradigms import picture_choices
from puzzlebox.core.paradigms.built import flow
from puzzlebox.core.paradigms.built.flow import Reply
from puzzlebox.core.paradigms.built.placeholders import (
    CHOSEN,
    OPTIONS,
    RIGHT_ANSWER,
    ValueOf,
    filled,
    names_in,
    shown,
)
from puzzlebox.core.paradigms.built.protocol import Protocol
from puzzlebox.core.paradigms.built.trial_types import ANY, OutcomeSettings, Step
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.trials.contingency import NOTHING, Consequence, Contingency
from puzzlebox.core.trials.formats import Answer, Choice, FreeText, Rating, ResponseFormat
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.outcome import Outcome, Status
from puzzlebox.models.protocol.content import (
    Content,
    joined,
    pictures_in,
    plain_text,
    stripped,
)


class Offer(NamedTuple):
    """An option, before it has a position."""

    id: str
    text: str
    template: str  # that it was filled from


def offers(step: Step, value_of: ValueOf) -> list[Offer]:
    """One that a row leaves empty is left out, so that rows can have different numbers of them."""
    found = (
        Offer(option.id, filled(option.text, value_of).strip(), option.text)
        for option in step.options
    )
    return [offer for offer in found if offer.text]


def right_offer(step: Step, offered: Sequence[Offer], cells: Mapping[str, str]) -> Offer | None:
    """A column gives the right option by its text, or else by its name. An empty cell gives none."""
    if not names_in(step.right):
        return next((offer for offer in offered if offer.id == step.right), None)
    wanted = filled(step.right, cells.get).casefold()
    by_text = (offer for offer in offered if offer.text.casefold() == wanted)
    by_name = (offer for offer in offered if offer.id.casefold() == wanted)
    return next(by_text, None) or next(by_name, None)


@dataclass(frozen=True)
class Question:
    step: Step
    content: Content
    response_format: ResponseFormat[Any]
    expected: Answer | None
    value_of: ValueOf

    def reply_of(self, outcome: Outcome) -> Reply:
        option = outcome.answer.id if isinstance(outcome.answer, Option) else None
        return Reply(option, outcome.correct, outcome.status is Status.ANSWERED)

    def results(self, luck: Callable[[], float]) -> dict[Reply, OutcomeSettings | None]:
        """Drawn before the trial is given, so that a resumed session takes the same way on."""
        verdicts = (None,) if self.expected is None else (True, False)
        possible = [Reply(None, verdict, True) for verdict in verdicts]
        if isinstance(self.response_format, Choice):
            listed = self.step.option_ids
            options = sorted(self.response_format.options, key=lambda one: listed.index(one.id))
            possible = [
                Reply(option.id, None if self.expected is None else option == self.expected, True)
                for option in options
            ]
        shared = luck()  # an outcome of any response is one event, whichever response is given
        results = {}
        for reply in (Reply(), *possible):
            outcomes = flow.outcomes_after(self.step, reply)
            results[reply] = flow.drawn(
                outcomes, shared if not outcomes or outcomes[0].after == ANY else luck()
            )
        return results

    def contingency(
        self,
        results: Mapping[Reply, OutcomeSettings | None],
        protocol: Protocol,
        with_feedback: bool,
    ) -> Contingency:
        follows = {
            reply: self._consequence(reply, outcome, protocol) for reply, outcome in results.items()
        }
        if not with_feedback:
            follows = {reply: Consequence(points=one.points) for reply, one in follows.items()}
        written = {
            reply.is_right: [one]
            for reply, one in follows.items()
            if reply.is_read and reply.option is None
        }
        return Contingency(
            if_unanswered=follows[Reply()],
            by_option={
                reply.option: [one] for reply, one in follows.items() if reply.option is not None
            },
            if_right=written.get(True, ()),
            otherwise=written.get(False) or written.get(None) or [NOTHING],
        )

    def _consequence(
        self, reply: Reply, outcome: OutcomeSettings | None, protocol: Protocol
    ) -> Consequence:
        step = self.step
        no_points = 0.0 if step.pays else None
        if outcome:
            # Where the same follows whatever is chosen, a choice is borne out by being right.
            is_a_prediction = (
                outcome.after == ANY and reply.option is not None and reply.is_right is not None
            )
            reinforces = reply.is_right if is_a_prediction else outcome.reward
            return Consequence(
                self._worded(outcome.feedback, reply), outcome.points or no_points, reinforces
            )
        if flow.outcomes_after(step, reply):
            return Consequence(self._worded(step.otherwise, reply), no_points, False)
        if not reply.is_read:
            is_ever_told = (
                self.expected is not None
                or step.otherwise
                or any(one.feedback for one in step.outcomes)
            )
            return Consequence(protocol.unreadable if is_ever_told else "")
        if reply.is_right is not None and not step.otherwise:
            said = protocol.right if reply.is_right else protocol.wrong
            return Consequence(
                said, no_points, reply.is_right if protocol.right or protocol.wrong else None
            )
        return Consequence(
            self._worded(step.otherwise, reply),
            no_points,
            False if step.outcomes or (step.otherwise and reply.is_right is None) else None,
        )

    def _worded(self, feedback: str, reply: Reply) -> str:
        own = {CHOSEN: "nothing", RIGHT_ANSWER: ""}
        if isinstance(self.response_format, Choice):
            words = {option.id: _in_words(option) for option in self.response_format.options}
            own[CHOSEN] = words.get(reply.option or "", "nothing")
            own[RIGHT_ANSWER] = words[self.expected.id] if isinstance(self.expected, Option) else ""
        elif self.expected is not None:
            own[RIGHT_ANSWER] = self.response_format.store(self.expected)
        return filled(feedback, _with(self.value_of, own)).strip()


def _in_words(option: Option) -> str:
    """For feedback, where a picture goes by its label."""
    return (
        option.label if pictures_in(option.content) else plain_text(option.content) or option.label
    )


def _with(value_of: ValueOf, own: Mapping[str, str]) -> ValueOf:
    """A role or a column displaces one of the builder's own placeholders."""
    return lambda name: own.get(name) if (found := value_of(name)) is None else found


def choice_question(
    step: Step, offered: Sequence[Offer], right: Offer | None, value_of: ValueOf, is_of_a_row: bool
) -> Question:
    if step.answered_by == "name":
        options = [Option(offer.id, offer.text) for offer in offered]
    else:
        labels = ascii_uppercase if step.answered_by == "letter" else map(str, count(1))
        options = [
            Option(offer.id, label, shown(offer.template, value_of), _features(offer, value_of))
            for offer, label in zip(offered, labels, strict=False)
        ]
    listed = _listed(step, options, is_of_a_row)
    content = shown(step.text, value_of, listed)
    is_placed = OPTIONS in names_in(step.text) and value_of(OPTIONS) is None
    if step.order != "unlisted" and not is_placed:
        gap = " " if isinstance(listed, str) and "\n" not in listed else "\n"
        content = stripped(joined([content, f"\nOptions:{gap}", listed]))
    expected = None if right is None else options[offered.index(right)]
    return Question(step, content, Choice(tuple(options)), expected, value_of)


def _features(offer: Offer, value_of: ValueOf) -> Mapping[str, float]:
    """Those of its picture, if it has just one."""
    items = map(value_of, names_in(offer.template))
    entries = [item for item in items if isinstance(item, PictureEntry)]
    return entries[0].features if len(entries) == 1 else {}


def _listed(step: Step, options: Sequence[Option], is_of_a_row: bool) -> str | Content:
    """Options that come from a table are one to a line, so that every row is laid out alike."""
    if step.answered_by == "name":
        needs_lines = is_of_a_row or any("," in option.label for option in options)
        return ("\n" if needs_lines else ", ").join(option.label for option in options)
    if any(pictures_in(option.content) for option in options):
        return picture_choices.offered(options, step.layout)
    return "\n".join(f"{option.label}. {plain_text(option.content)}" for option in options)


def written_question(step: Step, value_of: ValueOf) -> Question:
    content = shown(step.text, value_of)
    answer = filled(step.answer, value_of).strip()
    if step.response == "text":
        return Question(step, content, FreeText(), answer or None, value_of)
    scale = Rating(step.low, step.high)
    if step.states_scale:
        content = joined([content, step.scale_text], "\n")
    return Question(
        step, content, scale, scale.read(answer, cut_off=False) if answer else None, value_of
    )
