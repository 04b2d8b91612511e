"""Set Puzzlebox up in .venv if needed, then open it.

    python installers/start.py [PROJECT]        open the window
    python installers/start.py test [ARGS...]   run the tests, passing ARGS to pytest
    python installers/start.py setup            only set up
    python installers/start.py setup --no-window    set up the command line alone, without Qt

This file runs before anything is installed, so it uses the standard library alone.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys

from setting_up.commands import (
    CONSTRAINTS,
    PYTHON,
    ROOT,
    VENV,
    SetupError,
    pip,
    pip_or_explain,
    run,
    say,
)
from setting_up.computer import check_computer, install_system_packages, missing_qt_packages
from setting_up.llama import BUILD_FLAGS, choose_build, install_llama

STAMP = VENV / "puzzlebox-setup.txt"
OF_LLAMA = ["diskcache", "typing-extensions"]  # beside those that Puzzlebox needs anyway
OF_THE_WINDOW = ("pyside6", "pyqtgraph", "qtawesome")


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
    installed = set(STAMP.read_text().split()) if STAMP.exists() and PYTHON.exists() else set()
    build = choose_build(has_cuda_build="cuda" in installed)
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    recipe += bytes(ROOT) + BUILD_FLAGS.encode()
    wanted = {hashlib.sha256(recipe).hexdigest(), build}
    still_good = installed if wanted <= installed else set()
    if with_window:
        wanted.add("window")
    if with_tests:
        wanted.add("tests")
    is_linked = (ROOT / "installers" / ".editable" / "puzzlebox" / "core").exists()
    if is_linked and wanted <= installed:
        return
    make_venv()
    say("installing the libraries. This takes a few minutes the first time.")
    failure = "The libraries could not be installed."
    pinned = "install", "--constraint", CONSTRAINTS
    pip_or_explain(failure, *pinned, *libraries(with_window))  # first, since it fails sooner
    install_llama(build)
    target = (f"{ROOT}[dev]" if with_tests else ROOT, *(() if with_window else ["--no-deps"]))
    pip_or_explain(failure, *pinned, "--editable", *target)
    STAMP.write_text("\n".join(sorted(wanted | still_good)))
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
