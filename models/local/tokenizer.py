"""Between rendered text and tokens, keeping users' text as text."""

import ctypes
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import llama_cpp

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local.prefix_tree import shared_length
from puzzlebox.models.protocol.content import Picture

# Unicode non-characters, which mark a control token's spelling inside a message as mere text.
QUOTED = re.compile("\ufdd0(\\d+)\ufdd1")
# Others mark where a picture goes, by its SHA-256.
PICTURE = re.compile("\ufdd2([0-9a-f]+)\ufdd3")
REMEMBERED = 4096  # pieces of text


class Seam(NamedTuple):
    """A control token in a text. Nothing after it can change the tokens before it."""

    start: int
    end: int
    tokens_before: int


class Encoded(NamedTuple):
    text: str
    tokens: list[int]
    seams: list[Seam]


NOTHING = Encoded("", [], [])


def _blind(picture: Picture) -> list[int]:
    raise PuzzleboxError("This experiment shows pictures, which this subject cannot see.")


class Tokenizer:
    def __init__(self, vocabulary: Any) -> None:
        self._vocabulary = vocabulary
        tokens = range(llama_cpp.llama_vocab_n_tokens(vocabulary))
        control = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
        traits = {t: llama_cpp.llama_vocab_get_attr(vocabulary, t) for t in tokens}
        self._traits = {t: found for t, found in traits.items() if found & control}
        self.controls = {text: t for t in self._traits if (text := self._spelling(t))}
        longest_first = sorted(self.controls, key=len, reverse=True)
        self._any_control = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        self.ends = [t for t in tokens if llama_cpp.llama_vocab_is_eog(vocabulary, t)]
        bos, eos = llama_cpp.llama_vocab_bos(vocabulary), llama_cpp.llama_vocab_eos(vocabulary)
        self.bos, self.eos = self._spelling(bos), self._spelling(eos)
        self._opening = [bos] if llama_cpp.llama_vocab_get_add_bos(vocabulary) else []
        count = ctypes.c_int32()
        suppressed: Any = llama_cpp.llama_vocab_get_suppress_tokens(
            vocabulary, ctypes.pointer(count)
        )
        self.suppressed = [suppressed[n] for n in range(count.value)]
        self.picture_tokens: Callable[[Picture], list[int]] = _blind
        self.pictures: dict[str, Picture] = {}  # those that have been marked
        self.quote = lru_cache(REMEMBERED)(self._quote)
        self._tokenize = lru_cache(REMEMBERED)(self._tokenize_text)
        self._is_seam = cache(self._is_part_of_no_other)
        self._piece = cache(self._bytes_of)

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(llama_cpp.llama_vocab_get_text(self._vocabulary, token), errors="replace")

    def _quote(self, text: str) -> str:
        text = text.replace("\ufdd0", "\ufffd").replace("\ufdd2", "\ufffd")
        return self._any_control.sub(lambda match: f"\ufdd0{self.controls[match[0]]}\ufdd1", text)

    def mark(self, picture: Picture) -> str:
        self.pictures[picture.sha256] = picture
        return f"\ufdd2{picture.sha256}\ufdd3"

    def encode(self, text: str, earlier: Encoded = NOTHING) -> Encoded:
        """Only control tokens that the template wrote count as such.

        An earlier text only saves time: its tokens are kept up to the last seam that both have.
        """
        kept = bisect_right(earlier.seams, shared_length(earlier.text, text), key=attrgetter("end"))
        if kept:
            start, _, before = earlier.seams[kept - 1]
            return self._encode_from(
                start, text, earlier.tokens[:before], earlier.seams[: kept - 1]
            )
        whole = self._encode_from(0, text, [], [])
        if whole.tokens[: len(self._opening)] == self._opening:
            return whole
        seams = [seam._replace(tokens_before=seam.tokens_before + 1) for seam in whole.seams]
        return Encoded(text, self._opening + whole.tokens, seams)

    def _encode_from(self, start: int, text: str, tokens: list[int], seams: list[Seam]) -> Encoded:
        strips_next = False
        for match in self._any_control.finditer(text, start):
            piece, control = text[start : match.start()], self.controls[match[0]]
            if self._traits[control] & llama_cpp.LLAMA_TOKEN_ATTR_LSTRIP:
                piece = piece.rstrip()
            tokens += self._with_pictures(piece.lstrip() if strips_next else piece)
            if self._is_seam(match[0]):
                seams.append(Seam(*match.span(), len(tokens)))
            tokens.append(control)
            strips_next = bool(self._traits[control] & llama_cpp.LLAMA_TOKEN_ATTR_RSTRIP)
            start = match.end()
        tokens += self._with_pictures(text[start:].lstrip() if strips_next else text[start:])
        return Encoded(text, tokens, seams)

    def _is_part_of_no_other(self, control: str) -> bool:
        return sum(control in other for other in self.controls) == 1

    def _with_pictures(self, text: str) -> list[int]:
        if not self.pictures:
            return self._tokenize(text)
        tokens: list[int] = []
        for n, piece in enumerate(PICTURE.split(text)):  # text, picture, text, ... text
            tokens += self.picture_tokens(self.pictures[piece]) if n % 2 else self._tokenize(piece)
        return tokens

    def _tokenize_text(self, text: str) -> list[int]:
        plain = QUOTED.sub(lambda match: self._spelling(int(match[1])), text)
        data = plain.encode(errors="replace")
        room = (llama_cpp.llama_token * (3 * len(data) + 4))()
        count = llama_cpp.llama_tokenize(
            self._vocabulary, data, len(data), room, len(room), False, False
        )
        return list(room[:count])

    def decode(self, tokens: Sequence[int]) -> str:
        return b"".join(map(self._piece, tokens)).decode(errors="replace")

    def _bytes_of(self, token: int) -> bytes:
        piece = ctypes.create_string_buffer(1024)
        size = llama_cpp.llama_token_to_piece(self._vocabulary, token, piece, len(piece), 0, True)
        return piece.raw[: max(size, 0)]
