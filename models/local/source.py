"""The weights that a local subject names: where they are, and where they came from."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.library import catalogue, downloads
from puzzlebox.models.library.header import Header, read_header
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.resources import read_toml


def is_ready(spec: LocalSpec) -> bool:
    """Whether nothing remains to be downloaded."""
    return not spec.weights or bool((weights := downloads.find(spec.weights)) and weights.complete)


def locate(spec: LocalSpec) -> Path:
    if not spec.weights:
        return Path(spec.file)
    weights = downloads.find(spec.weights)
    if weights is None or not weights.complete:
        state = "is not on this computer" if weights is None else "is incomplete"
        raise PuzzleboxError(f"The model “{spec.weights}” {state}. Download it on the Models tab.")
    return weights.files[0]


def header_of(spec: LocalSpec) -> Header:
    """With its projector, if it has one."""
    path, weights = locate(spec), downloads.find(spec.weights)
    if spec.projector.strip():
        return read_header(path, Path(spec.projector.strip()).expanduser())
    return read_header(path, weights.projector if weights else None)


def why_blind(spec: LocalSpec) -> str:
    """Empty if it has a projector, or will have one once it is downloaded."""
    weights, entry = downloads.find(spec.weights), catalogue.entries().get(spec.weights)
    if spec.projector.strip() or (weights.offer.sees if weights else entry and entry.sees):
        return ""
    if not spec.weights:
        return (
            "it has no projector. If it is a vision model, choose its projector on the Models tab"
        )
    if weights.offer.convert if weights else entry and entry.convert:
        return "it reads text only. In its place use a vision model, such as SmolVLM 256M"
    return (
        "no projector came with it. If it is a vision model, get it again with Add model, which "
        "fetches just the projector"
    )


def chat_template(spec: LocalSpec, header: Header) -> str:
    """The user's, or the file's, or the catalogue's for a file that has none."""
    weights = downloads.find(spec.weights)
    known = catalogue.entry_for(weights.offer.repository) if weights else None
    own = spec.chat_template if spec.chat_template.strip() else ""
    return (
        own
        or header.chat_template
        or str(read_toml("chat_templates.toml").get(known[1].chat_template, "") if known else "")
    )


def obtain(spec: LocalSpec, on_progress: OnProgress = ignore_progress) -> None:
    """Download whatever a subject's weights still lack."""
    if is_ready(spec):
        return
    if weights := downloads.find(spec.weights):
        downloads.pull(weights.offer, on_progress)
    elif spec.weights in catalogue.entries():
        on_progress(Progress("Asking Hugging Face for the files"))
        downloads.pull(catalogue.find_offer(spec.weights), on_progress)
    else:
        raise PuzzleboxError(
            f"The model “{spec.weights}” is not on this computer. Get it with Add model."
        )


def provenance(
    spec: LocalSpec, header: Header, on_progress: OnProgress = ignore_progress
) -> dict[str, Any]:
    """Where the weights came from and when. Weights that have changed on disk are refused."""
    digests = [downloads.checksum(file, on_progress) for file in header.files]
    saved = datetime.fromtimestamp(header.files[0].stat().st_mtime, UTC)
    facts: dict[str, Any] = {
        "file": header.files[0].name,
        "sha256": digests,
        "saved": saved.date().isoformat(),
    }
    if header.projector:
        facts["projector_sha256"] = downloads.checksum(header.projector.files[0], on_progress)
    weights = downloads.find(spec.weights)
    if weights is None:
        return facts
    offer = weights.offer
    if not offer.convert:
        checked = list(zip(offer.files, digests, strict=True))
        if offer.projector and not spec.projector.strip():
            checked.append((offer.projector, facts["projector_sha256"]))
        for file, digest in checked:
            if file.sha256 not in ("", digest):
                raise PuzzleboxError(
                    f"{file.name} no longer matches the checksum it was downloaded with. Delete "
                    "its files on the Models tab and download it again."
                )
    source = {"repository": offer.repository, "revision": offer.revision}
    return {**facts, **source, "converted_by_puzzlebox": offer.convert}
