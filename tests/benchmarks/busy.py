"""Whether llama.cpp is kept busy, on a model so small that it costs as little as on a fast card."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
from benchmarks.baselines import STARTER
from benchmarks.timing import say
from support import lab
from support.engines import batches, replies_per_step
from support.llama_source import LlamaSource

from puzzlebox.models.base.folders import data_folder
from puzzlebox.models.local.source import locate, obtain
from puzzlebox.models.local.spec import LocalSpec

FIRST_RELEASE = "8e22ce2"
TESTS = Path(__file__).parent.parent


def llama_source():
    return LlamaSource(data_folder("benchmarks"), os.environ)


def first_release(folder):
    """Its package and its tests' helpers, as a PYTHONPATH."""
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=TESTS.parent)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "puzzlebox", filter="data")
    return f"{folder}{os.pathsep}{folder / 'puzzlebox' / 'tests'}"


def in_turns(project, work, model):
    """For each release, the medians of what idle.py prints."""
    releases = {"the first release": [first_release(project.path.parent)], "now": [str(TESTS)]}
    if "arc" not in work:  # as the first release scores, and so the same work
        releases["now, with one spelling"] = [str(TESTS), "1"]
    taken = {name: [] for name in releases}
    for _ in range(int(os.environ.get("ROUNDS", 3))):
        for name, (path, *edition) in releases.items():
            command = [sys.executable, TESTS / "benchmarks" / "idle.py", work, model, *edition]
            printed = subprocess.check_output(command, env={**os.environ, "PYTHONPATH": path})
            taken[name].append(list(map(float, printed.split())))
    return {name: np.median(times, axis=0) for name, times in taken.items()}


def overhead(project):
    for work in ("premises", "n-term", "arc"):
        found = in_turns(project, work, llama_source().stand_in("llama3"))
        for name, (whole, outside, *_) in found.items():
            ratio = outside / found["the first release"][1]
            say(
                f"{work}, {name}: outside llama.cpp",
                f"{outside:.2f} of {whole:.1f} s, {ratio:.2f} x",
            )


def starter(project):
    obtain(STARTER)
    for work in ("premises", "n-term", "arc"):
        found = in_turns(project, f"short {work}", locate(STARTER))
        for name, (whole, _, calls, tokens) in found.items():
            ratio = whole / found["the first release"][0]
            size = f"{tokens:,.0f} tokens in {calls:,.0f} calls"
            say(f"{work}, {name}", f"{whole:.1f} s, {ratio:.2f} x; {size}")


def filled(project):
    spec = LocalSpec(file=str(llama_source().stand_in("llama-rambling")), replies_at_once=32)
    with batches() as noted:
        run = lab.run(project, lab.design("arc-paper", max_tokens=400), spec)
    lengths = [row["reply_tokens"] or 0 for row in lab.rows(project, run)]
    say(
        f"{len(lengths)} replies: the least, quartiles and most tokens",
        np.percentile(lengths, [0, 25, 50, 75, 100]).round().tolist(),
    )
    say("Replies in a step, of 32 allowed", f"{replies_per_step(noted):.1f}")
