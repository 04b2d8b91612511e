"""From requests to a local model's responses: it thinks if it may, then is scored or writes."""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, permutations

import numpy as np

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.engine import END, Continuation, Engine
from puzzlebox.models.local.prefix_tree import shared_length
from puzzlebox.models.local.spellings import spellings
from puzzlebox.models.local.thought import (
    LONGEST_MARK,
    OPENS_WITHIN,
    Thought,
    marks_in,
    read_thought,
)
from puzzlebox.models.local.turns import Turn
from puzzlebox.models.local.writing import Reply
from puzzlebox.models.protocol.reasoning import parted
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response, Stop
from puzzlebox.models.protocol.subject import choose

Answers = Iterator[tuple[int, Response]]
ANSWER_ROOM = 64  # tokens of the context that a thought may not take


@dataclass
class Asked:
    """A request on its way to an answer."""

    index: int
    request: Request
    prompt: list[int]
    options: list[list[int]]  # the prompt followed by each spelling
    checkpoints: tuple[int, ...]
    thought: Thought | None = None
    seconds: float = 0.0  # spent thinking

    @property
    def length(self) -> int:
        return max(map(len, [self.prompt, *self.options]))

    @property
    def answer_start(self) -> int:
        return min(shared_length(self.prompt, option) for option in self.options)


class Answering:
    def __init__(self, chat: Chat, engine: Engine, stop: threading.Event) -> None:
        self._chat = chat
        self._engine = engine
        self._stop = stop
        self._context = engine.model.context_size

    def answer(self, requests: Sequence[Request]) -> Answers:
        everything = [self._prepared(index, request) for index, request in enumerate(requests)]
        thinking = [one for one in everything if self._room_to_think(one) > 0]
        yield from self._answer([one for one in everything if self._room_to_think(one) <= 0])
        # A few at a time, so that a pause loses few thoughts.
        for first in range(0, len(thinking), self._engine.replies_at_once):
            group = thinking[first : first + self._engine.replies_at_once]
            self._think(group)
            yield from self._answer(group)

    def _prepared(self, index: int, request: Request) -> Asked:
        prompt, options = self._chat.prompt_and_options(request)
        is_recurrent = self._engine.model.is_recurrent
        checkpoints = self._chat.checkpoints(request, prompt) if is_recurrent else ()
        return Asked(index, request, prompt, options, checkpoints)

    def _room_to_think(self, asked: Asked) -> int:
        budget = asked.request.responding.thought_tokens
        return min(budget, self._context - asked.length - ANSWER_ROOM)

    def _reply(self, asked: Asked, prompt: list[int], limit: int) -> Reply:
        request, how = asked.request, asked.request.responding
        return Reply(
            prompt,
            limit,
            how.temperature,
            how.top_p,
            request.seed,
            request.lane,
            asked.checkpoints,
            self._chat.suppressed if how.edition > 1 else (),
        )

    def _think(self, group: list[Asked]) -> None:
        replies = [
            replace(
                self._reply(
                    one, self._chat.prompt_for_thought(one.request), self._room_to_think(one)
                ),
                until=partial(self._has_finished_thinking, self._chat.turn(one.request)),
            )
            for one in group
        ]
        for n in self._engine.write(replies, self._stop):
            asked, reply = group[n], replies[n]
            turn, written = self._chat.turn(asked.request), self._chat.decode(reply.tokens)
            asked.thought = read_thought(turn, written, len(reply.tokens), not reply.ended)
            asked.prompt, asked.options = self._chat.prompt_and_options(
                asked.request, asked.thought
            )
            asked.seconds = reply.seconds

    def _has_finished_thinking(self, turn: Turn, tokens: list[int]) -> bool:
        marks = marks_in(turn, self._chat.decode(tokens[:OPENS_WITHIN]))
        if marks is None:
            return len(tokens) >= OPENS_WITHIN
        return marks.closing in self._chat.decode(tokens[-LONGEST_MARK:])

    def _answer(self, group: list[Asked]) -> Answers:
        scored: list[Asked] = []
        written: list[Asked] = []
        for one in group:
            unthought = one.request.responding.thought_tokens and self._room_to_think(one) <= 0
            if one.length >= self._context or (unthought and not one.thought):
                yield one.index, Response("", "too_long", prompt_tokens=len(one.prompt))
            else:
                (scored if one.request.by_probability else written).append(one)
        for asked, response in chain(self._score(scored), self._write(written)):
            yield asked.index, _with_thought(asked, response)

    def _score(self, group: list[Asked]) -> Iterator[tuple[Asked, Response]]:
        continuations = [_continuations(asked) for asked in group]
        results = self._engine.score(list(chain.from_iterable(continuations)), self._stop)
        for asked, own in zip(group, continuations, strict=True):
            request, scores = asked.request, [next(results) for _ in own]
            if not all(math.isfinite(score.logprob) for score in scores):
                raise PuzzleboxError("The model's output is not a number. Its file may be damaged.")
            owners = list(spellings(request).values())
            logs = [-math.inf] * len(request.options)
            for owner, score in zip(owners, scores, strict=True):
                logs[owner] = float(np.logaddexp(logs[owner], score.logprob))
            weights = [math.exp(log - max(logs)) for log in logs]
            chances = tuple(weight / sum(weights) for weight in weights)
            chosen = choose(chances, request.responding.temperature, request.seed)
            response = Response(
                request.responding.started(request.options[chosen]),
                chosen=chosen,
                probabilities=chances,
                option_share=min(1.0, sum(map(math.exp, logs))),
                prompt_tokens=len(asked.prompt),
                reply_tokens=len(own[owners.index(chosen)].tokens) - asked.answer_start,
                seconds=sum(score.seconds for score in scores),
                details={"logprobs": logs},
            )
            yield asked, response

    def _write(self, group: list[Asked]) -> Iterator[tuple[Asked, Response]]:
        replies = [self._constrained(one) if one.options else self._free(one) for one in group]
        for n in self._engine.write(replies, self._stop):
            asked, reply = group[n], replies[n]
            response = _chosen(asked, reply) if asked.options else self._read(asked, reply)
            counted = replace(
                response, prompt_tokens=len(reply.prompt), reply_tokens=len(reply.tokens)
            )
            yield asked, replace(counted, seconds=reply.seconds)

    def _free(self, asked: Asked) -> Reply:
        limit = min(asked.request.responding.max_tokens, self._context - asked.length)
        return self._reply(asked, asked.prompt, limit)

    def _constrained(self, asked: Asked) -> Reply:
        start = asked.answer_start
        reply = self._reply(asked, asked.prompt[:start], asked.length - start + 1)
        return replace(reply, allowed=[option[start:] for option in asked.options])

    def _read(self, asked: Asked, reply: Reply) -> Response:
        how, turn = asked.request.responding, self._chat.turn(asked.request)
        text = how.answer_prefix.strip() + self._chat.decode(reply.tokens)
        stop: Stop = "end" if reply.ended else "length"
        if asked.request.thinks_as_it_likes and turn.marks:  # it began inside a thought
            return parted(turn.marks.opening + text, stop, known=turn.marks)
        return parted(text, stop)


def _chosen(asked: Asked, reply: Reply) -> Response:
    request = asked.request
    chosen = list(spellings(request).values())[reply.allowed.index(reply.tokens)]
    return Response(
        request.responding.started(request.options[chosen]),
        chosen=chosen,
        option_share=reply.share,
        details={"constrained": True},
    )


def _with_thought(asked: Asked, response: Response) -> Response:
    thought = asked.thought
    if thought is None:
        return replace(response, seconds=response.seconds + asked.seconds)
    return replace(
        response,
        reasoning=f"{thought.text.strip()}\n\n{response.reasoning}".strip(),
        prompt_tokens=max((response.prompt_tokens or 0) - thought.tokens, 0),
        reply_tokens=(response.reply_tokens or 0) + thought.tokens,
        seconds=response.seconds + asked.seconds,
        details={**response.details, "thought_cut_off": thought.cut_off},
    )


def _continuations(asked: Asked) -> list[Continuation]:
    # "cat" would be credited with every "caterpillar" unless the answer had to end there.
    pairs = permutations(spellings(asked.request).items(), 2)
    nested = any(longer.startswith(short) and a != b for (short, a), (longer, b) in pairs)
    start, lane = asked.answer_start, asked.request.lane
    return [
        Continuation([*option, END] if nested else option, start, lane, asked.checkpoints)
        for option in asked.options
    ]
