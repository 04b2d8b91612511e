"""Models and computers that exist only on paper."""

from puzzlebox.models.library.header import Header
from puzzlebox.models.local.placement import Device

GB = 10**9


def mixtral():
    """A header with Mixtral 8x7B's shape at Q8_0."""
    facts = {
        "block_count": 32,
        "context_length": 32768,
        "embedding_length": 4096,
        "feed_forward_length": 14336,
    }
    facts |= {"attention.head_count": 32, "attention.head_count_kv": 8, "expert_used_count": 2}
    metadata = {f"llama.{key}": value for key, value in facts.items()}
    metadata |= {"general.architecture": "llama", "tokenizer.ggml.tokens": range(32000)}
    tensors = {f"blk.{n}.all": int(1.542 * GB) for n in range(32)}
    return Header(
        (),
        metadata,
        tensors | dict.fromkeys(["token_embd.weight", "output.weight"], 139_000_000),
        0,
    )


def machine(*cards):
    listed = [
        Device(f"CUDA{n}", "card", True, int(gb * GB), int(gb * GB)) for n, gb in enumerate(cards)
    ]
    return [*listed, Device("CPU", "processor", False, 128 * GB, 128 * GB)]
