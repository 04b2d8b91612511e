"""How much a loaded model does at once, and so how much memory it takes beside its weights."""

from dataclasses import dataclass

BATCH = 512  # tokens evaluated at once
SEQUENCES = 256  # branches that can share one cache, which is llama.cpp's limit
CHECKPOINTS = 7  # earlier states that a recurrent model keeps


@dataclass(frozen=True)
class Layout:
    cells: int  # tokens that one context's cache holds
    contexts: int = 1  # for each copy of the model. Python tends one while llama.cpp has the other
    sessions: int = 1  # that advance together in one context
    replies: int = 1  # that one context writes at once
    batch: int = BATCH
    small_steps: bool = False  # a processor is then quicker without flash attention

    @property
    def states(self) -> int:
        """Of a recurrent model: the one that reads, its checkpoints, and one for each reply."""
        return 1 + CHECKPOINTS + self.replies
