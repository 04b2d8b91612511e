"""The weights on this computer: one folder for each model, with a note of where it came from."""

import hashlib
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
from pydantic import ValidationError

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.folders import data_folder
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.base.units import duration_text, size_text
from puzzlebox.models.library import hub
from puzzlebox.models.library.catalogue import Offer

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
    def projector(self) -> Path | None:
        if self.offer.projector:
            return self.folder / self.offer.projector.name
        return self.folder / "mmproj-F16.gguf" if self.offer.sees else None

    @property
    def complete(self) -> bool:
        return all(file.exists() for file in (*self.files, self.projector) if file)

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


def register(offer: Offer) -> Weights:
    """Note what is to be downloaded, so that it can be resumed after a restart."""
    weights = Weights(offer)
    weights.folder.mkdir(exist_ok=True)
    known = find(offer.name)
    if known is None or (offer.sees and not known.offer.sees):
        (weights.folder / NOTE).write_text(offer.model_dump_json(indent=1), encoding="utf-8")
    return weights


def pull(offer: Offer, on_progress: OnProgress = ignore_progress) -> Weights:
    try:
        weights = register(offer)
        with filelock.FileLock(weights.folder / "download.lock", timeout=0):
            if not weights.complete:
                _download(weights, on_progress)
            if not weights.complete:
                _convert(weights, on_progress)
    except filelock.Timeout:
        raise PuzzleboxError(f"{offer.title} is already being downloaded.") from None
    except OSError as error:
        raise PuzzleboxError(
            f"{offer.title} could not be saved: {error.strerror}. What has arrived is kept."
        ) from None
    return weights


def _download(weights: Weights, on_progress: OnProgress) -> None:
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
        on_progress(Progress(text, done, offer.size))

    for file in offer.to_download:
        target = weights.folder / file.name
        if not target.exists():
            hub.download(offer.repository, offer.revision, file, target, on_bytes)
        earlier += file.size


def _convert(weights: Weights, on_progress: OnProgress) -> None:
    from puzzlebox.models.library.convert import convert
    from puzzlebox.models.library.convert_projector import convert_projector

    offer = weights.offer
    name = offer.repository.rpartition("/")[2]
    if weights.projector:
        convert_projector(weights.folder, weights.projector, name, on_progress)
    convert(weights.folder, weights.files[0], name, offer.quantization, on_progress)
    for file in offer.files:
        (weights.folder / file.name).unlink()


def delete(weights: Weights) -> None:
    try:
        shutil.rmtree(weights.folder)
    except OSError as error:
        raise PuzzleboxError(f"{weights.folder} could not be deleted: {error.strerror}.") from None


def checksum(path: Path, on_progress: OnProgress = ignore_progress) -> str:
    """A file's SHA-256, remembered until the file is touched, since 50 GB take minutes."""
    facts = path.stat()
    state = f"{path.resolve()}|{facts.st_size}|{facts.st_mtime_ns}|{facts.st_ctime_ns}"
    memo = data_folder("checksums") / hashlib.sha256(state.encode(errors="replace")).hexdigest()
    if memo.exists() and len(digest := memo.read_text()) == 64:
        return digest
    digest = hub.sha256(
        path, lambda n: on_progress(Progress("Checking the weights", n, facts.st_size))
    )
    memo.write_text(digest)
    return digest
