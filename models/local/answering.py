"""From a request to a local model's response: it thinks if it may, then is scored or writes."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.jobs import Continuation, Job, Reply
from puzzlebox.models.local.logits import NOT_A_NUMBER
from puzzlebox.models.local.prefix_tree import shared_length
from puzzlebox.models.local.spellings import spellings
from puzzlebox.models.local.thought import (
    LONGEST_MARK,
    OPENS_WITHIN,
    Thought,
    marks_in,
    read_thought,
)
from puzzlebox.models.protocol.reasoning import parted
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response, Stop
from puzzlebox.models.protocol.subject import choose

Steps = Generator[Sequence[Job], None, Response]  # resumed once the jobs that it yields are done
ANSWER_ROOM = 64  # tokens of the context that a thought may not take


class Answer:
    """A request on its way to a response."""

    def __init__(self, chat: Chat, request: Request) -> None:
        self._chat = chat
        self._request = request
        self._how = request.responding
        self._turn = chat.turn(request)
        self._prompt, self._options = chat.prompt_and_options(request)
        is_recurrent = chat.model.is_recurrent
        self._checkpoints = chat.checkpoints(request, self._prompt) if is_recurrent else ()

    @property
    def _room(self) -> int:
        """Tokens of the context that the prompt and its longest option leave."""
        return self._chat.model.context_size - max(map(len, [self._prompt, *self._options]))

    def _answer_start(self) -> int:
        return min(shared_length(self._prompt, option) for option in self._options)

    def steps(self) -> Steps:
        if not self._how.thought_tokens:
            return (yield from self._answer())
        limit = min(self._how.thought_tokens, self._room - ANSWER_ROOM)
        if limit <= 0:
            return self._too_long()
        thinking = self._reply(self._chat.prompt_for_thought(self._request), limit)
        thinking.until = self._has_finished_thinking
        yield [thinking]
        written = self._chat.tokenizer.decode(thinking.tokens)
        thought = read_thought(self._turn, written, len(thinking.tokens), not thinking.ended)
        self._prompt, self._options = self._chat.prompt_and_options(self._request, thought)
        response = yield from self._answer()
        response = replace(response, seconds=response.seconds + thinking.seconds)
        return _with_thought(response, thought) if thought else response

    def _has_finished_thinking(self, tokens: list[int]) -> bool:
        decode = self._chat.tokenizer.decode
        marks = marks_in(self._turn, decode(tokens[:OPENS_WITHIN]))
        if marks is None:
            return len(tokens) >= OPENS_WITHIN
        return marks.closing in decode(tokens[-LONGEST_MARK:])

    def _answer(self) -> Steps:
        if self._room <= 0:
            return self._too_long()
        if self._request.by_probability:
            return (yield from self._score())
        if self._options:
            start = self._answer_start()
            allowed = [option[start:] for option in self._options]
            reply = self._reply(self._prompt[:start], max(map(len, allowed)) + 1)
            reply.allowed = allowed
        else:
            reply = self._reply(self._prompt, min(self._how.max_tokens, self._room))
        yield [reply]
        return replace(
            self._chosen(reply) if self._options else self._read(reply),
            prompt_tokens=len(reply.prompt),
            reply_tokens=len(reply.tokens),
            seconds=reply.seconds,
        )

    def _too_long(self) -> Response:
        return Response("", "too_long", prompt_tokens=len(self._prompt))

    def _reply(self, prompt: list[int], limit: int) -> Reply:
        return Reply(
            prompt,
            limit,
            self._how.temperature,
            self._how.top_p,
            self._request.seed,
            self._chat.tokenizer.suppressed if self._how.edition > 1 else (),
            lane=self._request.lane,
            checkpoints=self._checkpoints,
            ends=self._chat.tokenizer.ends,
        )

    def _score(self) -> Steps:
        request, start = self._request, self._answer_start()
        spelt = spellings(request)
        ends = self._chat.tokenizer.ends if _are_nested(spelt) else ()
        continuations = [
            Continuation(option, start, lane=request.lane, checkpoints=self._checkpoints, ends=ends)
            for option in self._options
        ]
        yield sorted(
            continuations, key=lambda one: -len(one.tokens)
        )  # short ones then need no branch
        owners = list(spelt.values())
        logs = [-math.inf] * len(request.options)
        for owner, continuation in zip(owners, continuations, strict=True):
            if not math.isfinite(logprob := sum(continuation.logprobs)):
                raise PuzzleboxError(NOT_A_NUMBER)
            logs[owner] = float(np.logaddexp(logs[owner], logprob))
        weights = [math.exp(log - max(logs)) for log in logs]
        chances = tuple(weight / sum(weights) for weight in weights)
        chosen = choose(chances, self._how.temperature, request.seed)
        return Response(
            self._how.started(request.options[chosen]),
            chosen=chosen,
            probabilities=chances,
            option_share=min(1.0, sum(map(math.exp, logs))),
            prompt_tokens=len(self._prompt),
            reply_tokens=len(continuations[owners.index(chosen)].logprobs),
            seconds=sum(continuation.seconds for continuation in continuations),
            details={"logprobs": logs},
        )

    def _read(self, reply: Reply) -> Response:
        text = self._how.answer_prefix.strip() + self._chat.tokenizer.decode(reply.tokens)
        stop: Stop = "end" if reply.ended else "length"
        if self._request.thinks_as_it_likes and (
            marks := self._turn.marks
        ):  # it began in a thought
            return parted(marks.opening + text, stop, known=marks)
        return parted(text, stop)

    def _chosen(self, reply: Reply) -> Response:
        chosen = list(spellings(self._request).values())[reply.allowed.index(reply.tokens)]
        return Response(
            self._how.started(self._request.options[chosen]),
            chosen=chosen,
            option_share=reply.share,
            details={"constrained": True},
        )


def _with_thought(response: Response, thought: Thought) -> Response:
    return replace(
        response,
        reasoning=f"{thought.text.strip()}\n\n{response.reasoning}".strip(),
        prompt_tokens=max((response.prompt_tokens or 0) - thought.tokens, 0),
        reply_tokens=(response.reply_tokens or 0) + thought.tokens,
        details={**response.details, "thought_cut_off": thought.cut_off},
    )


def _are_nested(spelt: dict[str, int]) -> bool:
    """“cat” would be credited with every “caterpillar” unless the answer had to end there."""
    pairs = permutations(spelt.items(), 2)
    return any(longer.startswith(short) and a != b for (short, a), (longer, b) in pairs)
