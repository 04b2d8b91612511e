"""Build the source archive, build the wheel from it, and use the wheel outside the checkout.

Run it with the Python of .venv, whose libraries the new environment borrows: compiling llama.cpp
again would take minutes and test nothing of ours.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOW = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from puzzlebox.gui import background, manual, theme, window
assert Path(window.__file__).is_relative_to(sys.prefix), window.__file__
assert (manual.manual_folder() / "README.md").is_file()
app = QApplication([])
theme.apply()
main = window.Window()
main.show()
main.open(Path("study.puzzlebox"))
results = main.workspace.reveal("Results")
while results.chart is None:
    app.processEvents()
main.close()
background.stop_all()
"""


def check(folder: Path) -> None:
    environment = {**os.environ, "PUZZLEBOX_HOME": str(folder), "QT_QPA_PLATFORM": "offscreen"}

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=environment, check=True, timeout=300)

    run(sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT)
    venv.create(folder / "env")
    paths = sysconfig.get_paths(vars={"base": folder / "env", "platbase": folder / "env"})
    python, cli = (Path(paths["scripts"]) / name for name in ("python", "puzzlebox-cli"))
    [wheel] = folder.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", wheel)
    # A folder named in a .pth file brings its packages, but not its own link to the checkout.
    (Path(paths["purelib"]) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    run(cli, "run", "study.puzzlebox", "--template", "n-term-paper", "--subject", "sim:logical")
    run(cli, "figure", "study.puzzlebox", "accuracy", "accuracy.pdf")
    run(python, "-c", WINDOW)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch))
    print("The wheel installs and runs outside the checkout.")
