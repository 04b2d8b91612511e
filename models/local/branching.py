"""The engine for ordinary transformers, which evaluates each distinct prefix once.

A job branches from the strand of its lane that starts most like it. A lane's last strand outlives
its job, so that a session's history is never read twice.
"""

from puzzlebox.models.local.cache import NO_STRAND, Strand
from puzzlebox.models.local.engine import Batches, Engine
from puzzlebox.models.local.jobs import Job, Reply
from puzzlebox.models.local.prefix_tree import FIRST_TILE, Node, Tree, shared_length

MOST_TILES = (
    8  # after which a round begins no more jobs. They are slow, and a pause loses the round
)


class BranchingEngine(Engine):
    def start_afresh(self) -> None:
        super().start_afresh()
        self._idle: dict[Strand, int] = {}  # -> its lane, in the order in which their jobs finished
        self._held_up: Job | None = None  # there is no room for it until a job finishes
        self._clear_round()

    def _clear_round(self) -> None:
        self._tree = Tree()
        self._paths: dict[Job, tuple[Strand, list[Node]]] = {}
        self._lanes: dict[int, Job] = {}  # the last job of each that has a strand
        self._tiles: set[int] = set()  # of pictures that are read in this round

    def _play_round(self) -> Batches:
        self._clear_round()
        self._make_room_to_write()
        for reply, strand in self._writing.items():
            self._add(reply, strand, [reply.last_token])
        self._begin_waiting_jobs()
        self._release_stale_strands()
        yield from self._batches(self._tree.nodes)
        self._end_round()

    def _add(self, job: Job, strand: Strand, tokens: list[int]) -> None:
        """Replies that are the same so far, as attempts at one task often are, share a node."""
        known = len(strand.tokens)
        nodes = self._tree.add(strand.last_cell(known), strand.next_position, tokens)
        for node in nodes:
            node.sequences.append(strand.number)
        self._paths[job] = strand, nodes
        self._lanes[job.lane] = job
        self._listen(job, known, nodes)

    def _listen(self, job: Job, known: int, nodes: list[Node]) -> None:
        """`nodes` are those of its path after the first `known` tokens."""
        for node in nodes[job.first_output - known :]:
            node.readers.append(job)
        self.at_work.append(job)

    def _begin_waiting_jobs(self) -> None:
        """In order, for as long as there is room. If nothing else is at work, room is made."""
        if not self.waiting or (self._writing and self.waiting[0] is self._held_up):
            return
        sources: dict[int, list[Strand]] = {}
        for strand, lane in self._idle.items():
            sources.setdefault(lane, []).append(strand)
        for reply, strand in self._writing.items():
            sources.setdefault(reply.lane, []).append(strand)
        while self.waiting and len(self._tiles) <= MOST_TILES:
            job = self.waiting[0]
            if not self._begin(job, sources.get(job.lane, [])):
                self._held_up = job
                return
            self.waiting.popleft()

    def _begin(self, job: Job, sources: list[Strand]) -> bool:
        if isinstance(job, Reply) and len(self._writing) == self.context.layout.replies:
            return False
        path = job.path
        lengths = {strand: shared_length(strand.tokens, path) for strand in sources}
        source = max(lengths, key=lengths.__getitem__, default=NO_STRAND)
        known = min(lengths.get(source, 0), job.first_output)
        if source in self._idle:
            self._cache.cut(source, known)
        nodes = self._tree.find(source.last_cell(known), path[known:])
        unread = path[known + len(nodes) :]
        if not unread and job.lane in self._lanes and not isinstance(job, Reply):
            self._listen(job, known, nodes)  # other jobs' strands carry all that it needs
            return True
        if self._paths and not self._has_room_for(job, unread):
            return False
        if source in self._idle:
            del self._idle[source]
            strand = source
        else:
            if not self._cache.has_spare_strand:
                self._give_up_something_idle()
            strand = self._cache.copy(source, known) if known else self._cache.new()
        while not self._paths and self._idle and not self._cache.has_room(len(unread)):
            self._give_up_something_idle()
        if self.projector:
            self._tiles.update(token for token in unread if token <= FIRST_TILE)
        if isinstance(job, Reply):
            self._writing[job] = strand
        self._add(job, strand, path[known:])
        return True

    def _has_room_for(self, job: Job, unread: list[int]) -> bool:
        cells = len(self._tree.nodes) + len(unread)
        return self._cache.has_spare_strand and self._may_begin(job, cells)

    def _release_stale_strands(self) -> None:
        """Each lane needs one strand, and one that is at work will do."""
        served = set(self._lanes)
        for strand, lane in reversed(list(self._idle.items())):
            if lane in served:
                self._release(strand)
            served.add(lane)

    def _end_round(self) -> None:
        """A finished reply stays for a round, in case it was a thought whose answer now follows."""
        for job, (strand, nodes) in self._paths.items():
            if not isinstance(job, Reply) and job is not self._lanes[job.lane]:
                self._cache.release(strand)
                continue
            strand.extend(nodes)
            if job.finished:
                self._idle[strand] = job.lane
                self._held_up = None
        self._writing = {job: strand for job, strand in self._writing.items() if not job.finished}

    def _give_up_something_idle(self) -> bool:
        """The latest, whose lane will be the last to have its turn again."""
        if not self._idle:
            return False
        self._release(next(reversed(self._idle)))
        return True

    def _release(self, strand: Strand) -> None:
        del self._idle[strand]
        self._cache.release(strand)
