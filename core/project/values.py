"""Times, names, answers and structures as the project file stores them."""

import getpass
import json
import time
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

from puzzlebox.core.paradigms.base import Answer
from puzzlebox.core.trials.grids.grid import as_grid
from puzzlebox.models.protocol.subject import Shown


def now() -> str:
    return _stamp(time.time_ns() // 1_000_000)


@lru_cache(maxsize=1)  # a simulated subject finishes several trials in a millisecond
def _stamp(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds")


@cache
def user_name() -> str:
    """Who is logged in, as the default experimenter and coder."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""


to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def storable(value: Any) -> Any:
    """Models and clipboards can produce lone surrogates, which SQLite refuses."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="replace").decode()
    return value


def answer_text(answer: Answer | None) -> str | None:
    """An option is stored as it is written, and a grid as JSON."""
    return answer if answer is None or isinstance(answer, str) else to_json(answer)


def read_answer(text: str | None, is_grid: bool) -> Answer | None:
    return as_grid(json.loads(text)) if text and is_grid else text


@lru_cache(maxsize=256)
def shown_text(shown: Shown) -> str:
    return to_json({name: value for name in shown.__slots__ if (value := getattr(shown, name))})


@lru_cache(maxsize=4096)
def read_shown(text: str) -> Shown:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return Shown(**{name: frozen(value) for name, value in json.loads(text).items()})
