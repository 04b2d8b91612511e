"""Choose the build of llama.cpp that suits this computer, and install it."""

from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setting_up.commands import CONSTRAINTS, PYTHON, ROOT, SetupError, pip, pip_or_explain, say
from setting_up.computer import install_system_packages

PREBUILT = "https://abetlen.github.io/llama-cpp-python/whl/"
BUILD_FLAGS = "-DGGML_RPC=ON -DLLAVA_BUILD=ON"  # the second builds mtmd, which encodes pictures
PREBUILT_CUDA = {11: (8,), 12: (1, 2, 3, 4, 5), 13: (0, 2)}  # major version -> minor ones


def has_nvidia_card() -> bool:
    try:
        listed = subprocess.run(
            ["nvidia-smi", "-L"], capture_output=True, text=True, timeout=60, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return listed.stdout.startswith("GPU")


def cuda_compiler() -> str | None:
    return shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")


def choose_build(has_cuda_build: bool = False) -> str:
    """Which llama.cpp to install: cpu, cuda or metal. PUZZLEBOX_BUILD overrides the choice."""
    if asked := os.environ.get("PUZZLEBOX_BUILD"):
        if asked not in ("cpu", "cuda", "metal"):
            raise SetupError(f"PUZZLEBOX_BUILD must be cpu, cuda or metal, not {asked!r}.")
        return asked
    if has_cuda_build:  # even where the card is out of sight, as on a cluster's login node
        return "cuda"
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


def prebuilt_index(build: str) -> str | None:
    """Windows and macOS seldom have a compiler. Options of the user's own need one, though."""
    if sys.platform == "linux" or os.environ.get("CMAKE_ARGS"):
        return None
    if build != "cuda":
        return PREBUILT + build
    if not (nvcc := cuda_compiler()):
        raise SetupError("The CUDA build needs the CUDA Toolkit, and its nvcc was not found.")
    said = subprocess.run([nvcc, "--version"], capture_output=True, text=True, check=False).stdout
    toolkit = re.search(r"release (\d+)\.(\d+)", said)
    if not toolkit:
        return None
    major, minor = int(toolkit[1]), int(toolkit[2])
    suitable = [older for older in PREBUILT_CUDA.get(major, ()) if older <= minor]
    return f"{PREBUILT}cu{major}{suitable[-1]}" if suitable else None


def suits_this_processor() -> bool:
    """A ready-made llama.cpp for Windows may use whatever instructions its builder's processor had."""
    program = "import llama_cpp; print(llama_cpp.llama_print_system_info().decode())"
    done = subprocess.run([PYTHON, "-c", program], capture_output=True, text=True, check=False)
    used = [name for name in ("AVX2", "AVX512") if f"{name} = 1" in done.stdout]
    return done.returncode == 0 and all(map(processor_has, used))


def processor_has(instructions: str) -> bool:
    if sys.platform != "win32":
        return True
    feature = {"AVX2": 40, "AVX512": 41}[instructions]
    return bool(ctypes.windll.kernel32.IsProcessorFeaturePresent(feature))


def compile_llama(requirement: str, build: str, folder: Path) -> None:
    if sys.platform == "linux" and not shutil.which("c++"):
        install_system_packages(["build-essential"])
    say(f"compiling llama.cpp ({build} build). This happens once and takes several minutes.")
    env = {
        "CMAKE_ARGS": f'"-DCMAKE_PROJECT_INCLUDE={(ROOT / "installers/llama.cmake").as_posix()}"'
        + f" {BUILD_FLAGS}"
        + ("" if build == "cpu" else f" -DGGML_{build.upper()}=ON")
        + f" {os.environ.get('CMAKE_ARGS', '')}",
        "CMAKE_BUILD_PARALLEL_LEVEL": os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL")
        or str(os.cpu_count() or 2),
    }
    if build == "cuda" and (nvcc := cuda_compiler()):
        env["CUDACXX"] = nvcc
    # Under Windows' usual temporary folder, the source's paths pass its limit of 260 characters.
    near_the_top = Path.home().anchor if sys.platform == "win32" else None
    with tempfile.TemporaryDirectory(prefix="", dir=near_the_top) as scratch:
        from_source = ("--no-deps", "--no-cache-dir", "--no-binary=llama-cpp-python")
        pip_or_explain(
            "llama.cpp could not be compiled.",
            *("wheel", *from_source, "--wheel-dir", folder, requirement),
            env={**env, "TMPDIR": scratch, "TEMP": scratch, "TMP": scratch},
        )


def install_llama(build: str) -> None:
    pins = CONSTRAINTS.read_text().splitlines()
    requirement = next(pin for pin in pins if pin.startswith("llama-cpp-python=="))
    install = ("install", "--force-reinstall", "--no-deps")
    folder = wheel_folder(requirement, build)
    if not any(folder.glob("*.whl")):
        if index := prebuilt_index(build):
            say("looking for a ready-made llama.cpp")
            ready_made = ("--only-binary=:all:", "--extra-index-url", index, requirement)
            if pip(*install, *ready_made) and suits_this_processor():
                return
            say("there is none that suits this computer.")
        compile_llama(requirement, build, folder)
    failure = f"The llama.cpp in {folder} could not be installed."
    pip_or_explain(failure, *install, next(folder.glob("*.whl")))
