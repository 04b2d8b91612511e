"""Where Puzzlebox keeps what belongs to the computer and not to a project."""

import os
from pathlib import Path

import platformdirs

from puzzlebox.models.base.errors import PuzzleboxError


def data_folder(name: str) -> Path:
    """A folder inside the user's data folder, or inside PUZZLEBOX_HOME if that is set."""
    home = os.environ.get("PUZZLEBOX_HOME") or platformdirs.user_data_dir("puzzlebox", False)
    folder = Path(home).absolute() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PuzzleboxError(
            f"Puzzlebox keeps its models and preferences in {home}, but cannot write there: "
            f"{error.strerror}. Set PUZZLEBOX_HOME to a folder that it can write to."
        ) from None
    return folder
