"""A model's eyes: llama.cpp's mtmd, which cuts a picture into tiles and encodes each as input."""

import ctypes
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import llama_cpp
import numpy as np
from cachetools import LRUCache
from llama_cpp import mtmd_cpp as mtmd
from numpy.typing import NDArray
from PIL import Image, ImageOps

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local import backend
from puzzlebox.models.local.layout import BATCH
from puzzlebox.models.local.model import OUT_OF_MEMORY, Model, OutOfMemoryError
from puzzlebox.models.local.placement import OVERVIEW_ONLY
from puzzlebox.models.local.prefix_tree import FIRST_TILE, STACKED
from puzzlebox.models.protocol.content import Picture, PictureFiles

REMEMBERED_BYTES = 2 * 10**9  # of encoded tiles. Beyond that, those unused for longest are dropped
Embeddings = NDArray[np.float32]


@dataclass(frozen=True)
class Tile:
    picture: Picture
    place: int  # among its picture's chunks
    outline: Any  # mtmd's chunk, without the pixels
    cells: int
    positions: int


class Projector:
    def __init__(self, model: Model, files: PictureFiles) -> None:
        assert model.header.projector is not None
        self.files = files
        self.tiles_encoded = 0
        self._model = model
        self._header = model.header.projector
        self._is_overview_only = self._header.projector_type == OVERVIEW_ONLY
        self._tokens: dict[str, list[int]] = {}  # by the picture's SHA-256
        self._tiles: list[Tile] = []
        self._encoded: LRUCache[int, Embeddings] = LRUCache(REMEMBERED_BYTES, attrgetter("nbytes"))
        self._handle = self._load()

    def _load(self) -> Any:
        mtmd.mtmd_helper_log_set(backend.keep_line, ctypes.c_void_p(0))
        backend.log.clear()
        params = mtmd.mtmd_context_params_default()
        params.use_gpu = self._model.first_card is not None
        params.device = self._model.first_card
        params.n_threads = self._model.threads
        params.print_timings = params.warmup = False
        if not self._is_overview_only:
            params.image_max_tokens = BATCH  # some models must read a whole picture at once
        path = self._header.files[0]
        if handle := mtmd.mtmd_init_from_file(bytes(path), self._model.handle, params):
            return handle
        said = "".join(backend.log)
        if OUT_OF_MEMORY.search(said):
            raise PuzzleboxError(
                f"There is not enough memory for the projector {path.name}. On the Models tab, "
                "press Fit automatically."
            )
        raise PuzzleboxError(
            f"llama.cpp cannot use {path.name} as this model's projector. It may belong to another "
            f"model. The reason given was: {''.join(said.strip().splitlines()[-2:])[:300]}"
        )

    @property
    def method(self) -> str:
        """What is done to a picture, for the run's record."""
        if self._is_overview_only:
            side = self._header.value("vision.image_size")
            return f"fitted on white into one square of {side} pixels, and not cut into tiles"
        return f"scaled by llama.cpp as the projector asks, with at most {BATCH} tokens to a tile"

    def close(self) -> None:
        for tile in self._tiles:
            mtmd.mtmd_input_chunk_free(tile.outline)
        mtmd.mtmd_free(self._handle)

    def tile(self, token: int) -> Tile:
        return self._tiles[FIRST_TILE - token]

    def tokens(self, picture: Picture) -> list[int]:
        """What stands for the picture in a prompt: its tiles, and the marks around them."""
        if picture.sha256 not in self._tokens:
            with self._chunks(picture) as chunks:
                self._tokens[picture.sha256] = [
                    token
                    for place, chunk in enumerate(chunks)
                    for token in self._tokens_of(chunk, picture, place)
                ]
            if self._is_overview_only:  # whose marks begin with the gap that followed the slices
                marks = self._tokens[picture.sha256]
                del marks[: marks.index(min(marks)) - 2]
        return self._tokens[picture.sha256]

    def _tokens_of(self, chunk: Any, picture: Picture, place: int) -> list[int]:
        if mtmd.mtmd_input_chunk_get_type(chunk) == mtmd.MTMD_INPUT_CHUNK_TYPE_TEXT:
            count = ctypes.c_size_t()
            tokens: Any = mtmd.mtmd_input_chunk_get_tokens_text(chunk, ctypes.pointer(count))
            return list(tokens[: count.value])
        cells = mtmd.mtmd_input_chunk_get_n_tokens(chunk)
        if cells > BATCH and mtmd.mtmd_decode_use_non_causal(self._handle, chunk):
            raise PuzzleboxError(
                f"This model reads {cells:,} tokens of a picture at once. The limit is {BATCH}."
            )
        outline = mtmd.mtmd_input_chunk_get_placeholder(chunk)
        tile = Tile(picture, place, outline, cells, mtmd.mtmd_input_chunk_get_n_pos(chunk))
        token = FIRST_TILE - len(self._tiles)
        self._tiles.append(tile)
        return [token] * tile.positions + [STACKED] * (cells - tile.positions)

    @contextmanager
    def _chunks(self, picture: Picture) -> Iterator[list[Any]]:
        image = self._pixels(picture)
        data = (ctypes.c_uint8 * (3 * image.width * image.height)).from_buffer_copy(image.tobytes())
        bitmap: Any = mtmd.mtmd_bitmap_init(image.width, image.height, data)
        chunks: Any = mtmd.mtmd_input_chunks_init()
        try:
            marker = mtmd.mtmd_default_marker()
            text = mtmd.mtmd_input_text(marker, len(marker), False, True)
            bitmaps = (ctypes.c_void_p * 1)(bitmap)
            if mtmd.mtmd_tokenize(self._handle, chunks, ctypes.pointer(text), bitmaps, 1):
                raise PuzzleboxError(
                    f"This model cannot take a picture of {image.width} × {image.height} pixels."
                )
            count = mtmd.mtmd_input_chunks_size(chunks)
            first = count - 3 if self._is_overview_only else 0  # marks, the overview, a mark
            yield [mtmd.mtmd_input_chunks_get(chunks, n) for n in range(first, count)]
        finally:
            mtmd.mtmd_input_chunks_free(chunks)
            mtmd.mtmd_bitmap_free(bitmap)

    def _pixels(self, picture: Picture) -> Image.Image:
        image = Image.open(io.BytesIO(self.files(picture))).convert("RGB")
        if not self._is_overview_only:
            return image
        side = int(self._header.value("vision.image_size"))  # mtmd would stretch it to a square
        return ImageOps.pad(image, (side, side), Image.Resampling.LANCZOS, "white")

    def decode(
        self, context: Any, token: int, embeddings: Embeddings, position: int, sequence: int
    ) -> int:
        """Put a tile in a context's cache. Returns llama.cpp's status, which is 0 for success."""
        return int(
            mtmd.mtmd_helper_decode_image_chunk(
                self._handle,
                context,
                self.tile(token).outline,
                embeddings.ctypes.data_as(ctypes.POINTER(ctypes.c_float)),
                position,
                sequence,
                BATCH,
                ctypes.pointer(llama_cpp.llama_pos()),
                mtmd.mtmd_helper_post_decode_callback(),
                None,
            )
        )

    def embeddings(self, token: int) -> Embeddings:
        if token not in self._encoded:
            self._encoded[token] = self._model.thread.submit(
                self._encode, self.tile(token)
            ).result()
        return self._encoded[token]

    def _encode(self, tile: Tile) -> Embeddings:
        with self._chunks(tile.picture) as chunks:
            if mtmd.mtmd_encode_chunk(self._handle, chunks[tile.place]):
                raise OutOfMemoryError(
                    self._header
                )  # mtmd gives no cause, and this is the usual one
        self.tiles_encoded += 1
        shape = tile.cells, llama_cpp.llama_model_n_embd_inp(self._model.handle)
        output: Any = mtmd.mtmd_get_output_embd(self._handle)
        return np.ctypeslib.as_array(output, shape).copy()
