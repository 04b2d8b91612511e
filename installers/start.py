"""Set Puzzlebox up in .venv if needed, then open it.

    python installers/start.py [PROJECT]        open the window
    python installers/start.py test [ARGS...]   run the tests, passing ARGS to pytest
    python installers/start.py setup            only set up

This file runs before anything is installed, so it uses the standard library alone.
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "installers" / "constraints.txt"
STAMP = VENV / "puzzlebox-setup.txt"
PREBUILT = "https://abetlen.github.io/llama-cpp-python/whl/"
BUILD_FLAGS = "-DGGML_RPC=ON -DLLAVA_BUILD=ON"  # the second builds mtmd, which encodes pictures

# Library -> Debian package. Qt's own error for a missing one often blames the wrong library.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libX11.so.6": "libx11-6",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


class SetupError(Exception):
    """Something the person at the keyboard has to put right."""


def say(text: str) -> None:
    print(f"Puzzlebox: {text}", flush=True)


def run(*command: str | Path, env: dict[str, str] | None = None) -> bool:
    return subprocess.run(command, env={**os.environ, **(env or {})}, check=False).returncode == 0


def pip(*arguments: str | Path, env: dict[str, str] | None = None) -> bool:
    return run(PYTHON, "-m", "pip", "--disable-pip-version-check", "--quiet", *arguments, env=env)


def install_system_packages(packages: list[str]) -> None:
    """Install Debian packages where that is allowed, and otherwise name them."""
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        raise SetupError(f"Install your system's equivalents of these Debian packages: {names}")
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    if root or (shutil.which("sudo") and sys.stdin.isatty()):
        say(f"installing system packages: {names}")
        apt = [*([] if root else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        run(*apt, "update", "-qq")
        if run(*apt, "install", "-y", "-qq", "--no-install-recommends", *packages):
            return
    raise SetupError(f"Some system packages are missing. Run: sudo apt-get install {names}")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_qt_packages(on_screen: bool) -> list[str]:
    if sys.platform != "linux":
        return []
    libraries = {**QT_LIBRARIES, **(X11_LIBRARIES if on_screen else {})}
    missing = [package for library, package in libraries.items() if not can_load(library)]
    # Figures are set in Arial or, failing that, in Liberation Sans, which has the same metrics.
    if shutil.which("apt-get") and not any(Path("/usr/share/fonts").rglob("LiberationSans-*")):
        missing.append("fonts-liberation")
    return missing


def has_nvidia_card() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return listed.stdout.startswith("GPU")


def cuda_compiler() -> str | None:
    return shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")


def choose_build() -> str:
    """Which llama.cpp to install: cpu, cuda or metal. PUZZLEBOX_BUILD overrides the choice."""
    if asked := os.environ.get("PUZZLEBOX_BUILD"):
        if asked not in ("cpu", "cuda", "metal"):
            raise SetupError(f"PUZZLEBOX_BUILD must be cpu, cuda or metal, not {asked!r}.")
        return asked
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "metal"
    if has_nvidia_card():
        if cuda_compiler():
            return "cuda"
        say("to use this computer's NVIDIA card, install the CUDA Toolkit and start again.")
    return "cpu"


def wheel_folder(requirement: str, build: str) -> Path:
    """Where a compiled llama.cpp is kept. pip's own cache would mix up the CPU and GPU builds.

    The build is tuned to this processor, so computers that share a home folder each get their own.
    """
    cpuinfo = Path("/proc/cpuinfo")
    flags = re.search(r"(?m)^(flags|Features).*", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = flags[0] if flags else platform.processor()
    recipe = processor + BUILD_FLAGS + os.environ.get("CMAKE_ARGS", "")
    digest = hashlib.sha256(recipe.encode()).hexdigest()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "puzzlebox" / "wheels" / f"{requirement.split('==')[1]}-{build}-{digest[:8]}"


def install_llama(build: str) -> None:
    pins = CONSTRAINTS.read_text().splitlines()
    requirement = next(pin for pin in pins if pin.startswith("llama-cpp-python=="))
    install = ("install", "--no-deps", "--force-reinstall")
    folder = wheel_folder(requirement, build)
    if not any(folder.glob("*.whl")):
        if sys.platform != "linux" and build != "cuda":  # these systems seldom have a compiler
            say("looking for a ready-made llama.cpp")
            ready_made = ("--only-binary=:all:", "--extra-index-url", PREBUILT + build)
            if pip(*install, *ready_made, requirement):
                return
        if sys.platform == "linux" and not shutil.which("c++"):
            install_system_packages(["build-essential"])
        say(f"compiling llama.cpp ({build} build). This happens once and takes several minutes.")
        env = {
            "CMAKE_ARGS": f'"-DCMAKE_PROJECT_INCLUDE={(ROOT / "installers/llama.cmake").as_posix()}"'
            + f" {BUILD_FLAGS}"
            + ("" if build == "cpu" else f" -DGGML_{build.upper()}=ON")
            + f" {os.environ.get('CMAKE_ARGS', '')}",
            "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 2),
        }
        if build == "cuda" and (nvcc := cuda_compiler()):
            env["CUDACXX"] = nvcc
        from_source = ("--no-deps", "--no-cache-dir", "--no-binary=llama-cpp-python")
        if not pip("wheel", *from_source, "--wheel-dir", folder, requirement, env=env):
            raise SetupError(
                "llama.cpp could not be compiled; the reason is above. It needs the internet and "
                "a C++ compiler (Xcode's command line tools on macOS, Visual Studio Build Tools "
                "on Windows). To do without the GPU, set PUZZLEBOX_BUILD=cpu."
            )
    if not pip(*install, next(folder.glob("*.whl"))):
        raise SetupError(f"llama.cpp could not be installed. Delete {folder} and start again.")


def make_venv() -> None:
    if PYTHON.exists() and pip("--version"):
        return
    say(f"making a private Python environment in {VENV}")
    command = (sys.executable, "-m", "venv", "--clear", VENV)
    if not run(*command):
        install_system_packages([f"python3.{sys.version_info.minor}-venv"])
        if not run(*command):
            raise SetupError("Python could not make the environment; the reason is above.")


def set_up(with_tests: bool) -> None:
    """Install what has changed since last time, which is usually nothing."""
    build = choose_build()
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    recipe += bytes(ROOT) + BUILD_FLAGS.encode()
    wanted = {hashlib.sha256(recipe).hexdigest(), build, *(["tests"] if with_tests else [])}
    linked = (ROOT / "installers" / ".editable" / "puzzlebox" / "core").exists()
    if linked and PYTHON.exists() and STAMP.exists() and wanted <= set(STAMP.read_text().split()):
        return
    make_venv()
    install_llama(build)
    say("installing the libraries. This takes a few minutes the first time.")
    target = f"{ROOT}[dev]" if with_tests else str(ROOT)
    if not pip("install", "--constraint", CONSTRAINTS, "--editable", target):
        raise SetupError("The libraries could not be installed. Check the internet connection.")
    STAMP.write_text("\n".join(sorted(wanted)))
    say("set up.")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - whichever Python the user has runs this file
        raise SetupError(f"Python 3.11 or newer is needed; this is {platform.python_version()}.")
    command = arguments[0] if arguments else ""
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    on_screen = command != "test" and os.environ.get("QT_QPA_PLATFORM") != "offscreen"
    if missing := missing_qt_packages(on_screen):
        install_system_packages(missing)
    set_up(with_tests=command == "test")
    if command == "setup":
        return 0
    if command == "test":
        os.chdir(ROOT)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        program = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:
        say("opening the window")
        program = [str(PYTHON), "-P", "-m", "puzzlebox.gui.app", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, program)
    return subprocess.call(program)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except SetupError as error:
        sys.exit(f"Puzzlebox: {error}")
    except KeyboardInterrupt:
        sys.exit("Puzzlebox: stopped. Start again to carry on.")
