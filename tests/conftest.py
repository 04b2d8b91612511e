"""Every client is pointed at loopback, and every test gets a data folder of its own.

The exceptions are `weights`, which downloads the two SmolLM2 models and SmolVLM once, and
`llama_source`, which downloads a package's source archive.
"""

import os
import threading
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings
from support.mock_hub import MockHub
from support.real_models import NoNetworkError, RealModels

REAL_ENVIRONMENT = dict(os.environ)
HUB = MockHub()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--download-into",
        metavar="FOLDER",
        help="Keep the real models here and not in the user's cache, and fail without a network.",
    )


def pytest_configure(config):
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if config.getoption("numprocesses") and not worker:
        return  # xdist's controller runs no test, and its workers would inherit these changes
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "PUZZLEBOX_", "HF_TOKEN")):
            del os.environ[name]
    # Or each of some hundreds of child processes would compile the whole program afresh.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(
        HF_ENDPOINT=HUB.url,
        HF_HUB_DISABLE_TELEMETRY="1",
        HF_TOKEN_PATH=os.devnull,
        NO_PROXY="127.0.0.1",
        PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
    )
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if worker and hasattr(os, "sched_setaffinity"):
        # A core each: llama.cpp's threads spin while they wait, which is ruinous on a shared core.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[int(worker.removeprefix("gw")) % len(cores)]})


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
def downloads_folder(pytestconfig):
    usual = Path(platformdirs.user_cache_dir("puzzlebox")) / "test-models"
    return Path(pytestconfig.getoption("download_into") or usual)


@pytest.fixture(scope="session")
def llama_source(pytestconfig, downloads_folder):
    from support.llama_source import LlamaSource

    source = LlamaSource(downloads_folder, REAL_ENVIRONMENT)
    try:
        source.models()
    except NoNetworkError:
        if pytestconfig.getoption("download_into"):
            raise
        pytest.skip("it needs llama.cpp's chat templates, and pip cannot download them")
    return source


@pytest.fixture(scope="session")
def weights(pytestconfig, downloads_folder):
    """weights(name) is the folder of a real model, pulled and converted by the command line."""
    asked = pytestconfig.getoption("download_into")
    models = RealModels(downloads_folder, REAL_ENVIRONMENT)

    def folder_of(name, quantization="Q8_0"):
        try:
            return models.folder_of(name, quantization)
        except NoNetworkError:
            if asked:
                raise
            pytest.skip("it needs real weights, and Hugging Face cannot be reached")

    return folder_of


@pytest.fixture
def starter(weights, home):
    """The starter's GGUF file, installed in this test's library."""
    (home / "weights").mkdir(parents=True, exist_ok=True)
    (home / "weights" / "starter").symlink_to(weights("starter"))
    return next((home / "weights" / "starter").glob("*.gguf"))


@pytest.fixture
def starter_vision(weights, home):
    """Its settings, once it is installed in this test's library."""
    from puzzlebox.models.local.spec import LocalSpec

    (home / "weights").mkdir(parents=True, exist_ok=True)
    (home / "weights" / "starter-vision").symlink_to(weights("starter-vision", "F16"))
    return LocalSpec(weights="starter-vision")


@pytest.fixture(scope="session")
def f16(weights):
    return next(weights("starter", "F16").glob("*.gguf"))


@pytest.fixture
def project(tmp_path):
    from puzzlebox.core.running.study import new_study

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
def own_paradigms(monkeypatch):
    """Those of tests/paradigms, listed as a lab would list its own."""
    from paradigms import association, bandit, blocking

    from puzzlebox.core.paradigms.registry import PARADIGMS

    for module in (association, bandit, blocking):
        monkeypatch.setitem(PARADIGMS, module.__name__.partition(".")[2], module.PARADIGM)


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
