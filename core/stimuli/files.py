"""Read and write users' files."""

import os
import re
import socket
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import psutil

from puzzlebox.models.base.errors import PuzzleboxError

# Earlier releases hid their drafts, under the second of these names.
DRAFT = re.compile(
    r"(?:unfinished-(?P<host>[0-9a-f]{8})-(?P<pid>\d{1,9})|\.draft)-[0-9a-f]{8}(?:\.[\w-]+)?"
)
ABANDONED_AFTER = 24 * 3600  # seconds, for a draft whose process cannot be asked about


class AlreadyThereError(PuzzleboxError):
    pass


def _host() -> str:
    return f"{zlib.crc32(socket.gethostname().encode()):08x}"


@lru_cache(maxsize=64)
def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of processes that were killed. Once is enough, and a folder may hold thousands of files."""
    for path in (*folder.glob("unfinished-*"), *folder.glob(".draft-*")):
        if draft := DRAFT.fullmatch(path.name):
            with suppress(OSError):
                is_dead = draft["host"] == _host() and not psutil.pid_exists(int(draft["pid"]))
                if is_dead or time.time() - path.stat().st_mtime > ABANDONED_AFTER:
                    path.unlink()


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    name = f"unfinished-{_host()}-{os.getpid()}-{uuid.uuid4().hex[:8]}{target.suffix}"
    draft = target.absolute().parent / name
    try:
        if not target.parent.is_dir():
            raise PuzzleboxError(
                f"{target.name} cannot be saved: there is no folder {target.parent}."
            )
        _remove_abandoned_drafts(draft.parent)
        yield draft
    except OSError as error:
        raise PuzzleboxError(f"{target} cannot be saved: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write to. `target` is replaced only once that has succeeded."""
    with _draft_of(target) as draft:
        yield draft
        draft.replace(target)


@contextmanager
def creating(target: Path) -> Iterator[Path]:
    """Like `replacing`, but of several processes that make the same file, only one succeeds."""
    with _draft_of(target) as draft:
        yield draft
        try:
            target.hardlink_to(draft)
        except OSError:  # it is there already, or the disk has no links
            if target.exists():
                raise AlreadyThereError(
                    f"{target.name} already exists. Open it, or choose another name."
                ) from None
            draft.rename(target)


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        if not path.is_file():
            raise PuzzleboxError(f"There is no file {path}.")
        if path.stat().st_size > limit_mb * 1e6:
            raise PuzzleboxError(f"{path.name} is larger than the limit of {limit_mb} MB.")
        return path.read_bytes()
    except OSError as error:
        raise PuzzleboxError(f"{path.name} cannot be read: {error.strerror}.") from None


def safe_name(name: str) -> str:
    """A name that every system accepts for a file."""
    text = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .") or "untitled"
    reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", text)
    return (f"{text}_" if reserved else text).encode()[:200].decode(errors="ignore")
