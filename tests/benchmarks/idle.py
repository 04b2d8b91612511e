"""Run in a process of its own, on any release: idle.py WORK MODEL.gguf [EDITION].

It prints the seconds that a run took, how many of them passed with no llama_decode under way, and
that function's calls and tokens.
Planning and saving are counted. Loading the model, making its cache and freeing them are not.
"""

import sys
import tempfile
import time
from pathlib import Path

import llama_cpp
from support import lab

from puzzlebox.models.local.subject import LocalSpec, LocalSubject

try:
    from puzzlebox.core.running.study import new_study
except ImportError:  # in the first release
    from puzzlebox.core.study import new_study

WORK = {
    "premises": lab.design("premises-paper"),
    "n-term": lab.design("n-term-paper"),
    "arc": lab.design("arc-paper", prompting="zero-shot", smallest=16, max_tokens=256),
    "short premises": lab.design("premises-paper", sessions=1),
    "short n-term": lab.design("n-term-paper", sessions=2),
    "short arc": lab.design("arc-paper", prompting="zero-shot", smallest=8, max_tokens=128),
}


def stopwatch(owner, name, note=lambda *arguments: None):
    """Returns a list that gets the seconds of each call."""
    seconds, function = [], getattr(owner, name)

    def timed(*arguments):
        note(*arguments)
        started = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - started)
        return result

    setattr(owner, name, timed)
    return seconds


if __name__ == "__main__":
    work, model, *edition = sys.argv[1:]
    design = WORK[work]
    if edition:
        design = design.changed(responding=design.responding.changed(edition=int(*edition)))
    tokens = []
    decoding = stopwatch(llama_cpp, "llama_decode", lambda _, batch: tokens.append(batch.n_tokens))
    stages = ("__init__", "check", "make_room", "close")
    setting_up = [stopwatch(LocalSubject, name) for name in stages if hasattr(LocalSubject, name)]
    with (
        tempfile.TemporaryDirectory() as folder,
        new_study(Path(folder) / "s.puzzlebox") as project,
    ):
        run_id = lab.queue(project, design, LocalSpec(file=model, placement="cpu"))
        started = time.perf_counter()
        assert lab.finish(project, run_id).state == "finished"
        seconds = time.perf_counter() - started - sum(map(sum, setting_up))
    print(seconds, seconds - sum(decoding), len(tokens), sum(tokens))
