"""The runner and the project file, with subjects that cost nothing."""

import os
import signal
import subprocess
import sys
import time
from random import Random

import psutil
from benchmarks.timing import say, timed
from support import lab
from support.mock_openai import MockOpenAI
from support.processes import CLI, cli, put_in_place, wait_for

from puzzlebox.core.analysis.trial_table import whole_rows
from puzzlebox.core.project import claims, runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.models.endpoint.spec import EndpointSpec

WINDOW = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from puzzlebox.gui.window import Window
app, window = QApplication([]), Window()
window.show()
window.open(Path(sys.argv[1]))
window.workspace.study.start([1])
print(flush=True)
app.exec()
"""


def endpoint(project):
    with MockOpenAI() as server:
        server.latency = 0.2
        lab.run(
            project, lab.design(sessions=16), EndpointSpec(address=server.address, concurrency=16)
        )
        times = server.times[2:]  # after the two requests that try the settings
    rate = len(times) / (times[-1] - times[0] + 0.2)
    say("200 ms latency, 16 in flight: share of the ideal rate", f"{rate / (16 / 0.2):.0%}")


def simulated(project):
    for sessions in (300, 1200):
        seconds = timed(
            lab.finish, project, lab.queue(project, lab.design(sessions=sessions), "random")
        )
        memory = psutil.Process().memory_info().rss / 1e6
        say(
            f"{sessions * 102:,} trials",
            f"{sessions * 102 / seconds:,.0f} a second, {memory:.0f} MB after",
        )


def long_table(project, rows=20_000):
    """A table at the limit, half of it training, from the command line in a process of its own."""
    lines = [
        f"{'training' if n < rows / 2 else 'test'},Item {n}?,a{n}|b{n},a{n}" for n in range(rows)
    ]
    table = project.path.with_name("long.csv")
    table.write_text("\n".join(["phase,prompt,options,correct", *lines]))
    cli("import", project.path, table)
    options = ["--template", "custom", "--set", "table=long", "--subject", "sim:random"]
    command = [CLI, "run", project.path, *options]
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    say(
        f"{rows:,} rows, {trials.count(project, 1):,} trials",
        f"{time.perf_counter() - started:.0f} s, at most {usage.ru_maxrss / 1e3:.0f} MB",
    )


def overwrite(project, older, how):
    """Returns once the worker has made up what was lost."""
    project.save_copy(older)
    had = trials.count(project, 1)
    wait_for(lambda: trials.count(project, 1) > had)
    put_in_place(project, older, how)
    project.reopen()
    wait_for(lambda: trials.count(project, 1) > had)


def kills(project, times=100):
    """Kill the worker, and every fifth time the window too, then compare with an unbroken run.

    Every fourth time, an older copy first takes the file's place: by turns copied and renamed over it.
    """
    design, draw, saved = lab.design(sessions=10_000), Random(1), []
    older = project.path.with_name("older.puzzlebox")
    lab.queue(project, design, "end-anchor")
    for number in range(times):
        claims.release_dead_claims(project)
        runs.resume(project, 1)
        had = trials.count(project, 1)
        program = ["-c", WINDOW] if number % 5 == 0 else ["-m", "puzzlebox.core.running.worker"]
        with subprocess.Popen(
            [sys.executable, *program, project.path], stdout=subprocess.DEVNULL
        ) as child:
            wait_for(lambda before=had: trials.count(project, 1) > before)
            if number % 4 == 3:
                overwrite(project, older, "copied over" if number % 8 == 3 else "renamed over")
            time.sleep(draw.uniform(0, 0.25))
            seen, family = trials.count(project, 1), psutil.Process(child.pid).children()
            for process in (child, *family):
                process.send_signal(signal.SIGKILL)
        wait_for(lambda: claims.dead_claims(project))
        with Project(project.path) as reopened:
            saved.append(trials.count(reopened, 1))
        assert saved[-1] >= seen
    assert project.value("pragma integrity_check") == "ok"
    whole = lab.run(project, design.changed(sessions=saved[-1] // 102 + 1), "end-anchor")
    for broken, unbroken in zip(
        whole_rows(project, runs.get(project, 1)), whole_rows(project, whole), strict=False
    ):
        assert lab.essence([broken]) == lab.essence([unbroken])
    say(
        f"{times} kills and {times // 4} older copies",
        f"{saved[-1]:,} trials, equal to an unbroken run's",
    )
