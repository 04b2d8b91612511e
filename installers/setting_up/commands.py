"""Run pip and other programs, and say why they failed."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP = PYTHON, "-m", "pip", "--disable-pip-version-check", "--quiet"
CONSTRAINTS = ROOT / "installers" / "constraints.txt"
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


class SetupError(Exception):
    """Something the person at the keyboard has to put right."""


def say(text: str) -> None:
    print(f"Puzzlebox: {text}", flush=True)


def run(*command: str | Path) -> bool:
    return subprocess.run(command, check=False).returncode == 0


def pip(*arguments: str | Path) -> bool:
    return run(*PIP, *arguments)


def pip_or_explain(failure: str, *arguments: str | Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(
        (*PIP, *arguments),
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
