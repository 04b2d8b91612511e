"""Ten sessions at once against a real llama-server whose shared cache cannot hold them all."""

import shutil
from collections import Counter
from itertools import chain

from benchmarks.baselines import STARTER
from benchmarks.timing import say
from support import lab
from support.processes import free_port, running

from puzzlebox.core.project import trials
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.model import default_threads
from puzzlebox.models.local.source import locate, obtain


def crowded(project):
    if not shutil.which("llama-server"):
        say("This needs llama-server on the PATH", "")
        return
    obtain(STARTER)
    port = free_port()
    options = {"--port": port, "-np": 4, "-c": 512, "-t": default_threads()}
    command = ["llama-server", "-m", locate(STARTER), "--kv-unified", *chain(*options.items())]
    phases = [{"showings": 2}, {"kind": "probe", "pairs": "all"}]
    design = lab.design(length=4, phases=phases, sessions=10, max_tokens=2)
    with running(*command, port=port):
        spec = EndpointSpec(address=f"http://127.0.0.1:{port}/v1", model="starter", concurrency=10)
        run = lab.run(project, design, spec)
    responses = [one.response for one in trials.each_trial(project, run.id)]
    faults = Counter(chain.from_iterable(one.details.get("retried_after", ()) for one in responses))
    say(f"The run is {run.state}, with {len(responses):,} trials", run.message)
    say("Trials recorded as too long", str(sum(one.stop == "too_long" for one in responses)))
    for fault, count in faults.items():
        say(f"Tried again after {fault}", str(count))
