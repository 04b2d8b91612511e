"""What a subject is asked.

A `Request` has no field for the right answer or the trial's variables. That is the Clever Hans
control: no subject can read a cue that it is never handed.
"""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from puzzlebox.models.protocol.answer_format import AnswerFormat
from puzzlebox.models.protocol.content import (
    Content,
    Picture,
    joined,
    pictures_in,
    plain_text,
    text_content,
)
from puzzlebox.models.protocol.display import NO_DISPLAY, Display
from puzzlebox.models.protocol.history import History
from puzzlebox.models.protocol.responding import Responding

# One is answered with the first option and one with the second, so that they teach no side.
PRACTICE = (
    ("Practice. Which is a colour: turquoise or thimble?", "turquoise"),
    ("Practice. Which is a fruit: chisel or apricot?", "apricot"),
)


class Message(TypedDict):
    role: str
    content: str
    parts: NotRequired[Content]  # if it has pictures, which `content` only marks


def message_of(role: str, said: str | Content) -> Message:
    if isinstance(said, str):
        return {"role": role, "content": said}
    if pictures_in(said):
        return {"role": role, "content": plain_text(said), "parts": joined([said])}
    return {"role": role, "content": plain_text(said)}


def content_of(message: Message) -> Content:
    return message.get("parts") or text_content(message["content"])


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    history: History
    content: Content
    answer_format: AnswerFormat
    seed: int
    responding: Responding
    display: Display = NO_DISPLAY
    task_rule: str = ""  # the instructions, for the one simulated subject that follows them
    # Sessions that advance together each have a lane, so that a model can keep a cache for each.
    lane: int = 0

    @property
    def prompt(self) -> str:
        return plain_text(self.content)

    @property
    def options(self) -> tuple[str, ...]:
        return self.answer_format.labels

    @property
    def items(self) -> tuple[str, ...]:
        return self.answer_format.items

    @property
    def by_probability(self) -> bool:
        return bool(self.options) and self.responding.responses != "free"

    @property
    def is_constrained(self) -> bool:
        return bool(self.options) and self.responding.constrained and not self.by_probability

    @property
    def thinks_as_it_likes(self) -> bool:
        """Not where it is scored or its answer is started, which must happen outside a thought."""
        how = self.responding
        is_steered = self.by_probability or self.is_constrained or how.answer_prefix.strip()
        return how.thinking == "model" and (how.edition == 1 or not is_steered)

    def messages(self) -> list[Message]:
        """The conversation. Roles alternate, since many chat templates insist on that."""
        turns: list[tuple[str, str | Content]] = []
        if self.instructions:
            turns.append((self.responding.instructions_as, self.instructions))
        if self.responding.practice:
            for question, answer in PRACTICE:
                turns += [("user", question), ("assistant", self.responding.started(answer))]
        for past in self.history:
            turns += [("user", past.content), ("assistant", past.reply)]
            if past.feedback:
                turns.append(("user", past.feedback))
            if past.acknowledgement is not None:
                turns.append(("assistant", past.acknowledgement))
        turns.append(("user", self.content))
        messages: list[Message] = []
        for role, said in turns:
            if messages and messages[-1]["role"] == role:
                said = joined([content_of(messages.pop()), said], "\n\n")
            messages.append(message_of(role, said))
        return messages

    def pictures(self) -> list[Picture]:
        """In the order shown, from the start of the conversation."""
        contents = (*(past.content for past in self.history), self.content)
        return [picture for content in contents for picture in pictures_in(content)]
