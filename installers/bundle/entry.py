"""The one script behind a bundle's two programs, and behind their child processes."""

import runpy
import sys
from pathlib import Path

CHILDREN = (
    "puzzlebox.core.running.worker",
    "puzzlebox.models.helper.process",
    "puzzlebox.core.analysis.explore.glmm_fit",
)

if sys.argv[1:2] == ["--child"] and sys.argv[2] in CHILDREN:
    sys.argv = sys.argv[2:]
    runpy.run_module(sys.argv[0], run_name="__main__")
elif Path(sys.executable).stem == "puzzlebox-cli":
    from puzzlebox.core.cli.main import main as command_line

    command_line()
else:
    from puzzlebox.gui.app import main as window

    sys.exit(window())
