"""Real child processes for the tests. Each is ended by its own handle."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from puzzlebox.core.cli import main
from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project

CLI = Path(sys.executable).with_name("puzzlebox-cli")
RPC_SERVER = Path(__file__).with_name("rpc_device.py")
HALTING_CLI = """
import itertools, sys, threading
from puzzlebox.core.cli.main import main
from puzzlebox.core.running.recorder import Recorder
add, done, last = Recorder.add, itertools.count(1), int(sys.argv.pop(1))
def add_then_halt(recorder, event):
    add(recorder, event)
    if next(done) == last:
        threading.Event().wait()
Recorder.add = add_then_halt
main()
"""


def halting_cli(after, *arguments):
    """The command line, made to stand still after so many trials until it is ended."""
    return running(sys.executable, "-c", HALTING_CLI, after, *arguments)


def cli(*arguments, ok=True, env=None):
    """The finished command. A refusal must be a message, never a traceback."""
    done = subprocess.run([CLI, *map(str, arguments)], capture_output=True, text=True, env=env)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def exported(path, table="trials"):
    """By the command, but in this process, since starting another takes longer than the export."""
    out = path.with_name(f"{path.stem}-{table}.jsonl")
    main.cli.main(["export", str(path), table, str(out)], standalone_mode=False)
    return [json.loads(line) for line in out.read_text().splitlines()]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(*command, port=None):
    process = subprocess.Popen(
        [*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )

    def listening():
        assert process.poll() is None, "the server ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        if port:
            wait_for(listening)
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def rpc_devices(count):
    with ExitStack() as servers:
        ports = []
        for _ in range(count):
            ports.append(port := free_port())
            servers.enter_context(running(sys.executable, RPC_SERVER, port, port=port))
        yield ports


def wait_until_saved(path, wanted):
    wait_for(path.exists)
    with Project(path) as project:
        wait_for(lambda: trials.count(project, 1) == wanted)


def put_in_place(project, copy, how):
    """Between two commits, as another connection's lock makes sure."""
    with Project(project.path) as other, other.writing():
        if how == "copied over":
            with project.path.open("r+b") as file:
                file.write(copy.read_bytes())
                file.truncate()
        else:
            shutil.copyfile(copy, copy.with_suffix(".part")).replace(project.path)
