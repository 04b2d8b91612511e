"""The starter model through the real runner, against the baselines.

Ours and the baselines take turns, ROUNDS times, and the medians are compared.
"""

import os
import shutil
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from statistics import median_low
from unittest.mock import patch

from benchmarks import baselines
from benchmarks.baselines import STARTER
from benchmarks.timing import say, timed
from support import lab
from support.engines import evaluated

from puzzlebox.core.design.session import Session
from puzzlebox.core.running import runner
from puzzlebox.models.local.prefix_tree import distinct_prefixes
from puzzlebox.models.local.source import obtain
from puzzlebox.models.registry import open_model


@dataclass
class Ours:
    seconds: float = 0
    evaluated: int = 0
    distinct: int = 0
    conditions: dict = field(default_factory=dict)
    sessions: dict = field(default_factory=dict)  # -> [(request, response)], in order

    def groups(self, in_turn):
        """Of requests that a server must be sent one after another."""
        if in_turn:
            return list(self.sessions.values())
        return [[one] for session in self.sessions.values() for one in session]


def ours(project, design, spec=STARTER):
    """Everything but loading the model is timed: planning, asking and commits."""
    obtain(spec)
    subject, result = open_model(spec), Ours()
    serve, pending, requests, responses, paths = subject.serve, Session.pending, {}, {}, []

    def offering(session):
        offered = pending(session)
        requests.update({(session, number): request for number, request in offered.items()})
        return offered

    def noting(waiting, stop):
        for key, response in serve(waiting, stop):
            responses[key] = response
            yield key, response

    run_id = lab.queue(project, design, spec)
    with (
        patch.object(runner, "open_subject", lambda *_: subject),
        patch.object(Session, "pending", offering),
        patch.object(subject, "serve", noting),
        patch.object(subject, "close"),
    ):
        result.seconds = timed(lab.finish, project, run_id)
    result.conditions = subject.conditions()
    for session, number in filter(responses.__contains__, requests):
        request = requests[session, number]
        result.sessions.setdefault(session, []).append((request, responses[session, number]))
        prompt, options = subject.chat.prompt_and_options(request)
        paths += [option[:-1] for option in options] or [prompt]
    result.evaluated, result.distinct = evaluated(subject), distinct_prefixes(paths)
    subject.close()
    return result


@contextmanager
def profiled():
    """Yields a list that gets (tokens, rows of logits, seconds) for each call of llama.cpp."""
    import llama_cpp

    calls, decode = [], llama_cpp.llama_decode

    def noting(context, batch):
        started = time.perf_counter()
        status = decode(context, batch)
        llama_cpp.llama_synchronize(context)
        seconds = time.perf_counter() - started
        calls.append((batch.n_tokens, sum(map(bool, batch.logits[: batch.n_tokens])), seconds))
        return status

    with (
        patch.object(llama_cpp, "llama_decode", noting),
        patch.object(llama_cpp.llama_cpp, "llama_decode", noting),
    ):
        yield calls


def say_profile(name, calls, seconds):
    """A call that wants logits for every token is a step of writing; any other is reading."""
    say(f"{name}: {seconds:.1f} s", f"{sum(c[2] for c in calls) / seconds:.0%} inside llama.cpp")
    for work, writes in (("reads", False), ("writes", True)):
        if some := [call for call in calls if (call[0] == call[1]) == writes]:
            tokens, rows, spent = map(sum, zip(*some, strict=True))
            say(
                f"  {work} {tokens:,} tokens, {tokens / len(some):.1f} a call, {rows:,} with logits",
                f"{spent:.1f} s, {tokens / spent:.0f} a second",
            )


def compare(project, designs, rounds, in_turn=False, raw_pieces=0):
    """The baselines are given the first design's requests, in groups that must go in turn."""
    results, times = {}, defaultdict(list)

    def run_ours(name):
        results[name] = ours(project, designs[name])
        return results[name].seconds

    def first():
        return next(iter(results.values()))

    others = {"the loop": lambda: baselines.loop(first().groups(in_turn))}
    if raw_pieces:
        others["raw prefill"] = lambda: baselines.raw_prefill(first().distinct, raw_pieces)
    for _ in range(int(os.environ.get("ROUNDS", rounds))):
        for name, work in {**{n: partial(run_ours, n) for n in designs}, **others}.items():
            with profiled() as calls:
                times[name].append((work(), calls))
    medians = {name: median_low(taken) for name, taken in times.items()}
    for name, (seconds, calls) in medians.items():
        say_profile(name, calls, seconds)
    rivals = {name: medians[name][0] for name in others}
    if shutil.which("llama-server"):
        rivals["llama-server"] = baselines.server(first().groups(in_turn))
        say(f"llama-server, once: {rivals['llama-server']:.1f} s", "")
    for name in designs:
        for rival, seconds in rivals.items():
            say(f"{name}, against {rival}", f"{seconds / medians[name][0]:.2f} x")
    return first()


def say_tokens(result):
    say("Tokens evaluated over distinct prefixes", f"{result.evaluated / result.distinct:.3f}")


def premises(project):
    design = lab.design("premises-paper", sessions=1, max_tokens=8)
    designs = {how: design.with_value("responses", how) for how in ("probability", "free")}
    say_tokens(compare(project, designs, rounds=3, raw_pieces=len(design.conditions())))


def n_term(project):
    design = lab.design("n-term-paper", sessions=int(os.environ.get("SESSIONS", 10)))
    say_tokens(compare(project, {"probability": design}, rounds=1, in_turn=True))


def arc(project):
    design = lab.design("arc-paper", prompting="zero-shot", smallest=5, max_tokens=64)
    compare(project, {"free": design}, rounds=3)


def together(project):
    """Whether sessions gain by advancing together on this computer's processor."""
    designs = {
        "short conversations": lab.design("three-term", letters="random", sessions=8),
        "training": lab.design(phases=[{"showings": 2}], sessions=4),
    }
    for name, design in designs.items():
        free = design.with_value("responses", "free").with_value("max_tokens", 16)
        apart, pooled = (
            ours(project, free, STARTER.changed(sessions_at_once=n)).seconds for n in (1, 8)
        )
        say(f"Free replies, {name}: together against one by one", f"{apart / pooled:.2f} x")


def tokens(project):
    short, long = (
        ours(project, lab.design("n-term-controlled", sessions=1, phases=[{"showings": n}]))
        for n in (3, 9)
    )
    say("Tokens for a session 3 times as long", f"{long.evaluated / short.evaluated:.2f} x")
    say_tokens(long)
