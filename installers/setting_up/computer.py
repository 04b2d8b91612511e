"""Whether this computer can run Puzzlebox, and the system packages that it lacks."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import shutil
import sys
from pathlib import Path

from setting_up.commands import ROOT, SetupError, run, say

# What the pinned libraries are published for, and what the project file's tables need.
PYTHONS = (3, 11), (3, 14)
GLIBC, GLIBC_FOR_QT = (2, 28), (2, 34)
SQLITE = 3, 37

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
