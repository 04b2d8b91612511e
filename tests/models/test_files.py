"""GGUF headers and conversion."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library.convert import convert
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.registry import open_model


def test_header_facts(starter):
    header = read_header(starter)
    assert (header.architecture, header.layers, header.quantization) == ("llama", 30, "Q8_0")
    assert header.parameters == 134_515_008
    assert 0.98 < header.size / starter.stat().st_size < 1


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda data: b"", "not a GGUF"),
        (lambda data: b"<html>Not found</html>", "not a GGUF"),
        (lambda data: data[:1000], "damaged"),
        (lambda data: data[:-100], "not copied to its end"),
        (lambda data: data[:8] + b"\xff" * 64, "damaged"),
        (lambda data: data[:8] + bytes(16), "not a language model"),
        (
            lambda data: data.replace(b"blk.3.ffn_up", b"blk.3.ffn_xx", 1),
            "cannot load.*blk.3.ffn_up",
        ),
    ],
)
def test_a_broken_file_is_named(starter, tmp_path, damage, said):
    (tmp_path / "broken.gguf").write_bytes(damage(starter.read_bytes()))
    with pytest.raises(PuzzleboxError, match=said) as caught:
        open_model(LocalSpec(file=str(tmp_path / "broken.gguf")))
    assert "broken.gguf" in str(caught.value)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(max_size=200))
def test_no_bytes_make_the_header_reader_crash(tmp_path, noise):
    (tmp_path / "x.gguf").write_bytes(b"GGUF\3\0\0\0" + (1).to_bytes(8, "little") * 2 + noise)
    with pytest.raises(PuzzleboxError):
        read_header(tmp_path / "x.gguf")


def test_a_missing_shard_is_named(starter, tmp_path):
    (tmp_path / "m-00001-of-00002.gguf").symlink_to(starter)
    with pytest.raises(PuzzleboxError, match=r"m-00002-of-00002\.gguf is missing"):
        read_header(tmp_path / "m-00001-of-00002.gguf")


@pytest.mark.parametrize(
    ("config", "said"),
    [({"model_type": "gpt2"}, "architecture is gpt2"), ({"model_type": "llama"}, "tokenizer")],
)
def test_the_converter_says_what_it_cannot_convert(tmp_path, config, said):
    for name in ("config", "tokenizer", "tokenizer_config"):
        (tmp_path / f"{name}.json").write_text(json.dumps(config))
    with pytest.raises(PuzzleboxError, match=said):
        convert(tmp_path, tmp_path / "out.gguf", "Other")
    assert not list(tmp_path.glob("out*"))
