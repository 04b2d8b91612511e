"""What is sent to a server for a request."""

import base64
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from puzzlebox.models.base.keys import OPENAI
from puzzlebox.models.endpoint.spec import HOSTED, EndpointSpec
from puzzlebox.models.protocol.content import Picture, PictureFiles, Text
from puzzlebox.models.protocol.request import Message, Request
from puzzlebox.models.protocol.response import Response

NO_REPLY = "(no reply)"  # Anthropic and Mistral refuse an empty turn
UrlOf = Callable[[Picture], str]


def messages(request: Request, fill_blanks: bool, url_of: UrlOf) -> list[Mapping[str, Any]]:
    sent: list[Mapping[str, Any]] = []
    for message in request.messages():
        if "parts" in message:
            parts = [_part(part, url_of) for part in message["parts"] if not _is_blank(part)]
            sent.append({"role": message["role"], "content": parts})
        elif fill_blanks and _is_blank_reply(message):
            sent.append({**message, "content": NO_REPLY})
        else:
            sent.append(message)
    return sent


def _is_blank(part: Text | Picture) -> bool:
    """Anthropic refuses a part that is only white space."""
    return isinstance(part, Text) and not part.text.strip()


def _part(part: Text | Picture, url_of: UrlOf) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "image_url", "image_url": {"url": url_of(part)}}


def data_url(files: PictureFiles, picture: Picture) -> str:
    data = files(picture)
    kind = "png" if data.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def has_blanks(request: Request) -> bool:
    return any(map(_is_blank_reply, request.messages()))


def _is_blank_reply(message: Message) -> bool:
    return message["role"] == "assistant" and not message["content"].strip()


def limit_field(spec: EndpointSpec) -> str:
    if spec.limit_field != "automatic":
        return spec.limit_field
    return "max_completion_tokens" if spec.address == OPENAI else "max_tokens"


def required(spec: EndpointSpec, request: Request) -> dict[str, Any]:
    """What the design and the subject's settings ask for. A server that refuses one stops the run."""
    how = request.responding
    sent: dict[str, Any] = {
        "model": spec.model,
        limit_field(spec): how.max_tokens + how.thought_tokens,
    }
    if spec.send_sampling:
        sent["temperature"] = how.temperature
        if how.top_p < 1:
            sent["top_p"] = how.top_p
    if spec.send_seed:
        sent["seed"] = request.seed
    if spec.logprobs:
        sent |= {"logprobs": True, "top_logprobs": 5}
    if spec.reasoning_effort:
        sent["reasoning_effort"] = spec.reasoning_effort
    if spec.address == OPENAI:
        sent["store"] = False
    if request.is_constrained:
        sent["response_format"] = _one_of(request.options)
    return sent


def optional(spec: EndpointSpec, request: Request) -> dict[str, Any]:
    """What keeps a server from applying defaults of its own. Any that it refuses is left out."""
    how = request.responding
    sent: dict[str, Any] = {}
    if spec.send_sampling and how.top_p == 1:
        sent["top_p"] = 1.0
    if spec.address in HOSTED or how.edition == 1:
        return sent
    if spec.send_sampling and how.temperature:
        sent |= {"top_k": -1, "min_p": 0.0}
    if how.enable_thinking is not None:
        sent["chat_template_kwargs"] = {"enable_thinking": how.enable_thinking}
    return sent


def _one_of(options: tuple[str, ...]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(options)}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "choice", "strict": True, "schema": schema},
    }


def with_constrained_choice(request: Request, response: Response) -> Response:
    """A reply that does not follow the schema is left to be read like any other."""
    try:
        chosen = request.options.index(json.loads(response.text)["answer"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return response
    details = {**response.details, "constrained": True}
    return replace(response, text=request.options[chosen], chosen=chosen, details=details)
