"""Send one request, retrying what may pass and explaining what will not."""

import asyncio
import ipaddress
import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import openai
from cachetools import LRUCache, cached

from puzzlebox.models.base import keys
from puzzlebox.models.base.errors import PauseError, PuzzleboxError
from puzzlebox.models.base.keys import OPENAI
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.endpoint import parameters
from puzzlebox.models.endpoint.pacing import Pace
from puzzlebox.models.endpoint.replies import NotAReplyError, read_completion
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.protocol.content import PictureFiles, no_files
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response

TRIES = 6
RATE_LIMIT_WAITS = 30  # in a row, with no reply to any request in between
SHORTEST_WAIT = 0.05
FIRST_WAIT = 0.5
LONGEST_WAIT = 300.0
TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length|prompt is too long")
COUNTS_THE_REPLY = re.compile(r"max_tokens|max_completion_tokens|in the completion|output tokens")
LIMIT_REACHED = re.compile(r"could not finish the message|output limit was reached")
EMPTY_TURN = re.compile(r"empty|must have (?:either )?content|whitespace")
OUT_OF_MEMORY = re.compile(r"failed to load|memory")
PER_MINUTE = re.compile(r"per min|rate.limit")
OF_PICTURES = re.compile(r"image|multi-?modal|\bvision\b(?!-)")
NOT_SUPPORTED = re.compile(r"not support|unsupported|missing data")
REMEMBERED_BYTES = 10**9  # of pictures, since every request sends its whole history again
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


def _retry_after(error: Exception) -> float | None:
    """The seconds that the server asks to be left alone for, if it says."""
    if not isinstance(error, openai.APIStatusError):
        return None
    headers = error.response.headers
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with suppress(ValueError):
        return float(
            parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
        )
    return None


def _status(error: Exception) -> int:
    return error.status_code if isinstance(error, openai.APIStatusError) else 0


def _is_crowded(error: Exception) -> bool:
    """llama-server fails every request in progress when their shared cache is full."""
    return _status(error) >= 500 and bool(TOO_LONG.search(str(error).lower()))


def _refuses_pictures(error: openai.APIStatusError) -> bool:
    """llama-server calls that a fault of its own, and OpenRouter a missing page."""
    said = error.message.lower()
    if error.status_code >= 500:
        return bool(OF_PICTURES.search(said) and NOT_SUPPORTED.search(said))
    is_otherwise = error.code in FILTERED or TOO_LONG.search(said) or PER_MINUTE.search(said)
    is_a_refusal = error.status_code in (400, 404, 413, 415, 422)
    return is_a_refusal and bool(OF_PICTURES.search(said)) and not is_otherwise


@dataclass
class Retries:
    """Of one request."""

    faults: list[str] = field(default_factory=list)
    tries: int = 0
    waits: int = 0  # for a rate limit, since the server last replied to any request
    replies_seen: int = 0


class Client:
    def __init__(self, spec: EndpointSpec, on_progress: OnProgress) -> None:
        self.spec, self._on_progress = spec, on_progress
        self._pace = Pace(spec.concurrency)
        self._refused: set[str] = set()  # of the optional parameters
        self._refuses_blanks = False
        self._url_of: parameters.UrlOf = partial(parameters.data_url, no_files)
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

    def take_pictures_from(self, files: PictureFiles) -> None:
        self._url_of = cached(LRUCache(REMEMBERED_BYTES, len))(partial(parameters.data_url, files))

    async def close(self) -> None:
        await self._api.close()

    def parameters(self, request: Request) -> dict[str, Any]:
        extras = parameters.optional(self.spec, request)
        accepted = {name: value for name, value in extras.items() if name not in self._refused}
        return parameters.required(self.spec, request) | accepted

    async def send(self, request: Request) -> Response:
        retries = Retries()
        while True:
            try:
                async with self._pace.turn() as at_once:
                    started = time.perf_counter()
                    # The package's own timeout is per read, so a dripping reply never trips it.
                    response = await asyncio.wait_for(self._try(request), self.spec.timeout)
            except (openai.APIError, NotAReplyError, TimeoutError) as error:
                retries.faults.append(self._passing_fault(error))
                if _is_crowded(error) and at_once > 1:
                    self._pace.halve(at_once)
                else:
                    await self._wait_after(error, retries)
            else:
                self._pace.replies += 1
                retried = {"retried_after": retries.faults} if retries.faults else {}
                seconds = time.perf_counter() - started
                return replace(response, seconds=seconds, details={**response.details, **retried})

    async def _wait_after(self, error: Exception, retries: Retries) -> None:
        asked = _retry_after(error)
        if _status(error) == 429 and asked is not None:
            retries.waits = 1 if self._pace.replies > retries.replies_seen else retries.waits + 1
            retries.replies_seen = self._pace.replies
            wait = max(asked, SHORTEST_WAIT)
        else:
            retries.tries += 1
            wait = max(FIRST_WAIT * 2 ** (retries.tries - 1) * random.uniform(1, 1.2), asked or 0)
        if retries.tries == TRIES or retries.waits == RATE_LIMIT_WAITS or wait > LONGEST_WAIT:
            advice = "when it has a longer context" if _is_crowded(error) else "when it is back"
            raise PauseError(
                f"{self.spec.address} is not answering: {retries.faults[-1]}. No trial was lost or "
                f"scored. Resume {advice}."
            ) from None
        self._on_progress(Progress(f"Trying again in {wait:.0f} s: {retries.faults[-1]}"))
        if _status(error) == 429:
            self._pace.hold_off(wait)
        await asyncio.sleep(wait)

    async def _try(self, request: Request, limited: bool = True) -> Response:
        sent = self.parameters(request)
        fill_blanks = request.responding.edition > 1 or self._refuses_blanks
        messages = parameters.messages(request, fill_blanks, self._url_of)
        if not limited:
            del sent[parameters.limit_field(self.spec)]
        try:
            raw = await self._api.chat.completions.with_raw_response.create(
                model=self.spec.model,
                # As an extra field they skip the package's type checks, which are slow on a long history.
                messages=[],
                extra_body={"messages": messages, **sent},
            )
        except openai.APIStatusError as error:
            if _refuses_pictures(error) and request.pictures():
                raise PuzzleboxError(
                    f"{self.spec.address} refused the pictures for “{self.spec.model}”: "
                    f"{self._said(error)}. Choose a model that can see, or show fewer pictures."
                ) from None
            if error.status_code not in (400, 413, 422) or PER_MINUTE.search(error.message.lower()):
                raise
            if (
                not fill_blanks
                and parameters.has_blanks(request)
                and EMPTY_TURN.search(error.message)
            ):
                self._refuses_blanks = True
                return await self._try(request, limited)
            return await self._after_refusal(request, error, sent, limited)
        response = read_completion(self._hide_key(raw.text))
        if request.is_constrained:
            return parameters.with_constrained_choice(request, response)
        return response

    async def _after_refusal(
        self, request: Request, error: openai.APIStatusError, sent: dict[str, Any], limited: bool
    ) -> Response:
        """Ask in another way that means the same, or say what became of the trial."""
        said, details = f"{error.param} {error.message}".lower(), {"error": self._said(error)}
        if TOO_LONG.search(said) and not OUT_OF_MEMORY.search(said):
            if limited and COUNTS_THE_REPLY.search(said):  # with no limit it gets what room is left
                response = await self._try(request, limited=False)
                return replace(response, details={**response.details, "limit": "the context"})
            return Response("", "too_long", details=details)
        if error.code in FILTERED:
            return Response("", "filtered", details=details)
        if LIMIT_REACHED.search(said):
            return Response("", "length", details=details)
        extras = parameters.optional(self.spec, request).keys() & sent.keys()
        refused = {name for name in extras if name in (error.param or said)}
        if refused and not self._pace.replies:  # later, the run's record would no longer be true
            self._refused |= refused
            return await self._try(request, limited)
        raise error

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
        if re.search("response_format|json_schema", f"{error.param} {said}"):
            raise PuzzleboxError(
                f"{address} cannot keep replies to the options: {said}. Untick that setting under "
                "Responses, then start a new run."
            )
        fixes = [fix for names, fix in ADVICE.items() if re.search(names, f"{error.param} {said}")]
        advice = (
            f" On the Models tab, under Advanced, {fixes[0]}; then start a new run."
            if fixes
            else ""
        )
        raise PuzzleboxError(f"{address} refused the request: {said}.{advice}")
