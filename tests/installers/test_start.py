import importlib
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def start(monkeypatch):
    """A fresh copy, with its steps, so that a test can replace their parts."""
    monkeypatch.syspath_prepend(ROOT / "installers")
    yield importlib.import_module("start")
    for name in [name for name in sys.modules if name.split(".")[0] in ("start", "setting_up")]:
        del sys.modules[name]


@pytest.fixture(autouse=True)
def steps(start, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    return sys.modules["setting_up"]


@pytest.mark.parametrize(
    ("card", "compiler", "build"),
    [(True, "nvcc", "cuda"), (True, None, "cpu"), (False, "nvcc", "cpu")],
)
def test_the_build_suits_the_computer(steps, capsys, card, compiler, build):
    steps.llama.has_nvidia_card, steps.llama.cuda_compiler = lambda: card, lambda: compiler
    assert steps.llama.choose_build() == build
    assert ("CUDA Toolkit" in capsys.readouterr().out) == (card and not compiler)


def test_apple_silicon_gets_metal(steps, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    assert steps.llama.choose_build() == "metal"


def test_missing_libraries_are_named_where_they_cannot_be_installed(start, steps, monkeypatch):
    steps.computer.can_load = lambda library: "icccm" not in library
    start.set_up = lambda *_, **__: pytest.fail("it went on without the library")
    monkeypatch.delenv("QT_QPA_PLATFORM")
    monkeypatch.setattr(shutil, "which", lambda program: None)
    assert start.missing_qt_packages(on_screen=False) == []
    with pytest.raises(start.SetupError, match="libxcb-icccm4"):
        start.main([])


def test_it_needs_only_the_standard_library():
    done = subprocess.run(
        [sys.executable, "-S", "-E", ROOT / "installers" / "start.py", "--help"],
        capture_output=True,
        text=True,
    )
    assert "start.py test" in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="it is the Linux installer")
def test_the_menu_entry_is_added_and_removed(tmp_path):
    for file in ("installers/bundle/install.sh", "resources/icons/puzzlebox.svg"):
        shutil.copy(ROOT / file, tmp_path)
    env = {**os.environ, "XDG_DATA_HOME": str(tmp_path / "data")}
    subprocess.run(["sh", tmp_path / "install.sh"], env=env, check=True)
    entry = tmp_path / "data" / "applications" / "puzzlebox.desktop"
    assert f'Exec="{tmp_path}/puzzlebox" %f' in entry.read_text()
    subprocess.run(["sh", tmp_path / "install.sh", "remove"], env=env, check=True)
    assert not entry.exists()


@pytest.mark.parametrize(
    ("python", "sqlite", "glibc", "arguments", "said"),
    [
        ((3, 15, 0), (3, 40), "2.36", [], "Python 3.11 to 3.14 is needed"),
        ((3, 9, 0), (3, 40), "2.36", [], "Python 3.11 to 3.14 is needed"),
        (
            (3, 12, 0),
            (3, 34, 1),
            "2.34",
            [],
            "SQLite 3.37 or newer is needed, and this one has 3.34.1",
        ),
        ((3, 12, 0), (3, 40), "2.28", ["setup"], "too old for the window.*--no-window"),
        ((3, 12, 0), (3, 40), "2.17", ["setup", "--no-window"], "glibc 2.17, and 2.28 is needed"),
    ],
)
def test_a_computer_that_cannot_do_is_told_why_at_once(
    start, steps, monkeypatch, python, sqlite, glibc, arguments, said
):
    steps.computer.sys = SimpleNamespace(version_info=python, maxsize=sys.maxsize)
    steps.computer.sqlite_version = lambda: sqlite
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", glibc))
    with pytest.raises(start.SetupError, match=said):
        start.main(arguments)


def test_a_cluster_is_set_up_without_qt(start, monkeypatch, tmp_path):
    asked = []
    start.STAMP = tmp_path / "stamp"
    start.make_venv = lambda: None
    start.install_llama = asked.append
    start.pip_or_explain = lambda failure, *arguments: asked.append(" ".join(map(str, arguments)))
    start.missing_qt_packages = lambda on_screen: pytest.fail("it looked for Qt")
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", "2.28"))
    monkeypatch.setenv("PUZZLEBOX_BUILD", "cpu")
    assert start.main(["setup", "--no-window"]) == 0
    libraries, build, own = asked
    assert "statsmodels" in libraries
    assert not re.search("(?i)pyside|qt|llama", libraries.partition("constraints.txt")[2])
    assert build == "cpu"
    assert own.endswith("--no-deps")


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("ERROR: No matching distribution found for contourpy==1.3.3", "not published for this"),
        ("NewConnectionError: ...\nERROR: No matching distribution found", "cannot be reached"),
        ("c++: fatal error: Killed signal terminated program cc1plus", "ran out of memory"),
        ("OSError: [Errno 28] No space left on device", "disk is full"),
        ("something new", "reason is above"),
    ],
)
def test_a_failure_is_put_down_to_its_cause(steps, output, cause):
    assert cause in steps.commands.cause_in(output)


@pytest.mark.parametrize(
    ("toolkit", "index"), [("12.8", "cu125"), ("13.1", "cu130"), ("11.2", None)]
)
def test_windows_takes_the_ready_made_build_for_its_cuda(steps, monkeypatch, toolkit, index):
    steps.llama.sys = SimpleNamespace(platform="win32")
    steps.llama.cuda_compiler = lambda: "nvcc"
    said = SimpleNamespace(stdout=f"Cuda compilation tools, release {toolkit}, V1")
    steps.llama.subprocess = SimpleNamespace(run=lambda *_, **__: said)
    monkeypatch.delenv("CMAKE_ARGS", raising=False)
    assert steps.llama.prebuilt_index("cuda") == (index and steps.llama.PREBUILT + index)
    monkeypatch.setenv("CMAKE_ARGS", "-DGGML_NATIVE=OFF")
    assert steps.llama.prebuilt_index("cpu") is None


def test_a_cuda_build_is_kept_where_no_card_is_in_sight(steps, monkeypatch):
    steps.llama.has_nvidia_card = lambda: False
    assert steps.llama.choose_build(has_cuda_build=True) == "cuda"
    monkeypatch.setenv("PUZZLEBOX_BUILD", "cpu")
    assert steps.llama.choose_build(has_cuda_build=True) == "cpu"
