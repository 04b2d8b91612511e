"""What llama.cpp's cache holds: sequences of tokens, which share the cells of their beginnings."""

from dataclasses import dataclass, field

import llama_cpp

from puzzlebox.models.local.context import Context
from puzzlebox.models.local.prefix_tree import STACKED, Node, distinct_prefixes


@dataclass(eq=False)
class Strand:
    """One of llama.cpp's sequences."""

    number: int
    tokens: list[int] = field(default_factory=list)
    cells: list[int] = field(default_factory=list)  # which one holds each token
    stacked: int = 0  # tokens that took no position

    @property
    def next_position(self) -> int:
        return len(self.tokens) - self.stacked

    def last_cell(self, length: int) -> int | None:
        """Of its first tokens. Strands that share that cell share all those before it."""
        return self.cells[length - 1] if length else None

    def extend(self, nodes: list[Node]) -> None:
        tokens = [node.token for node in nodes]
        self.tokens += tokens
        self.cells += [node.cell for node in nodes]
        self.stacked += tokens.count(STACKED)

    def start(self, length: int, number: int) -> "Strand":
        tokens = self.tokens[:length]
        return Strand(number, tokens, self.cells[:length], self.stacked and tokens.count(STACKED))


NO_STRAND = Strand(-1)


class Cache:
    def __init__(self, context: Context) -> None:
        self._memory = context.memory
        self._size = context.layout.cells
        self._strands: dict[int, Strand] = {}
        self._spare = list(reversed(range(context.sequences)))
        self._used = 0  # cells, at the most
        self._is_exact = True
        llama_cpp.llama_memory_clear(self._memory, False)

    @property
    def has_spare_strand(self) -> bool:
        return bool(self._spare)

    def has_room(self, cells: int) -> bool:
        """Counting takes long, so it is put off for as long as there is certainly room."""
        if self._used + cells > self._size and not self._is_exact:
            self._used = distinct_prefixes([strand.cells for strand in self._strands.values()])
            self._is_exact = True
        return self._used + cells <= self._size

    def note_evaluated(self, cells: int) -> None:
        self._used += cells

    def new(self) -> Strand:
        number = self._spare.pop()
        self._strands[number] = Strand(number)
        return self._strands[number]

    def copy(self, source: Strand, length: int) -> Strand:
        """A new strand that shares the first tokens of another."""
        number = self._spare.pop()
        strand = self._strands[number] = source.start(length, number)
        end = strand.next_position if length < len(source.tokens) else -1
        llama_cpp.llama_memory_seq_cp(self._memory, source.number, number, -1, end)
        return strand

    def cut(self, strand: Strand, length: int) -> None:
        strand.stacked -= strand.tokens[length:].count(STACKED)
        del strand.tokens[length:], strand.cells[length:]
        llama_cpp.llama_memory_seq_rm(self._memory, strand.number, strand.next_position, -1)
        self._is_exact = False

    def release(self, strand: Strand) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, strand.number, -1, -1)
        del self._strands[strand.number]
        self._spare.append(strand.number)
        strand.tokens, strand.cells, strand.stacked = [], [], 0
        self._is_exact = False
