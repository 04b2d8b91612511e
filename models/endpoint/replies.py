"""Read what a server sends back. The openai package raises nothing for most kinds of nonsense."""

import json
import re
from dataclasses import replace
from typing import Any

from puzzlebox.models.protocol.reasoning import parted
from puzzlebox.models.protocol.response import Response, Stop

HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # valid JSON, but it cannot be stored or sent back
# Any other reason for a reply's end, such as insufficient_system_resource, is the server's fault.
FINISHES: dict[str, Stop] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls"), "end"),
    **dict.fromkeys(("length", "model_length", "max_tokens"), "length"),
    **dict.fromkeys(("content_filter", "safety"), "filtered"),
    "refusal": "refused",
}


class NotAReplyError(Exception):
    """The body is no chat completion. That is a fault of the server's, and never a trial."""


def _text(content: Any) -> str:
    if isinstance(content, list):  # some servers send the text in parts
        parts = (part for part in content if isinstance(part, dict) and part.get("type") == "text")
        return "".join(str(part.get("text", "")) for part in parts)
    return content if isinstance(content, str) else ""


def _count(usage: Any, name: str) -> int | None:
    value = usage.get(name) if isinstance(usage, dict) else None
    return value if type(value) is int and 0 <= value < 2**40 else None


def read_completion(body: str) -> Response:
    try:
        data = json.loads(
            HALF_A_PAIR.sub("\ufffd", json.dumps(json.loads(body), ensure_ascii=False))
        )
        choice = data["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        text, refusal = _text(message.get("content")), _text(message.get("refusal"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NotAReplyError(f"it sent something that is not a reply: {body[:200]!r}") from None
    ending = FINISHES.get(str(finish).lower().partition(":")[0])
    if ending is None or data.get("error") or (ending == "end" and not message):
        raise NotAReplyError(f"its reply broke off ({finish})" if finish else "its reply broke off")
    stop = "refused" if refusal else "empty" if ending == "end" and not text.strip() else ending
    details = {
        "model": data.get("model"),
        "system_fingerprint": data.get("system_fingerprint"),
        "finish_reason": finish,
        "logprobs": choice.get("logprobs"),
    }
    reasoning = _text(message.get("reasoning_content")) or _text(message.get("reasoning"))
    return replace(
        parted(text or refusal, stop, reasoning),
        prompt_tokens=_count(data.get("usage"), "prompt_tokens") or None,
        reply_tokens=_count(data.get("usage"), "completion_tokens"),
        details={name: value for name, value in details.items() if value is not None},
    )
