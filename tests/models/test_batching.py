"""Continuous batching: full batches, and the same answers as one request at a time."""

import math
import random
import threading
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest
from support import lab
from support.engines import alone, batches, evaluated, make_room, replies_per_step
from support.lab import answers, design, request
from support.processes import cli, exported, halting_cli, wait_until_saved

from puzzlebox.core.analysis.caveats import cautions
from puzzlebox.core.project import runs
from puzzlebox.models.local.jobs import Continuation
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.registry import open_model

STOPPING = ("llama-stopping", "qwen35-stopping")
PUZZLES = design("arc-paper", smallest=6, max_tokens=40, temperature=1.0)


@pytest.fixture
def spec_of(llama_source):
    return lambda name, **values: LocalSpec(file=str(llama_source.stand_in(name)), **values)


def said(response):
    return response.text, response.stop, response.reasoning, response.reply_tokens


@pytest.mark.parametrize("family", STOPPING)
def test_a_finished_replys_place_is_taken_at_once(spec_of, family):
    asked = [request(f"Story {n}", seed=n, temperature=1, max_tokens=30) for n in range(40)]
    with closing(open_model(spec_of(family, replies_at_once=4))) as subject:
        make_room(subject, asked[0], 1)
        with batches() as noted:
            responses = answers(subject, *asked)
    assert len({response.reply_tokens for response in responses}) > 5
    filled = [batch.replies for batch in noted if batch.replies]
    assert set(filled[:-30]) == {4}  # until the last has begun


def test_arc_is_written_across_tasks_and_sessions_in_batches_that_never_vary(project, spec_of):
    zero_shot = PUZZLES.with_value("prompting", "zero-shot").changed(sessions=2)
    spec = spec_of("llama-stopping", replies_at_once=24, sessions_at_once=2)
    seen = []
    for _ in range(2):
        with batches() as noted:
            run = lab.run(project, zero_shot, spec)
        seen.append(noted)
    assert (run.state, len(lab.rows(project, run))) == ("finished", 36)
    assert max(batch.replies for batch in noted) > 18  # which is all that one session has
    assert replies_per_step(noted) > 9
    assert seen[0] == seen[1]


def mixed_requests(seed, count):
    """Scored, free, constrained and thoughtful ones in three lanes, with much in common."""
    draw, words = random.Random(seed), ["pigeon", "wasp", "crow", "key"]
    asked = []
    for n in range(count):
        prompt = " ".join(draw.choices(words, k=draw.choice([1, 2, 20])))
        history = [lab.exchange(f"{word}?", word) for word in words[: draw.randrange(3)]]
        kind = draw.choice(
            [
                {"options": ("cat", "caterpillar")},
                {"options": ("ant", "sea lion"), "responses": "free", "constrained": True},
                {"options": ("ant", "whale"), "thinking": "on", "thinking_budget": 16},
                {"max_tokens": 5},
                {"max_tokens": 60},
            ]
        )
        one = request(prompt, history=history, seed=n % 9, temperature=0.8, **kind)
        asked.append(replace(one, lane=draw.randrange(3)))
    return asked


@pytest.mark.parametrize("family", STOPPING)
def test_any_mixture_of_requests_equals_one_at_a_time_however_tight_the_cache(spec_of, family):
    asked = mixed_requests(1, 30)
    with closing(open_model(spec_of(family, context=256, replies_at_once=8, cache=256))) as tight:
        make_room(tight, request("Write."), 3)
        apart = []
        for one in asked:
            tight.start_afresh()
            apart += answers(tight, one)
        together = answers(tight, *asked)
    for one, other in zip(together, apart, strict=True):
        assert said(one) == said(other)
        assert one.details.get("logprobs") == pytest.approx(other.details.get("logprobs"), abs=0.01)


@pytest.mark.parametrize("family", STOPPING)
def test_replies_that_outgrow_the_cache_wait_and_keep_their_text(spec_of, family, monkeypatch):
    monkeypatch.setattr("puzzlebox.models.local.engine.GROWTH", 1)
    asked = [request(f"Story {n}", seed=n, temperature=2, max_tokens=70) for n in range(6)]
    found = []
    for cache in (256, 2048):
        with closing(open_model(spec_of(family, context=256, cache=cache))) as subject:
            make_room(subject, asked[0], 1)
            found.append((list(map(said, answers(subject, *asked))), evaluated(subject)))
    (tight, reread), (roomy, once) = found
    assert tight == roomy
    assert reread > once


def test_more_options_than_sequences_are_all_scored(spec_of):
    options = tuple(f"word{n}" for n in range(100))
    asked = request("Which?", options)
    with closing(open_model(spec_of("phi3"))) as subject:
        [response] = answers(subject, asked)
        prompt, spelt = subject.chat.prompt_and_options(asked)
        ends = subject.chat.tokenizer.ends
        last = [alone(subject, Continuation(one, len(prompt), ends=ends)) for one in spelt[-3:]]
    held = sum(math.exp(sum(one.logprobs)) for one in last)
    assert response.details["logprobs"][-1] == pytest.approx(math.log(held), abs=0.01)


def test_a_thought_is_not_read_again_for_its_answer(spec_of):
    asked = [request(f"{n}: ant or whale?", ("ant", "whale"), thinking="on") for n in range(5)]
    with closing(open_model(spec_of("qwen3-thinker"))) as subject, batches() as noted:
        responses = answers(subject, *asked)
        [musing] = subject.chat.tokenizer.encode("Okay").tokens
    assert {response.reasoning for response in responses} == {"Okay, the answer is ant."}
    assert sum(batch.tokens.count(musing) for batch in noted) == 5


def test_an_abandoned_call_leaves_nothing_behind(spec_of):
    asked = [request(f"Story {n}", seed=n, temperature=1, max_tokens=3 + n) for n in range(4)]
    with closing(open_model(spec_of("phi3"))) as subject:
        whole = list(map(said, answers(subject, *asked)))
        next(subject.answer(asked[::-1], threading.Event()))
        assert list(map(said, answers(subject, *asked))) == whole


def test_scored_sessions_take_turns_in_two_caches(project, spec_of):
    short = design(phases=lab.SHORT, length=3, sessions=3)
    pooled, apart = (lab.run(project, short, spec_of("phi3", sessions_at_once=n)) for n in (0, 1))
    caches = [runs.launches(project, run.id)[0].conditions["caches"] for run in (pooled, apart)]
    assert caches == [2, 1]
    found = [lab.essence(lab.rows(project, run)) for run in (pooled, apart)]
    for one, other in zip(*found, strict=True):
        assert one["probabilities"] == pytest.approx(other["probabilities"], abs=0.005)
    assert all(row["seconds"] > 0 for row in lab.rows(project, pooled))


def test_a_run_killed_among_its_replies_resumes_whole(spec_of, tmp_path):
    subject = f"--subject=gguf:{spec_of('llama-stopping').file}"
    options = ["--template=arc-paper", subject, "--no-check", "--set=prompting=zero-shot"]
    options += ["--set=smallest=4", "--set=max_tokens=30"]
    killed, whole = tmp_path / "killed.puzzlebox", tmp_path / "whole.puzzlebox"
    with halting_cli(5, "run", killed, *options):
        wait_until_saved(killed, 5)
    assert [row["trial"] for row in exported(killed)] != [1, 2, 3, 4, 5]
    cli("resume", killed)
    cli("run", whole, *options)
    assert lab.essence(exported(killed)) == lab.essence(exported(whole))
    assert len(exported(whole)) == 12


def test_a_paused_arc_run_scores_only_the_tasks_whose_attempts_are_all_in(project, spec_of):
    run_id = lab.queue(
        project, PUZZLES.with_value("prompting", "zero-shot"), spec_of("llama-stopping")
    )
    lab.pause_after(project, run_id, 13)
    run = runs.get(project, run_id)
    saved = Counter(row["task_id"] for row in lab.rows(project, run))
    whole = {task for task, attempts in saved.items() if attempts == 3}
    assert set() < whole < set(saved)
    [cell] = lab.cells(project, run)
    assert set(cell.scores(cell.measure).index) == whole
    assert cell.items_not_run(cell.measure) == 6 - len(whole)
    assert f"left out, with {13 - 3 * len(whole)} saved trial" in " ".join(cautions(cell))
