"""Turn a conversation into tokens with the model's chat template, keeping users' text as text."""

import ctypes
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.prefix_tree import shared_length
from puzzlebox.models.local.spellings import spellings
from puzzlebox.models.local.thought import Thought
from puzzlebox.models.local.turns import Turn, find_turn
from puzzlebox.models.protocol.content import Picture
from puzzlebox.models.protocol.reasoning import ReasoningFormat, format_of
from puzzlebox.models.protocol.request import Message, Request

# Unicode non-characters, which mark a control token's spelling inside a message as mere text.
QUOTED = re.compile("\ufdd0(\\d+)\ufdd1")
# Others mark where a picture goes, by its SHA-256.
PICTURE = re.compile("\ufdd2([0-9a-f]+)\ufdd3")
# Templates that print today's date get this one, so that a prompt is the same on every day.
FIXED_DATE = datetime(2024, 7, 26, 12)
EDITION_1_DATE = "%d %b %Y"
IMAGE = {"type": "image"}


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _blind(picture: Picture) -> list[int]:
    raise PuzzleboxError("This experiment shows pictures, which this subject cannot see.")


class Chat:
    def __init__(self, model: Model, template: str) -> None:
        if not template.strip():
            raise PuzzleboxError(
                f"{model.header.files[0].name} has no chat template, so Puzzlebox cannot tell how "
                "to speak to it. Give it one on the Models tab, under Advanced."
            )
        self._vocabulary = vocabulary = model.vocabulary
        tokens = range(llama_cpp.llama_vocab_n_tokens(vocabulary))
        control = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
        specials = [t for t in tokens if llama_cpp.llama_vocab_get_attr(vocabulary, t) & control]
        self._control = {text: t for t in specials if (text := self._spelling(t))}
        longest_first = sorted(self._control, key=len, reverse=True)
        self._controls = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        self._tokenize = lru_cache(maxsize=4096)(self._tokenize_text)
        self.ends = {t for t in tokens if llama_cpp.llama_vocab_is_eog(vocabulary, t)}
        bos, eos = llama_cpp.llama_vocab_bos(vocabulary), llama_cpp.llama_vocab_eos(vocabulary)
        self._opening = [bos] if llama_cpp.llama_vocab_get_add_bos(vocabulary) else []
        try:
            self._format = Jinja2ChatFormatter(template, self._spelling(eos), self._spelling(bos))
        except Exception as error:  # a template is a program, and can fail in any way
            raise PuzzleboxError(f"The chat template cannot be read: {error}") from None
        self.picture_tokens: Callable[[Picture], list[int]] = _blind
        self._pictures: dict[str, Picture] = {}
        self._needs_parts = "AB" not in self._tried("AB") and "AB" in self._tried([_text("AB")])
        around = re.search(
            "BEFORE(.*)AFTER", self._tried([_text("BEFORE"), IMAGE, _text("AFTER")]), re.DOTALL
        )
        self._placeholder = around[1].strip() if around and "'type'" not in around[1] else ""
        self._turns = {mode: find_turn(self.render, mode) for mode in (None, False, True)}
        self.has_reasoning_marks = any(format_of(text) for text in (template, *self._control))
        count = ctypes.c_int32()
        suppressed: Any = llama_cpp.llama_vocab_get_suppress_tokens(
            vocabulary, ctypes.pointer(count)
        )
        self.suppressed = [suppressed[n] for n in range(count.value)]

    def _tried(self, content: Any) -> str:
        """What the template makes of one message, or nothing if it refuses it."""
        try:
            return self._format(messages=[{"role": "user", "content": content}]).prompt
        except Exception:
            return ""

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(llama_cpp.llama_vocab_get_text(self._vocabulary, token), errors="replace")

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
        if self._placeholder and self._pictures:  # mtmd puts the model's own marks around a picture
            return re.sub(rf"{re.escape(self._placeholder)}(\s*)({PICTURE.pattern})", r"\2\1", text)
        return text

    def _for_template(self, message: Message) -> Any:
        """A template that knows pictures is told of each, since it may space the text around them."""
        if "parts" not in message:
            text = self._quote(message["content"])
            return {**message, "content": [_text(text)] if self._needs_parts else text}
        parts = []
        for part in message["parts"]:
            if isinstance(part, Picture):
                self._pictures[part.sha256] = part
                mark = _text(f"\ufdd2{part.sha256}\ufdd3")
                parts += [IMAGE, mark] if self._placeholder else [mark]
            else:
                parts.append(_text(self._quote(part.text)))
        takes_parts = self._placeholder or self._needs_parts
        content = parts if takes_parts else "".join(part["text"] for part in parts)
        return {"role": message["role"], "content": content}

    def _quote(self, text: str) -> str:
        text = text.replace("\ufdd0", "\ufffd").replace("\ufdd2", "\ufffd")
        return self._controls.sub(lambda match: f"\ufdd0{self._control[match[0]]}\ufdd1", text)

    def encode(self, text: str) -> list[int]:
        """Tokens for rendered text. Only control tokens that the template wrote count as such."""
        pieces = self._controls.split(text)  # text, control, text, ... text
        for n in range(1, len(pieces), 2):
            traits = llama_cpp.llama_vocab_get_attr(self._vocabulary, self._control[pieces[n]])
            if traits & llama_cpp.LLAMA_TOKEN_ATTR_LSTRIP:
                pieces[n - 1] = pieces[n - 1].rstrip()
            if traits & llama_cpp.LLAMA_TOKEN_ATTR_RSTRIP:
                pieces[n + 1] = pieces[n + 1].lstrip()
        tokens: list[int] = []
        for n, piece in enumerate(pieces):
            tokens += [self._control[piece]] if n % 2 else self._with_pictures(piece)
        return tokens if tokens[: len(self._opening)] == self._opening else self._opening + tokens

    def _with_pictures(self, text: str) -> list[int]:
        if not self._pictures:
            return self._tokenize(text)
        tokens: list[int] = []
        for n, piece in enumerate(PICTURE.split(text)):  # text, picture, text, ... text
            tokens += self.picture_tokens(self._pictures[piece]) if n % 2 else self._tokenize(piece)
        return tokens

    def _tokenize_text(self, text: str) -> list[int]:
        data = QUOTED.sub(lambda match: self._spelling(int(match[1])), text).encode(
            errors="replace"
        )
        room = (llama_cpp.llama_token * (3 * len(data) + 4))()
        count = llama_cpp.llama_tokenize(
            self._vocabulary, data, len(data), room, len(room), False, False
        )
        return list(room[:count])

    def _render_for(self, request: Request, messages: Sequence[Message]) -> str:
        how = request.responding
        return self.render(
            messages, how.enable_thinking, EDITION_1_DATE if how.edition == 1 else ""
        )

    def prompt_for_thought(self, request: Request) -> list[int]:
        return self.encode(self._render_for(request, request.messages()))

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
            text += gap + self._quote(prefix)
            gap = " "
        options = [self.encode(text + gap + self._quote(word)) for word in spellings(request)]
        return self.encode(text), options

    def _lead(self, request: Request, thought: Thought | None) -> str:
        turn = self.turn(request)
        if thought:
            return thought.opening + self._quote(thought.text) + turn.ending(thought.marks)
        if request.responding.edition == 1:
            return turn.space
        return turn.space if request.thinks_as_it_likes else turn.lead

    def checkpoints(self, request: Request, prompt: list[int]) -> tuple[int, ...]:
        """How much of a prompt another trial in its place would share, and the one after it."""
        *earlier, last = request.messages()
        other: Message = {"role": "user", "content": "?"}
        reply: Message = {"role": "assistant", "content": "!"}
        return tuple(
            shared_length(prompt, self.encode(self._render_for(request, messages)))
            for messages in ([*earlier, other], [*earlier, last, reply, other])
        )

    def decode(self, tokens: Sequence[int]) -> str:
        piece, data = ctypes.create_string_buffer(1024), bytearray()
        for token in tokens:
            size = llama_cpp.llama_token_to_piece(
                self._vocabulary, token, piece, len(piece), 0, True
            )
            data += piece.raw[: max(size, 0)]
        return data.decode(errors="replace")
