"""Q8_0 files with a real model's shape, tokenizer and chat template, and random weights.

Their speed and memory are the real model's. Their replies are noise, and run to their limit.
"""

import math
from typing import NamedTuple

import gguf
import numpy as np

from puzzlebox.resources import read_toml

INT8_SPREAD = 73.6
LOGIT_SPREAD = 4  # about as peaked as a trained model, which a sampler's cost depends on
LLAMA_3 = "llama-bpe", "meta-llama-Llama-3.1-8B-Instruct.jinja"
LLAMA_2 = "llama-spm", ""


class Shape(NamedTuple):
    layers: int
    width: int
    hidden: int
    heads: int
    key_heads: int
    experts: int
    context: int
    vocabulary: str
    template: str


SHAPES = {
    "llama-3.1-8b": Shape(32, 4096, 14336, 32, 8, 0, 131072, *LLAMA_3),
    "mixtral-8x7b": Shape(32, 4096, 14336, 32, 8, 8, 32768, *LLAMA_2),
}


def shrunk(shape):
    return shape._replace(layers=2, width=256, hidden=512, heads=4, key_heads=2)


def write(shape, models, target):
    """`models` is llama.cpp's folder of that name."""
    out = gguf.GGUFWriter(target, "llama")
    tokens = _add_tokenizer(out, shape, models)
    _add_sizes(out, shape)
    draw = np.random.default_rng(0)
    plain, quantized = _tensors(shape, tokens, draw)
    for name, values in plain.items():
        out.add_tensor_info(f"{name}.weight", values.shape, values.dtype, values.nbytes)
    for name, size in quantized.items():
        stored = (*size[:-1], size[-1] // 32 * 34)
        kind = gguf.GGMLQuantizationType.Q8_0
        out.add_tensor_info(f"{name}.weight", stored, np.dtype("u1"), math.prod(stored), kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_ti_data_to_file()
    for values in plain.values():
        out.write_tensor_data(values)
    most = max(math.prod(size) // 32 for size in quantized.values())
    pool = draw.integers(-127, 128, (most + len(quantized), 34), np.int8)
    for n, (name, size) in enumerate(quantized.items()):
        blocks = pool[n : n + math.prod(size) // 32]
        spread = {"token_embd": size[-1] ** 0.5, "output": LOGIT_SPREAD}.get(name, 1)
        blocks.view("f2")[:, 0] = spread / size[-1] ** 0.5 / INT8_SPREAD
        out.write_tensor_data(blocks.view("u1"))
    out.close()
    return target


def _add_tokenizer(out, shape, models):
    fields = gguf.GGUFReader(models / f"ggml-vocab-{shape.vocabulary}.gguf").fields
    for name, field in fields.items():
        if name.startswith("tokenizer.ggml."):
            out.add_key_value(name, field.contents(), *field.types)
    if shape.template:
        out.add_chat_template((models / "templates" / shape.template).read_text("utf-8"))
    else:
        out.add_chat_template(read_toml("chat_templates.toml")["inst"])
    return len(fields["tokenizer.ggml.tokens"].data)


def _add_sizes(out, shape):
    out.add_name("Random weights")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_context_length(shape.context)
    out.add_block_count(shape.layers)
    out.add_embedding_length(shape.width)
    out.add_feed_forward_length(shape.hidden)
    out.add_head_count(shape.heads)
    out.add_head_count_kv(shape.key_heads)
    out.add_layer_norm_rms_eps(1e-5)
    out.add_rope_freq_base(5e5)
    out.add_rope_dimension_count(shape.width // shape.heads)
    if shape.experts:
        out.add_expert_count(shape.experts)
        out.add_expert_used_count(2)


def _tensors(shape, tokens, draw):
    """The values of those kept in full precision, and the sizes of the quantized ones."""
    width, hidden = shape.width, shape.hidden
    keys = width // shape.heads * shape.key_heads
    each, suffix = ((shape.experts,), "_exps") if shape.experts else ((), "")
    parts = {
        "attn_q": (width, width),
        "attn_k": (keys, width),
        "attn_v": (keys, width),
        "attn_output": (width, width),
        f"ffn_gate{suffix}": (*each, hidden, width),
        f"ffn_up{suffix}": (*each, hidden, width),
        f"ffn_down{suffix}": (*each, width, hidden),
    }
    plain = {"output_norm": np.ones(width, "f4")}
    quantized = {"token_embd": (tokens, width), "output": (tokens, width)}
    for n in range(shape.layers):
        plain |= {f"blk.{n}.{part}_norm": np.ones(width, "f4") for part in ("attn", "ffn")}
        if shape.experts:
            router = draw.standard_normal((shape.experts, width), "f4")
            plain[f"blk.{n}.ffn_gate_inp"] = router / width**0.5
        quantized |= {f"blk.{n}.{part}": size for part, size in parts.items()}
    return plain, quantized
