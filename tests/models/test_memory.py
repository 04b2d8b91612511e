"""The estimate of memory, for layouts that no stand-in has."""

from puzzlebox.models.library.header import Header
from puzzlebox.models.local.layers import cache_bytes_per_token
from puzzlebox.models.local.placement import Device, estimate, room_for
from puzzlebox.models.local.spec import LocalSpec

GB = 10**9
MAC = [
    Device("MTL0", "Apple M3", True, 12 * GB, 12 * GB, uses_main_memory=True),
    Device("CPU", "Apple M3", False, 14 * GB, 16 * GB),
]


def header(tensors=None, **values):
    usual = {"block_count": 4, "embedding_length": 64, "attention.head_count": 2}
    metadata = {f"gemma4.{key}": value for key, value in (usual | values).items()}
    metadata |= {"general.architecture": "gemma4", "tokenizer.ggml.tokens": range(100)}
    return Header((), metadata, tensors or {}, 0)


def test_gemma_4s_sliding_layers_are_narrower_and_its_last_layers_keep_nothing():
    settings = {
        "attention.sliding_window_pattern": [True, False, True, False],
        "attention.shared_kv_layers": 2,
        "attention.key_length": 512,
        "attention.value_length": 512,
        "attention.key_length_swa": 256,
        "attention.value_length_swa": 256,
    }
    sizes = [cache_bytes_per_token(header(**settings), layer) for layer in range(4)]
    assert sizes == [2048, 4096, 0, 0]


def test_a_macs_memory_is_counted_once():
    assert room_for(20 * GB, MAC) == "Too large"
    large = header({f"blk.{n}.ffn_up.weight": 5 * GB for n in range(4)})
    card, processor = estimate(large, LocalSpec(gpu_layers=3), MAC)
    assert (card.fits, processor.fits) == (True, False)
