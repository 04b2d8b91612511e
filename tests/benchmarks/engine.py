"""The starter model through the real runner, against plain ways of asking it the same things."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from unittest.mock import patch

from benchmarks.timing import say, timed
from support import lab
from support.processes import free_port, running

from puzzlebox.models import library
from puzzlebox.models.local.prefix_tree import distinct_prefixes
from puzzlebox.models.specs import LocalSpec

STARTER = LocalSpec(weights="starter", placement="cpu")


@dataclass
class Ours:
    seconds: float = 0
    evaluated: int = 0
    distinct: int = 0
    asked: list = field(default_factory=list)  # (request, response), in order


def ours(project, design):
    """Everything but loading the model is timed: planning, asking and commits."""
    library.obtain(STARTER)
    subject, result = STARTER.open(), Ours()
    answer, paths = subject.answer, []

    def noting(requests, stop):
        for index, response in answer(requests, stop):
            result.asked.append((requests[index], response))
            yield index, response

    run_id = lab.queue(project, design, STARTER)
    with (
        patch.object(LocalSpec, "open", lambda *_: subject),
        patch.object(subject, "answer", noting),
        patch.object(subject, "close"),
    ):
        result.seconds = timed(lab.finish, project, run_id)
    for request, _ in result.asked:
        prompt, options = subject.chat.prompt_and_options(request)
        paths += [option[:-1] for option in options] or [prompt]
    result.evaluated, result.distinct = subject.engine.tokens_evaluated, distinct_prefixes(paths)
    subject.close()
    return result


def plain_model(**options):
    from llama_cpp import Llama

    from puzzlebox.models.local.model import default_threads

    threads = dict.fromkeys(("n_threads", "n_threads_batch"), default_threads())
    return Llama(str(library.locate(STARTER)), n_ctx=8192, verbose=False, **threads, **options)


def parameters(request, response):
    how = request.responding
    if request.options:
        return {"messages": request.messages(), "max_tokens": 8, "temperature": 0}
    never_end = {"logit_bias": {2: -100}, "max_tokens": max(response.reply_tokens, 1)}
    return {
        "messages": request.messages(),
        "temperature": how.temperature,
        "top_p": how.top_p,
        **never_end,
    }


def loop(asked):
    with closing(plain_model()) as model:
        return timed(lambda: [model.create_chat_completion(**parameters(*one)) for one in asked])


def server(groups):
    """Four slots. The requests of one group are sent in turn."""
    import openai

    from puzzlebox.models.local.model import default_threads

    port = free_port()
    command = [
        "llama-server",
        "-m",
        library.locate(STARTER),
        "--port",
        port,
        "-np",
        4,
        "-c",
        16384,
        "-t",
        default_threads(),
    ]
    client = openai.OpenAI(
        base_url=f"http://127.0.0.1:{port}/v1",
        api_key="none",
        max_retries=8,
        http_client=openai.DefaultHttpxClient(trust_env=False),
    )

    def ask(group):
        return [
            client.chat.completions.create(model="starter", **parameters(*one)) for one in group
        ]

    with running(*command, port=port), ThreadPoolExecutor(4) as pool:
        ask([(lab.request("Hello", ("a", "b")), None)])
        return timed(lambda: list(pool.map(ask, groups)))


def compare(title, results, groups):
    baselines = {"the loop": loop([one for group in groups for one in group])}
    if shutil.which("llama-server"):
        baselines["llama-server"] = server(groups)
    for how, result in results.items():
        for name, seconds in baselines.items():
            say(
                f"{title}, {how}, against {name}",
                f"{result.seconds:.1f} s and {seconds:.1f} s: {seconds / result.seconds:.2f} x",
            )


def premises(project):
    design = lab.design("premises-paper", sessions=1, max_tokens=8)
    results = {
        how: ours(project, design.with_value("responses", how)) for how in ("probability", "free")
    }
    scored = results["probability"]
    compare("6 premise lists", results, [[one] for one in scored.asked])
    with closing(plain_model(flash_attn=True)) as model:
        batch = list(range(100, 100 + scored.distinct // 6))
        raw = timed(lambda: [(model.reset(), model.eval(batch)) for _ in range(6)])
    say("Share of the raw prefill rate on the distinct tokens", f"{raw / scored.seconds:.0%}")
    say("Tokens evaluated over distinct prefixes", f"{scored.evaluated / scored.distinct:.3f}")


def n_term(project):
    result = ours(project, lab.design("n-term-paper", sessions=int(os.environ.get("SESSIONS", 10))))
    sessions = [result.asked[first : first + 102] for first in range(0, len(result.asked), 102)]
    compare(f"{len(sessions)} n-term sessions", {"probability": result}, sessions)
    say("Tokens evaluated over distinct prefixes", f"{result.evaluated / result.distinct:.3f}")


def arc(project):
    result = ours(
        project, lab.design("arc-paper", prompting="zero-shot", smallest=5, max_tokens=64)
    )
    compare("5 ARC tasks x 3 attempts", {"free": result}, [[one] for one in result.asked])


def tokens(project):
    short, long = (
        ours(project, lab.design("n-term-controlled", sessions=1, phases=[{"showings": n}]))
        for n in (3, 9)
    )
    say("Tokens for a session 3 times as long", f"{long.evaluated / short.evaluated:.2f} x")
    say(
        "Tokens evaluated over distinct prefixes, pseudowords",
        f"{long.evaluated / long.distinct:.3f}",
    )
