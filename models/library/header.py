"""Read a GGUF file's header without llama.cpp, so that a broken file is named and not loaded.

The gguf package's own reader builds an array for every vocabulary entry, which takes seconds.
"""

import math
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from puzzlebox.models.base.errors import PuzzleboxError

SHARD = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$", re.IGNORECASE)
STRING, ARRAY = 8, 9
NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
LONGEST_KEPT_ARRAY = 1024  # per-layer values are kept; vocabularies only by their length
MOST_ENTRIES = 10_000_000


@dataclass(frozen=True)
class Header:
    files: tuple[Path, ...]
    metadata: dict[str, Any]
    tensor_bytes: dict[str, int]
    parameters: int
    projector: "Header | None" = None  # the file that turns pictures into the model's input

    def value(self, key: str, default: Any = 0) -> Any:
        return self.metadata.get(f"{self.architecture}.{key}", default)

    @property
    def architecture(self) -> str:
        return str(self.metadata.get("general.architecture", ""))

    @property
    def layers(self) -> int:
        return int(self.value("block_count"))

    @property
    def chat_template(self) -> str:
        return str(self.metadata.get("tokenizer.chat_template", ""))

    @property
    def size(self) -> int:
        return sum(self.tensor_bytes.values())

    @property
    def quantization(self) -> str:
        from gguf import LlamaFileType

        names = {kind.value: kind.name.split("_", 1)[-1] for kind in LlamaFileType}
        return names.get(self.metadata.get("general.file_type", -1), "unknown")

    @property
    def projector_type(self) -> str:
        """Of a projector."""
        facts = self.metadata
        return str(facts.get("clip.vision.projector_type") or facts.get("clip.projector_type", ""))

    def usable_context(self, wanted: int) -> int:
        return min(wanted, int(self.value("context_length")) or wanted)


def shards(path: Path) -> tuple[Path, ...]:
    """All the files of a model that may be split in parts, given any one of them."""
    match = SHARD.search(path.name)
    if not match:
        return (path,)
    before, after = path.name[: match.start(1)], path.name[match.end(1) :]
    return tuple(path.with_name(f"{before}{n:05}{after}") for n in range(1, int(match[2]) + 1))


def read_projector(path: Path) -> Header:
    header = _read_part(path)
    if not header.metadata.get("clip.has_vision_encoder"):
        raise PuzzleboxError(
            f"{path.name} is not a projector for pictures. A projector's name usually has “mmproj” in it."
        )
    return header


def read_header(path: Path, projector: Path | None = None) -> Header:
    files = shards(path) or (path,)
    parts = [_read_part(file) for file in files]
    header = Header(
        files,
        parts[0].metadata,
        {name: size for part in parts for name, size in part.tensor_bytes.items()},
        sum(part.parameters for part in parts),
        read_projector(projector) if projector else None,
    )
    if (
        not header.layers
        or not header.tensor_bytes
        or "tokenizer.ggml.tokens" not in header.metadata
    ):
        raise PuzzleboxError(
            f"{path.name} is a GGUF file but not a language model. It may be an adapter, a "
            "vocabulary or an image projector. Choose the model's main file."
        )
    return header


def _read_part(path: Path) -> Header:
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise PuzzleboxError(f"{path.name} is not a GGUF model file.")
            return _Parser(file, path.stat().st_size).header(path)
    except FileNotFoundError:
        raise PuzzleboxError(f"The model file {path} is missing.") from None
    except OSError as error:
        raise PuzzleboxError(f"The model file {path} cannot be read: {error.strerror}.") from None
    except (struct.error, ValueError, KeyError, TypeError, ArithmeticError):
        raise PuzzleboxError(
            f"{path.name} is damaged or was not copied to its end. Download or copy it again."
        ) from None


class _Parser:
    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file = file
        self.size = size

    def number(self, code: str) -> Any:
        return struct.unpack("<" + code, self.file.read(struct.calcsize(code)))[0]

    def count(self) -> int:
        count = int(self.number("Q"))
        if count > min(self.size, MOST_ENTRIES):
            raise ValueError("an impossible length")
        return count

    def value(self, kind: int) -> Any:
        if kind == STRING:
            return self.file.read(self.count()).decode(errors="replace")
        if kind != ARRAY:
            return self.number(NUMBERS[kind])
        inner, length = self.number("I"), self.count()
        if inner == ARRAY:
            raise ValueError("llama.cpp reads no nested arrays")
        if length <= LONGEST_KEPT_ARRAY:
            return [self.value(inner) for _ in range(length)]
        if inner == STRING:
            for _ in range(length):
                self.file.read(self.count())
        else:
            self.file.seek(length * struct.calcsize(NUMBERS[inner]), 1)
        return range(length)

    def header(self, path: Path) -> Header:
        from gguf import GGML_QUANT_SIZES

        if self.number("I") not in (2, 3):
            raise PuzzleboxError(f"{path.name} is in a GGUF version that llama.cpp cannot read.")
        tensors, entries = self.count(), self.count()
        metadata = {self.value(STRING): self.value(self.number("I")) for _ in range(entries)}
        sizes, parameters, end = {}, 0, 0
        for _ in range(tensors):
            name, dimensions = self.value(STRING), self.number("I")
            if dimensions > 4:
                raise ValueError("too many dimensions")
            elements = math.prod(self.number("Q") for _ in range(dimensions))
            # A type newer than the gguf package counts as one bit a weight, the least possible.
            block, block_bytes = GGML_QUANT_SIZES.get(self.number("I"), (8, 1))
            sizes[name] = elements // block * block_bytes
            parameters += elements
            end = max(end, self.number("Q") + sizes[name])
        padding = -self.file.tell() % metadata.get("general.alignment", 32) if tensors else 0
        if self.file.tell() + padding + end > self.size:
            raise ValueError("cut short")
        return Header((path,), metadata, sizes, parameters)
