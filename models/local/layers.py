"""What each layer of a model keeps of a conversation, by llama.cpp's own rules."""

from puzzlebox.models.library.header import Header

F16, F32 = 2, 4


def of_layer(header: Header, key: str, layer: int, default: int = 0) -> int:
    value = header.value(key, default)
    return int(value[min(layer, len(value) - 1)] if isinstance(value, list) else value)


def _is_recurrent(header: Header, layer: int) -> bool:
    tensors = (f"blk.{layer}.{name}.weight" for name in ("ssm_conv1d", "shortconv.conv"))
    return any(name in header.tensor_bytes for name in tensors)


def _attends(header: Header, layer: int) -> bool:
    """Gemma 4's last layers use the cache of earlier ones."""
    if layer >= header.layers - int(header.value("attention.shared_kv_layers")):
        return False
    return (
        not _is_recurrent(header, layer) or f"blk.{layer}.attn_output.weight" in header.tensor_bytes
    )


def cache_bytes_per_token(header: Header, layer: int) -> int:
    """A sliding window's layers hold the whole context too, so that a session can be rewound."""
    heads = of_layer(header, "attention.head_count", layer)
    if not heads or not _attends(header, layer):
        return 0
    pattern = header.value("attention.sliding_window_pattern")
    slides = isinstance(pattern, list) and pattern[min(layer, len(pattern) - 1)]
    width = 0
    for part in ("key", "value"):
        usual = int(header.value("embedding_length")) // heads
        length = of_layer(header, f"attention.{part}_length", layer, usual)
        width += (
            of_layer(header, f"attention.{part}_length_swa", layer, length) if slides else length
        )
    return of_layer(header, "attention.head_count_kv", layer, heads) * width * F16


def state_bytes(header: Header, layer: int) -> int:
    """Of a recurrent layer, for one sequence of any length."""
    if not _is_recurrent(header, layer):
        return 0
    if remembered := int(header.value("shortconv.l_cache")):
        return int(header.value("embedding_length")) * (remembered - 1) * F32
    kernel, inner, state, groups = (
        int(header.value(f"ssm.{name}"))
        for name in ("conv_kernel", "inner_size", "state_size", "group_count")
    )
    return ((kernel - 1) * (inner + 2 * groups * state) + state * inner) * F32
