"""Turn a conversation into tokens with the model's chat template."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.prefix_tree import shared_length
from puzzlebox.models.local.spellings import spellings
from puzzlebox.models.local.thought import Thought
from puzzlebox.models.local.tokenizer import NOTHING, PICTURE, Encoded, Tokenizer
from puzzlebox.models.local.turns import Turn, find_turn
from puzzlebox.models.protocol.content import Picture
from puzzlebox.models.protocol.reasoning import ReasoningFormat, format_of
from puzzlebox.models.protocol.request import Message, Request

# Templates that print today's date get this one, so that a prompt is the same on every day.
FIXED_DATE = datetime(2024, 7, 26, 12)
EDITION_1_DATE = "%d %b %Y"
IMAGE = {"type": "image"}


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


class Chat:
    def __init__(self, model: Model, template: str) -> None:
        if not template.strip():
            raise PuzzleboxError(
                f"{model.header.files[0].name} has no chat template, so Puzzlebox cannot tell how "
                "to speak to it. Give it one on the Models tab, under Advanced."
            )
        self.model = model
        self.tokenizer = Tokenizer(model.vocabulary)
        self._latest: dict[int, Encoded] = {}  # the last prompt of each lane
        try:
            self._format = Jinja2ChatFormatter(template, self.tokenizer.eos, self.tokenizer.bos)
        except Exception as error:  # a template is a program, and can fail in any way
            raise PuzzleboxError(f"The chat template cannot be read: {error}") from None
        self._needs_parts = "AB" not in self._tried("AB") and "AB" in self._tried([_text("AB")])
        around = re.search(
            "BEFORE(.*)AFTER", self._tried([_text("BEFORE"), IMAGE, _text("AFTER")]), re.DOTALL
        )
        self._placeholder = around[1].strip() if around and "'type'" not in around[1] else ""
        self._turns = {mode: find_turn(self.render, mode) for mode in (None, False, True)}
        self.has_reasoning_marks = any(
            format_of(text) for text in (template, *self.tokenizer.controls)
        )

    def _tried(self, content: Any) -> str:
        """What the template makes of one message, or nothing if it refuses it."""
        try:
            return self._format(messages=[{"role": "user", "content": content}]).prompt
        except Exception:
            return ""

    def turn(self, request: Request) -> Turn:
        return self._turns[request.responding.enable_thinking]

    def forestall(self, marks: ReasoningFormat) -> None:
        """For a model that opens a thought even with thinking off: it is given an empty one."""
        self._turns[False] = self._turns[False].with_empty_thought(marks)

    def render(
        self, messages: Sequence[Message], thinking: bool | None = None, date_form: str = ""
    ) -> str:
        quoted = [self._for_template(message) for message in messages]
        switch: dict[str, Any] = {} if thinking is None else {"enable_thinking": thinking}
        self._format.strftime_now = lambda f: FIXED_DATE.strftime(date_form or f)  # type: ignore[method-assign]
        try:
            text = self._format(messages=quoted, **switch).prompt
        except Exception as error:
            advice = " Under Responses, try sending the instructions in the first message."
            raise PuzzleboxError(
                f"The model's chat template refused the conversation: {error}."
                + (advice if messages[0]["role"] == "system" else "")
            ) from None
        if (
            self._placeholder and self.tokenizer.pictures
        ):  # mtmd puts the model's own marks around a picture
            return re.sub(rf"{re.escape(self._placeholder)}(\s*)({PICTURE.pattern})", r"\2\1", text)
        return text

    def _for_template(self, message: Message) -> Any:
        """A template that knows pictures is told of each, since it may space the text around them."""
        if "parts" not in message:
            text = self.tokenizer.quote(message["content"])
            return {**message, "content": [_text(text)] if self._needs_parts else text}
        parts = []
        for part in message["parts"]:
            if isinstance(part, Picture):
                mark = _text(self.tokenizer.mark(part))
                parts += [IMAGE, mark] if self._placeholder else [mark]
            else:
                parts.append(_text(self.tokenizer.quote(part.text)))
        takes_parts = self._placeholder or self._needs_parts
        content = parts if takes_parts else "".join(part["text"] for part in parts)
        return {"role": message["role"], "content": content}

    def _render_for(self, request: Request, messages: Sequence[Message]) -> str:
        how = request.responding
        return self.render(
            messages, how.enable_thinking, EDITION_1_DATE if how.edition == 1 else ""
        )

    def _encode(self, request: Request, text: str) -> Encoded:
        return self.tokenizer.encode(text, self._latest.get(request.lane, NOTHING))

    def prompt_for_thought(self, request: Request) -> list[int]:
        return self._encode(request, self._render_for(request, request.messages())).tokens

    def prompt_and_options(
        self, request: Request, thought: Thought | None = None
    ) -> tuple[list[int], list[list[int]]]:
        """The tokens up to the answer, and those followed by each of `spellings(request)`.

        Options are tokenized in place, since a word's tokens depend on what comes before it.
        """
        lead = self._lead(request, thought)
        text = self._render_for(request, request.messages()) + lead.rstrip(" ")
        gap = " " if lead.endswith(" ") else ""  # a space belongs to the word that follows it
        if prefix := request.responding.answer_prefix.strip():
            text += gap + self.tokenizer.quote(prefix)
            gap = " "
        prompt = self._latest[request.lane] = self._encode(request, text)
        answers = (gap + self.tokenizer.quote(word) for word in spellings(request))
        return prompt.tokens, [self._encode(request, text + answer).tokens for answer in answers]

    def _lead(self, request: Request, thought: Thought | None) -> str:
        turn = self.turn(request)
        if thought:
            return thought.opening + self.tokenizer.quote(thought.text) + turn.ending(thought.marks)
        if request.responding.edition == 1:
            return turn.space
        return turn.space if request.thinks_as_it_likes else turn.lead

    def checkpoints(self, request: Request, prompt: list[int]) -> tuple[int, ...]:
        """How much of a prompt another trial in its place would share, and the one after it."""
        *earlier, last = request.messages()
        other: Message = {"role": "user", "content": "?"}
        reply: Message = {"role": "assistant", "content": "!"}
        return tuple(
            shared_length(prompt, self._encode(request, self._render_for(request, messages)).tokens)
            for messages in ([*earlier, other], [*earlier, last, reply, other])
        )
