import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def start(monkeypatch):
    spec = importlib.util.spec_from_file_location("start", ROOT / "installers" / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    monkeypatch.setattr(sys, "platform", "linux")
    return module


@pytest.mark.parametrize(
    ("card", "compiler", "build"),
    [(True, "nvcc", "cuda"), (True, None, "cpu"), (False, "nvcc", "cpu")],
)
def test_the_build_suits_the_computer(start, capsys, card, compiler, build):
    start.has_nvidia_card, start.cuda_compiler = lambda: card, lambda: compiler
    assert start.choose_build() == build
    assert ("CUDA Toolkit" in capsys.readouterr().out) == (card and not compiler)


def test_apple_silicon_gets_metal(start, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    assert start.choose_build() == "metal"


def test_missing_libraries_are_named_where_they_cannot_be_installed(start, monkeypatch):
    start.can_load = lambda library: "icccm" not in library
    start.set_up = lambda with_tests: pytest.fail("it went on without the library")
    monkeypatch.delenv("QT_QPA_PLATFORM")
    monkeypatch.setattr(shutil, "which", lambda program: None)
    assert start.missing_qt_packages(on_screen=False) == []
    with pytest.raises(start.SetupError, match="libxcb-icccm4"):
        start.main([])


def test_it_needs_only_the_standard_library():
    done = subprocess.run(
        [sys.executable, "-S", "-I", ROOT / "installers" / "start.py", "--help"],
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
