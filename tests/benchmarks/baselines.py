"""Plain ways of asking a model the same things. Each returns its seconds."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import chain

from benchmarks.timing import timed
from support import lab
from support.processes import free_port, running, wait_for

from puzzlebox.models.local.model import default_threads
from puzzlebox.models.local.source import locate
from puzzlebox.models.local.spec import LocalSpec

STARTER = LocalSpec(weights="starter", placement="cpu")
END_OF_TURN = 2
GREETING = lab.request("Hello", ("a", "b"))


def plain_model(**options):
    from llama_cpp import Llama

    threads = dict.fromkeys(("n_threads", "n_threads_batch"), default_threads())
    model = Llama(str(locate(STARTER)), n_ctx=8192, verbose=False, **threads, **options)
    return closing(model)


def parameters(request, response, choice_tokens=8):
    """A choice gets a few tokens, and any other reply exactly as many as ours had."""
    if request.options:
        return {"messages": request.messages(), "max_tokens": choice_tokens, "temperature": 0}
    return {
        "messages": request.messages(),
        "temperature": request.responding.temperature,
        "top_p": request.responding.top_p,
        "logit_bias": {END_OF_TURN: -100},
        "max_tokens": max(response.reply_tokens, 1),
    }


def loop(groups):
    with plain_model() as model:
        asked = [parameters(*one) for group in groups for one in group]
        return timed(lambda: [model.create_chat_completion(**one) for one in asked])


def raw_prefill(tokens, pieces):
    """That many tokens in straight sequences, with logits at the end of each only."""
    with plain_model(flash_attn=True) as model:
        piece = list(range(100, 100 + tokens // pieces))
        return timed(lambda: [(model.reset(), model.eval(piece)) for _ in range(pieces)])


def server(groups, spec=STARTER, slots=4, context=4096, choice_tokens=8):
    """llama-server, with `context` tokens for each slot. The requests of a group are sent in turn."""
    import openai

    port = free_port()
    options = {"--port": port, "-np": slots, "-c": slots * context, "-t": default_threads()}
    command = ["llama-server", "-m", locate(spec), *chain(*options.items())]
    client = openai.OpenAI(
        base_url=f"http://127.0.0.1:{port}/v1",
        api_key="none",
        max_retries=0,
        http_client=openai.DefaultHttpxClient(trust_env=False),
    )

    def ask(group):
        for one in group:
            asked = parameters(*one, choice_tokens)
            with suppress(openai.InternalServerError):  # noise that is not UTF-8 was still written
                client.chat.completions.create(
                    model="", extra_body={"ignore_eos": not one[0].options}, **asked
                )

    def is_loaded():
        with suppress(openai.InternalServerError):
            return client.chat.completions.create(model="", **parameters(GREETING, None, 1))

    with running(*command, port=port), ThreadPoolExecutor(slots) as pool:
        wait_for(is_loaded, 600)
        return timed(lambda: list(pool.map(ask, groups)))
