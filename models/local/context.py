"""One of llama.cpp's contexts: a cache, and the batches that are evaluated into it."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

import llama_cpp
import numpy as np

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local import backend
from puzzlebox.models.local.layout import SEQUENCES, Layout
from puzzlebox.models.local.logits import Values
from puzzlebox.models.local.model import Model, OutOfMemoryError
from puzzlebox.models.local.prefix_tree import Node

if TYPE_CHECKING:  # importing it loads mtmd, which a build of llama.cpp may lack
    from puzzlebox.models.local.projector import Projector

ALLOCATION_FAILED = -2  # as llama_decode's status


class Context:
    """Batches are evaluated on the model's own thread, so that Python can get on meanwhile."""

    def __init__(self, model: Model, layout: Layout) -> None:
        self.model = model
        self.layout = layout
        # llama.cpp aborts if it has more sequences than a batch has tokens.
        self.sequences = layout.states if model.is_recurrent else min(SEQUENCES, layout.batch)
        params = llama_cpp.llama_context_default_params()
        params.n_ctx = max(layout.cells, layout.batch)  # or it would shorten the batch
        params.n_batch = params.n_ubatch = layout.batch
        params.n_seq_max = self.sequences
        params.n_threads = params.n_threads_batch = model.threads
        params.kv_unified = params.swa_full = True
        if layout.small_steps:
            params.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
            params.n_ubatch = layout.batch // 4  # working space now grows with batch times cache
        backend.log.clear()
        self.handle: Any = llama_cpp.llama_init_from_model(model.handle, params)
        if not self.handle:
            raise model.failure()
        self.log = "".join(backend.log)
        self.memory = llama_cpp.llama_get_memory(self.handle)
        self._batch: Any = llama_cpp.llama_batch_init(layout.batch, 0, self.sequences)

    def evaluate(self, nodes: list[Node]) -> Future[Values]:
        """A row of logits for each node that has readers, which lasts until the next batch."""
        batch = self._batch
        batch.n_tokens = len(nodes)
        for row, node in enumerate(nodes):
            batch.token[row] = node.token
            batch.pos[row] = node.position
            batch.logits[row] = bool(node.readers)
            batch.n_seq_id[row] = len(node.sequences)
            owners = batch.seq_id[row]
            for slot, sequence in enumerate(node.sequences):
                owners[slot] = sequence
        return self.model.thread.submit(self._decode, sum(bool(node.readers) for node in nodes))

    def _decode(self, outputs: int) -> Values:
        self._check(llama_cpp.llama_decode(self.handle, self._batch))
        llama_cpp.llama_synchronize(self.handle)
        return self.logits(outputs)

    def logits(self, rows: int) -> Values:
        shape = rows, self.model.vocabulary_size
        if not rows:
            return np.empty(shape, np.float32)
        return np.ctypeslib.as_array(llama_cpp.llama_get_logits(self.handle), shape)

    def evaluate_tile(self, projector: "Projector", node: Node) -> Future[Values]:
        """`node` is the tile's first. mtmd takes one sequence, so any others then share its cells."""
        embeddings = projector.embeddings(node.token)
        first, *others = node.sequences

        def decode() -> Values:
            self._check(projector.decode(self.handle, node.token, embeddings, node.position, first))
            llama_cpp.llama_synchronize(self.handle)
            for other in others:
                llama_cpp.llama_memory_seq_cp(self.memory, first, other, node.position, -1)
            return self.logits(0)

        return self.model.thread.submit(decode)

    def _check(self, status: int) -> None:
        if status == ALLOCATION_FAILED:
            raise OutOfMemoryError(self.model.header)
        if status:
            raise PuzzleboxError(
                f"llama.cpp could not evaluate the prompt (code {status}). The usual cause is too "
                "little memory: on the Models tab, shorten the context or use fewer layers."
            )

    def wait(self) -> None:
        """Until any batch that is under way has ended."""
        self.model.thread.submit(lambda: None).result()

    def close(self) -> None:
        self.wait()
        llama_cpp.llama_batch_free(self._batch)
        llama_cpp.llama_free(self.handle)
