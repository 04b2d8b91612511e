"""Load a GGUF model onto its devices, and read back where it went."""

import ctypes
import os
import re
from collections import Counter, defaultdict
from typing import Any, Self

import llama_cpp
import psutil

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library.header import Header
from puzzlebox.models.local import backend
from puzzlebox.models.local.placement import BATCH, STATES, card_shares
from puzzlebox.models.local.spec import LocalSpec

SEQUENCES = 128  # branches that can share one cache
OUT_OF_MEMORY = re.compile(r"out of memory|(failed|unable) to allocate", re.IGNORECASE)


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
        self.context: Any = None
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
            raise self._failure()
        self._weights_log = "".join(backend.log)
        self.vocabulary: Any = llama_cpp.llama_model_get_vocab(self.handle)
        self.is_recurrent = not vocabulary_only and (
            llama_cpp.llama_model_is_recurrent(self.handle)
            or llama_cpp.llama_model_is_hybrid(self.handle)
        )
        if not vocabulary_only:
            self.make_context(small_steps=False)

    def make_context(self, small_steps: bool) -> None:
        """On a processor, flash attention is quicker for large batches and slower for small ones."""
        if self.context:
            llama_cpp.llama_free(self.context)
        backend.log.clear()
        self.small_steps = small_steps
        params = llama_cpp.llama_context_default_params()
        params.n_ctx = self.context_size
        params.n_batch = params.n_ubatch = BATCH
        params.n_seq_max = STATES if self.is_recurrent else SEQUENCES
        params.n_threads = params.n_threads_batch = self.threads
        params.kv_unified = params.swa_full = True
        if small_steps:
            params.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
            params.n_ubatch = BATCH // 4  # without it, working space grows with batch times context
        self.context = llama_cpp.llama_init_from_model(self.handle, params)
        if not self.context:
            error = self._failure()
            self.close()
            raise error
        self.loading_log = self._weights_log + "".join(backend.log)

    @property
    def memory(self) -> Any:
        """llama.cpp's cache, which is new with each context."""
        return llama_cpp.llama_get_memory(self.context)

    def _failure(self) -> PuzzleboxError:
        name, text = self.header.files[0].name, "".join(backend.log)
        if OUT_OF_MEMORY.search(text):
            return PuzzleboxError(
                f"There is not enough memory for {name}. On the Models tab, press Fit "
                "automatically, shorten the context, or choose a smaller quantization."
            )
        reasons = re.findall(r"error loading model[^:\n]*: (.*)", text) or text.splitlines()[-1:]
        advice = "It may be damaged, or of a kind that this llama.cpp does not know."
        if "ffn_down_exps" in text:
            advice = "Early Mixtral files no longer load; take the one in the catalogue."
        return PuzzleboxError(f"llama.cpp cannot load {name}: {''.join(reasons[:1])}. {advice}")

    def placement(self) -> dict[str, Any]:
        """Where the layers really went. A build without GPU support ignores requests silently."""
        homes = dict(re.findall(r"layer +(\d+) assigned to device (\S+),", self.loading_log))
        buffers: dict[str, Counter[str]] = defaultdict(Counter)
        pattern = r"(\S+) +(model|KV|RS|compute) buffer size = +([\d.]+) MiB"
        for buffer, purpose, size in re.findall(pattern, self.loading_log):
            buffers[buffer][purpose.lower()] += round(float(size) * 2**20)
        return {
            "cards": self.cards,
            "layers": dict(Counter(homes.values())),
            "buffers": {name: dict(sizes) for name, sizes in buffers.items()},
        }

    def close(self) -> None:
        if self.context:
            llama_cpp.llama_free(self.context)
        if self.handle:
            llama_cpp.llama_model_free(self.handle)
        self.context = self.handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
