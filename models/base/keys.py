"""API keys. Each belongs to one address, is sent nowhere else, and is never put in a project."""

import json
import os
import re
from contextlib import suppress

from puzzlebox.models.base.errors import PuzzleboxError

OPENAI = "https://api.openai.com/v1"
SERVICE = "puzzlebox"
# Keys kept only until the window closes. They are in the environment so that workers inherit them.
SESSION = "PUZZLEBOX_SESSION_KEYS"


def clean(key: str) -> str:
    """Without the line breaks, quotes and invisible spaces that pasting brings along."""
    key = re.sub(r"[\s\u200b-\u200d\u2060\ufeff]", "", key).strip("\"'")
    if not (key.isascii() and key.isprintable()):
        raise PuzzleboxError("The key has characters that no key contains. Copy it again.")
    return key


def _session() -> dict[str, str]:
    return dict(json.loads(os.environ.get(SESSION, "{}")))


def _in_keyring(address: str) -> str | None:
    import keyring

    with suppress(Exception):  # every system's keyring fails in its own way
        return keyring.get_password(SERVICE, address)
    return None


def find(address: str) -> tuple[str, str] | None:
    """(the key for exactly this address, where it was found)."""
    if key := _session().get(address):
        return key, "kept until Puzzlebox closes"
    if os.environ.get("PUZZLEBOX_API_URL", "").strip().rstrip("/") == address and (
        key := os.environ.get("PUZZLEBOX_API_KEY")
    ):
        return clean(key), "from PUZZLEBOX_API_KEY"
    # Where OPENAI_BASE_URL is set, OPENAI_API_KEY was given for that address and not for OpenAI's.
    owner = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or OPENAI
    if address == owner and (key := os.environ.get("OPENAI_API_KEY")):
        return clean(key), "from OPENAI_API_KEY"
    key = _in_keyring(address)
    return (key, "in this computer's keyring") if key else None


def save(address: str, key: str) -> None:
    """In the keyring, or where there is none that works, until the program ends."""
    import keyring

    key = clean(key)
    forget(address)
    with suppress(Exception):
        keyring.set_password(SERVICE, address, key)
    if _in_keyring(address) != key:  # some backends accept a key and discard it
        os.environ[SESSION] = json.dumps({**_session(), address: key})


def forget(address: str) -> None:
    import keyring

    with suppress(Exception):
        keyring.delete_password(SERVICE, address)
    os.environ[SESSION] = json.dumps({a: k for a, k in _session().items() if a != address})


def hub_address() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def hub_token() -> str | None:
    """None leaves it to huggingface_hub, which knows HF_TOKEN and its own login."""
    found = find(hub_address())
    return found[0] if found else None
