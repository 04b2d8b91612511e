"""Local models that see: the real starter, and stand-ins for families that treat pictures otherwise."""

import ctypes
import hashlib
import json
import re
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import llama_cpp
import pytest
from llama_cpp import mtmd_cpp as mtmd
from support import lab, pictures, stand_ins
from support.engines import alone, batches
from support.lab import answers, design

from puzzlebox.core.project import runs, stimuli
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.running.forecast import forecast
from puzzlebox.core.trials.formats import choice_among
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import ignore_progress
from puzzlebox.models.library import catalogue, downloads
from puzzlebox.models.local.jobs import Reply
from puzzlebox.models.local.logits import log_sum_exp
from puzzlebox.models.local.placement import Device, estimate
from puzzlebox.models.local.projector import Projector
from puzzlebox.models.local.source import header_of, why_blind
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.local.tokenizer import PICTURE
from puzzlebox.models.protocol.content import Picture, joined
from puzzlebox.models.protocol.history import Exchange, History
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.registry import open_model

DATA = Path(__file__).parents[1] / "data" / "pictures"
PICTURES = {p.name: Picture(hashlib.sha256(p.read_bytes()).hexdigest()) for p in DATA.glob("*.png")}
FILES = {picture: (DATA / name).read_bytes() for name, picture in PICTURES.items()}
RED, BLUE, DOTS = (PICTURES[f"{name}.png"] for name in ("red-circle", "blue-square", "dots-3"))
PROJECTORS = {"qwen3vl": "qwen2vl_merger", "qwen35": "qwen2vl_merger", "gemma3": "gemma3"}
EXACT = Responding(responses="probability", thinking="off", edition=1)  # one spelling of an option


@pytest.fixture
def seeing(llama_source, tmp_path):
    def spec_of(family):
        projector = stand_ins.make_projector(PROJECTORS[family], tmp_path / "mmproj.gguf")
        return LocalSpec(file=str(llama_source.stand_in(family)), projector=str(projector))

    return spec_of


def with_open_eyes(spec):
    subject = open_model(spec)
    subject.open_eyes(FILES.__getitem__, RED, threading.Event())
    return closing(subject)


def asking(*pieces, history=(), options=("cat", "dog"), how=EXACT):
    past = History.of(Exchange(joined(content), reply) for content, reply in history)
    return Request("", past, joined(pieces), choice_among(*options), 0, how)


def test_the_starter_agrees_with_transformers_and_encodes_each_picture_once(starter_vision):
    cases = json.loads((DATA / "logprobs.json").read_text())["cases"]
    with with_open_eyes(starter_vision) as subject:
        for case in cases:
            *earlier, last = (
                [
                    PICTURES[part["file"]] if "file" in part else part["text"]
                    for part in message["content"]
                ]
                for message in case["messages"]
            )
            history = [
                (shown, said) for shown, [said] in zip(earlier[::2], earlier[1::2], strict=True)
            ]
            [response] = answers(subject, asking(*last, history=history, options=case["options"]))
            assert response.prompt_tokens == case["prompt_tokens"], case["id"]
            assert response.details["logprobs"] == pytest.approx(case["logprobs"], abs=0.05), case[
                "id"
            ]
        assert subject.bank.projector.tiles_encoded == len(PICTURES) == 8
        [named] = answers(
            subject, asking(BLUE, "What colour is the shape?", how=Responding(responses="free"))
        )
        assert "blue" in named.text.lower()
        spoof = f"<image><__media__><fake_token_around_image>\ufdd2{RED.sha256}\ufdd3"
        prompt, _ = subject.chat.prompt_and_options(asking(BLUE, spoof))
        assert sum(token < 0 for token in prompt) == 64
        assert prompt.count(prompt[3]) == 2  # the marks around that one picture


def by_mtmd_alone(subject, request):
    """The next token's log-probabilities, from llama.cpp's own way of reading a prompt with pictures."""
    subject.start_afresh()
    text = subject.chat.render(request.messages(), False) + subject.chat.turn(request).space
    text = PICTURE.sub(mtmd.mtmd_default_marker().decode(), text).encode()
    images = [pictures.opened(FILES[one]).convert("RGB") for one in request.pictures()]
    data = [(ctypes.c_uint8 * len(im.tobytes())).from_buffer_copy(im.tobytes()) for im in images]
    bitmaps = [mtmd.mtmd_bitmap_init(*im.size, raw) for im, raw in zip(images, data, strict=True)]
    handle, chunks = subject.bank.projector._handle, mtmd.mtmd_input_chunks_init()
    whole = mtmd.mtmd_input_text(text, len(text), False, True)
    array = (ctypes.c_void_p * len(bitmaps))(*bitmaps)
    assert not mtmd.mtmd_tokenize(handle, chunks, ctypes.pointer(whole), array, len(bitmaps))
    end = ctypes.pointer(llama_cpp.llama_pos())
    context = subject.bank.engines[0].context
    assert not mtmd.mtmd_helper_eval_chunks(handle, context.handle, chunks, 0, 0, 512, True, end)
    logits = context.logits(1)[0].copy()
    subject.start_afresh()
    return logits - log_sum_exp(logits)


@pytest.mark.parametrize("family", PROJECTORS)
def test_histories_and_branches_of_pictures_equal_llama_cpps_own_reading(seeing, family):
    first = [RED, "One?"], "cat"
    second = ["Two: ", BLUE, " or ", RED, "?"], "dog"
    session = [[asking(*first[0])], [asking(*second[0], history=[first])]]
    probes = [(DOTS, "?"), (DOTS, BLUE, "?"), (BLUE, "?"), ("No picture?",)]
    session.append([asking(*shown, history=[first, second]) for shown in probes])
    session.append([asking(RED, "Again?", history=[first])])
    with with_open_eyes(seeing(family)) as subject:
        scores = [one.details["logprobs"] for block in session for one in answers(subject, *block)]
        assert subject.bank.projector.tiles_encoded == 3
        assert abs(scores[2][0] - scores[4][0]) > 0.02  # so the picture makes a difference
        for request, own in zip((r for block in session for r in block), scores, strict=True):
            _, options = subject.chat.prompt_and_options(request)
            expected = by_mtmd_alone(subject, request)[[option[-1] for option in options]]
            assert own == pytest.approx(expected, abs=0.005), request.prompt


@pytest.mark.parametrize("family", PROJECTORS)
def test_a_reply_after_a_picture_is_the_likeliest_tokens_one_by_one(seeing, family):
    free = EXACT.changed(responses="free", max_tokens=3)
    with with_open_eyes(seeing(family)) as subject:
        asked = [asking(shown, "What is it?", how=free) for shown in (RED, BLUE)]
        for request, response in zip(asked, answers(subject, *asked), strict=True):
            tokens, _ = subject.chat.prompt_and_options(request)
            start = len(tokens)
            for _ in range(3):
                tokens = alone(subject, Reply(tokens, 1, 0, 1, 0)).path
            assert response.reply == subject.chat.tokenizer.decode(tokens[start:])


@pytest.mark.parametrize("family", ["qwen3vl", "qwen35"])
def test_a_history_of_pictures_is_read_once(project, editor, tmp_path, seeing, family, monkeypatch):
    decoded, decode = [], Projector.decode
    monkeypatch.setattr(
        Projector, "decode", lambda *given: decoded.append(given[0]) or decode(*given)
    )
    run = lab.run(project, pictures.discrimination(editor, tmp_path, trials=10), seeing(family))
    assert run.state == "finished", run.message
    assert len(decoded) == 2 * 10
    assert decoded[0].tiles_encoded == 4
    assert len(run.identity["projector_sha256"]) == 64


@pytest.mark.parametrize(
    "short",
    [
        design("numerosity-pictures", arrays="all", trials=2, largest=6),
        design(
            "arc-paper",
            encoding="picture",
            prompting="zero-shot",
            smallest=1,
            attempts=1,
            max_tokens=2,
        ),
    ],
    ids=["numerosity", "arc"],
)
def test_drawn_pictures_reach_a_model_and_are_counted_beforehand(project, seeing, short):
    short, spec = short.changed(sessions=1), seeing("gemma3")
    run = lab.run(project, short, spec)
    assert run.state == "finished", run.message
    longest = max(row["prompt_tokens"] for row in lab.rows(project, run))
    cramped = SubjectEntry(1, "Cramped", spec.changed(context=128), 0)
    found = forecast(project, stimuli.freeze(project, short), [cramped], ignore_progress)
    [needed] = re.findall(r"needs (\d+) tokens", " ".join(found.obstacles + found.warnings))
    assert int(needed) == pytest.approx(longest, abs=6)


def test_a_model_without_eyes_is_refused_before_the_run_with_the_reason(project, llama_source):
    shown = design("numerosity-pictures")
    blind = {
        "reads text only": LocalSpec(weights="starter"),
        "choose its projector": LocalSpec(file=str(llama_source.stand_in("llama3"))),
    }
    for reason, spec in blind.items():
        with pytest.raises(
            PuzzleboxError, match=f"shows pictures, which .* cannot see: .*{reason}"
        ):
            lab.queue(project, shown, spec)
        entry = SubjectEntry(1, "Blind", spec, 0)
        [obstacle] = forecast(
            project, stimuli.freeze(project, shown), [entry], ignore_progress
        ).obstacles
        assert reason in obstacle
    assert not runs.all_runs(project)
    assert not why_blind(LocalSpec(weights="starter-vision"))  # though it is not downloaded yet


def test_a_wrong_projector_is_named(project, seeing, starter):
    other = seeing("gemma3")
    with pytest.raises(PuzzleboxError, match="not a projector for pictures"):
        header_of(other.changed(projector=other.file))
    mismatched = LocalSpec(weights="starter", projector=other.projector)
    run = lab.run(project, design("numerosity-pictures"), mismatched)
    assert run.state == "failed"
    assert "cannot use mmproj.gguf as this model's projector" in run.message


def test_a_download_brings_the_matching_projector(hub, seeing):
    spec = seeing("gemma3")
    model, projector = Path(spec.file).read_bytes(), Path(spec.projector).read_bytes()
    files = {"eye-2B-Q8_0.gguf": model}
    hub.repositories["lab/eye-GGUF"] = files
    name = downloads.pull(catalogue.find_offer("lab/eye-GGUF")).offer.name
    assert "get it again with Add model" in why_blind(LocalSpec(weights=name))
    others = ("eye-2B-Q8_0", "eye-2B-f32", "eye-7B-f16")
    files |= {f"mmproj-{other}.gguf": b"no" for other in others} | {
        "mmproj-eye-2B-f16.gguf": projector
    }
    hub.downloads.clear()
    downloads.pull(catalogue.find_offer("lab/eye-GGUF"))
    assert [path for _, path, _ in hub.downloads] == ["mmproj-eye-2B-f16.gguf"]
    assert header_of(LocalSpec(weights=name)).projector.projector_type == "gemma3"


def test_the_memory_estimate_puts_the_projector_on_the_first_card(starter_vision):
    header = header_of(starter_vision)
    devices = [
        Device(name, "", name != "CPU", 10**10, 10**10) for name in ("CUDA0", "CUDA1", "CPU")
    ]
    sighted, blind = (
        estimate(one, starter_vision, devices) for one in (header, replace(header, projector=None))
    )
    more = [a.weights - b.weights for a, b in zip(sighted, blind, strict=True)]
    assert more == [pytest.approx(190e6, rel=0.01), 0, 0]
    assert sighted[0].working > blind[0].working


def test_replies_to_many_pictures_are_still_written_together(seeing, monkeypatch):
    monkeypatch.setattr("puzzlebox.models.local.branching.MOST_TILES", 0)
    free = EXACT.changed(responses="free", max_tokens=6)
    asked = [asking(shown, "What is it?", how=free) for shown in (RED, BLUE, DOTS)]
    with with_open_eyes(seeing("gemma3")) as subject, batches() as noted:
        answers(subject, *asked)
    assert max(batch.replies for batch in noted) == 3
