"""Every client is pointed at loopback, and every test gets a data folder of its own.

The one exception is the `weights` fixture, which downloads the two SmolLM2 models once.
"""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock
from hypothesis import settings
from support.mock_hub import MockHub

REAL_ENVIRONMENT = dict(os.environ)
HUB = MockHub()
for name in [name for name in os.environ if name.startswith(("OPENAI_", "PUZZLEBOX_", "HF_TOKEN"))]:
    del os.environ[name]
os.environ.update(
    HF_ENDPOINT=HUB.url,
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_TOKEN_PATH=os.devnull,
    NO_PROXY="127.0.0.1",
    PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
)
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    # A core each: llama.cpp's threads spin while they wait, which is ruinous on a shared core.
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[int(worker.removeprefix("gw")) % len(cores)]})
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PUZZLEBOX_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PUZZLEBOX_SESSION_KEYS", "{}")
    yield tmp_path / "home"
    assert not [thread for thread in threading.enumerate() if thread.name == "recorder"]


@pytest.fixture
def hub():
    HUB.reset()
    return HUB


@pytest.fixture(scope="session")
def weights():
    """weights(name) is the folder of a real model, pulled and converted by the command line."""
    cache = Path(platformdirs.user_cache_dir("puzzlebox")) / "test-models"
    source = Path(__file__).parent.parent / "models" / "local" / "convert.py"

    cache.mkdir(parents=True, exist_ok=True)

    @FileLock(cache / "tests.lock")
    def get(name, quantization="Q8_0"):
        folder = cache / "weights" / (name if quantization == "Q8_0" else f"{name}-f16")
        for file in folder.glob("*.gguf"):
            if (folder / "converter.txt").exists() and (
                folder / "converter.txt"
            ).read_bytes() == source.read_bytes():
                return folder
            file.unlink()  # it was made by another version of the converter
        program = Path(sys.executable).with_name("puzzlebox-cli")
        command = [program, "models", "pull", name, "--quantization", quantization]
        env = {**REAL_ENVIRONMENT, "PUZZLEBOX_HOME": str(cache)}
        pulled = subprocess.run(command, env=env, capture_output=True, text=True)
        if name != "starter" and re.search(
            "has no public model|refused the request", pulled.stderr
        ):
            pytest.skip(f"the hub that this computer reaches does not serve {name}")
        assert pulled.returncode == 0, pulled.stderr
        (folder / "converter.txt").write_bytes(source.read_bytes())
        return folder

    return get


@pytest.fixture
def starter(weights, home):
    """The starter's GGUF file, installed in this test's library."""
    (home / "weights").mkdir(parents=True, exist_ok=True)
    (home / "weights" / "starter").symlink_to(weights("starter"))
    return next((home / "weights" / "starter").glob("*.gguf"))


@pytest.fixture(scope="session")
def f16(weights):
    return next(weights("starter", "F16").glob("*.gguf"))


@pytest.fixture
def project(tmp_path):
    from puzzlebox.core.study import new_study

    with new_study(tmp_path / "study.puzzlebox") as opened:
        yield opened


@pytest.fixture
def editor(project):
    from puzzlebox.core.project.editing import Editor

    return Editor(project)


@pytest.fixture(scope="session")
def reference_data():
    """Other people's files, which are not ours to distribute."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other labs' data files are not beside this checkout")
    return folder


@pytest.fixture
def server():
    from support.mock_openai import MockOpenAI

    with MockOpenAI() as running:
        yield running


@pytest.fixture
def two_cards(monkeypatch):
    """Two real llama.cpp RPC devices on loopback, which llama.cpp treats as graphics cards."""
    from support.processes import rpc_devices

    with rpc_devices(2) as ports:
        monkeypatch.setenv("PUZZLEBOX_TEST_RPC_PORTS", " ".join(map(str, ports)))
        yield ["RPC0", "RPC1"]
