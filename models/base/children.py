"""How to start one of Puzzlebox's own modules as a child process."""

import subprocess
import sys
from pathlib import Path

NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def child_command(module: str, *arguments: str) -> list[str]:
    if getattr(sys, "frozen", False):  # a desktop bundle has no Python, only its two programs
        program = Path(sys.executable)
        return [str(program.with_stem("puzzlebox-cli")), "--child", module, *arguments]
    return [sys.executable, "-P", "-m", module, *arguments]
