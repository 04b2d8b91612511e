"""A subject's copies of its model and their engines, laid out to fit the memory that is free."""

from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:  # importing it loads mtmd, which a build of llama.cpp may lack
    from puzzlebox.models.local.projector import Projector


class Bank:
    def __init__(self, header: Header, spec: LocalSpec) -> None:
        self.engines: list[Engine] = []
        self.projector: Projector | None = None
        self.given_up: list[Layout] = []  # for lack of memory, since it was last arranged
        self._header = header
        self._devices = backend.devices_now()  # before anything is loaded
        self._specs = placement.copies(header, spec, self._devices)
        self._layouts: list[Layout] = []  # the one in use, and then smaller ones
        self._models = [Model(header, self._specs[0])]
        for one in self._specs[1:]:
            with suppress(OutOfMemoryError):  # the run can do without that card
                self._models.append(Model(header, one))

    @property
    def model(self) -> Model:
        return self._models[0]

    @property
    def layout(self) -> Layout:
        return self._layouts[0]

    @property
    def sessions(self) -> int:
        """How many it has room to advance together."""
        return self.layout.sessions * len(self.engines)

    def use(self, projector: "Projector") -> None:
        self.projector = projector
        for engine in self.engines:
            engine.projector = projector

    def arrange(self, work: Workload) -> None:
        """In the roomiest layout that is expected to fit. Batches shrink only if they have to."""
        found = layouts(self.model, self._specs[0], work, len(self._models))
        usual = [layout for layout in found if layout.batch == BATCH]
        first = next(filter(self._is_expected_to_fit, usual), usual[-1])
        self.given_up = []
        self._layouts = found[found.index(first) :]
        try:
            self._make_engines()
        except OutOfMemoryError:
            self.back_off()

    def _is_expected_to_fit(self, layout: Layout) -> bool:
        return all(
            placement.fits(self._header, spec, self._devices, layout) for spec in self._specs
        )

    def back_off(self) -> None:
        """After running out of memory, take the next layout that can be had."""
        self.given_up.append(self.layout)
        while len(self._layouts) > 1:
            del self._layouts[0]
            with suppress(OutOfMemoryError):
                self._make_engines()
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
            "copies": len(self._models),
            "caches": len(contexts),
            "cache": self.layout.cells,
            "batch": self.layout.batch,
            "replies_at_once": self.layout.replies,
            "given_up_for_lack_of_memory": {
                f"layout {number}": asdict(layout) for number, layout in enumerate(self.given_up, 1)
            },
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
