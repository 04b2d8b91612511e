"""A look inside a local subject's engines."""

from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

from puzzlebox.models.local.context import Context
from puzzlebox.models.local.jobs import Reply


class Batch(NamedTuple):
    tokens: tuple[int, ...]
    replies: int  # that gain a token from it
    is_a_step: bool  # of writing, and not only the reading of prompts


@contextmanager
def batches():
    """Yields a list that gets every batch of text that llama.cpp is given."""
    noted, evaluate = [], Context.evaluate

    def noting(context, nodes):
        replies = [job for node in nodes for job in node.readers if isinstance(job, Reply)]
        tokens = tuple(node.token for node in nodes)
        noted.append(Batch(tokens, len(replies), any(reply.tokens for reply in replies)))
        return evaluate(context, nodes)

    with patch.object(Context, "evaluate", noting):
        yield noted


def replies_per_step(noted):
    steps = [batch.replies for batch in noted if batch.is_a_step]
    return sum(steps) / len(steps)


def evaluated(subject):
    return sum(engine.tokens_evaluated for engine in subject.bank.engines)


def alone(subject, job):
    """The job, done by itself in an empty cache."""
    engine = subject.bank.engines[0]
    engine.start_afresh()
    engine.waiting.append(job)
    while engine.has_jobs:
        engine.launch()
        engine.collect()
    return job


def make_room(subject, longest, sessions):
    """As a run does. Returns a list that gets the subject's notices."""
    subject.make_room(longest, sessions, (notices := []).append)
    return notices
