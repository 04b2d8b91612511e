"""Pulling weights from a hub on loopback."""

import hashlib
import json
import shutil
from types import SimpleNamespace

import gguf
import pytest
from support.mock_hub import COMMIT
from support.processes import cli, exported, free_port

from puzzlebox.models.base import keys
from puzzlebox.models.base.errors import CancelledError, PuzzleboxError
from puzzlebox.models.library import catalogue, downloads
from puzzlebox.models.library import hub as client
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local.source import is_ready, locate, obtain, provenance
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.registry import open_model

REPOSITORY = "lab/Tiny-GGUF"
DATA = bytes(range(256)) * 4000


@pytest.fixture
def offer(hub):
    hub.repositories[REPOSITORY] = {"tiny.Q8_0.gguf": DATA}
    return catalogue.find_offer(REPOSITORY)


def test_a_real_model_is_cut_at_60_percent_resumed_and_run(hub, weights, tmp_path):
    data = next(weights("starter").glob("*.gguf")).read_bytes()
    hub.repositories[REPOSITORY], cut = {"tiny.Q8_0.gguf": data}, int(len(data) * 0.6)
    hub.serve_up_to = cut
    assert "cannot be reached" in cli("models", "pull", REPOSITORY, ok=False).stderr
    [_, listed] = json.loads(cli("models", "list", "--json").stdout)
    assert (listed["state"], listed["path"]) == ("incomplete", None)
    with pytest.raises(PuzzleboxError, match="is incomplete"):
        open_model(LocalSpec(weights=listed["name"]))

    hub.serve_up_to, hub.downloads = None, []
    cli("models", "pull", listed["name"])
    assert hub.downloads == [(COMMIT, "tiny.Q8_0.gguf", cut)]
    cli("run", tmp_path / "s.puzzlebox", "--template", "three-term", "--subject", listed["name"])
    assert [row["status"] for row in exported(tmp_path / "s.puzzlebox")] == ["answered"] * 4
    spec = LocalSpec(weights=listed["name"])
    source = provenance(spec, read_header(locate(spec)))
    assert (source["revision"], source["sha256"]) == (COMMIT, [hashlib.sha256(data).hexdigest()])


def test_a_real_model_in_two_shards_runs_only_when_both_are_there(hub, weights, tmp_path):
    reader = gguf.GGUFReader(next(weights("starter").glob("*.gguf")))
    writer = gguf.GGUFWriter(tmp_path / "tiny-Q8_0.gguf", "llama", split_max_tensors=150)
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            writer.add_key_value(name, field.contents(), field.types[0], *field.types[1:])
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    hub.repositories[REPOSITORY] = {
        f"Q8_0/{p.name}": p.read_bytes() for p in tmp_path.glob("*.gguf")
    }
    pulled = downloads.pull(catalogue.find_offer(REPOSITORY))
    spec = LocalSpec(weights=pulled.offer.name)
    pulled.files[1].unlink()
    assert not is_ready(spec)
    hub.downloads.clear()
    obtain(spec)
    assert [path for _, path, _ in hub.downloads] == ["Q8_0/tiny-Q8_0-00002-of-00002.gguf"]
    cli("run", tmp_path / "s.puzzlebox", "--template", "three-term", "--subject", pulled.offer.name)


def test_offers_group_shards_and_hide_what_is_no_model(hub):
    names = [
        "m-Q4_K_M.gguf",
        "m.IQ3_XXS.gguf",
        "mmproj-f16.gguf",
        "README.md",
        "m-f16-00001-of-00002.gguf",
    ]
    names += [f"Q8_0/m-Q8_0-0000{n}-of-00002.gguf" for n in (2, 1)]
    hub.repositories[REPOSITORY] = dict.fromkeys(names, b"12345")
    found = {o.quantization: (len(o.files), o.size) for o in catalogue.offers(REPOSITORY)}
    assert found == {"Q4_K_M": (1, 10), "IQ3_XXS": (1, 10), "Q8_0": (2, 15)}  # with the projector
    assert client.search("tiny") == [(REPOSITORY, 1234)]


@pytest.mark.parametrize(
    "pasted",
    [
        " lab/Tiny-GGUF\n",
        "https://huggingface.co/lab/Tiny-GGUF",
        "hf.co/lab/Tiny-GGUF:Q4_K_M",
        "huggingface.co/lab/Tiny-GGUF/blob/main/a.gguf?download=true",
    ],
)
def test_a_pasted_address_names_its_repository(pasted):
    assert client.repository_name(pasted) == REPOSITORY


def test_corrupt_bytes_of_the_right_size_are_caught(hub, offer):
    hub.corrupt = True
    with pytest.raises(PuzzleboxError, match="checksum"):
        downloads.pull(offer)
    assert not downloads.find(offer.name).complete
    hub.corrupt = False
    assert downloads.pull(offer).files[0].read_bytes() == DATA


def test_pausing_keeps_what_has_arrived(hub, offer):
    said = []

    def pause_half_way(progress):
        said.append(progress.text)
        if progress.done > len(DATA) / 2:
            raise CancelledError

    hub.trickle = True
    with pytest.raises(CancelledError):
        downloads.pull(offer, pause_half_way)
    assert "MB/s" in said[-1]
    assert "left" in said[-1]
    assert downloads.pull(offer).files[0].read_bytes() == DATA
    assert hub.downloads[-1][2] > len(DATA) / 2
    downloads.delete(downloads.find(offer.name))
    assert downloads.installed() == []


def test_a_full_disk_is_refused_before_any_download(hub, offer, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(PuzzleboxError, match="the disk has only"):
        downloads.pull(offer)
    assert hub.downloads == []


def test_a_gated_repository_asks_for_a_token(hub, offer):
    hub.token = "hf_secret"
    with pytest.raises(client.TokenNeededError):
        downloads.pull(offer)
    keys.save(keys.hub_address(), " hf_secret\n")
    assert downloads.pull(offer).complete


def test_unknown_and_unconvertible_repositories_are_explained(hub):
    hub.repositories["lab/Big"] = {"model.safetensors": b"1", "config.json": b"{}"}
    with pytest.raises(PuzzleboxError, match="converts only the small models"):
        catalogue.offers("lab/Big")
    with pytest.raises(PuzzleboxError, match="no public model called lab/None"):
        catalogue.offers("lab/None")


def test_with_no_network_the_run_waits_to_be_resumed(hub, tmp_path, request):
    hub.offline, path = True, tmp_path / "s.puzzlebox"
    assert "cannot be reached" in cli("run", path, "--template", "three-term", ok=False).stderr
    request.getfixturevalue("starter")
    cli("resume", path)
    assert len(exported(path)) == 4


def test_the_catalogue_has_the_papers_models_at_8_bits():
    papers = [e for e in catalogue.entries().values() if "ARC paper" in e.group]
    assert [entry.quantization for entry in papers] == ["Q8_0"] * 4
    assert all(client.repository_name(e.repository) for e in catalogue.entries().values())


def test_a_draft_or_projector_is_never_taken_for_the_model(hub):
    companions = [
        "mtp-t-Q8_0",
        "dflash-t-Q8_0",
        "eagle3-t-Q8_0",
        "dspark-t-Q8_0",
        "mmproj-Q8_0",
        "MTP/t-Q8_0",
    ]
    files = {f"{name}.gguf": DATA[:10] for name in [*companions, "t-helper-Q8_0"]}
    hub.repositories[REPOSITORY] = {**files, "t-Q8_0.gguf": DATA}
    assert len(catalogue.offers(REPOSITORY)) == 2
    assert catalogue.find_offer(REPOSITORY).files[0].path == "t-Q8_0.gguf"


def test_a_busy_hub_is_tried_again(hub, offer):
    hub.faults = [429, 503, 500]
    assert downloads.pull(offer).files[0].read_bytes() == DATA


def test_an_expired_token_is_named(hub, offer, monkeypatch):
    hub.expired = "hf_expired"
    monkeypatch.setenv("HF_TOKEN", hub.expired)
    with pytest.raises(client.TokenNeededError, match="may have expired"):
        catalogue.offers(REPOSITORY)


def test_a_socks_proxy_that_is_down_gives_a_plain_message(hub, monkeypatch):
    for name in ("NO_PROXY", "no_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{free_port()}")
    assert "cannot be reached" in cli("models", "pull", REPOSITORY, ok=False).stderr
