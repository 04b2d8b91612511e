"""What can be downloaded: the catalogue, and the quantizations that a repository offers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library import hub
from puzzlebox.models.library.header import SHARD
from puzzlebox.resources import read_toml

STARTER = "starter"
SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
PICTURE_SETTINGS = "preprocessor_config.json"  # a further source file, of a model that can see
CONVERTED_TO = ("Q8_0", "F16")
QUANTIZATION = re.compile(
    r"(?<![A-Z0-9])((?:UD-)?(?:I?Q|TQ)\d(?:_[A-Z0-9]{1,3})*|BF16|FP?16|FP?32|MXFP4)(?![A-Z0-9])"
)
# Files that accompany a model: a projector for pictures, calibration data, or a small draft model.
COMPANION = re.compile(r"mmproj|imatrix|(?:^|/)(?:mtp|dflash|eagle3|dspark|draft)[-_/]")


class CatalogueEntry(BaseModel, frozen=True):
    title: str
    group: str
    about: str
    repository: str
    quantization: str
    size_gb: float
    revision: str | None = None
    convert: bool = False
    sees: bool = False  # whether it is known to have a projector for pictures
    chat_template: str = ""  # a name in chat_templates.toml, for files that carry none


class Offer(BaseModel, frozen=True):
    """One quantization of one commit of a repository."""

    name: str  # its name in the library
    title: str
    repository: str
    revision: str
    quantization: str
    files: tuple[hub.RemoteFile, ...]
    convert: bool = False
    projector: hub.RemoteFile | None = None

    @property
    def to_download(self) -> tuple[hub.RemoteFile, ...]:
        return (*self.files, self.projector) if self.projector else self.files

    @property
    def size(self) -> int:
        return sum(file.size for file in self.to_download)

    @property
    def sees(self) -> bool:
        return bool(self.projector) or any(file.path == PICTURE_SETTINGS for file in self.files)


def entries() -> dict[str, CatalogueEntry]:
    return {name: CatalogueEntry(**entry) for name, entry in read_toml("catalogue.toml").items()}


def entry_for(repository: str) -> tuple[str, CatalogueEntry] | None:
    known = entries().items()
    return next(((n, e) for n, e in known if e.repository.lower() == repository.lower()), None)


def offers(repository: str) -> list[Offer]:
    """What a repository offers, smallest first. A model in several files is one offer."""
    name, entry = entry_for(repository) or ("", None)
    listing = hub.list_repository(repository, entry.revision if entry else None)
    source: dict[str, Any] = {"repository": listing.name, "revision": listing.revision}
    if entry and entry.convert:
        wanted = (*SOURCE_FILES, PICTURE_SETTINGS)
        files = tuple(file for file in listing.files if file.path in wanted)
        return [
            Offer(
                name=name if kind == entry.quantization else f"{name}-{kind.lower()}",
                title=entry.title if kind == entry.quantization else f"{entry.title} {kind}",
                quantization=kind,
                files=files,
                convert=True,
                **source,
            )
            for kind in CONVERTED_TO
        ]
    models: dict[str, list[hub.RemoteFile]] = defaultdict(list)
    for file in listing.files:
        if file.path.lower().endswith(".gguf") and not COMPANION.search(file.path.lower()):
            models[SHARD.sub(".gguf", file.path)[: -len(".gguf")]].append(file)
    found = []
    for stem, parts in models.items():
        shard = SHARD.search(parts[0].path)
        if shard and len(parts) != int(shard[2]):
            continue  # the repository itself lacks a part
        labels = QUANTIZATION.findall(stem.upper())
        quantization = labels[-1] if labels else stem.rpartition("/")[2]
        title = entry.title if entry else re.sub(r"(?i)[-_.]gguf$", "", repository.split("/")[1])
        found.append(
            Offer(
                name=re.sub(r"[^\w.-]+", "--", f"{repository}/{stem}@{listing.revision[:8]}"),
                title=f"{title} {quantization}",
                quantization=quantization,
                files=tuple(sorted(parts, key=lambda file: file.path)),
                projector=_projector_for(stem, listing.files),
                **source,
            )
        )
    if not found:
        raise PuzzleboxError(
            f"{repository} holds no complete GGUF model, and Puzzlebox converts only the small models "
            "of its catalogue itself. Search for the model's name to find a GGUF version of it."
        )
    return sorted(found, key=lambda offer: offer.size)


def _projector_for(stem: str, files: Sequence[hub.RemoteFile]) -> hub.RemoteFile | None:
    """The one named most like the model, and of those the one at 16 bits, which is exact enough."""
    words = _words(stem)

    def merit(file: hub.RemoteFile) -> tuple[int, int]:
        own = _words(file.path.removesuffix(".gguf")) - {"MMPROJ", "MODEL"}
        labels = QUANTIZATION.findall(file.path.upper())
        precision = {"F16": 3, "FP16": 3, "BF16": 2, "F32": 1}.get(labels[-1] if labels else "", 0)
        return -len(own - words), precision

    projectors = (file for file in files if re.search(r"mmproj.*\.gguf$", file.path.lower()))
    return max(projectors, key=merit, default=None)


def _words(name: str) -> set[str]:
    """Without its quantization."""
    return set(re.findall(r"[A-Z0-9]+", QUANTIZATION.sub("", name.upper())))


def main_offer(available: Sequence[Offer], quantization: str) -> Offer | None:
    """Of several files with one quantization the largest, since any other accompanies it."""
    matching = [one for one in available if one.quantization.upper() == quantization.upper()]
    return max(matching, key=lambda offer: offer.size, default=None)


def find_offer(text: str, quantization: str | None = None) -> Offer:
    """The offer for a catalogue name, a repository name or an address."""
    entry = entries().get(text)
    repository = entry.repository if entry else hub.repository_name(text)
    if repository is None:
        raise PuzzleboxError(
            f"“{text}” is neither a repository (owner/name) nor in the catalogue: "
            f"{', '.join(entries())}."
        )
    available = offers(repository)
    wanted = (quantization or (entry.quantization if entry else "Q8_0")).upper()
    if offer := main_offer(available, wanted):
        return offer
    names = ", ".join(offer.quantization for offer in available)
    raise PuzzleboxError(f"{repository} has no {wanted} file. It offers: {names}.")
