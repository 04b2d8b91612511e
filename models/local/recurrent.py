"""The engine for hybrid and recurrent models, such as Qwen3.5 and LFM2.

They keep a running state and not a cell for each token, so they cannot be cut back to an earlier
token. The state is copied instead, wherever a later path is likely to leave the present one.
Prompts are read one at a time. Replies are written together, each with a state of its own.
"""

from collections.abc import Collection, Generator
from itertools import pairwise

from puzzlebox.models.local.cache import NO_STRAND, Strand
from puzzlebox.models.local.engine import Batches, Engine
from puzzlebox.models.local.jobs import Job, Reply
from puzzlebox.models.local.layout import CHECKPOINTS, SEQUENCES
from puzzlebox.models.local.prefix_tree import Node, Tree, shared_length

MOST_WITH_PICTURES = 32  # continuations in a round. Pictures are slow, and a pause loses the round


class RecurrentEngine(Engine):
    def start_afresh(self) -> None:
        super().start_afresh()
        self._checkpoints: list[Strand] = []  # all on one path, the shortest first

    def _play_round(self) -> Batches:
        self._make_room_to_write()
        self.at_work = list(self._writing)
        while self._next_may_begin() and isinstance(reply := self.waiting[0], Reply):
            self.at_work.append(self.waiting.popleft())
            yield from self._begin_reply(reply)
        if group := self._take_continuations():
            self.at_work += group
            yield from self._score(group)
        yield from self._write()

    def _next_may_begin(self) -> bool:
        if not self.waiting:
            return False
        return not self._writing or self._may_begin(self.waiting[0], len(self.waiting[0].path))

    def _take_continuations(self) -> list[Job]:
        group: list[Job] = []
        most = MOST_WITH_PICTURES if self.projector else SEQUENCES
        while len(group) < most and self._next_may_begin():
            if isinstance(self.waiting[0], Reply):
                break
            group.append(self.waiting.popleft())
        return group

    def _begin_reply(self, reply: Reply) -> Batches:
        """Its last token is left for the batch that all the replies share."""
        self._keep_useful_checkpoints([reply])
        before = reply.path[:-1]
        self._writing[reply] = yield from self._read(before, [], {*reply.checkpoints, len(before)})

    def _write(self) -> Batches:
        step = {
            reply: Node(
                reply.last_token, strand.next_position, sequences=[strand.number], readers=[reply]
            )
            for reply, strand in self._writing.items()
        }
        yield from self._batches(list(step.values()))
        for reply, node in step.items():
            self._writing[reply].extend([node])
            if reply.finished:
                self._cache.release(self._writing.pop(reply))

    def _score(self, group: list[Job]) -> Batches:
        """Depth first, so that all the checkpoints lie on one path."""
        self._keep_useful_checkpoints(group)
        start = self._checkpoints[-1] if self._checkpoints else NO_STRAND
        known = len(start.tokens)
        tree, branches = Tree(), []
        for job in sorted(group, key=lambda job: job.path):
            nodes = tree.add(None, start.next_position, job.path[known:])
            for node in nodes[job.first_output - known :]:
                node.readers.append(job)
            branches.append((job, nodes))
        before: list[int] = []  # the path read last, whose logits have been used
        for job, nodes in branches:
            read = max(shared_length(before, job.path), known)
            if nodes[-1].children or read == len(job.path):  # another path takes it in
                continue
            unread = nodes[read - known :]
            forks = [end for end, node in enumerate(unread, read + 1) if len(node.children) > 1]
            strand = yield from self._read(job.path[:read], unread, {*job.checkpoints, *forks})
            self._cache.release(strand)
            before = job.path

    def _keep_useful_checkpoints(self, jobs: list[Job]) -> None:
        """Those that every job can start from, and of those within their history only the last."""
        held = self._checkpoints[-1].tokens if self._checkpoints else []
        self._drop_beyond(min(min(job.first_output, shared_length(held, job.path)) for job in jobs))
        history = min(min(job.checkpoints, default=0) for job in jobs)
        while len(self._checkpoints) > 1 and len(self._checkpoints[1].tokens) <= history:
            self._cache.release(self._checkpoints.pop(0))

    def _read(
        self, before: list[int], nodes: list[Node], stops: Collection[int]
    ) -> Generator[list[Node], None, Strand]:
        """From the nearest checkpoint on, making new ones at the lengths in `stops`."""
        self._drop_beyond(len(before))
        if self._checkpoints:
            strand = self._cache.copy(self._checkpoints[-1], len(self._checkpoints[-1].tokens))
        else:
            strand = self._cache.new()
        known = len(strand.tokens)
        nodes = Tree().add(None, strand.next_position, before[known:]) + nodes
        for node in nodes:
            node.sequences = [strand.number]
        inside = (length - known for length in stops if 0 < length - known < len(nodes))
        for first, last in pairwise(sorted({0, *inside, len(nodes)})):
            yield from self._batches(nodes[first:last])
            strand.extend(nodes[first:last])
            if len(strand.tokens) in stops:
                self._save(strand)
        return strand

    def _save(self, strand: Strand) -> None:
        if len(self._checkpoints) == CHECKPOINTS:  # give up the one that is quickest to read again
            gaps = [
                b - a for a, b in pairwise([0, *(len(one.tokens) for one in self._checkpoints)])
            ]
            self._cache.release(self._checkpoints.pop(gaps.index(min(gaps))))
        self._checkpoints.append(self._cache.copy(strand, len(strand.tokens)))

    def _drop_beyond(self, length: int) -> None:
        while self._checkpoints and len(self._checkpoints[-1].tokens) > length:
            self._cache.release(self._checkpoints.pop())

    def _give_up_something_idle(self) -> bool:
        if not self._checkpoints:
            return False
        self._cache.release(self._checkpoints.pop())
        return True
