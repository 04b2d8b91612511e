"""Real weights, downloaded from the real hub by the product's own command."""

import subprocess
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from puzzlebox.models.library import catalogue
from support.processes import CLI

CONVERTERS = "puzzlebox.models.library.convert", "puzzlebox.models.library.convert_projector"


class NoNetworkError(Exception):
    pass


class RealModels:
    def __init__(self, home, environment):
        self.home = home
        self.environment = {**environment, "PUZZLEBOX_HOME": str(home)}
        self.no_network = None
        home.mkdir(parents=True, exist_ok=True)

    def folder_of(self, name, quantization):
        is_usual = quantization == catalogue.entries()[name].quantization
        folder = self.home / "weights" / (name if is_usual else f"{name}-f16")
        converter = b"".join(Path(find_spec(one).origin).read_bytes() for one in CONVERTERS)
        stamp = folder / "converter.txt"
        with FileLock(self.home / f"{folder.name}.lock"):
            if not (stamp.exists() and stamp.read_bytes() == converter):
                self._pull(name, quantization, folder)
                stamp.write_bytes(converter)
        return folder

    def _pull(self, name, quantization, folder):
        if self.no_network:
            raise NoNetworkError(self.no_network)
        for file in folder.glob("*.gguf"):
            file.unlink()  # it was made by another version of the converter
        command = [CLI, "models", "pull", name, "--quantization", quantization]
        pulled = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if "cannot be reached" in pulled.stderr:
            self.no_network = pulled.stderr
            raise NoNetworkError(pulled.stderr)
        assert pulled.returncode == 0, pulled.stderr
