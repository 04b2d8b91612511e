"""A model on an OpenAI-compatible server as a subject."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from puzzlebox.models.base.errors import CancelledError, PauseError, PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress
from puzzlebox.models.endpoint.client import Client
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.endpoint.truncation import (
    Count,
    TruncationWatch,
    first_half,
    grew_too_little,
    size,
    without_trials,
)
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.content import Picture, PictureFiles, Text
from puzzlebox.models.protocol.history import NO_HISTORY
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.response import Response
from puzzlebox.models.protocol.subject import Key, StreamingSubject
from puzzlebox.models.protocol.tokens import PICTURE_TOKENS, rough_tokens

WORTH_CHECKING = 1000  # characters; no server's context is too small for less
FEW_PICTURES = 4
SIGHT_TEST = Text("What colour is this? Reply with one word.")
FEWEST_PICTURE_TOKENS = 16  # a mere placeholder for a picture takes fewer


class EndpointSubject(StreamingSubject):
    def __init__(self, spec: EndpointSpec, on_progress: OnProgress = ignore_progress) -> None:
        self.spec = spec
        self.sessions_at_once = spec.concurrency
        self.spent = 0.0
        self._client = Client(spec, on_progress)
        self._loop = asyncio.new_event_loop()  # because a blocked plain call cannot be stopped
        self._watch = TruncationWatch()
        self._model: str | None = None
        self._facts: dict[str, Any] = {}

    def identity(self) -> dict[str, Any]:
        spec = self.spec
        return {
            "access": "api",
            "address": spec.address,
            "model": spec.model,
            "model_version": self._model,
        }

    def conditions(self) -> dict[str, Any]:
        return {"concurrency": self.spec.concurrency, **self._facts}

    def open_eyes(self, files: PictureFiles, sample: Picture, stop: threading.Event) -> None:
        """Some servers drop a picture without a word, which only their count of tokens shows."""
        self._client.take_pictures_from(files)
        how = Responding(responses="free", thinking="model")
        blind, seeing = (
            self._try_briefly(
                Request("", NO_HISTORY, content, ANY_TEXT, 0, how), stop
            ).prompt_tokens
            for content in ((SIGHT_TEST,), (sample, SIGHT_TEST))
        )
        if blind and seeing and seeing < blind + FEWEST_PICTURE_TOKENS:
            raise PuzzleboxError(
                f"{self.spec.address} ignores the pictures that are sent to “{self.spec.model}”: a "
                "prompt is hardly longer with one than without. Choose a model that can see."
            )

    def check(self, longest: Request, must_fit: bool, stop: threading.Event) -> None:
        """Try the settings once, so that none is ever dropped silently; then the longest trial."""
        how = longest.responding
        if how.responses == "probability" or how.answer_prefix.strip():
            raise PuzzleboxError(
                "A model behind an API cannot give each option's probability, or have its answer "
                "started for it. Set Responses to automatic or free, with no start of the answer."
            )
        is_long = size(longest) > WORTH_CHECKING or len(longest.pictures()) > FEW_PICTURES
        short = first_half(longest) if is_long else longest
        first = self._try_once(short, stop)
        self._model = first.details.get("model")
        sent = self._client.parameters(longest)
        if longest.is_constrained and first.stop == "end" and first.chosen is None:
            raise PuzzleboxError(
                f"{self.spec.address} ignored the request to keep replies to the options. Untick "
                "that setting under Responses, then start a new run."
            )
        self._facts = {"parameters": sorted(sent), "reports_tokens": bool(first.prompt_tokens)}
        cut = first.stop == "too_long" or (is_long and self._is_cut(longest, short, first, stop))
        if cut and must_fit:
            raise PuzzleboxError(
                f"The longest trial does not fit in the context at {self.spec.address}: the server "
                "refused it or silently dropped part of it. Lengthen the server's context (for "
                "Ollama, OLLAMA_CONTEXT_LENGTH), then resume."
            )

    def _is_cut(
        self, longest: Request, short: Request, first: Response, stop: threading.Event
    ) -> bool:
        whole = self._try_briefly(longest, stop)
        if whole.stop == "too_long" or not (first.prompt_tokens and whole.prompt_tokens):
            return whole.stop == "too_long"
        counts = Count(short, first.prompt_tokens), Count(longest, whole.prompt_tokens)
        if not grew_too_little(*counts):
            return False
        # A template may add a long prompt of its own, which does not grow either.
        bare = self._try_briefly(without_trials(longest), stop)
        if not grew_too_little(*counts, fixed_tokens=bare.prompt_tokens):
            return False
        self._watch.ceiling = whole.prompt_tokens
        return True

    def _try_briefly(self, request: Request, stop: threading.Event) -> Response:
        """Only the count of the prompt is wanted. Some models refuse so small a limit."""
        brief = replace(request, responding=request.responding.changed(max_tokens=16))
        try:
            response = self._try_once(brief, stop)
        except (PauseError, CancelledError):
            raise
        except PuzzleboxError:
            return self._try_once(request, stop)
        was_refused = response.stop == "length" and "error" in response.details
        return self._try_once(request, stop) if was_refused else response

    def serve(
        self, waiting: deque[tuple[Key, Request]], stop: threading.Event
    ) -> Iterator[tuple[Key, Response]]:
        """A request goes out as soon as there is room, so a slow reply holds up no other session."""
        for key, request, response in self._send_all(waiting, stop):
            self._check_model(response)
            if response.prompt_tokens and self._watch.was_cut(request, response.prompt_tokens):
                details = {**response.details, "error": "the server dropped part of the prompt"}
                response = replace(response, stop="too_long", details=details)
            yield key, response

    def _check_model(self, response: Response) -> None:
        named = response.details.get("model")
        self._model = self._model or named
        if named and named != self._model:
            raise PuzzleboxError(
                f"{self.spec.address} began this run as “{self._model}”, and now answers as "
                f"“{named}”. None of the second model's replies was kept. Name a fixed version of "
                "the model, and start a new run."
            )

    def _try_once(self, request: Request, stop: threading.Event) -> Response:
        [(_, _, response)] = self._send_all(deque([(None, request)]), stop)
        return response

    def _send_all(
        self, waiting: deque[tuple[Key, Request]], stop: threading.Event
    ) -> Iterator[tuple[Key, Request, Response]]:
        """After a fault nothing new is sent, but the replies already paid for are still given."""
        flying: dict[asyncio.Task[Response], tuple[Key, Request]] = {}
        fault: BaseException | None = None
        try:
            while waiting or flying or fault:
                if stop.is_set():
                    raise CancelledError
                if waiting and not fault and 0 < self.spec.spending_cap <= self.spent:
                    fault = PauseError(
                        f"The spending cap of {self.spec.spending_cap:g} has been reached. Resume "
                        "allows as much again."
                    )
                while waiting and not fault and len(flying) < self.spec.concurrency:
                    key, request = waiting.popleft()
                    flying[self._loop.create_task(self._client.send(request))] = key, request
                if fault and not flying:
                    raise fault
                first_done = asyncio.wait(flying, timeout=0.1, return_when=asyncio.FIRST_COMPLETED)
                self._loop.run_until_complete(first_done)
                for task in [task for task in flying if task.done()]:
                    key, request = flying.pop(task)
                    if error := task.exception():
                        fault = fault or error
                    else:
                        self._pay(request, task.result())
                        yield key, request, task.result()
        finally:
            for task in flying:
                task.cancel()
            if flying and not self._loop.is_closed():
                self._loop.run_until_complete(asyncio.gather(*flying, return_exceptions=True))

    def _pay(self, request: Request, response: Response) -> None:
        sent = response.prompt_tokens or (
            sum(rough_tokens(m["content"]) + 4 for m in request.messages())
            + PICTURE_TOKENS * len(request.pictures())
        )
        received = response.reply_tokens or rough_tokens(response.reasoning + response.text)
        self.spent += self.spec.cost(sent, received)

    def close(self) -> None:
        for task in (unfinished := asyncio.all_tasks(self._loop)):
            task.cancel()
        if unfinished:
            self._loop.run_until_complete(asyncio.wait(unfinished))
        self._loop.run_until_complete(self._client.close())
        self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        self._loop.close()
