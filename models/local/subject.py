"""A GGUF model as a subject."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, permutations
from typing import Any

import llama_cpp

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.engine import END, Continuation, Engine
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.prefix_tree import shared_length
from puzzlebox.models.local.source import chat_template, locate, provenance
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.local.writing import Reply
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response, parted
from puzzlebox.models.protocol.subject import Subject, choose

Answers = Iterator[tuple[int, Response]]
AUTOMATIC_LANES = 16
SHORT = 256  # tokens in a conversation
BRANCHES = 256  # cells allowed for a session's probes, beside its history


def tokens_needed(chat: Chat, request: Request) -> int:
    """The context that the prompt and the shortest possible answer take."""
    prompt, options = chat.prompt_and_options(request)
    return max(map(len, [prompt, *options])) + 1


class LocalSubject(Subject):
    def __init__(self, spec: LocalSpec, on_progress: OnProgress = ignore_progress) -> None:
        self.spec = spec
        self.header = read_header(locate(spec))
        self.template = chat_template(spec, self.header)
        self.source = provenance(spec, self.header, on_progress)
        on_progress(Progress("Loading the model"))
        self.model = Model(self.header, spec)
        try:
            self.chat = Chat(self.model, self.template)
        except PuzzleboxError:
            self.model.close()
            raise
        self.engine = Engine(self.model, self.chat.ends)

    def identity(self) -> dict[str, Any]:
        return {
            "access": "local",
            "model": self.header.metadata.get("general.name", self.header.files[0].stem),
            "architecture": self.header.architecture,
            "parameters": self.header.parameters,
            "quantization": self.header.quantization,
            "chat_template": self.template,
            "sha256": self.source["sha256"],
        }

    def conditions(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "context": self.model.context_size,
            "threads": self.model.threads,
            "sessions_at_once": self.sessions_at_once,
            "flash_attention": "off" if self.model.small_steps else "automatic",
            "llama_cpp": llama_cpp.llama_print_system_info().decode().strip(),
            **self.model.placement(),
        }

    def check(self, longest: Request, must_fit: bool, stop: threading.Event) -> None:
        small_steps = not self.model.cards and bool(longest.history or not longest.options)
        if small_steps != self.model.small_steps:
            self.model.make_context(small_steps)
        needed = tokens_needed(self.chat, longest)
        self.sessions_at_once = self._lanes(longest, needed)
        self.engine.start_afresh(self.sessions_at_once)
        if must_fit and needed > self.model.context_size:
            raise PuzzleboxError(
                f"The longest trial needs {needed:,} tokens, but this subject's context holds "
                f"{self.model.context_size:,}. Puzzlebox never cuts a conversation short. Lengthen "
                "the context on the Models tab or shorten the experiment, then start a new run."
            )

    def _lanes(self, longest: Request, needed: int) -> int:
        """How many sessions to advance together. The settings decide it, and never free memory."""
        if not longest.by_probability:  # every reply so far may have run to its limit
            needed += longest.responding.max_tokens * (len(longest.history) + 1)
        # A processor gains only where tokens come one by one, and pays for all in the cache.
        gains = self.model.cards or (not longest.by_probability and needed <= SHORT)
        wanted = self.spec.sessions_at_once or (AUTOMATIC_LANES if gains else 1)
        room = self.model.context_size // (needed + BRANCHES)
        return max(min(wanted, room), 1) if self.model.can_branch else 1

    def answer(self, requests: Sequence[Request], stop: threading.Event) -> Answers:
        started = time.perf_counter()
        scored: dict[int, tuple[int, list[Continuation]]] = {}
        written: dict[int, Reply] = {}
        for index, request in enumerate(requests):
            prompt, options = self.chat.prompt_and_options(request)
            room = self.model.context_size - max(map(len, [prompt, *options]))
            how = request.responding
            if room < 1:
                yield index, Response("", "too_long", prompt_tokens=len(prompt))
            elif options:
                scored[index] = len(prompt), _continuations(request, prompt, options)
            else:
                limit = min(how.max_tokens, room)
                written[index] = Reply(
                    prompt, limit, how.temperature, how.top_p, request.seed, request.lane
                )
        answers = chain(self._score(requests, scored, stop), self._write(requests, written, stop))
        for index, response in answers:
            # Requests are answered together, so each is given the time since the one before it.
            now = time.perf_counter()
            yield index, replace(response, seconds=now - started)
            started = now

    def _score(
        self,
        requests: Sequence[Request],
        scored: dict[int, tuple[int, list[Continuation]]],
        stop: threading.Event,
    ) -> Answers:
        results = self.engine.score([c for _, options in scored.values() for c in options], stop)
        for index, (prompt_tokens, options) in scored.items():
            request = requests[index]
            logs = [next(results)[1] for _ in options]
            if not all(map(math.isfinite, logs)):
                raise PuzzleboxError("The model's output is not a number. Its file may be damaged.")
            weights = [math.exp(log - max(logs)) for log in logs]
            chances = tuple(weight / sum(weights) for weight in weights)
            chosen = choose(chances, request.responding.temperature, request.seed)
            response = Response(
                f"{request.responding.answer_prefix.strip()} {request.options[chosen]}".lstrip(),
                chosen=chosen,
                probabilities=chances,
                option_share=min(1.0, sum(map(math.exp, logs))),
                prompt_tokens=prompt_tokens,
                reply_tokens=len(options[chosen].tokens) - options[chosen].start,
                details={"logprobs": logs},
            )
            yield index, response

    def _write(
        self, requests: Sequence[Request], written: dict[int, Reply], stop: threading.Event
    ) -> Answers:
        indexes, replies = list(written), list(written.values())
        for n in self.engine.write(replies, stop):
            reply, prefix = replies[n], requests[indexes[n]].responding.answer_prefix.strip()
            text = prefix + self.chat.decode(reply.tokens)
            # Some templates open the reasoning themselves, and a reply cut off inside it must
            # not be read as an answer.
            if self.chat.decode(reply.prompt[-8:]).rstrip().endswith("<think>"):
                text = "<think>" + text
            response = replace(
                parted(text, "end" if reply.ended else "length"),
                prompt_tokens=len(reply.prompt),
                reply_tokens=len(reply.tokens),
            )
            yield indexes[n], response

    def close(self) -> None:
        self.engine.close()
        self.model.close()


def _continuations(
    request: Request, prompt: list[int], options: list[list[int]]
) -> list[Continuation]:
    start = min(shared_length(prompt, option) for option in options)
    # "cat" would be credited with every "caterpillar" unless the answer had to end there.
    nested = any(longer.startswith(short) for short, longer in permutations(request.options, 2))
    return [
        Continuation([*option, END] if nested else option, start, request.lane)
        for option in options
    ]
