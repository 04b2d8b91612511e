"""A model on an OpenAI-compatible server as a subject."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from puzzlebox.models.endpoint.client import Client
from puzzlebox.models.endpoint.truncation import TruncationWatch, first_half, size
from puzzlebox.models.errors import CancelledError, PauseError, PuzzleboxError, Report, no_report
from puzzlebox.models.specs import EndpointSpec
from puzzlebox.models.subject import Request, Response, Subject, rough_tokens

WORTH_CHECKING = 1000  # characters; no server's context is too small for less


class EndpointSubject(Subject):
    def __init__(self, spec: EndpointSpec, report: Report = no_report) -> None:
        self.spec = spec
        self.sessions_at_once = spec.concurrency
        self.spent = 0.0
        self._client = Client(spec, report)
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

    def check(self, longest: Request, must_fit: bool, stop: threading.Event) -> None:
        """Try the settings once, so that none is ever dropped silently; then the longest trial."""
        if longest.by_probability or longest.responding.answer_prefix.strip():
            raise PuzzleboxError(
                "A model behind an API cannot give each option's probability, or have its answer "
                "started for it. Set Responses to automatic or free, with no start of the answer."
            )
        is_long = size(longest) > WORTH_CHECKING
        short = first_half(longest) if is_long else longest
        [(_, first)] = self._send_all([short], stop)
        self._model = first.details.get("model")
        sent = self._client.parameters(longest)
        self._facts = {"parameters": sorted(sent), "reports_tokens": bool(first.prompt_tokens)}
        cut = first.stop == "too_long"
        if is_long and not cut:
            brief = replace(longest, responding=longest.responding.changed(max_tokens=16))
            [(_, whole)] = self._send_all([brief], stop)
            cut = whole.stop == "too_long"
            if first.prompt_tokens and whole.prompt_tokens:
                cut = self._watch.compare(short, first.prompt_tokens, longest, whole.prompt_tokens)
        if cut and must_fit:
            raise PuzzleboxError(
                f"The longest trial does not fit in the context at {self.spec.address}: the server "
                "refused it or silently dropped part of it. Lengthen the server's context (for "
                "Ollama, OLLAMA_CONTEXT_LENGTH), then resume."
            )

    def answer(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[tuple[int, Response]]:
        for index, response in self._send_all(requests, stop):
            if response.prompt_tokens and self._watch.was_cut(
                requests[index], response.prompt_tokens
            ):
                details = {**response.details, "error": "the server dropped part of the prompt"}
                response = replace(response, stop="too_long", details=details)
            yield index, response

    def _send_all(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[tuple[int, Response]]:
        """After a fault nothing new is sent, but the replies already paid for are still given."""
        waiting, left = iter(enumerate(requests)), len(requests)
        flying: dict[asyncio.Task[Response], int] = {}
        fault: BaseException | None = None
        try:
            while left:
                if not fault and self.spec.spending_cap and self.spent >= self.spec.spending_cap:
                    fault = PauseError(
                        f"The spending cap of {self.spec.spending_cap:g} has been reached. Resume "
                        "allows as much again."
                    )
                for index, request in islice(
                    waiting, 0 if fault else self.spec.concurrency - len(flying)
                ):
                    flying[self._loop.create_task(self._client.send(request))] = index
                if fault and not flying:
                    raise fault
                first_done = asyncio.wait(flying, timeout=0.1, return_when=asyncio.FIRST_COMPLETED)
                for task in sorted(
                    self._loop.run_until_complete(first_done)[0], key=flying.__getitem__
                ):
                    index = flying.pop(task)
                    if error := task.exception():
                        fault = fault or error
                    else:
                        left -= 1
                        self._pay(requests[index], task.result())
                        yield index, task.result()
                if left and stop.is_set():
                    raise CancelledError
        finally:
            for task in flying:
                task.cancel()
            if flying and not self._loop.is_closed():
                self._loop.run_until_complete(asyncio.gather(*flying, return_exceptions=True))

    def _pay(self, request: Request, response: Response) -> None:
        sent = response.prompt_tokens or sum(
            rough_tokens(m["content"]) + 4 for m in request.messages()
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
