"""Splitting a real model over two devices, and estimating its memory."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import lab
from support.headers import GB, machine, mixtral
from support.processes import cli, wait_for

from puzzlebox.core.project import claims, runs, trials
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.running.progress import Tracker
from puzzlebox.core.running.supervisor import Supervisor
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.helper.process import Helper, ask_once
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local import placement
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.registry import open_model

QUESTION = lab.request("Which is bigger, horse or cat?", ("horse", "cat"), "Answer with one word.")

RUN_ONE = """
import sys
from puzzlebox.core.project.file import Project
from puzzlebox.core.running.runner import run_queue
run_queue(Project(sys.argv[1]), int(sys.argv[2]))
"""


def assert_estimate_is_close(spec, conditions):
    loads = placement.estimate(read_header(Path(spec.file)), spec, ask_once("survey").devices)
    assert {load.device.name: load.layers for load in loads if load.layers} == conditions["layers"]
    for load in loads:
        if load.layers:
            mark = load.device.description if load.device.is_card else "CPU"
            buffers = [b for name, b in conditions["buffers"].items() if mark in name]
            real = sum(size for buffer in buffers for size in buffer.values())
            assert load.size == pytest.approx(real, rel=0.15), (load, buffers)


@pytest.mark.parametrize(
    ("shares", "layers"), [((3, 1), {"RPC0": 24, "RPC1": 7}), ((1, 1), {"RPC0": 16, "RPC1": 15})]
)
def test_layers_follow_the_ratio_and_answers_match_the_processors(f16, two_cards, shares, layers):
    spec = LocalSpec(file=str(f16), shares=dict(zip(two_cards, shares, strict=True)))
    on_processor, alone = ask_once("chat", spec.changed(placement="cpu"), QUESTION)
    split, conditions = ask_once("chat", spec, QUESTION)
    assert (conditions["layers"], alone["layers"]) == (layers, {"CPU": 31})
    assert split.probabilities == pytest.approx(on_processor.probabilities, abs=0.02)
    assert split.details["logprobs"] == pytest.approx(on_processor.details["logprobs"], abs=0.02)
    assert_estimate_is_close(spec, conditions)


@pytest.mark.parametrize("context", [512, 8192])
def test_the_estimate_includes_the_context(starter, context):
    spec = LocalSpec(file=str(starter), context=context, placement="cpu")
    assert_estimate_is_close(spec, ask_once("chat", spec, QUESTION)[1])


def test_two_runs_go_at_once_one_on_each_card(project, starter, two_cards):
    spec = LocalSpec(weights="starter", placement="one_card", shares=dict.fromkeys(two_cards, 1))
    ids = [
        lab.queue(project, lab.design(sessions=1, length=3, phases=lab.SHORT, seed=n), spec)
        for n in range(3)
    ]
    supervisor, seen = Supervisor(project), set()
    for run_id in ids:
        supervisor.start(run_id)

    def all_finished():
        assert supervisor.tend() == []
        seen.add(states := tuple(run.state for run in runs.all_runs(project)))
        return states == ("finished",) * 3 and not supervisor.workers

    wait_for(all_finished, 240)
    assert ("running", "running", "waiting") in seen
    assert ("running",) * 3 not in seen
    placed = [runs.launches(project, run_id)[0].conditions["layers"] for run_id in ids[:2]]
    assert placed == [{"RPC0": 31}, {"RPC1": 31}]


@pytest.fixture
def on_each_card(llama_source, two_cards):
    file = str(llama_source.stand_in("phi3"))
    return LocalSpec(file=file, placement="one_card", shares=dict.fromkeys(two_cards, 1))


@pytest.mark.parametrize("responses", ["probability", "free"])
def test_a_single_runs_sessions_use_both_cards(project, on_each_card, responses):
    short = lab.design(sessions=5, length=3, phases=lab.SHORT, responses=responses, max_tokens=3)
    run_id = lab.queue(project, short, on_each_card)
    cli("resume", project.path)
    [launch] = runs.launches(project, run_id)
    assert launch.conditions["layers"] == {"RPC0": 5, "RPC1": 5}
    assert launch.conditions["sessions_at_once"] == 5
    alone = lab.run(project, short, LocalSpec(file=on_each_card.file, placement="cpu"))
    found = [lab.essence(lab.rows(project, run)) for run in (runs.get(project, run_id), alone)]
    for one, other in zip(*found, strict=True):
        assert one["reply"] == other["reply"]
        assert one["p_correct"] == pytest.approx(other["p_correct"], abs=0.02)


def test_a_run_on_both_cards_gives_one_up_to_a_later_run(project, on_each_card):
    endless = lab.design(sessions=1000, length=3, phases=lab.SHORT)
    first = lab.queue(project, endless, on_each_card.changed(sessions_at_once=2))
    supervisor = Supervisor(project)
    supervisor.start(first)
    supervisor.tend()
    try:
        wait_for(lambda: trials.count(project, first))
        assert claims.are_cards_busy(project, on_each_card)
        assert not claims.are_cards_busy(project, on_each_card.changed(placement="cpu"))
        facts = Tracker().update(project, runs.get(project, first)).facts
        assert facts[:2] == ["On RPC0 and RPC1", "Up to 2 sessions at once"]
        second = lab.queue(project, endless.changed(sessions=1), on_each_card)
        subprocess.run([sys.executable, "-c", RUN_ONE, project.path, str(second)], check=True)
        wait_for(lambda: len([one for one in runs.launches(project, first) if one.conditions]) > 1)
    finally:
        runs.request(project, first, RunState.PAUSED)
        supervisor.workers[0].process.wait()
    both, kept, *_ = (set(one.conditions["cards"]) for one in runs.launches(project, first))
    [taken] = (set(one.conditions["cards"]) for one in runs.launches(project, second))
    assert (len(both), len(kept), kept | taken) == (2, 1, both)
    done = [(row["session"], row["trial"]) for row in lab.rows(project, runs.get(project, first))]
    assert len(done) == len(set(done))


def test_a_card_is_not_given_up_to_a_run_that_could_not_use_it(project):
    cards = {"CUDA0": 1, "CUDA1": 1}
    design = lab.design(sessions=1)
    lab.queue(project, design, LocalSpec(weights="starter", placement="one_card", shares=cards))
    for other in ("random", LocalSpec(weights="starter", shares=cards)):
        lab.queue(project, design, other)
    claim = claims.claim_next(project, {})
    assert claim.place == ("device:CUDA0", "device:CUDA1")
    assert not claims.must_share(project, claim.run, claim.place)


def test_a_card_that_is_not_there_is_never_ignored(starter):
    with pytest.raises(PuzzleboxError, match="CUDA7"):
        open_model(LocalSpec(weights="starter", shares={"CUDA7": 1}))


def test_an_nvidia_card_with_a_processor_only_build_is_pointed_out(tmp_path, monkeypatch):
    from puzzlebox.models.local import backend

    if backend.can_use_cards():
        pytest.skip("this llama.cpp was built for graphics cards")
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Quadro RTX 8000'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert "built without CUDA" in cli("models", "devices").stdout


def test_running_out_of_memory_gives_advice(starter, tmp_path):
    trained = b"llama.context_length\4\0\0\0"
    longer = starter.read_bytes().replace(
        trained + (8192).to_bytes(4, "little"), trained + (2**20).to_bytes(4, "little")
    )
    (tmp_path / "long.gguf").write_bytes(longer)
    with Helper() as helper:
        helper.ask("survey")
        process = psutil.Process(helper._process.pid)
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 2 * GB,) * 2)
        with pytest.raises(PuzzleboxError, match=r"not enough memory.*shorten the context"):
            helper.ask("chat", LocalSpec(file=str(tmp_path / "long.gguf"), context=2**20), QUESTION)


def test_a_crash_of_the_helper_is_a_message():
    with Helper() as helper:
        helper._process.kill()
        with pytest.raises(PuzzleboxError, match="stopped unexpectedly"):
            helper.ask("survey")


@pytest.mark.parametrize(
    ("cards", "on_processor"),
    [((48, 48), range(1)), ((32, 24), range(1)), ((24,), range(17, 20)), ((), range(33, 34))],
)
def test_fit_automatically_uses_as_much_of_the_cards_as_fits(cards, on_processor):
    fitted = placement.fit(mixtral(), LocalSpec(), machine(*cards))
    loads = placement.estimate(mixtral(), fitted, machine(*cards))
    assert all(load.fits for load in loads)
    assert loads[-1].layers in on_processor


def test_a_split_set_by_hand_shows_when_it_does_not_fit():
    even = LocalSpec(shares={"CUDA0": 1, "CUDA1": 2})
    assert [load.fits for load in placement.estimate(mixtral(), even, machine(32, 24))] == [
        True,
        False,
        True,
    ]
    assert (
        sum(load.context for load in placement.estimate(mixtral(), even, machine(32, 24))) == 2**30
    )
    sizes = [placement.room_for(size * GB, machine(32, 24)) for size in (8, 45, 100, 400)]
    assert [verdict.split()[1] for verdict in sizes] == ["on", "split", "only", "large"]


def test_a_stop_is_kept_while_a_card_is_being_given_up(project):
    run_id = lab.queue(project, lab.design(sessions=1))
    claim = claims.claim_next(project, {})
    runs.request(project, run_id, RunState.STOPPED)
    claims.release(project, claim.launch_id, RunState.WAITING)
    assert runs.get(project, run_id).state == "stopped"
