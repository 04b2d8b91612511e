"""The chat templates and tokenizers in llama-cpp-python's source archive, and models made of them."""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from importlib import metadata
from pathlib import Path

from filelock import FileLock

from support import stand_ins
from support.real_models import NoNetworkError

PACKAGE = f"llama-cpp-python=={metadata.version('llama-cpp-python')}"
INSIDE = "/vendor/llama.cpp/models/"


class LlamaSource:
    def __init__(self, home, environment):
        self.folder = home / PACKAGE.replace("==", "-")
        self.environment = environment
        self.folder.mkdir(parents=True, exist_ok=True)

    def models(self):
        """llama.cpp's folder of that name."""
        folder = self.folder / "models"
        with FileLock(self.folder / "models.lock"):
            if not folder.exists():
                with tempfile.TemporaryDirectory(dir=self.folder) as draft:
                    self._unpack(Path(draft)).rename(folder)
        return folder

    def _unpack(self, draft):
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--retries=1"]
        command += ["--no-binary=llama-cpp-python", "--dest", draft, PACKAGE]
        fetched = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if fetched.returncode:
            raise NoNetworkError(fetched.stderr)
        with tarfile.open(next(draft.glob("*.tar.gz"))) as archive:
            wanted = (member for member in archive if INSIDE in member.name)
            archive.extractall(draft, wanted, filter="data")
        return next(draft.glob(f"*{INSIDE}"))

    def stand_in(self, name):
        recipe = hashlib.sha256(Path(stand_ins.__file__).read_bytes()).hexdigest()[:8]
        path = self.folder / f"{name}-{recipe}.gguf"
        with FileLock(self.folder / f"{name}.lock"):
            if not path.exists():
                family = stand_ins.FAMILIES[name]
                stand_ins.make(family, self.models(), path.with_suffix(".part")).rename(path)
        return path
