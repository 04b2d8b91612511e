"""The weights on this computer: one folder for each model, with a note of where it came from."""

import hashlib
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock
from pydantic import ValidationError

from puzzlebox.models import catalogue, hub
from puzzlebox.models.catalogue import Offer
from puzzlebox.models.errors import Progress, PuzzleboxError, Report, no_report
from puzzlebox.models.folders import data_folder
from puzzlebox.models.local.header import Header
from puzzlebox.models.specs import LocalSpec
from puzzlebox.models.units import duration_text, size_text
from puzzlebox.resources import read_toml

NOTE = "source.json"


@dataclass(frozen=True)
class Weights:
    offer: Offer

    @property
    def folder(self) -> Path:
        return data_folder("weights") / self.offer.name

    @property
    def files(self) -> list[Path]:
        if self.offer.convert:
            stem = self.offer.repository.rpartition("/")[2]
            return [self.folder / f"{stem}-{self.offer.quantization}.gguf"]
        return [self.folder / file.name for file in self.offer.files]

    @property
    def complete(self) -> bool:
        return all(file.exists() for file in self.files)

    @property
    def disk_use(self) -> int:
        total = 0
        for file in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # a download may rename it at this moment
                total += file.stat().st_size
        return total


def find(name: str) -> Weights | None:
    if not re.fullmatch(r"\w[\w.-]*", name):  # the name may come from someone else's project
        return None
    try:
        offer = Offer.model_validate_json((data_folder("weights") / name / NOTE).read_bytes())
    except (OSError, ValidationError):
        return None
    return Weights(offer.model_copy(update={"name": name}))


def installed() -> list[Weights]:
    """Everything downloaded or partly downloaded."""
    names = sorted(folder.name for folder in data_folder("weights").iterdir())
    return [weights for name in names if (weights := find(name))]


def is_ready(spec: LocalSpec) -> bool:
    """Whether nothing remains to be downloaded."""
    return not spec.weights or bool((weights := find(spec.weights)) and weights.complete)


def locate(spec: LocalSpec) -> Path:
    if not spec.weights:
        return Path(spec.file)
    weights = find(spec.weights)
    if weights is None or not weights.complete:
        state = "is not on this computer" if weights is None else "is incomplete"
        raise PuzzleboxError(f"The model “{spec.weights}” {state}. Download it on the Models tab.")
    return weights.files[0]


def chat_template(spec: LocalSpec, header: Header) -> str:
    """The user's, or the file's, or the catalogue's for a file that has none."""
    weights = find(spec.weights)
    known = catalogue.entry_for(weights.offer.repository) if weights else None
    own = spec.chat_template if spec.chat_template.strip() else ""
    return (
        own
        or header.chat_template
        or str(read_toml("chat_templates.toml").get(known[1].chat_template, "") if known else "")
    )


def obtain(spec: LocalSpec, report: Report = no_report) -> None:
    """Download whatever a subject's weights still lack."""
    if is_ready(spec):
        return
    if weights := find(spec.weights):
        pull(weights.offer, report)
    elif spec.weights in catalogue.entries():
        report(Progress("Asking Hugging Face for the files"))
        pull(catalogue.find_offer(spec.weights), report)
    else:
        raise PuzzleboxError(
            f"The model “{spec.weights}” is not on this computer. Get it with Add model."
        )


def register(offer: Offer) -> Weights:
    """Note what is to be downloaded, so that it can be resumed after a restart."""
    weights = Weights(offer)
    weights.folder.mkdir(exist_ok=True)
    if find(offer.name) is None:
        (weights.folder / NOTE).write_text(offer.model_dump_json(indent=1), encoding="utf-8")
    return weights


def pull(offer: Offer, report: Report = no_report) -> Weights:
    try:
        weights = register(offer)
        with filelock.FileLock(weights.folder / "download.lock", timeout=0):
            if not weights.complete:
                _download(weights, report)
            if not weights.complete:
                _convert(weights, report)
    except filelock.Timeout:
        raise PuzzleboxError(f"{offer.title} is already being downloaded.") from None
    except OSError as error:
        raise PuzzleboxError(
            f"{offer.title} could not be saved: {error.strerror}. What has arrived is kept."
        ) from None
    return weights


def _download(weights: Weights, report: Report) -> None:
    offer, had = weights.offer, weights.disk_use
    needed = offer.size * (2 if offer.convert else 1) - had
    if needed > (free := shutil.disk_usage(weights.folder).free):
        raise PuzzleboxError(
            f"{offer.title} needs another {size_text(needed)}, but the disk has only "
            f"{size_text(free)} free. Delete another model or choose a smaller quantization."
        )
    started, earlier = time.monotonic(), 0

    def on_bytes(count: int) -> None:
        done = earlier + count
        text = f"Downloading: {size_text(done)} of {size_text(offer.size)}"
        speed = (done - had) / max(time.monotonic() - started, 1e-3)
        if count == file.size:
            text = f"Verifying {file.name}"
        elif speed > 0 and offer.size > done:
            left = duration_text((offer.size - done) / speed)
            text += f", {speed / 1e6:.1f} MB/s, {left} left"
        report(Progress(text, done, offer.size))

    for file in offer.files:
        target = weights.folder / file.name
        if not target.exists():
            hub.download(offer.repository, offer.revision, file, target, on_bytes)
        earlier += file.size


def _convert(weights: Weights, report: Report) -> None:
    from puzzlebox.models.local.convert import convert

    offer = weights.offer
    name = offer.repository.rpartition("/")[2]
    convert(weights.folder, weights.files[0], name, offer.quantization, report)
    for file in offer.files:
        (weights.folder / file.name).unlink()


def delete(weights: Weights) -> None:
    try:
        shutil.rmtree(weights.folder)
    except OSError as error:
        raise PuzzleboxError(f"{weights.folder} could not be deleted: {error.strerror}.") from None


def checksum(path: Path, report: Report = no_report) -> str:
    """A file's SHA-256, remembered until the file is touched, since 50 GB take minutes."""
    facts = path.stat()
    state = f"{path.resolve()}|{facts.st_size}|{facts.st_mtime_ns}|{facts.st_ctime_ns}"
    memo = data_folder("checksums") / hashlib.sha256(state.encode(errors="replace")).hexdigest()
    if memo.exists() and len(digest := memo.read_text()) == 64:
        return digest
    digest = hub.sha256(path, lambda n: report(Progress("Checking the weights", n, facts.st_size)))
    memo.write_text(digest)
    return digest


def provenance(spec: LocalSpec, header: Header, report: Report = no_report) -> dict[str, Any]:
    """Where the weights came from and when. Weights that have changed on disk are refused."""
    digests = [checksum(file, report) for file in header.files]
    saved = datetime.fromtimestamp(header.files[0].stat().st_mtime, UTC)
    facts = {"file": header.files[0].name, "sha256": digests, "saved": saved.date().isoformat()}
    weights = find(spec.weights)
    if weights is None:
        return facts
    offer = weights.offer
    if not offer.convert:
        for file, digest in zip(offer.files, digests, strict=True):
            if file.sha256 not in ("", digest):
                raise PuzzleboxError(
                    f"{file.name} no longer matches the checksum it was downloaded with. Delete "
                    "its files on the Models tab and download it again."
                )
    source = {"repository": offer.repository, "revision": offer.revision}
    return {**facts, **source, "converted_by_puzzlebox": offer.convert}
