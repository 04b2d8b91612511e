"""This computer's graphics cards: their arithmetic, their speed, and the estimate of their memory.

It writes models of random weights, of 9 and 50 GB, into the temporary folder. With SMALL=1 they
have two thin layers and the work is short, which tries the benchmark out on any computer.
"""

import os
import shutil
import subprocess
from contextlib import closing

from benchmarks import baselines, shapes
from benchmarks.busy import llama_source
from benchmarks.engine import ours, profiled
from benchmarks.timing import say
from support import lab
from support.real_models import RealModels

from puzzlebox.models.base.folders import data_folder
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local import placement
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.registry import open_model

SMALL = bool(os.environ.get("SMALL"))
SESSIONS = 2 if SMALL else 10
CHOICE_TOKENS = 2  # for llama-server: a capable model says one word and stops


def everything(project):
    from puzzlebox.models.local import backend

    cards = [device for device in backend.devices_now() if device.is_card]
    for card in cards:
        say(f"{card.name}, {card.description}", f"{card.free / 1e9:.1f} GB free")
    if not cards:
        say("llama.cpp sees no graphics card", "")
        return
    arithmetic(project)
    speed(project, made(project, "llama-3.1-8b"))
    memory(made(project, "mixtral-8x7b"), backend.devices_now())


def made(project, name):
    shape = shapes.shrunk(shapes.SHAPES[name]) if SMALL else shapes.SHAPES[name]
    return shapes.write(shape, llama_source().models(), project.path.with_name(f"{name}.gguf"))


def arithmetic(project):
    folder = RealModels(data_folder("benchmarks"), os.environ).folder_of("starter", "F16")
    spec = LocalSpec(file=str(next(folder.glob("*.gguf"))))
    design = lab.design("premises-paper", sessions=1)
    on_cards, on_processor = (
        lab.essence(lab.rows(project, lab.run(project, design, spec.changed(placement=where))))
        for where in ("split", "cpu")
    )
    gaps = [
        abs(a["p_correct"] - b["p_correct"]) for a, b in zip(on_cards, on_processor, strict=True)
    ]
    say("The starter at F16, against the processor (aim: 0.02)", f"{max(gaps):.4f} at the most")


def speed(project, model):
    spec = LocalSpec(file=str(model))
    tasks, tokens = (2, 8) if SMALL else (16, 256)
    puzzles = lab.design("arc-paper", prompting="zero-shot", smallest=tasks, max_tokens=tokens)
    for name, design, aim, slots, context in (
        ("premises", lab.design("premises-paper", sessions=SESSIONS), 1.5, 32, 1024),
        ("n-term", lab.design("n-term-paper", sessions=SESSIONS), 1.5, SESSIONS, 4096),
        ("arc", puzzles, 1, 3 * tasks, 1024),
    ):
        with profiled() as calls:
            result = ours(project, design, spec)
        inside = sum(seconds for *_, seconds in calls) / result.seconds
        layout = ("caches", "cache", "sessions_at_once", "replies_at_once")
        say(f"8B, {name} (aim: 90%)", f"{result.seconds:.1f} s, {inside:.0%} inside llama.cpp")
        say("  with", ", ".join(f"{key} {result.conditions[key]}" for key in layout))
        if shutil.which("llama-server"):
            groups = result.groups(in_turn=name != "arc")
            seconds = baselines.server(groups, spec, slots, context, CHOICE_TOKENS)
            say(f"  against llama-server (aim: {aim} x)", f"{seconds / result.seconds:.2f} x")


def used_by_the_drivers_count():
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(map(int, subprocess.check_output(query).split())) * 2**20


def memory(model, devices):
    header = read_header(model)
    spec = placement.fit(header, LocalSpec(file=str(model)), devices)
    loads = [load for load in placement.estimate(header, spec, devices) if load.device.is_card]
    before = used_by_the_drivers_count() if shutil.which("nvidia-smi") else None
    with closing(open_model(spec)) as subject:
        lab.answers(subject, *(lab.request(f"{n} " + "word " * 600, ("a", "b")) for n in range(8)))
        layers = subject.conditions()["layers"]
        for load in loads:
            name = load.device.name
            say(
                f"Mixtral on {name}: layers planned, and placed",
                f"{load.layers}, {layers.get(name, 0)}",
            )
        estimate = sum(load.size for load in loads)
        say("The estimate", f"{estimate / 1e9:.2f} GB")
        if before is not None:
            used = used_by_the_drivers_count() - before
            say(
                "The driver's count (aim: within 15%)",
                f"{used / 1e9:.2f} GB, {estimate / used - 1:+.0%}",
            )
