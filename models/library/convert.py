"""Convert SmolLM2 and SmolVLM weights from safetensors to GGUF, without torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.library.catalogue import SOURCE_FILES

FILE_TYPES = {"Q8_0": gguf.LlamaFileType.MOSTLY_Q8_0, "F16": gguf.LlamaFileType.MOSTLY_F16}
OF_PICTURES = ("model.vision_model.", "model.connector.")


def convert(
    source: Path,
    target: Path,
    name: str,
    quantization: str = "Q8_0",
    on_progress: OnProgress = ignore_progress,
) -> None:
    """Of a model that can see, this is the part that reads and writes text."""
    config, tokenizer, chat = (read_settings(source / file) for file in SOURCE_FILES[:3])
    if config.get("model_type") == "idefics3":
        # Its text settings name an end of turn that its chat template does not use.
        end = next(t["id"] for t in tokenizer["added_tokens"] if t["content"] == chat["eos_token"])
        config = config["text_config"] | {"eos_token_id": end}
    if obstacle := _obstacle(config, tokenizer):
        raise PuzzleboxError(
            f"Puzzlebox cannot convert {name}: {obstacle}. It converts SmolLM2 and SmolVLM models "
            "only. Look for a repository whose name ends in GGUF."
        )
    with writing(target, "llama", name, quantization) as writer:
        _describe_network(writer, config)
        _describe_tokenizer(writer, config, tokenizer, chat)
        _add_tensors(writer, source, config, gguf.GGMLQuantizationType[quantization], on_progress)


def read_settings(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text(encoding="utf-8")))


@contextmanager
def writing(
    target: Path, architecture: str, name: str, quantization: str
) -> Iterator[gguf.GGUFWriter]:
    """Write `target` whole or not at all."""
    partial = target.with_suffix(".converting")
    writer = gguf.GGUFWriter(partial, architecture)
    try:
        writer.add_name(name)
        writer.add_file_type(FILE_TYPES[quantization])
        yield writer
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(target)
    finally:
        writer.close()
        partial.unlink(missing_ok=True)


def read_tensors(source: Path, of_pictures: bool) -> list[tuple[str, dict[str, Any]]]:
    """Sorted, so that the same source always gives a file with the same SHA-256."""
    stored = (source / "model.safetensors").read_bytes()
    tensors = sorted(safetensors.deserialize(stored))  # type: ignore[no-untyped-call]
    return [one for one in tensors if one[0].startswith(OF_PICTURES) == of_pictures]


def _obstacle(config: dict[str, Any], tokenizer: dict[str, Any]) -> str:
    if config.get("model_type") != "llama":
        return f"its architecture is {config.get('model_type', 'not stated')}, not llama"
    if config.get("rope_scaling") or config.get("attention_bias") or config.get("mlp_bias"):
        return "it uses scaled positions or biases"
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if [step.get("type") for step in steps] != ["Digits", "ByteLevel"]:
        return "its tokenizer is of another kind"
    return ""


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], chat: dict[str, Any]
) -> None:
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    vocabulary = vocabulary | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if chat.get("chat_template"):
        writer.add_chat_template(chat["chat_template"])


def _add_tensors(
    writer: gguf.GGUFWriter,
    source: Path,
    config: dict[str, Any],
    kind: gguf.GGMLQuantizationType,
    on_progress: OnProgress,
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    tensors = read_tensors(source, of_pictures=False)
    for done, (source_name, tensor) in enumerate(tensors):
        on_progress(Progress(f"Converting to {kind.name}", done, len(tensors)))
        name = names.get_name(source_name.replace("text_model.", ""), try_suffixes=(".weight",))
        if name is None:
            raise PuzzleboxError(f"Puzzlebox cannot convert the weights called {source_name}.")
        values = as_float32(tensor)
        if count := heads.get(source_name.split(".")[-2]):
            # transformers keeps each head's rotary pairs in two halves; llama.cpp interleaves them.
            halves = values.reshape(count, 2, -1, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        if values.ndim == 1:
            writer.add_tensor(name, values)
        else:
            writer.add_tensor(name, gguf.quants.quantize(values, kind), raw_dtype=kind)


def as_float32(tensor: dict[str, Any]) -> NDArray[np.float32]:
    if tensor["dtype"] == "BF16":  # the top half of a float32
        values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
    elif tensor["dtype"] in ("F16", "F32"):
        values = np.frombuffer(tensor["data"], "<f2" if tensor["dtype"] == "F16" else "<f4")
    else:
        raise PuzzleboxError(f"Puzzlebox cannot convert weights stored as {tensor['dtype']}.")
    return values.astype(np.float32).reshape(tensor["shape"])
