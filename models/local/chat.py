"""Turn a conversation into tokens with the model's chat template, keeping users' text as text."""

import ctypes
import re
from collections.abc import Sequence
from functools import lru_cache

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local.model import Model
from puzzlebox.models.protocol.request import Message, Request

# Unicode non-characters, which mark a control token's spelling inside a message as mere text.
QUOTED = re.compile("\ufdd0(\\d+)\ufdd1")
# Templates that print today's date get this one, so that a prompt is the same on every day.
FIXED_DATE = "26 Jul 2024"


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
        self._format.strftime_now = lambda f: FIXED_DATE  # type: ignore[method-assign]
        self._lead = self._find_lead()

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(llama_cpp.llama_vocab_get_text(self._vocabulary, token), errors="replace")

    def _find_lead(self) -> str:
        """The space that templates such as Llama 2's put between the prompt and a reply."""
        question: Message = {"role": "user", "content": "?"}
        asked = self.render([question])
        answered = self.render([question, {"role": "assistant", "content": "!"}, question])
        return " " if answered.startswith(asked + " !") else ""

    def render(self, messages: Sequence[Message]) -> str:
        quoted = [{**message, "content": self._quote(message["content"])} for message in messages]
        try:
            return self._format(messages=quoted).prompt  # type: ignore[arg-type]
        except Exception as error:
            advice = " Under Responses, try sending the instructions in the first message."
            raise PuzzleboxError(
                f"The model's chat template refused the conversation: {error}."
                + (advice if messages[0]["role"] == "system" else "")
            ) from None

    def _quote(self, text: str) -> str:
        text = text.replace("\ufdd0", "\ufffd")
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
            tokens += [self._control[piece]] if n % 2 else self._tokenize(piece)
        return tokens if tokens[: len(self._opening)] == self._opening else self._opening + tokens

    def _tokenize_text(self, text: str) -> list[int]:
        data = QUOTED.sub(lambda match: self._spelling(int(match[1])), text).encode(
            errors="replace"
        )
        room = (llama_cpp.llama_token * (3 * len(data) + 4))()
        count = llama_cpp.llama_tokenize(
            self._vocabulary, data, len(data), room, len(room), False, False
        )
        return list(room[:count])

    def prompt_and_options(self, request: Request) -> tuple[list[int], list[list[int]]]:
        """The prompt's tokens, and those of the prompt followed by each option.

        Options are tokenized in place, since a word's tokens depend on what comes before it.
        """
        text = self.render(request.text_messages())
        gap = self._lead
        if prefix := request.responding.answer_prefix.strip():
            text += gap + self._quote(prefix)
            gap = " "
        options = request.options if request.by_probability else ()
        return self.encode(text), [self.encode(text + gap + self._quote(o)) for o in options]

    def decode(self, tokens: Sequence[int]) -> str:
        piece, data = ctypes.create_string_buffer(1024), bytearray()
        for token in tokens:
            size = llama_cpp.llama_token_to_piece(
                self._vocabulary, token, piece, len(piece), 0, True
            )
            data += piece.raw[: max(size, 0)]
        return data.decode(errors="replace")
