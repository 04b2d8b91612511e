"""Where Puzzlebox keeps what belongs to the computer and not to a project."""

import os
from pathlib import Path

import platformdirs


def data_folder(name: str) -> Path:
    """A folder inside the user's data folder, or inside PUZZLEBOX_HOME if that is set."""
    home = os.environ.get("PUZZLEBOX_HOME") or platformdirs.user_data_dir("puzzlebox", False)
    folder = Path(home).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
