"""Plain ways of asking the starter model the same things. Each returns its seconds."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain

from benchmarks.timing import timed
from support import lab
from support.processes import free_port, running

from puzzlebox.models.local.model import default_threads
from puzzlebox.models.local.source import locate
from puzzlebox.models.local.spec import LocalSpec

STARTER = LocalSpec(weights="starter", placement="cpu")
END_OF_TURN = 2


def plain_model(**options):
    from llama_cpp import Llama

    threads = dict.fromkeys(("n_threads", "n_threads_batch"), default_threads())
    model = Llama(str(locate(STARTER)), n_ctx=8192, verbose=False, **threads, **options)
    return closing(model)


def parameters(request, response):
    """A choice gets up to 8 tokens, and any other reply exactly as many as ours had."""
    if request.options:
        return {"messages": request.messages(), "max_tokens": 8, "temperature": 0}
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


def server(groups):
    """llama-server with four slots. The requests of one group are sent in turn."""
    import openai

    port = free_port()
    options = {"--port": port, "-np": 4, "-c": 16384, "-t": default_threads()}
    command = ["llama-server", "-m", locate(STARTER), *chain(*options.items())]
    client = openai.OpenAI(
        base_url=f"http://127.0.0.1:{port}/v1",
        api_key="none",
        max_retries=8,
        http_client=openai.DefaultHttpxClient(trust_env=False),
    )

    def ask(group):
        for one in group:
            client.chat.completions.create(model="starter", **parameters(*one))

    with running(*command, port=port), ThreadPoolExecutor(4) as pool:
        ask([(lab.request("Hello", ("a", "b")), None)])
        return timed(lambda: list(pool.map(ask, groups)))
