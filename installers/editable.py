"""Build hook: an editable install links the source folders into one `puzzlebox` namespace."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDERS = ("core", "gui", "models", "resources")


class LinkSources(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        root = Path(self.root)
        namespace = root / "installers" / ".editable" / "puzzlebox"
        namespace.mkdir(parents=True, exist_ok=True)
        for name in FOLDERS:
            link = namespace / name
            link.unlink(missing_ok=True)
            if sys.platform == "win32":  # a junction needs no administrator, unlike a symlink
                subprocess.run(["cmd", "/c", "mklink", "/J", link, root / name], check=True)
            else:
                link.symlink_to(Path("../../..") / name, target_is_directory=True)
