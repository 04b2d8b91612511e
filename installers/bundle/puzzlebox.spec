# PyInstaller's recipe for all three systems. build.py runs it.
import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

ROOT = Path(SPECPATH).parent.parent
ICON = None if sys.platform == "linux" else os.environ["PUZZLEBOX_ICON"]

data = [(ROOT / "resources", "puzzlebox/resources"), (ROOT / "docs", "puzzlebox/resources/docs")]
data += [(ROOT / "LICENSE", ".")]
for package in ("arckit", "chardet", "docx"):
    data += collect_data_files(package)
for package in ("puzzlebox", "llama-cpp-python", "openai", "arckit", "numpy"):
    data += copy_metadata(package)  # each run records their versions

found = Analysis(
    [str(Path(SPECPATH) / "entry.py")],
    pathex=[str(ROOT / "installers" / ".editable")],
    binaries=collect_dynamic_libs("llama_cpp", search_patterns=["*.dll", "*.dylib", "*.so*"]),
    datas=data,
    hiddenimports=[*collect_submodules("chardet"), "puzzlebox.core.running.worker", "puzzlebox.models.helper.questions", "puzzlebox.core.analysis.explore.glmm_fit"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "pdf", "svg", "ps"]}},
    excludes=["tkinter", "pytest", "mypy", "hypothesis", "fastapi", "uvicorn", "IPython"],
)
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=ICON)
    for name, console in (("puzzlebox", False), ("puzzlebox-cli", True))
]
folder = COLLECT(*programs, found.binaries, found.datas, name="puzzlebox")
if sys.platform == "darwin":
    study = {"CFBundleTypeExtensions": ["puzzlebox"], "CFBundleTypeRole": "Editor"}
    facts = {"CFBundleDocumentTypes": [study], "CFBundleExecutable": "puzzlebox", "LSBackgroundOnly": False}
    BUNDLE(folder, name="Puzzlebox.app", icon=ICON, info_plist=facts)
