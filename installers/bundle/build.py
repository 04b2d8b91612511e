"""Build this system's desktop bundle into dist/. Run it with the Python of .venv."""

import os
import platform
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QIcon

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DIST, WORK = ROOT / "dist", ROOT / "build"
ICON = ROOT / "resources" / "icons" / "puzzlebox.svg"
VERSION = metadata.version("puzzlebox")


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def main() -> None:
    WORK.mkdir(exist_ok=True)
    app = QGuiApplication(["", "-platform", "offscreen"])
    QIcon(str(ICON)).pixmap(512, 512).save(str(WORK / "icon.png"))
    app.shutdown()
    os.environ["PUZZLEBOX_ICON"] = str(WORK / "icon.png")
    run(sys.executable, "-m", "pip", "install", "--quiet", "pyinstaller==6.22.3")
    places = "--distpath", DIST, "--workpath", WORK
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", *places, HERE / "puzzlebox.spec")
    name = f"Puzzlebox-{VERSION}-{platform.system()}-{platform.machine()}"
    if sys.platform == "win32":
        run("iscc", f"/DVersion={VERSION}", f"/O{DIST}", f"/F{name}", HERE / "windows.iss")
    elif sys.platform == "darwin":
        run("hdiutil", "create", "-ov", "-srcfolder", DIST / "Puzzlebox.app", DIST / f"{name}.dmg")
    else:
        for file in (ICON, HERE / "install.sh"):
            shutil.copy(file, DIST / "puzzlebox")
        run("tar", "-C", DIST, "-czf", DIST / f"{name}.tar.gz", "puzzlebox")
    print(f"Built {name} in {DIST}.")


if __name__ == "__main__":
    main()
