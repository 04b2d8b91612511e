"""Install Puzzlebox outside the checkout, and run an experiment from its command line and window.

Run it with the Python of .venv, whose libraries the new environment borrows, since compiling llama.cpp
again takes minutes. With --resolve, pip finds and installs every library instead, as it would for a user.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOW = """
import os, sys, traceback
from pathlib import Path
from PySide6.QtCore import QEventLoop, QTimer
from puzzlebox.gui import app, manual
from puzzlebox.gui.common.sidebar import Sidebar

def wait_for(condition):
    while not condition():
        QTimer.singleShot(10, (loop := QEventLoop()).quit)
        loop.exec()

def use(window):
    window.open(Path("study.puzzlebox"))
    study = window.workspace.study
    [editor] = window.workspace.reveal("Experiments").editors.values()
    editor.subjects.findChild(Sidebar).toggled.emit(("subjects", 1))
    wait_for(lambda: editor.forecast)
    editor.run.click()
    wait_for(lambda: len(study.runs) == 2 and not study.active_runs())
    assert study.runs[1].state == "finished", study.runs[1].message
    results = window.workspace.reveal("Results")
    wait_for(lambda: results.chart and len(results.chart.keys) == 2)
    results.export.click()
    page = window.workspace.reveal("Figures").figure_page
    wait_for(lambda: page.drawing)
    window.close()

def fail(*error):
    traceback.print_exception(*error)
    os._exit(1)

class Used(app.Window):
    def show(self):
        super().show()
        QTimer.singleShot(0, lambda: use(self))

assert Path(app.__file__).is_relative_to(sys.prefix), app.__file__
assert (manual.manual_folder() / "README.md").is_file()
app.Window, app.report_exception = Used, fail
sys.exit(app.main())
"""


def check(folder: Path, from_git: bool, resolve: bool, subject: str) -> None:
    environment = {"PUZZLEBOX_HOME": str(folder), **os.environ, "QT_QPA_PLATFORM": "offscreen"}

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=environment, check=True, timeout=1800)

    source: str | Path = f"git+{ROOT.as_uri()}"
    if not from_git:
        run(sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT)
        [source] = folder.glob("*.whl")
    venv.create(folder / "env")
    paths = sysconfig.get_paths(vars={"base": folder / "env", "platbase": folder / "env"})
    python, cli = (Path(paths["scripts"]) / name for name in ("python", "puzzlebox-cli"))
    install = sys.executable, "-m", "pip", "--python", python, "install", "-q", source
    if resolve:
        run(*install)
    else:
        run(*install, "--no-deps")
        # A folder named in a .pth file brings its packages, but not its own link to the checkout.
        (Path(paths["purelib"]) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    experiment = "--template", "n-term-paper", "--sessions", "1", "--subject", subject
    run(cli, "run", "study.puzzlebox", *experiment)
    run(cli, "figure", "study.puzzlebox", "accuracy", "accuracy.pdf")
    run(python, "-c", WINDOW)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="the last commit, and not a wheel")
    parser.add_argument("--resolve", action="store_true", help="borrow no library")
    parser.add_argument("--subject", default="sim:logical", help="such as starter")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch), options.git, options.resolve, options.subject)
    print("It installs and runs outside the checkout.")
