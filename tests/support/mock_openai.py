"""An OpenAI-compatible server that can be told to misbehave."""

import base64
import json
import math
import threading
import time

from support.loopback import Loopback


def completion(content="dax", finish="stop", tokens=20, **message):
    return {
        "model": "mock-2026-01-01",
        "system_fingerprint": "fp_1",
        "choices": [{"message": {"content": content, **message}, "finish_reason": finish}],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 2},
    }


def error(message, code=None, param=None):
    return {"error": {"message": message, "code": code, "param": param}}


def text_of(message):
    if isinstance(message["content"], str):
        return message["content"]
    return " ".join(part.get("text", "picture") for part in message["content"])


def pictures_of(request):
    """The files, in the order sent."""
    contents = (m["content"] for m in request["messages"] if isinstance(m["content"], list))
    urls = (part["image_url"]["url"] for one in contents for part in one if "image_url" in part)
    return [base64.b64decode(url.partition(";base64,")[2]) for url in urls]


class MockOpenAI(Loopback):
    """Answers with the prompt's last word, after working through `script`."""

    def __init__(self):
        super().__init__()
        self.address = f"{self.url}/v1"
        self.script = []  # each is a body, (body, status, headers), or a function of the exchange
        self.requests, self.headers, self.times = [], [], []
        self.latency = 0.0
        self.picture_tokens = 85  # with none, it drops pictures without a word
        self.context = 10**9  # beyond this it silently drops tokens
        self.most_at_once = self._at_once = 0
        self._lock = threading.Lock()
        self._unheld, self._released = math.inf, threading.Event()

    def hold_after(self, count):
        """Later requests get no reply until `release`."""
        self._unheld = count

    def release(self):
        self._released.set()

    def respond(self, exchange):
        request = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))
        with self._lock:
            self.requests.append(request)
            self.headers.append({name.lower(): value for name, value in exchange.headers.items()})
            self.times.append(time.monotonic())
            step = self.script.pop(0) if self.script else self.usual(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            is_held = len(self.requests) > self._unheld
        if is_held:
            self._released.wait()
        time.sleep(self.latency)
        with self._lock:
            self._at_once -= 1
        if callable(step):
            step(exchange)
        else:
            exchange.send(*step if isinstance(step, tuple) else [step])

    def usual(self, request):
        texts = [text_of(message) for message in request["messages"]]
        tokens = sum(len(text.split()) + 4 for text in texts)
        tokens += self.picture_tokens * len(pictures_of(request))
        return completion(texts[-1].split()[-1].strip("?"), tokens=min(tokens, self.context))
