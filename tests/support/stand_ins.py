"""Tiny GGUF files with random weights, and real architectures, tokenizers and chat templates.

The tokenizers and templates are llama.cpp's. Where it has no tokenizer for a family, a relative's
is used with the family's special tokens added (`extra`). `script` makes a model that says those
tokens in order, whatever it is asked.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import gguf
import numpy as np

from puzzlebox.models.library import header

WIDTH, HEADS, KV_HEADS, HEAD, HIDDEN, LAYERS, EXPERTS, WINDOW = 64, 2, 1, 32, 64, 4, 4, 32
CONTROL, USER = 3, 4


@dataclass(frozen=True)
class Family:
    architecture: str
    vocabulary: str
    template: str
    eos: str
    extra: tuple[tuple[str, int], ...] = ()
    script: tuple[str, ...] = ()  # the prompt's last token, then the reply's; none may repeat
    stops_after: int = 0  # tokens on average, if at all, so that its replies differ in length


THINK = (("<think>", USER), ("</think>", USER))
HARMONY = tuple(
    (f"<|{n}|>", CONTROL) for n in ("start", "end", "message", "channel", "return", "call")
)
MISTRAL = tuple(
    (f"[{s}{n}]", CONTROL) for n in ("INST", "SYSTEM_PROMPT", "THINK") for s in ("", "/")
)
MUSING = ("Okay", ",", "Ġthe", "Ġanswer", "Ġis", "Ġant", ".")
WHALE = ("wh", "ale")
ANALYSIS = "<|channel|>analysis<|message|>"
PHI = "microsoft-Phi-3.5-mini-instruct"
FAMILIES = {
    "llama3": Family("llama", "llama-bpe", "meta-llama-Llama-3.1-8B-Instruct", "<|eot_id|>"),
    "qwen3": Family("qwen3", "qwen2", "Qwen-Qwen3-0.6B", "<|im_end|>", THINK),
    "qwen35": Family("qwen35", "qwen35", "Qwen3.5-4B", "<|im_end|>", THINK),
    "qwen3vl": Family("qwen3vl", "qwen35", "Qwen3.5-4B", "<|im_end|>", THINK),
    "lfm2": Family("lfm2", "qwen2", "LFM2.5-Instruct", "<|im_end|>"),
    "gemma3": Family("gemma3", "gemma-4", "google-gemma-4-31B-it", "<turn|>"),
    "phi3": Family("phi3", "phi-3", PHI, "<|endoftext|>"),
    "gpt-oss": Family("gpt-oss", "llama-bpe", "openai-gpt-oss-120b", "<|return|>", HARMONY),
    "nemo": Family("llama", "llama-spm", "mistralai-Mistral-Nemo-Instruct-2407", "</s>", MISTRAL),
    # With a small vocabulary, to be quick.
    "llama-stopping": Family("llama", "phi-3", PHI, "<|endoftext|>", stops_after=25),
    "qwen35-stopping": Family("qwen35", "phi-3", PHI, "<|endoftext|>", stops_after=25),
    "llama-rambling": Family("llama", "phi-3", PHI, "<|endoftext|>", stops_after=50),
    # Each thinks of the ant, and answers with the whale.
    "qwen3-thinker": Family(
        "qwen3", "qwen2", "Qwen-Qwen3-0.6B", "<|im_end|>", THINK,
        ("Ċ", "<think>", *MUSING, "</think>", "ĊĊ", *WHALE, "<|im_end|>"),
    ),
    "qwen35-thinker": Family(
        "qwen35", "qwen2", "Qwen3.5-4B", "<|im_end|>", THINK,
        ("Ċ", *MUSING, "</think>", "ĊĊ", *WHALE, "<|im_end|>"),
    ),
    # A script cannot use <|message|> twice, so the first channel's header is one token.
    "gpt-oss-thinker": Family(
        "gpt-oss", "qwen2", "openai-gpt-oss-120b", "<|return|>", (*HARMONY, (ANALYSIS, USER)),
        ("assistant", ANALYSIS, *MUSING, "<|channel|>", "final", "<|message|>", *WHALE, "<|return|>"),
    ),
    "mistral-thinker": Family(
        "llama", "qwen2", "mistralai-Ministral-3-14B-Reasoning-2512", "<|im_end|>", MISTRAL,
        ("[/INST]", "[THINK]", *MUSING, "[/THINK]", *WHALE, "<|im_end|>"),
    ),
}  # fmt: skip


@cache
def tokenizer(models: Path, name: str) -> dict:
    """With Puzzlebox's own parser, which is many times faster than the gguf package's."""
    with patch.object(header, "LONGEST_KEPT_ARRAY", header.MOST_ENTRIES):
        fields = header._read_part(models / f"ggml-vocab-{name}.gguf").metadata
    return {k.removeprefix("tokenizer.ggml."): v for k, v in fields.items() if ".ggml." in k}


def add_tokenizer(w: gguf.GGUFWriter, family: Family, models: Path) -> list[str]:
    t = tokenizer(models, family.vocabulary)
    tokens = t["tokens"] + [text for text, _ in family.extra]
    w.add_tokenizer_model(t["model"])
    w.add_token_list(tokens)
    w.add_token_types(t["token_type"] + [kind for _, kind in family.extra])
    w.add_eos_token_id(tokens.index(family.eos))
    if "scores" in t:
        w.add_token_scores(t["scores"] + [0.0] * len(family.extra))
    for key, add in {
        "pre": w.add_tokenizer_pre,
        "merges": w.add_token_merges,
        "bos_token_id": w.add_bos_token_id,
        "add_bos_token": w.add_add_bos_token,
        "add_space_prefix": w.add_add_space_prefix,
    }.items():
        if key in t:
            add(t[key])
    w.add_chat_template((models / "templates" / f"{family.template}.jinja").read_text("utf-8"))
    return tokens


def add_sizes(w: gguf.GGUFWriter, kind: str) -> None:
    w.add_context_length(32768)
    w.add_block_count(LAYERS)
    w.add_embedding_length(WIDTH)
    w.add_feed_forward_length(HIDDEN)
    w.add_head_count(HEADS)
    w.add_head_count_kv([0, KV_HEADS] * (LAYERS // 2) if kind == "lfm2" else KV_HEADS)
    w.add_key_length(HEAD)
    w.add_value_length(HEAD)
    w.add_rope_dimension_count(HEAD)
    w.add_layer_norm_rms_eps(1e-6)
    if kind in ("gemma3", "gpt-oss"):
        w.add_sliding_window(WINDOW)
    if kind == "gpt-oss":
        w.add_expert_count(EXPERTS)
        w.add_expert_used_count(2)
        w.add_expert_feed_forward_length(HIDDEN)
    if kind == "lfm2":
        w.add_shortconv_l_cache(3)
    if kind in ("qwen35", "qwen3vl"):
        w.add_rope_dimension_sections([6, 5, 5, 0])
    if kind == "qwen35":
        w.add_ssm_conv_kernel(4)
        w.add_ssm_inner_size(HEADS * HEAD)
        w.add_ssm_state_size(HEAD)
        w.add_ssm_time_step_rank(HEADS)
        w.add_ssm_group_count(1)


def layer_shapes(kind: str, n: int) -> dict[str, tuple[int, ...]]:
    """In numpy's order. A name with no ending of its own is a `.weight`."""
    q, kv, vector = HEADS * HEAD, KV_HEADS * HEAD, (WIDTH,)
    shapes = {"attn_norm": vector}
    shapes["post_attention_norm" if kind in ("qwen35", "gpt-oss") else "ffn_norm"] = vector
    if kind == "gemma3":
        shapes |= {"post_attention_norm": vector, "post_ffw_norm": vector}
    if kind == "lfm2" and n % 2 == 0:
        shapes |= {"shortconv.conv": (WIDTH, 3), "shortconv.in_proj": (3 * WIDTH, WIDTH)}
        shapes |= {"shortconv.out_proj": (WIDTH, WIDTH)}
    elif kind == "qwen35" and (n + 1) % 4:
        mixed = 2 * HEAD + q
        shapes |= {"attn_qkv": (mixed, WIDTH), "attn_gate": (q, WIDTH), "ssm_conv1d": (mixed, 4)}
        shapes |= {"ssm_dt.bias": (HEADS,), "ssm_a": (HEADS,), "ssm_norm": (HEAD,)}
        shapes |= {"ssm_beta": (HEADS, WIDTH), "ssm_alpha": (HEADS, WIDTH), "ssm_out": (WIDTH, q)}
    else:
        shapes |= {"attn_q": (q * (1 + (kind == "qwen35")), WIDTH), "attn_output": (WIDTH, q)}
        shapes |= {"attn_k": (kv, WIDTH), "attn_v": (kv, WIDTH)}
        if kind not in ("llama", "phi3", "gpt-oss"):
            shapes |= {"attn_q_norm": (HEAD,), "attn_k_norm": (HEAD,)}
    if kind == "gpt-oss":
        shapes["ffn_gate_inp"] = (EXPERTS, WIDTH)
        shapes |= {f"ffn_{p}_exps": (EXPERTS, HIDDEN, WIDTH) for p in ("gate", "up")}
        shapes["ffn_down_exps"] = (EXPERTS, WIDTH, HIDDEN)
    elif kind == "phi3":
        shapes |= {"ffn_up": (2 * HIDDEN, WIDTH), "ffn_down": (WIDTH, HIDDEN)}
    else:
        shapes |= {f"ffn_{p}": (HIDDEN, WIDTH) for p in ("gate", "up")}
        shapes["ffn_down"] = (WIDTH, HIDDEN)
    if kind == "gpt-oss":
        shapes |= {"attn_sinks": (HEADS,), "attn_output.bias": vector}
        shapes |= {"ffn_gate_inp.bias": (EXPERTS,), "ffn_down_exps.bias": (EXPERTS, WIDTH)}
        shapes |= {f"ffn_{p}_exps.bias": (EXPERTS, HIDDEN) for p in ("gate", "up")}
    return shapes


def make(family: Family, models: Path, path: Path) -> Path:
    kind, draw = family.architecture, np.random.default_rng(0)
    w = gguf.GGUFWriter(path, kind)
    w.add_name(path.stem)
    w.add_file_type(gguf.LlamaFileType.ALL_F32)
    add_sizes(w, kind)
    tokens = add_tokenizer(w, family, models)

    def noise(shape: tuple[int, ...], scale: float) -> np.ndarray:
        return draw.standard_normal(shape, np.float32) * np.float32(scale)

    inputs, outputs = noise((len(tokens), WIDTH), 1), noise((len(tokens), WIDTH), 0.2)
    for n, (before, after) in enumerate(zip(family.script, family.script[1:], strict=False)):
        inputs[tokens.index(before)] = np.eye(WIDTH)[n] * 30  # the layers can barely turn it
        outputs[tokens.index(after), n] = 4
    if family.stops_after:  # one token in so many is followed by the end
        inputs[:, 0] = 0
        inputs[5 :: family.stops_after, 0] = 30
        outputs[tokens.index(family.eos)] = np.eye(WIDTH)[0] * 2
    w.add_tensor("token_embd.weight", inputs)
    w.add_tensor("output.weight", outputs)
    final = "token_embd_norm" if kind == "lfm2" else "output_norm"
    w.add_tensor(f"{final}.weight", np.ones(WIDTH, np.float32))
    for n in range(LAYERS):
        for name, shape in layer_shapes(kind, n).items():
            values = np.ones(shape, np.float32) if "norm" in name else noise(shape, 0.1)
            ending = "" if name.endswith((".bias", "ssm_a")) else ".weight"
            w.add_tensor(f"blk.{n}.{name}{ending}", -abs(values) if name == "ssm_a" else values)
    w.write_header_to_file()
    w.write_kv_data_to_file()
    w.write_tensors_to_file()
    w.close()
    return path


def make_projector(kind: str, path: Path) -> Path:
    """For these models. A picture from "qwen2vl_merger" takes fewer positions than cells, and one
    from "gemma3" is read all at once, with each cell seeing the later ones."""
    draw, w = np.random.default_rng(0), gguf.GGUFWriter(path, "clip")
    side, patch = 128, 16 if kind == "gemma3" else 64
    w.add_clip_has_vision_encoder(True)
    w.add_clip_projector_type(kind)
    w.add_vision_image_size(side)
    w.add_vision_patch_size(patch)
    w.add_vision_embedding_length(WIDTH)
    w.add_vision_feed_forward_length(2 * WIDTH)
    w.add_vision_block_count(1)
    w.add_vision_head_count(HEADS)
    w.add_vision_attention_layernorm_eps(1e-6)
    w.add_vision_projection_dim(WIDTH)
    w.add_vision_image_mean([0.5] * 3)
    w.add_vision_image_std([0.5] * 3)
    shapes = {"v.patch_embd.weight": (WIDTH, 3, patch, patch)}
    layers = {f"v.blk.0.attn_{part}": (WIDTH, WIDTH) for part in ("q", "k", "v", "out")}
    layers |= {"v.blk.0.ffn_up": (2 * WIDTH, WIDTH), "v.blk.0.ffn_down": (WIDTH, 2 * WIDTH)}
    layers |= dict.fromkeys(("v.blk.0.ln1", "v.blk.0.ln2", "v.post_ln"), (WIDTH,))
    if kind == "gemma3":
        w.add_vision_projector_scale_factor(2)
        shapes["v.position_embd.weight"] = ((side // patch) ** 2, WIDTH)
        shapes["mm.input_projection.weight"] = (WIDTH, WIDTH)
        shapes["mm.soft_emb_norm.weight"] = (WIDTH,)
    else:
        shapes["v.patch_embd.weight.1"] = shapes["v.patch_embd.weight"]
        layers |= {"mm.0": (4 * WIDTH, 4 * WIDTH), "mm.2": (WIDTH, 4 * WIDTH)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    for name, shape in shapes.items():
        is_a_norm = len(shape) == 1 and name.endswith("weight")
        w.add_tensor(name, draw.standard_normal(shape, np.float32) * 0.1 + np.float32(is_a_norm))
    w.write_header_to_file()
    w.write_kv_data_to_file()
    w.write_tensors_to_file()
    w.close()
    return path
