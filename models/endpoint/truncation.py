"""Notice a server that silently drops part of a long prompt, from the token counts it reports.

Ollama does this by default. Lost training would look exactly like failed inference.
"""

from collections import OrderedDict
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from puzzlebox.models.protocol.content import pictures_in, text_content
from puzzlebox.models.protocol.history import NO_HISTORY, History
from puzzlebox.models.protocol.request import Request

REMEMBERED = 10_000
PICTURES_SHARE = 0.3  # of the expected growth. Later pictures may be smaller than earlier ones


def first_half(request: Request) -> Request:
    if request.history:
        earlier = islice(request.history, len(request.history) // 2)
        return replace(request, history=History.of(earlier))
    if pictures_in(request.content):
        return replace(request, content=request.content[: len(request.content) // 2 + 1])
    return replace(request, content=text_content(request.prompt[: len(request.prompt) // 2]))


def size(request: Request) -> int:
    return sum(len(message["content"]) for message in request.messages())


def without_trials(request: Request) -> Request:
    return replace(request, history=NO_HISTORY, content=text_content("?"))


class Count(NamedTuple):
    request: Request
    tokens: int  # in its prompt, as the server reports


def grew_too_little(short: Count, long: Count, fixed_tokens: int | None = None) -> bool:
    """Whether the long one seems cut: its count should have grown nearly in proportion."""
    # The fixed part, such as instructions, is taken out, since it has its own token density.
    fixed = size(without_trials(short.request))
    growth = (size(long.request) - fixed) / max(size(short.request) - fixed, 1)
    if pictures := len(short.request.pictures()):  # they may hold nearly all of the tokens
        growth = min(growth, len(long.request.pictures()) / pictures)
    growing = short.tokens - max(fixed_tokens or 0, fixed / 3 + 100)
    share = PICTURES_SHARE if pictures else 0.75
    return long.tokens - short.tokens <= share * max(growing, 0) * (growth - 1)


class TruncationWatch:
    def __init__(self) -> None:
        self.ceiling: int | None = None  # a count at which the server is known to cut
        self._counts: OrderedDict[int, int] = OrderedDict()

    def was_cut(self, request: Request, count: int) -> bool:
        """A conversation's count must rise with every turn, and cannot fall far below its words."""
        turns = [(past.prompt, past.reply) for past in request.history]
        self._counts[hash((request.instructions, *turns, request.prompt))] = count
        if len(self._counts) > REMEMBERED:
            self._counts.popitem(last=False)
        before = turns and self._counts.get(hash((request.instructions, *turns[:-1], turns[-1][0])))
        if (before and count <= before) or (self.ceiling and count >= 0.98 * self.ceiling):
            return True
        words = sum(len(message["content"].split()) for message in request.messages())
        return words > 200 and count < words / 2
