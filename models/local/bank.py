"""A subject's copies of its model and their engines, laid out to fit the memory that is free."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library.header import Header
from puzzlebox.models.local import backend, placement
from puzzlebox.models.local.branching import BranchingEngine
from puzzlebox.models.local.context import Context
from puzzlebox.models.local.engine import Engine
from puzzlebox.models.local.layout import BATCH, Layout
from puzzlebox.models.local.model import Model, OutOfMemoryError, read_placement
from puzzlebox.models.local.recurrent import RecurrentEngine
from puzzlebox.models.local.sizing import Workload, layouts
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.subject import OnNotice

if TYPE_CHECKING:  # importing it loads mtmd, which a build of llama.cpp may lack
    from puzzlebox.models.local.projector import Projector


class Bank:
    def __init__(self, header: Header, spec: LocalSpec) -> None:
        self.engines: list[Engine] = []
        self.projector: Projector | None = None
        self.on_notice: OnNotice = lambda text: None
        self._header = header
        self._devices = backend.devices_now()  # before anything is loaded
        self._specs = placement.copies(header, spec, self._devices)
        self._models: list[Model] = []
        self._layouts: list[Layout] = []  # the one in use, and then smaller ones
        try:
            for one in self._specs:
                self._models.append(Model(header, one))
        except PuzzleboxError:
            self.close()
            raise

    @property
    def model(self) -> Model:
        return self._models[0]

    @property
    def layout(self) -> Layout:
        return self._layouts[0]

    def use(self, projector: "Projector") -> None:
        self.projector = projector
        for engine in self.engines:
            engine.projector = projector

    def arrange(self, work: Workload) -> None:
        """In the roomiest layout that is expected to fit. Batches shrink only if they have to."""
        found = layouts(self.model, self._specs[0], work, len(self._models))
        usual = [layout for layout in found if layout.batch == BATCH]
        first = next(filter(self._is_worth_trying, usual), usual[-1])
        self._layouts = found[found.index(first) :]
        try:
            self._make_engines()
        except OutOfMemoryError:
            self.back_off()

    def _is_worth_trying(self, layout: Layout) -> bool:
        return all(
            spec.cache or placement.fits(self._header, spec, self._devices, layout)
            for spec in self._specs
        )

    def back_off(self) -> None:
        """After running out of memory, take the next layout that can be had, and say so."""
        while len(self._layouts) > 1:
            del self._layouts[0]
            with suppress(OutOfMemoryError):
                self._make_engines()
                self.on_notice(
                    "Memory ran short, so the model now works on less at a time, with a cache of "
                    f"{self.layout.cells:,} tokens and batches of {self.layout.batch}. No trial "
                    "was lost or cut short."
                )
                return
        raise OutOfMemoryError(self._header)

    def _make_engines(self) -> None:
        """Neighbours are on different cards, since sessions are dealt out in this order."""
        self._close_engines()
        kind = RecurrentEngine if self.model.is_recurrent else BranchingEngine
        for model in self._models * self.layout.contexts:
            self.engines.append(kind(Context(model, self.layout), self.projector))

    def conditions(self) -> dict[str, Any]:
        contexts = [engine.context for engine in self.engines]
        return {
            "context": self.model.context_size,
            "caches": len(contexts),
            "cache": self.layout.cells,
            "batch": self.layout.batch,
            "replies_at_once": self.layout.replies,
            "threads": self.model.threads,
            "flash_attention": "off" if self.layout.small_steps else "automatic",
            "cards": {name: card for model in self._models for name, card in model.cards.items()},
            **read_placement([*(one.log for one in self._models), *(one.log for one in contexts)]),
            **({"pictures": self.projector.method} if self.projector else {}),
        }

    def _close_engines(self) -> None:
        while self.engines:
            self.engines.pop().context.close()

    def close(self) -> None:
        self._close_engines()
        if self.projector:
            self.projector.close()
        for model in self._models:
            model.close()
