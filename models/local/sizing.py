"""The layouts that would suit an experiment, from the roomiest to the smallest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from puzzlebox.models.library.header import Header
from puzzlebox.models.local.layout import BATCH, Layout
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.spec import LocalSpec

AUTOMATIC_SESSIONS = 16  # for each copy of the model
AUTOMATIC_REPLIES = 48
TINY = 50_000_000  # parameters. A processor runs such a model as fast as a card runs a large one
SHORT = 256  # tokens in a conversation
BRANCHES = 256  # cells allowed for a session's probes, beside its history
SHRINK = 0.75  # coarse, so that a little more or less free memory gives the same layout
SMALLEST_BATCH = 64


@dataclass(frozen=True)
class Workload:
    sessions: int = 1
    tokens: int = 0  # in the longest conversation, if every reply runs to its limit
    written: int = 0  # the most tokens that one trial writes
    has_history: bool = False
    has_pictures: bool = False


def layouts(model: Model, spec: LocalSpec, work: Workload, copies: int = 1) -> list[Layout]:
    wanted = _roomiest(model, spec, work, copies)
    least = model.context_size
    each = min(work.tokens, least) + BRANCHES
    found = []
    for cells in _shrinking(wanted.cells, least):
        sessions = max(min(wanted.sessions, cells // each), 1)
        replies = wanted.replies * cells // wanted.cells if model.is_recurrent else wanted.replies
        found.append(replace(wanted, cells=cells, sessions=sessions, replies=max(replies, 1)))
    while smaller := _smaller(found[-1], model.is_recurrent, work.has_pictures):
        found.append(smaller)
    return found


def _roomiest(model: Model, spec: LocalSpec, work: Workload, copies: int) -> Layout:
    at_once = min(spec.sessions_at_once or work.sessions, work.sessions)
    contexts = 2 if at_once > copies and _gains_by_taking_turns(model, spec, work) else 1
    sessions = min(
        math.ceil(at_once / contexts / copies), _most_sessions(model, spec, work, contexts)
    )
    # A recurrent model's reply has a state of its own, which takes memory even while unused.
    is_unused = model.is_recurrent and not work.written
    replies = 1 if is_unused else spec.replies_at_once or AUTOMATIC_REPLIES
    cells = _cells(model, spec, work, sessions, replies)
    # Only flash attention passes over the cells of other conversations.
    comes_in_steps = (
        work.has_history or work.written > 0
    ) and cells <= model.context_size + BRANCHES
    small_steps = comes_in_steps and not (model.cards or work.has_pictures)
    return Layout(cells, contexts, sessions, replies, BATCH, small_steps)


def _most_sessions(model: Model, spec: LocalSpec, work: Workload, contexts: int) -> int:
    """In one context. A processor pays for all that is in its cache, so it pools only short ones.

    If it has been told to write many replies at once, the next session keeps them coming.
    """
    if model.is_recurrent:
        return 1
    gains = model.cards or (work.tokens <= SHORT and (work.written or contexts > 1))
    fewest = 2 if spec.replies_at_once and work.written and not work.has_history else 1
    return spec.sessions_at_once or (AUTOMATIC_SESSIONS // contexts if gains else fewest)


def _cells(model: Model, spec: LocalSpec, work: Workload, sessions: int, replies: int) -> int:
    """Enough for everything under way to reach its greatest length."""
    conversation = min(work.tokens, model.context_size)
    wanted = sessions * (conversation + BRANCHES)
    if work.written and (model.cards or spec.replies_at_once):
        wanted += replies * (min(work.written, conversation) if work.has_history else conversation)
    longest = _longest_cache(model.header, model.context_size)
    return max(min(spec.cache or wanted, longest), model.context_size)


def _gains_by_taking_turns(model: Model, spec: LocalSpec, work: Workload) -> bool:
    """Only where llama.cpp is so quick that Python's time counts, and half a batch costs half."""
    is_on_cards = bool(model.cards) and not 0 < spec.gpu_layers <= model.header.layers
    is_quick = is_on_cards or model.header.parameters < TINY
    return is_quick and not (work.written or work.has_pictures)


def _longest_cache(header: Header, conversation: int) -> int:
    """Phi-3 and its like count positions in another way once the cache passes a certain size."""
    short = int(header.value("rope.scaling.original_context_length"))
    changes = any("rope_factors_long" in name for name in header.tensor_bytes)
    return short if changes and conversation <= short else 2**31


def _shrinking(cells: int, least: int) -> Iterator[int]:
    while cells > least:
        yield cells
        cells = int(cells * SHRINK)
    yield least


def _smaller(layout: Layout, is_recurrent: bool, has_pictures: bool) -> Layout | None:
    """With a cache of the same size. Some models must read a whole picture in one batch."""
    if layout.contexts > 1:
        return replace(layout, contexts=1)
    if is_recurrent and layout.replies > 1:
        return replace(layout, replies=layout.replies // 2)
    if layout.batch > SMALLEST_BATCH and not has_pictures:
        return replace(layout, batch=layout.batch // 2)
    return None
