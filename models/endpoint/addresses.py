"""The servers that this computer's user has seen named. A project file can name any address."""

import hashlib
from pathlib import Path

from puzzlebox.models.base.folders import data_folder
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.protocol.spec import SubjectSpec


def _mark(address: str) -> Path:
    return data_folder("addresses") / hashlib.sha256(address.encode(errors="replace")).hexdigest()


def allow(address: str) -> None:
    _mark(address).write_text(address, encoding="utf-8", errors="replace")


def unseen(spec: SubjectSpec) -> str | None:
    """The subject's address, if nothing may be sent there yet."""
    return (
        spec.address
        if isinstance(spec, EndpointSpec) and not _mark(spec.address).exists()
        else None
    )
