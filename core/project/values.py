"""Times, names and JSON as the project file stores them."""

import getpass
import json
import time
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any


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
