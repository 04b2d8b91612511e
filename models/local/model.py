"""Load a GGUF model onto its devices, and read back where it went."""

import ctypes
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import llama_cpp
import psutil

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library.header import Header
from puzzlebox.models.local import backend
from puzzlebox.models.local.placement import card_shares
from puzzlebox.models.local.spec import LocalSpec

OUT_OF_MEMORY = re.compile(r"out of memory|(failed|unable) to allocate", re.IGNORECASE)


class OutOfMemoryError(PuzzleboxError):
    def __init__(self, header: Header) -> None:
        super().__init__(
            f"There is not enough memory for {header.files[0].name}. On the Models tab, press Fit "
            "automatically, shorten the context, or choose a smaller quantization."
        )


def default_threads() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, max(psutil.cpu_count(logical=False) or 1, 2))


class Model:
    """The weights, or with `vocabulary_only` just enough to count tokens."""

    def __init__(self, header: Header, spec: LocalSpec, vocabulary_only: bool = False) -> None:
        handles = backend.devices()
        shares = {} if vocabulary_only else card_shares(spec, list(handles))
        backend.log.clear()
        self.header = header
        self.context_size = header.usable_context(spec.context)
        self.threads = spec.threads or default_threads()
        self.cards = {card.name: card.description for card in shares}
        self.first_card = handles[next(iter(shares))] if shares else None
        self.thread = ThreadPoolExecutor(1, "llama.cpp")  # its devices do one thing at a time
        # llama.cpp keeps these two pointers, so they have to live as long as the model.
        self._devices = (ctypes.c_void_p * (len(shares) + 1))(*(handles[card] for card in shares))
        self._split = (ctypes.c_float * llama_cpp.llama_max_devices())(*shares.values())
        params = llama_cpp.llama_model_default_params()
        params.vocab_only = vocabulary_only
        params.devices = ctypes.cast(self._devices, ctypes.c_void_p)
        params.tensor_split = self._split
        params.split_mode = llama_cpp.LLAMA_SPLIT_MODE_LAYER
        params.n_gpu_layers = (spec.gpu_layers or header.layers + 1) if shares else 0
        self.handle: Any = llama_cpp.llama_model_load_from_file(bytes(header.files[0]), params)
        if not self.handle:
            raise self.failure()
        self.log = "".join(backend.log)
        self.vocabulary: Any = llama_cpp.llama_model_get_vocab(self.handle)
        self.vocabulary_size = llama_cpp.llama_vocab_n_tokens(self.vocabulary)
        self.is_recurrent = not vocabulary_only and (
            llama_cpp.llama_model_is_recurrent(self.handle)
            or llama_cpp.llama_model_is_hybrid(self.handle)
        )

    def failure(self) -> PuzzleboxError:
        name, text = self.header.files[0].name, "".join(backend.log)
        if OUT_OF_MEMORY.search(text):
            return OutOfMemoryError(self.header)
        reasons = re.findall(r"error loading model[^:\n]*: (.*)", text) or text.splitlines()[-1:]
        advice = "It may be damaged, or of a kind that this llama.cpp does not know."
        if "ffn_down_exps" in text:
            advice = "Early Mixtral files no longer load; take the one in the catalogue."
        return PuzzleboxError(f"llama.cpp cannot load {name}: {''.join(reasons[:1])}. {advice}")

    def close(self) -> None:
        self.thread.shutdown()
        if self.handle:
            llama_cpp.llama_model_free(self.handle)
        self.handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def read_placement(logs: Iterable[str]) -> dict[str, Any]:
    """Where the layers really went. A build without GPU support ignores requests silently."""
    layers: Counter[str] = Counter()
    buffers: dict[str, Counter[str]] = defaultdict(Counter)
    for log in logs:
        layers.update(dict(re.findall(r"layer +(\d+) assigned to device (\S+),", log)).values())
        pattern = r"(\S+) +(model|KV|RS|compute) buffer size = +([\d.]+) MiB"
        for buffer, purpose, size in re.findall(pattern, log):
            buffers[buffer][purpose.lower()] += round(float(size) * 2**20)
    return {
        "layers": dict(layers),
        "buffers": {name: dict(sizes) for name, sizes in buffers.items()},
    }
