"""Where a chat template puts a model's answer, found by having it write a short conversation."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.reasoning import ANSWER_OPENINGS, ReasoningFormat, format_of

Render = Callable[[Sequence[Any], bool | None], str]
QUESTION, THOUGHT, ANSWER = "QUESTION1", "THOUGHT2", "ANSWER3"
ASKING = {"role": "user", "content": QUESTION}
ANSWERING = {"role": "assistant", "content": ANSWER}
REASONING = {**ANSWERING, "reasoning_content": THOUGHT, "thinking": THOUGHT, "reasoning": THOUGHT}


@dataclass(frozen=True)
class Turn:
    """How a model's turn begins, with thinking switched one way."""

    opened: str  # the start of a thought, if the template's prompt ends inside one
    lead: str  # what takes the model from the end of the prompt to its answer, with no thought
    after_thought: dict[ReasoningFormat, str]  # where the template shows what follows a closing
    answer_opening: str
    space: str  # which templates such as Llama 2's put between the prompt and a reply

    @property
    def marks(self) -> ReasoningFormat | None:
        return format_of(self.opened, from_template=True)

    def ending(self, marks: ReasoningFormat) -> str:
        """What takes the model from inside a thought to its answer."""
        after = self.after_thought.get(marks, marks.after)
        return marks.before + marks.closing + after + self.answer_opening

    def with_empty_thought(self, marks: ReasoningFormat) -> "Turn":
        return replace(self, lead=self.lead + marks.opening + self.ending(marks))


def find_turn(render: Render, thinking: bool | None) -> Turn:
    prompt = render([ASKING], thinking)
    conversation = render([ASKING, ANSWERING, {**ASKING, "content": "?"}], thinking)
    space = " " if conversation.startswith(f"{prompt} {ANSWER}") else ""
    asked, answered = _after_question(prompt), _after_question(conversation)
    past = answered.partition(ANSWER)[0] if ANSWER in answered else ""
    marks = format_of(asked, from_template=True)
    opened = asked[asked.rindex(marks.opening) :] if marks and marks.is_open_in(asked) else ""
    opening = next((mark for mark in ANSWER_OPENINGS if past.endswith(mark)), "")
    turn = Turn(opened, "", _after_thought(render, opening), opening, space)
    if past.startswith(asked) and not (marks and marks.is_open_in(past)):
        return replace(turn, lead=past.removeprefix(asked))
    return replace(turn, lead=turn.ending(marks) if marks and opened else opening)


def _after_question(text: str) -> str:
    return text.rpartition(QUESTION)[2]


def _after_thought(render: Render, answer_opening: str) -> dict[ReasoningFormat, str]:
    shown = [_after_question(render([ASKING], False))]
    with suppress(PuzzleboxError):  # not every template takes a conversation that ends in a reply
        reasoned = _after_question(render([ASKING, REASONING], True))
        if THOUGHT in reasoned:
            shown.append(reasoned.partition(ANSWER)[0])
    return {
        marks: text.rpartition(marks.closing)[2].removesuffix(answer_opening)
        for text in shown
        if (marks := format_of(text, from_template=True)) and marks.closing in text
    }
