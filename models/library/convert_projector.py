"""Convert SmolVLM's picture encoder to a projector file for llama.cpp."""

from pathlib import Path
from typing import Any

import gguf
import numpy as np

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.library.catalogue import PICTURE_SETTINGS
from puzzlebox.models.library.convert import as_float32, read_settings, read_tensors, writing


def convert_projector(source: Path, target: Path, name: str, on_progress: OnProgress) -> None:
    """Always at 16 bits: at 8 it is less exact, and no faster."""
    config = read_settings(source / "config.json")
    vision = config["vision_config"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    tensors = read_tensors(source, of_pictures=True)
    with writing(target, "clip", name, "F16") as writer:
        _describe(writer, config, vision, read_settings(source / PICTURE_SETTINGS))
        for done, (source_name, tensor) in enumerate(tensors):
            on_progress(Progress("Converting the projector", done, len(tensors)))
            own_name = names.get_name(source_name, try_suffixes=(".weight", ".bias"))
            if own_name is None:
                raise PuzzleboxError(f"Puzzlebox cannot convert the weights called {source_name}.")
            values = as_float32(tensor)
            stays_exact = values.ndim == 1 or ".embeddings." in source_name
            writer.add_tensor(own_name, values if stays_exact else values.astype(np.float16))


def _describe(
    writer: gguf.GGUFWriter, config: dict[str, Any], vision: dict[str, Any], pixels: dict[str, Any]
) -> None:
    writer.add_type(gguf.GGUFType.MMPROJ)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_preproc_image_size(vision["image_size"])  # only the overview is ever used
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_mean(pixels["image_mean"])
    writer.add_vision_image_std(pixels["image_std"])
