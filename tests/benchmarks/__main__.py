"""Benchmarks: python tests/benchmarks [NAME...]. With no name, the speed benchmarks all run."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from puzzlebox.core.running.study import new_study

sys.path.insert(0, str(Path(__file__).parent.parent))
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from benchmarks import (
    analysis,
    busy,
    calibration,
    cards,
    crowded,
    engine,
    figures,
    pictures,
    running,
    window,
)

SPEED = {
    "premises": engine.premises,
    "n-term": engine.n_term,
    "arc": engine.arc,
    "overhead": busy.overhead,
    "starter": busy.starter,
    "filled": busy.filled,
    "together": engine.together,
    "tokens": engine.tokens,
    "picture-session": pictures.session,
    "picture-set": pictures.large_set,
    "endpoint": running.endpoint,
    "simulated": running.simulated,
    "table": running.long_table,
    "start": window.start,
    "editor": window.editor,
    "stall": window.stall,
    "reader": analysis.reader,
    "views": analysis.hundred_thousand,
    "million": analysis.million,
    "built": analysis.built_hundred_thousand,
    "built-million": analysis.built_million,
    "many-runs": analysis.many_runs,
    "figure-edits": figures.edits,
}
OTHERS = {
    "effects": calibration.effects,
    "likers": calibration.word_likers,
    "coverage": calibration.coverage,
    "recovery": analysis.recovery,
    "kills": running.kills,
    "crowded": crowded.crowded,
    "cards": cards.everything,
}

if __name__ == "__main__":
    known = SPEED | OTHERS
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(known)}.")
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    for name in sys.argv[1:] or SPEED:
        print(f"\n{name}", flush=True)
        with (
            tempfile.TemporaryDirectory() as folder,
            new_study(Path(folder) / "study.puzzlebox") as project,
        ):
            known[name](project)
