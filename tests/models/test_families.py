"""Today's model families: real architectures, tokenizers and templates, with made-up weights."""

import math
import re
from contextlib import closing
from dataclasses import replace

import pytest
from support import lab
from support.engines import alone, evaluated, make_room
from support.lab import SHORT, answers, design, played, request

from puzzlebox.core.project import runs
from puzzlebox.core.publish.report.responses import responses_text
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.jobs import Continuation
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.placement import Device, estimate
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.local.spellings import spellings
from puzzlebox.models.local.thought import read_thought
from puzzlebox.models.protocol.reasoning import REASONING_FORMATS, parted
from puzzlebox.models.registry import open_model

FAMILIES = ("llama3", "qwen3", "qwen35", "lfm2", "gemma3", "phi3", "gpt-oss", "nemo")
THINKERS = ("qwen3-thinker", "qwen35-thinker", "gpt-oss-thinker", "mistral-thinker")
OPTIONS = ("ant", "whale")


@pytest.fixture
def spec_of(llama_source):
    return lambda name, **values: LocalSpec(file=str(llama_source.stand_in(name)), **values)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_session_runs_in_both_modes(project, spec_of, family):
    for responses in ("probability", "free"):
        short = design(phases=SHORT, length=3, sessions=1, responses=responses, max_tokens=3)
        run = lab.run(project, short, spec_of(family))
        rows = lab.rows(project, run)
        assert (run.state, len(rows)) == ("finished", 10), run.message
        if responses == "probability":
            assert all(sum(row["probabilities"]) == pytest.approx(1) for row in rows)
        else:
            assert {row["reply_tokens"] for row in rows} == {3}


@pytest.mark.parametrize("thinker", THINKERS)
def test_a_thinker_gives_its_answer_and_not_its_thought(spec_of, thinker):
    modes = [
        ("free", "on"),
        ("probability", "on"),
        ("free", "model"),
        ("free", "off"),
        ("probability", "off"),
    ]
    with closing(open_model(spec_of(thinker))) as subject:
        for responses, thinking in modes:
            asked = request("ant or whale?", OPTIONS, responses=responses, thinking=thinking)
            [response] = answers(subject, asked)
            assert (response.text, response.stop) == ("whale", "end"), (responses, thinking)
            assert response.reasoning == ("" if thinking == "off" else "Okay, the answer is ant.")
            assert responses == "free" or response.option_share > 0.99


def test_a_thought_that_passes_its_budget_is_ended_and_the_model_answers(spec_of):
    asked = request("ant or whale?", OPTIONS, thinking="on")
    short = replace(asked, responding=asked.responding.model_copy(update={"thinking_budget": 4}))
    with closing(open_model(spec_of("qwen3-thinker"))) as subject:
        [response] = answers(subject, short)
    assert (response.text, response.reasoning) == ("whale", "Okay, the")
    assert response.details["thought_cut_off"]


def test_reasoning_is_recorded_and_never_sent_back(project, spec_of, monkeypatch):
    sent, render = [], Chat.render

    def noting(chat, messages, *others):
        sent.extend(message["content"] for message in messages)
        return render(chat, messages, *others)

    monkeypatch.setattr(Chat, "render", noting)
    short = design(phases=SHORT, length=3, sessions=1, responses="free", thinking="on")
    run = lab.run(project, short, spec_of("gpt-oss-thinker"))
    assert {row["reasoning"] for row in lab.rows(project, run)} == {"Okay, the answer is ant."}
    assert "whale" in sent
    assert not any("Okay" in text for text in sent)
    said = responses_text(project, run, lab.cells(project, run))
    assert "Thinking was switched on. A further 1,024 tokens" in said
    assert "reasoning on 10 trials" in said


def test_a_model_that_is_scored_is_never_left_inside_a_thought(project, spec_of):
    with closing(open_model(spec_of("qwen35-thinker"))) as subject:
        [response] = answers(subject, request("?", OPTIONS, thinking="model"))
    assert (response.text, response.option_share > 0.99) == ("whale", True)
    run_id = lab.queue(project, design(thinking="model"), spec_of("qwen3-thinker"))
    assert runs.get(project, run_id).design.responding.thinking == "off"


def test_a_model_that_cannot_think_answers_as_usual_with_thinking_on(spec_of):
    with closing(open_model(spec_of("llama3"))) as subject:
        off, on = (answers(subject, request("?", OPTIONS, thinking=t))[0] for t in ("off", "on"))
    assert on.reasoning == ""
    assert on.probabilities == pytest.approx(off.probabilities, abs=1e-4)


def test_scoring_begins_in_the_answer_of_every_real_template(llama_source, spec_of):
    spec, loaded = spec_of("phi3"), 0
    with Model(read_header(llama_source.stand_in("phi3")), spec, vocabulary_only=True) as model:
        for path in sorted((llama_source.models() / "templates").glob("*.jinja")):
            try:
                chat = Chat(model, path.read_text("utf-8"))
            except PuzzleboxError:
                continue
            loaded += 1
            for thinking in ("off", "on"):
                asked = request("Which?", OPTIONS, thinking=thinking)
                turn = chat.turn(asked)
                thought = read_thought(turn, "Hm, the ant", 4, at_limit=True)
                text = chat.tokenizer.decode(chat.prompt_and_options(asked, thought)[1][0])
                written = text.rpartition("Which?")[2]
                assert not any(f.is_open_in(written) for f in REASONING_FORMATS.values()), path.name
                assert "Hm" not in parted(written).text
                # Whatever the template writes before a past reply must be there before this one.
                past = chat.render(
                    [*asked.messages(), {"role": "assistant", "content": "ant"}, *asked.messages()],
                    False,
                )
                header = past.split("Which?")[-2].rpartition("ant")[0]
                marks = re.findall(r"<\|?[^<>]+>", header)
                assert not marks or marks[-1] in written or thinking == "on", path.name
    assert loaded >= 70


@pytest.mark.parametrize("name", REASONING_FORMATS)
def test_every_format_is_parted(name):
    marks = REASONING_FORMATS[name]
    whole = parted(
        f"{marks.opening}The answer is ant.{marks.before}{marks.closing}{marks.after}whale"
    )
    assert (whole.text, whole.reasoning) == ("whale", "The answer is ant.")
    assert parted(f"ant{marks.before}{marks.closing}whale").text == "whale"
    unfinished = parted(f"{marks.opening}The answer is ant.", known=marks)
    assert (unfinished.text, unfinished.still_reasoning) == ("", True)


def as_in_a_run(subject, session):
    """Training one trial at a time, and the probes together, as the runner gives them."""
    kept = [asked for asked, record in session if record.kept]
    responses = [answers(subject, asked)[0] for asked in kept]
    responses += answers(subject, *(asked for asked, record in session if not record.kept))
    return evaluated(subject), responses


def uncached(subject, asked):
    prompt, options = subject.chat.prompt_and_options(asked)
    held = [0.0] * len(asked.options)
    for tokens, owner in zip(options, spellings(asked).values(), strict=True):
        held[owner] += math.exp(sum(alone(subject, Continuation(tokens, len(prompt))).logprobs))
    return [math.log(share) for share in held]


@pytest.mark.parametrize("hybrid", ["qwen35", "lfm2"])
def test_a_hybrid_reads_its_history_once_with_the_same_probabilities(spec_of, hybrid):
    session = played(design())
    with closing(open_model(spec_of(hybrid))) as subject:
        tokens, responses = as_in_a_run(subject, session)
        for n in (0, 1, 59, 60, 80, 101):
            wanted = uncached(subject, session[n][0])
            assert responses[n].details["logprobs"] == pytest.approx(wanted, abs=0.01)
        template = subject.template
    with closing(open_model(spec_of("qwen3", chat_template=template))) as plain:
        assert tokens <= 1.3 * as_in_a_run(plain, session)[0]


def test_a_hybrids_replies_do_not_depend_on_what_it_read_before(spec_of):
    session = played(design(phases=SHORT, length=3, responses="free", max_tokens=4))
    asked = [one for one, _ in session]
    with closing(open_model(spec_of("qwen35"))) as subject:
        mixed = {n: answers(subject, asked[n])[0].text for n in (0, 1, 7, 8, 2, 3, 9, 0)}
        for n, text in mixed.items():
            subject.start_afresh()
            assert answers(subject, asked[n])[0].text == text


@pytest.mark.parametrize("family", ["qwen35", "lfm2", "gemma3", "gpt-oss"])
def test_the_estimate_of_the_cache_is_what_llama_cpp_takes(spec_of, family):
    spec = spec_of(family, context=2048)
    processor = Device("CPU", "", False, 10**10, 10**10)
    with closing(open_model(spec.changed(replies_at_once=6))) as subject:
        make_room(subject, request("Write.", max_tokens=500), 1)
        taken = subject.conditions()["buffers"]["CPU"]
        assert subject.bank.layout.cells > 2048
        [load] = estimate(subject.header, spec, [processor], subject.bank.layout)
    assert load.context == pytest.approx(taken["kv"] + taken.get("rs", 0), rel=0.03)
