"""The cache is sized for the experiment and the memory, and shrinks if the memory runs out."""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import llama_cpp
import pytest
from support import lab
from support.engines import make_room
from support.headers import machine, mixtral

from puzzlebox.core.project import runs
from puzzlebox.models.local import backend, placement
from puzzlebox.models.local.layout import Layout
from puzzlebox.models.local.sizing import Workload, layouts
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.registry import open_model

TRAINING = Workload(sessions=10, tokens=2500, has_history=True)
PUZZLES = Workload(sessions=2, tokens=7000, written=4096)
SHORT = lab.design(phases=lab.SHORT, length=3, sessions=4)


def on_cards(header, spec, work, is_recurrent=False):
    model = SimpleNamespace(
        header=header, cards={"CUDA0": ""}, context_size=spec.context, is_recurrent=is_recurrent
    )
    return layouts(model, spec, work)


def roomiest_that_fits(work, *cards):
    spec, devices = LocalSpec(), machine(*cards)
    found = on_cards(mixtral(), spec, work)
    return next(one for one in found if placement.fits(mixtral(), spec, devices, one))


def test_larger_cards_advance_more_sessions_with_the_same_context():
    small, large = roomiest_that_fits(TRAINING, 28, 27), roomiest_that_fits(TRAINING, 48, 48)
    assert large.sessions * large.contexts == 10 > small.sessions * small.contexts
    assert large.cells < 2 * 8192  # and no more is taken than they need


def test_larger_cards_hold_more_replies():
    small, large = roomiest_that_fits(PUZZLES, 32, 24), roomiest_that_fits(PUZZLES, 48, 48)
    assert 8192 < small.cells < 5 * small.cells < large.cells
    assert large.contexts == 1


@pytest.mark.parametrize("work", [TRAINING, PUZZLES])
@pytest.mark.parametrize("is_recurrent", [False, True])
def test_each_layout_takes_less_than_the_last_and_holds_a_conversation(work, is_recurrent):
    found = on_cards(mixtral(), LocalSpec(), work, is_recurrent)
    sizes = [(one.cells * one.contexts, one.replies, one.batch) for one in found]
    assert sizes == sorted(set(sizes), reverse=True)
    assert (found[-1].cells, found[-1].batch) == (8192, 64)


def test_a_model_whose_positions_depend_on_its_cache_keeps_its_kind_of_position():
    plain = mixtral()
    phi = replace(
        plain,
        metadata={**plain.metadata, "llama.rope.scaling.original_context_length": 4096},
        tensor_bytes={**plain.tensor_bytes, "rope_factors_long.weight": 192},
    )
    assert on_cards(phi, LocalSpec(context=2048), PUZZLES)[0].cells == 4096
    assert on_cards(phi, LocalSpec(context=8192), PUZZLES)[0].cells > 8192


@pytest.fixture
def spec(llama_source):
    return LocalSpec(file=str(llama_source.stand_in("phi3")), context=1024, sessions_at_once=4)


def test_the_run_records_a_layout_that_follows_the_free_memory(project, spec, monkeypatch):
    def launched():
        [launch] = runs.launches(project, lab.run(project, SHORT, spec).id)
        return [launch.conditions[name] for name in ("caches", "sessions_at_once", "batch")]

    assert launched() == [2, 4, 512]
    full = [replace(device, free=0) for device in backend.devices_now()]
    monkeypatch.setattr(backend, "devices_now", lambda: full)
    assert launched() == [1, 2, 512]


def test_a_context_that_cannot_be_had_gives_way_to_a_smaller_batch(spec, monkeypatch):
    make = llama_cpp.llama_init_from_model

    def short_of_memory(model, params):
        backend.log.append("cudaMalloc failed: out of memory\n")
        return make(model, params) if params.n_batch <= 128 else None

    monkeypatch.setattr(llama_cpp, "llama_init_from_model", short_of_memory)
    with closing(open_model(spec)) as subject:
        [notice] = make_room(subject, asked := lab.request("a " * 300, ("cat", "dog")), 4)
        assert subject.bank.layout == replace(Layout(1024), batch=128, replies=48)
        assert lab.answers(subject, asked)[0].prompt_tokens > 300
    assert "batches of 128" in notice


def test_running_out_in_the_middle_of_a_run_loses_nothing_and_says_so(project, spec, monkeypatch):
    whole = lab.run(project, SHORT, spec)
    decode, calls = llama_cpp.llama_decode, iter(range(10**6))
    monkeypatch.setattr(
        llama_cpp, "llama_decode", lambda *given: -2 if next(calls) == 5 else decode(*given)
    )
    run = lab.run(project, SHORT, spec)
    assert (run.state, whole.message) == ("finished", "")
    assert run.message.startswith("Memory ran short")
    before, after = (runs.launches(project, one.id)[0].conditions for one in (whole, run))
    assert after["cache"] * after["caches"] < before["cache"] * before["caches"]
    assert after["given_up_for_lack_of_memory"]["layout 1"]["cells"] == before["cache"]
    for one, other in zip(*(lab.essence(lab.rows(project, r)) for r in (run, whole)), strict=True):
        assert one["probabilities"] == pytest.approx(other["probabilities"], abs=0.005)


def test_a_run_fails_with_advice_when_nothing_smaller_helps(project, spec, monkeypatch):
    monkeypatch.setattr(llama_cpp, "llama_decode", lambda *_: -2)
    run = lab.run(project, SHORT, spec)
    assert run.state == "failed"
    assert "not enough memory" in run.message


@pytest.mark.parametrize(("replies", "sessions"), [(0, 1), (32, 2)])
def test_a_processor_told_to_write_many_replies_takes_them_from_the_next_session_too(
    replies, sessions
):
    model = SimpleNamespace(header=mixtral(), cards={}, context_size=8192, is_recurrent=False)
    assert layouts(model, LocalSpec(replies_at_once=replies), PUZZLES)[0].sessions == sessions
