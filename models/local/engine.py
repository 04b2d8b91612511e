"""Score and continue token sequences, evaluating each distinct prefix once.

Sequence 0 of llama.cpp's cache outlives each call, so a session's history is never read twice.
What is batched together depends only on the requests, never on timing.
"""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from puzzlebox.models.errors import CancelledError, PuzzleboxError
from puzzlebox.models.local import prefix_tree
from puzzlebox.models.local.model import SEQUENCES, Model
from puzzlebox.models.local.placement import BATCH
from puzzlebox.models.local.prefix_tree import Node, distinct_prefixes, shared_length

END = -1  # as the last token of a continuation: any token that ends the turn
PARALLEL_REPLIES = 48


@dataclass(frozen=True)
class Continuation:
    """Asks for the log-probability of tokens[start:] after tokens[:start]."""

    tokens: list[int]
    start: int


@dataclass
class Reply:
    """Asks for up to `limit` tokens after `prompt`, and collects them."""

    prompt: list[int]
    limit: int
    temperature: float
    top_p: float
    seed: int
    tokens: list[int] = field(default_factory=list)
    ended: bool = False

    @property
    def finished(self) -> bool:
        return self.ended or len(self.tokens) >= self.limit


class Engine:
    def __init__(self, model: Model, ends: Collection[int]) -> None:
        self.model = model
        self.ends = sorted(ends)
        self.tokens_evaluated = 0
        self._width = SEQUENCES if model.can_branch else 1
        self._vocabulary_size = llama_cpp.llama_vocab_n_tokens(model.vocabulary)
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, self._width)
        self._kept: list[int] = []  # what sequence 0 holds

    @property
    def _memory(self) -> Any:
        return llama_cpp.llama_get_memory(self.model.context)

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)

    def forget(self) -> None:
        self._kept = []

    def score(
        self, continuations: Sequence[Continuation], stop: threading.Event
    ) -> Iterator[tuple[int, float]]:
        """Yield (index, log-probability), in order."""
        waiting = deque(range(len(continuations)))
        while waiting:
            group = self._take(waiting, lambda n: continuations[n].tokens[:-1], self._width)
            totals = self._score_together([continuations[n] for n in group], stop)
            yield from zip(group, totals, strict=True)

    def _score_together(self, group: list[Continuation], stop: threading.Event) -> list[float]:
        totals = [0.0] * len(group)
        paths, first_outputs = [c.tokens[:-1] for c in group], [c.start - 1 for c in group]
        for node, row in self._read_paths(paths, first_outputs, stop):
            logits = self._logits(row)
            whole = _log_sum_exp(logits)
            for n in node.paths:
                if node.position >= first_outputs[n]:
                    token = group[n].tokens[node.position + 1]
                    logit = _log_sum_exp(logits[self.ends]) if token == END else logits[token]
                    totals[n] += float(logit) - whole
        return totals

    def write(self, replies: Sequence[Reply], stop: threading.Event) -> Iterator[int]:
        """Fill in the replies, several at a time, and yield the index of each as it finishes."""
        waiting = deque(range(len(replies)))
        while waiting:
            group = self._take(waiting, lambda n: replies[n].prompt, PARALLEL_REPLIES)
            unfinished = list(group)
            for sequence in self._write_together([replies[n] for n in group], stop):
                unfinished.remove(group[sequence])
                yield group[sequence]
            waiting.extendleft(reversed(unfinished))

    def _write_together(self, group: list[Reply], stop: threading.Event) -> Iterator[int]:
        """If the cache fills, the last replies are dropped to start again. The first never is."""
        draws = [np.random.default_rng(reply.seed) for reply in group]

        def extend(sequence: int, row: int) -> None:
            reply = group[sequence]
            token = sample(self._logits(row), reply.temperature, reply.top_p, draws[sequence])
            reply.ended = token in self.ends
            if not reply.ended:
                reply.tokens.append(token)

        for reply in group:
            reply.tokens, reply.ended = [], False
        prompts = [reply.prompt for reply in group]
        for node, row in self._read_paths(prompts, [len(p) - 1 for p in prompts], stop):
            for n in node.paths:
                if node.position == len(prompts[n]) - 1:
                    extend(n, row)
        live, shared = list(range(len(group))), distinct_prefixes(prompts)
        while live:
            for n in [n for n in live if group[n].finished]:
                live.remove(n)
                self._release(n)
                yield n
            while live and (
                shared + sum(len(group[n].tokens) for n in {0, *live}) > self.model.context_size
            ):
                if live == [0]:
                    break  # alone in the cache, and its limit was set so that it fits
                self._release(live.pop())
                shared = distinct_prefixes([prompts[n] for n in {0, *live}])
            step = [
                Node(group[n].tokens[-1], len(prompts[n]) + len(group[n].tokens) - 1, [n])
                for n in live
            ]
            if step:
                self._decode(step, [True] * len(step), stop)
            if 0 in live:
                self._kept.append(group[0].tokens[-1])
            for row, n in enumerate(live):
                extend(n, row)

    def _take(self, waiting: deque[int], path: Callable[[int], list[int]], most: int) -> list[int]:
        """As many of the waiting as the cache has sequences and cells for; at least one."""
        group = [waiting.popleft()]
        paths = [path(group[0])]
        cells = len(paths[0])
        while waiting and len(group) < min(most, self._width):
            tokens = path(waiting[0])
            shared = max(shared_length(tokens, other) for other in paths)
            cells += len(tokens) - shared
            if cells > self.model.context_size:
                break
            group.append(waiting.popleft())
            paths.append(tokens)
        return group

    def _read_paths(
        self, paths: list[list[int]], first_outputs: list[int], stop: threading.Event
    ) -> Iterator[tuple[Node, int]]:
        """Evaluate path n as sequence n. Yield each node that has logits, with their row."""
        keep = min(*first_outputs, *(shared_length(self._kept, path) for path in paths))
        llama_cpp.llama_memory_seq_keep(self._memory, 0)
        if keep < len(self._kept) and not self.model.can_branch:
            keep = 0
        if not keep or not llama_cpp.llama_memory_seq_rm(self._memory, 0, keep, -1):
            llama_cpp.llama_memory_clear(self._memory, False)
            keep = 0
        for sequence in range(1, len(paths)):
            llama_cpp.llama_memory_seq_cp(self._memory, 0, sequence, 0, keep)
        self._kept = []  # if this is interrupted, the next call starts from an empty cache
        nodes = prefix_tree.build(paths, keep)
        for first in range(0, len(nodes), BATCH):
            part = nodes[first : first + BATCH]
            outputs = [any(node.position >= first_outputs[n] for n in node.paths) for node in part]
            self._decode(part, outputs, stop)
            yield from ((node, row) for row, node in enumerate(part) if outputs[row])
        self._kept = list(paths[0])

    def _release(self, sequence: int) -> None:
        if sequence:
            llama_cpp.llama_memory_seq_rm(self._memory, sequence, -1, -1)

    def _decode(self, nodes: list[Node], outputs: list[bool], stop: threading.Event) -> None:
        if stop.is_set():
            raise CancelledError
        batch: Any = self._batch
        batch.n_tokens = len(nodes)
        for row, node in enumerate(nodes):
            batch.token[row], batch.pos[row] = node.token, node.position
            batch.n_seq_id[row], batch.logits[row] = len(node.paths), outputs[row]
            sequences = batch.seq_id[row]
            for slot, sequence in enumerate(node.paths):
                sequences[slot] = sequence
        if status := llama_cpp.llama_decode(self.model.context, batch):
            self._kept = []
            raise PuzzleboxError(
                f"llama.cpp could not evaluate the prompt (code {status}). The usual cause is too "
                "little memory: on the Models tab, shorten the context or use fewer layers."
            )
        self.tokens_evaluated += len(nodes)

    def _logits(self, row: int) -> NDArray[np.float32]:
        pointer = llama_cpp.llama_get_logits_ith(self.model.context, row)
        return np.ctypeslib.as_array(pointer, shape=(self._vocabulary_size,))


def _log_sum_exp(values: NDArray[np.float32]) -> float:
    peak = values.max()
    return float(peak + np.log(np.exp(values - peak).sum()))


def sample(
    logits: NDArray[np.float32], temperature: float, top_p: float, draw: np.random.Generator
) -> int:
    """Temperature, then top-p, as in transformers. No top-k, min-p or repetition penalty.

    The tokens race each other on exponential clocks. Unlike a point on the cumulative distribution,
    the winner seldom changes when the shape of a batch moves the last digits of the logits.
    """
    if not temperature:
        return int(logits.argmax())
    weights = np.exp((logits - logits.max()) / np.float32(temperature))
    if top_p < 1:
        # Lighter tokens together hold less than top-p leaves out, so they need no sorting.
        heavy = np.sort(weights[weights >= (1 - top_p) / len(weights)])[::-1]
        last = np.searchsorted(heavy.cumsum(), top_p * weights.sum())
        weights[weights < heavy[min(last, len(heavy) - 1)]] = 0
    clocks = draw.standard_exponential(len(weights), np.float32)
    return int((weights / np.maximum(clocks, 1e-30)).argmax())
