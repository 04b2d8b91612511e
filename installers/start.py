"""Set Puzzlebox up in .venv if needed, then open it.

    python installers/start.py [PROJECT]        open the window
    python installers/start.py test [ARGS...]   run the tests, passing ARGS to pytest
    python installers/start.py setup            only set up
    python installers/start.py setup --no-window    set up the command line alone, without Qt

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
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "installers" / "constraints.txt"
STAMP = VENV / "puzzlebox-setup.txt"
PREBUILT = "https://abetlen.github.io/llama-cpp-python/whl/"
BUILD_FLAGS = "-DGGML_RPC=ON -DLLAVA_BUILD=ON"  # the second builds mtmd, which encodes pictures
PREBUILT_CUDA = ("11.8", "12.1", "12.2", "12.3", "12.4", "12.5", "13.0", "13.2")
# What the pinned libraries are published for, and what the project file's tables need.
PYTHONS = (3, 11), (3, 14)
GLIBC, GLIBC_FOR_QT = (2, 28), (2, 34)
SQLITE = 3, 37
OF_LLAMA = ["diskcache", "typing-extensions"]  # beside those that Puzzlebox needs anyway
OF_THE_WINDOW = ("pyside6", "pyqtgraph", "qtawesome")
# Words in pip's or the compiler's output -> their cause. The first that occurs counts.
CAUSES = {
    "No space left on device": "The disk is full.",
    "Permission denied": "A folder cannot be written to.",
    "CERTIFICATE_VERIFY_FAILED": "A certificate was refused, as happens behind some proxies.",
    "NewConnectionError|ProxyError|timed out|name resolution": "The internet cannot be reached.",
    "Killed signal|virtual memory exhausted|out of heap space": "The compiler ran out of memory. "
    "Set CMAKE_BUILD_PARALLEL_LEVEL=1, and start again.",
    "unsupported GNU version|unsupported Microsoft Visual": "The CUDA Toolkit does not accept this "
    "C++ compiler. To do without the card, set PUZZLEBOX_BUILD=cpu.",
    "CMAKE_C(XX)?_COMPILER not set|No CMAKE_C(XX)?_COMPILER": "There is no C++ compiler. Install "
    "Xcode's command line tools on macOS, or Visual Studio Build Tools on Windows.",
    "No matching distribution|ResolutionImpossible": "A library is not published for this Python "
    "and this system.",
}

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


def pip_or_explain(failure: str, *arguments: str | Path, env: dict[str, str] | None = None) -> None:
    command = (PYTHON, "-m", "pip", "--disable-pip-version-check", "--quiet", *arguments)
    done = subprocess.run(
        command,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        print(done.stdout, file=sys.stderr)
        raise SetupError(f"{failure} {cause_in(done.stdout)}")


def cause_in(output: str) -> str:
    causes = (cause for words, cause in CAUSES.items() if re.search(words, output))
    return next(causes, "The reason is above.")


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def check_computer(with_window: bool) -> None:
    """Before minutes are spent on compiling."""
    other_python = "conda and uv can each install such a Python without an administrator."
    if not PYTHONS[0] <= sys.version_info[:2] <= PYTHONS[1]:
        raise SetupError(
            f"Python {dotted(PYTHONS[0])} to {dotted(PYTHONS[1])} is needed, and this is "
            f"{platform.python_version()}. {other_python}"
        )
    if sys.maxsize < 2**32:
        raise SetupError("A 64-bit Python is needed, and this one has 32 bits.")
    if (found := sqlite_version()) < SQLITE:
        has = f"has {dotted(found)}" if found else "has none"
        raise SetupError(
            f"A Python with SQLite {dotted(SQLITE)} or newer is needed, and this one {has}. "
            f"{other_python}"
        )
    library, version = platform.libc_ver()
    glibc = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if library == "glibc" and glibc < (needed := GLIBC_FOR_QT if with_window else GLIBC):
        advice = " The command line works here: run start.py setup --no-window."
        raise SetupError(
            f"This Linux is too old{' for the window' if glibc >= GLIBC else ''}: it has glibc "
            f"{version}, and {dotted(needed)} is needed.{advice if glibc >= GLIBC else ''}"
        )
    if not os.access(ROOT, os.W_OK):
        raise SetupError(f"{ROOT} cannot be written to. Move Puzzlebox to a folder of your own.")


def sqlite_version() -> tuple[int, ...]:
    try:
        import sqlite3
    except ImportError:
        return ()
    return sqlite3.sqlite_version_info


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


def prebuilt_index(build: str) -> str | None:
    """Windows and macOS seldom have a compiler. Options of the user's own need one, though."""
    if sys.platform == "linux" or os.environ.get("CMAKE_ARGS"):
        return None
    if build != "cuda":
        return PREBUILT + build
    command = [cuda_compiler() or "nvcc", "--version"]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    toolkit = re.search(r"release (\d+)\.(\d+)", said)
    suitable = [
        version
        for version in PREBUILT_CUDA
        if toolkit and version.startswith(f"{toolkit[1]}.") and int(version[-1]) <= int(toolkit[2])
    ]
    return f"{PREBUILT}cu{suitable[-1].replace('.', '')}" if suitable else None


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


def libraries(with_window: bool) -> list[str]:
    """All but llama.cpp itself, which pip would compile in its own way."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"]
    left_out = ("llama-cpp-python", *(() if with_window else OF_THE_WINDOW))
    return [name for name in wanted if not name.lower().startswith(left_out)] + OF_LLAMA


def make_venv() -> None:
    if PYTHON.exists() and pip("--version"):
        return
    say(f"making a private Python environment in {VENV}")
    command = (sys.executable, "-m", "venv", "--clear", VENV)
    if not run(*command):
        install_system_packages([f"python3.{sys.version_info.minor}-venv"])
        if not run(*command):
            raise SetupError("Python could not make the environment; the reason is above.")


def set_up(with_window: bool, with_tests: bool) -> None:
    """Install what has changed since last time, which is usually nothing."""
    build = choose_build()
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    recipe += bytes(ROOT) + BUILD_FLAGS.encode()
    parts = [
        name for name, is_wanted in (("window", with_window), ("tests", with_tests)) if is_wanted
    ]
    wanted = {hashlib.sha256(recipe).hexdigest(), build, *parts}
    linked = (ROOT / "installers" / ".editable" / "puzzlebox" / "core").exists()
    if linked and PYTHON.exists() and STAMP.exists() and wanted <= set(STAMP.read_text().split()):
        return
    make_venv()
    say("installing the libraries. This takes a few minutes the first time.")
    failure, pinned = (
        "The libraries could not be installed.",
        ("install", "--constraint", CONSTRAINTS),
    )
    pip_or_explain(failure, *pinned, *libraries(with_window))  # first, since it fails sooner
    install_llama(build)
    target = (f"{ROOT}[dev]" if with_tests else ROOT, *(() if with_window else ["--no-deps"]))
    pip_or_explain(failure, *pinned, "--editable", *target)
    STAMP.write_text("\n".join(sorted(wanted)))
    say("set up.")


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    with_window = arguments != ["setup", "--no-window"]
    if command == "setup" and with_window and arguments[1:]:
        raise SetupError(f"setup takes only --no-window, and not {' '.join(arguments[1:])}.")
    check_computer(with_window)
    on_screen = command != "test" and os.environ.get("QT_QPA_PLATFORM") != "offscreen"
    if with_window and (missing := missing_qt_packages(on_screen)):
        install_system_packages(missing)
    set_up(with_window, with_tests=command == "test")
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
