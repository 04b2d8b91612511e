"""The worker process, which carries out a project's waiting runs.

The project file is its only channel. A crash in llama.cpp therefore cannot take the window down,
and a run can outlive the window.
"""

import faulthandler
import os
import subprocess
import sys
import time
from pathlib import Path

from puzzlebox.core.project.file import Project
from puzzlebox.core.running.runner import run_queue
from puzzlebox.models.base.children import NO_WINDOW, child_command
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.folders import data_folder

KEEP_LOGS = 30 * 24 * 3600
REFUSED = 3  # the exit status after an error that is explained in the last line of the log


class Worker:
    """The window's handle on one worker process."""

    def __init__(self, project: Path) -> None:
        logs = data_folder("logs")
        for old in logs.glob("worker-*.log"):
            if time.time() - old.stat().st_mtime > KEEP_LOGS:
                old.unlink(missing_ok=True)
        self.log = logs / f"worker-{time.time_ns()}-{os.getpid()}.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                child_command(__name__, str(project)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=NO_WINDOW,
            )

    def explanation(self) -> str:
        """Why a worker that has exited with an error did so."""
        status = self.process.returncode
        lines = self.log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        if status == REFUSED and lines:
            return lines[-1]
        cause = f"by an error, which is logged in {self.log}"
        if status == -9:
            cause = "because it was killed, as happens when the computer runs out of memory"
        return f"The run was interrupted {cause}. Every trial shown is saved; Resume carries on."


def main(path: str) -> int:
    faulthandler.enable()
    try:
        with Project(path) as project:
            run_queue(project)
    except PuzzleboxError as error:
        sys.stderr.buffer.write(f"\n{error}\n".encode())
        return REFUSED
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
