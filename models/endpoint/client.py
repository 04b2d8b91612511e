"""Send one request, retrying what may pass and explaining what will not."""

import asyncio
import ipaddress
import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import openai

from puzzlebox.models.base import keys
from puzzlebox.models.base.errors import PauseError, PuzzleboxError
from puzzlebox.models.base.keys import OPENAI
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.endpoint.replies import NotAReplyError, read_completion
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response

TRIES = 6
FIRST_WAIT = 0.5
LONGEST_WAIT = 300.0
TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length|prompt is too long")
FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
ADVICE = {  # a parameter that a server names -> where to change it
    "max_completion_tokens|max_tokens": "change “Send the reply limit as”",
    "temperature|top_p": "untick “Send temperature and top-p”",
    "logprobs": "untick “Ask for log-probabilities”",
    "seed": "untick “Send a seed”",
    "reasoning": "change “Reasoning effort”",
}


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """The package would send their key, organization and headers to any address."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _is_nearby(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_private
    return "." not in host


def _retry_after(error: Exception) -> float:
    value = (
        error.response.headers.get("retry-after", "")
        if isinstance(error, openai.APIStatusError)
        else ""
    )
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return float(parsedate_to_datetime(value).timestamp() - time.time())
    return 0.0


class Client:
    def __init__(self, spec: EndpointSpec, on_progress: OnProgress) -> None:
        self.spec, self._on_progress = spec, on_progress
        self._key = (keys.find(spec.address) or [""])[0]
        if spec.address == OPENAI and not self._key:
            raise PuzzleboxError(
                "OpenAI needs a key. Enter it on the Models tab, or set OPENAI_API_KEY."
            )
        # A proxy would see the key of a server in the lab, and a redirect could lead anywhere.
        http = openai.DefaultAsyncHttpxClient(
            trust_env=not _is_nearby(spec.address), follow_redirects=False
        )
        with _without_openai_variables():
            self._api = openai.AsyncOpenAI(
                api_key=self._key or "none",
                base_url=spec.address,
                max_retries=0,  # its own retries include an exhausted quota, and are not recorded
                timeout=openai.Timeout(None, connect=10),
                http_client=http,
            )

    async def close(self) -> None:
        await self._api.close()

    def parameters(self, request: Request) -> dict[str, Any]:
        spec, how = self.spec, request.responding
        limit = spec.limit_field
        if limit == "automatic":
            limit = "max_completion_tokens" if spec.address == OPENAI else "max_tokens"
        optional: list[tuple[object, dict[str, Any]]] = [
            (spec.send_sampling, {"temperature": how.temperature, "top_p": how.top_p}),
            (spec.send_seed, {"seed": request.seed}),
            (spec.logprobs, {"logprobs": True, "top_logprobs": 5}),
            (spec.reasoning_effort, {"reasoning_effort": spec.reasoning_effort}),
            (spec.address == OPENAI, {"store": False}),
        ]
        chosen = {
            name: value for wanted, group in optional if wanted for name, value in group.items()
        }
        return {"model": spec.model, limit: how.max_tokens, **chosen}

    async def send(self, request: Request) -> Response:
        faults: list[str] = []
        while True:
            started = time.perf_counter()
            try:
                # The package's own timeout is per read, so a dripping reply never trips it.
                response = await asyncio.wait_for(self._try(request), self.spec.timeout)
            except (openai.APIError, NotAReplyError, TimeoutError) as error:
                faults.append(self._passing_fault(error))
                wait = max(
                    FIRST_WAIT * 2 ** (len(faults) - 1) * random.uniform(1, 1.2),
                    _retry_after(error),
                )
                if len(faults) == TRIES or wait > LONGEST_WAIT:
                    raise PauseError(
                        f"{self.spec.address} is not answering: {faults[-1]}. No trial was lost or "
                        "scored. Resume when it is back."
                    ) from None
                self._on_progress(Progress(f"Trying again in {wait:.0f} s: {faults[-1]}"))
                await asyncio.sleep(wait)
            else:
                details = {**response.details, **({"retried_after": faults} if faults else {})}
                return replace(response, seconds=time.perf_counter() - started, details=details)

    async def _try(self, request: Request) -> Response:
        try:
            raw = await self._api.chat.completions.with_raw_response.create(
                # As an extra field they skip the package's type checks, which are slow on a long history.
                messages=[],
                extra_body={"messages": request.text_messages()},
                **self.parameters(request),
            )
        except openai.APIStatusError as error:
            if error.status_code == 413 or TOO_LONG.search(error.message.lower()):
                return Response("", "too_long", details={"error": self._said(error)})
            if error.code in FILTERED:
                return Response("", "filtered", details={"error": self._said(error)})
            raise
        return read_completion(self._hide_key(raw.text))

    def _hide_key(self, text: str) -> str:
        """Servers quote a key back in their errors. A very short one would match ordinary words."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _said(self, error: openai.APIStatusError) -> str:
        message = error.body.get("message") if isinstance(error.body, dict) else None
        return " ".join(self._hide_key(str(message or error.message)).split())[:300].rstrip(".")

    def _passing_fault(self, error: Exception) -> str:
        """Describe a fault that is worth another try, and raise for any other."""
        if isinstance(error, NotAReplyError):
            return str(error)
        if isinstance(error, TimeoutError | openai.APITimeoutError):
            return "it took too long"
        if not isinstance(error, openai.APIStatusError):
            return "it cannot be reached"
        status, said, address = error.status_code, self._said(error), self.spec.address
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            raise PauseError(f"The account at {address} is out of credit. Top it up, then resume.")
        if status in (408, 409, 429) or status >= 500:
            return f"status {status}, {said}"
        if status in (401, 403):
            lack = "did not accept the key" if self._key else "needs a key"
            raise PuzzleboxError(
                f"{address} {lack}. Enter one on the Models tab, or set PUZZLEBOX_API_KEY and "
                "PUZZLEBOX_API_URL, then resume."
            )
        if status == 404:
            raise PuzzleboxError(
                f"{address} has no model “{self.spec.model}”, or the address is wrong; most end in "
                f"/v1. It said: {said}."
            )
        if status < 400:
            raise PuzzleboxError(
                f"{address} redirects elsewhere. Give the address that it leads to."
            )
        fixes = [fix for names, fix in ADVICE.items() if re.search(names, f"{error.param} {said}")]
        advice = (
            f" On the Models tab, under Advanced, {fixes[0]}; then start a new run."
            if fixes
            else ""
        )
        raise PuzzleboxError(f"{address} refused the request: {said}.{advice}")
