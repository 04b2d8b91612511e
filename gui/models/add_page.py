"""Add a model: from the catalogue or Hugging Face, from a file, online, or simulated."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QWidget

from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.strategies.learners import LEARNERS
from puzzlebox.core.strategies.shortcuts import SHORTCUTS
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row, scrolled, tabbed
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Action, Tile, button, label, search_box, tile_grid
from puzzlebox.gui.models.machine import Machine, ask_for_token
from puzzlebox.gui.models.quantization_dialog import QuantizationDialog
from puzzlebox.models.base.errors import CancelledError, PuzzleboxError
from puzzlebox.models.base.keys import OPENAI
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import size_text
from puzzlebox.models.endpoint.spec import ANTHROPIC, GOOGLE, HOSTED, OPENROUTER, EndpointSpec
from puzzlebox.models.library import catalogue, downloads, hub
from puzzlebox.models.library.catalogue import Offer
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.spec import SubjectSpec

T = TypeVar("T")
Add = Callable[[str, SubjectSpec], None]
SERVERS: dict[str, tuple[str, dict[str, Any]]] = {  # name -> (what it is, settings to start from)
    "OpenAI": (
        "Rane et al. tested GPT-4o. It needs a key, and costs money.",
        {"address": OPENAI, "model": "gpt-4o"},
    ),
    "Claude": (
        "Anthropic's models. They need a key, and cost money.",
        {"address": ANTHROPIC, "model": "claude-sonnet-4-5", "send_seed": False},
    ),
    "Gemini": (
        "Google's models. They need a key, and may cost money.",
        {"address": GOOGLE, "model": "gemini-2.5-flash", "send_seed": False},
    ),
    "OpenRouter": (
        "Many makers' models with one key. Most cost money.",
        {"address": OPENROUTER, "model": "openai/gpt-oss-120b"},
    ),
    "vLLM": (
        "For a cluster, or any other compatible server.",
        {"address": "http://localhost:8000/v1", "model": "default"},
    ),
    "llama-server": (
        "llama.cpp's own server.",
        {"address": "http://localhost:8080/v1", "model": "default"},
    ),
    "Ollama": (
        "Give it a long enough context first.",
        {"address": "http://localhost:11434/v1", "model": "llama3.2"},
    ),
    "LM Studio": (
        "Start its local server first.",
        {"address": "http://localhost:1234/v1", "model": "default"},
    ),
}


def _server_tile(add: Add, name: str, about: str, settings: dict[str, Any]) -> Tile:
    spec = EndpointSpec(**settings)
    return name, about, "", partial(add, spec.model if spec.address in HOSTED else name, spec)


def _strategy_tile(add: Add, name: str) -> Tile:
    strategy = STRATEGIES[name]
    return (
        strategy.title,
        strategy.about,
        "",
        partial(add, strategy.title, SimulatedSpec(strategy=name)),
    )


def _grouped(groups: Mapping[str, Sequence[Tile]]) -> QWidget:
    parts = [column(label(title, "heading"), tile_grid(tiles)) for title, tiles in groups.items()]
    return scrolled(column(*parts, STRETCH, spacing=2 * SPACE))


class AddPage(QWidget):
    def __init__(self, machine: Machine, add: Add, browse: Action) -> None:
        super().__init__()
        self.machine, self._add = machine, add
        self._found: list[str] = []
        self._installed: list[downloads.Weights] = []
        online = [_server_tile(add, name, *usual) for name, usual in SERVERS.items()]
        simulated = {
            "Learners": [_strategy_tile(add, name) for name in LEARNERS],
            "Rules and shortcuts": [_strategy_tile(add, name) for name in SHORTCUTS],
        }
        add_people = partial(add, "People", PersonSpec())
        person = "People", "Sit any experiment by keys or clicks.", "", add_people
        pages = {
            "Catalogue": self._catalogue(),
            "Hugging Face": self._search_page(),
            "On this computer": self._disk_page(browse),
            "Online": scrolled(column(tile_grid(online), STRETCH)),
            "Simulated": _grouped(simulated),
            "People": scrolled(column(tile_grid([person]), STRETCH)),
        }
        self.sources, stack = tabbed(pages)
        title = label("Add a model", "title")
        self.setLayout(column(title, self.sources, (stack, 1), spacing=12, margin=2 * SPACE))

    def _catalogue(self) -> QWidget:
        groups: dict[str, list[Tile]] = {}
        for entry in catalogue.entries().values():
            size = f"{entry.quantization}, about {size_text(entry.size_gb * 1e9)}"
            choose = partial(self.choose_quantization, entry.repository, entry.quantization)
            groups.setdefault(entry.group, []).append((entry.title, entry.about, size, choose))
        return _grouped(groups)

    def _search_page(self) -> QWidget:
        self.search = search_box("Search, or paste a repository's name or address")
        self.results = TextTable("Repositories")
        self.search.returnPressed.connect(guarded(self._search))
        self.results.doubleClicked.connect(guarded(self._open_result))
        self._files = button("Show its files…", self._open_result)
        self._files.setEnabled(False)
        self._outcome = label(
            "Repositories with GGUF files are listed, most downloaded first.", "help"
        )
        asking = row((self.search, 1), button("Search", self._search, role="primary"))
        return holder(column(asking, (self.results, 1), row(self._outcome, STRETCH, self._files)))

    def _disk_page(self, browse: Action) -> QWidget:
        self.disk, self._disk_use = TextTable("Downloaded models"), label(role="muted", wrap=True)
        self._use = button("Add to this study", self._use_installed, role="primary")
        self._delete = button("Delete its files…", self._delete_installed, "trash-can-outline")
        choose = button("Use a GGUF file…", browse, "folder-open-outline")
        return holder(
            column((self.disk, 1), row(choose, (self._disk_use, 1), self._delete, self._use))
        )

    def refresh(self) -> None:
        self._installed = downloads.installed()
        rows = [
            (
                w.offer.title,
                size_text(w.disk_use),
                "Ready" if w.complete else "Incomplete",
                w.offer.repository,
            )
            for w in self._installed
        ]
        self.disk.show_rows(["Model", "On disk", "State", "From"], rows)
        self.disk.selectRow(max(self.disk.current_row, 0))
        self._disk_use.setText(
            f"Downloads take {size_text(sum(w.disk_use for w in self._installed))}."
        )
        self._use.setEnabled(bool(rows))
        self._delete.setEnabled(bool(rows))

    def _ask_hub(self, work: Callable[[OnProgress], T]) -> T:
        while True:
            try:
                return with_progress(self, "Asking Hugging Face", work)
            except hub.TokenNeededError as error:
                if not ask_for_token(self, error):
                    raise CancelledError from None

    def _search(self) -> None:
        words = self.search.text().strip()
        if repository := hub.repository_name(words):
            self.choose_quantization(repository)
            return
        found = self._ask_hub(lambda _: hub.search(words))
        self._found = [name for name, _ in found]
        self.results.show_rows(
            ["Downloads", "Repository"], [(f"{count:,}", name) for name, count in found]
        )
        self.results.selectRow(0)
        self._files.setEnabled(bool(found))
        self._outcome.setText(f"{len(found)} found.")

    def _open_result(self) -> None:
        self.choose_quantization(self._found[max(self.results.current_row, 0)])

    def choose_quantization(self, repository: str, suggested: str = "Q8_0") -> None:
        offers = self._ask_hub(lambda _: catalogue.offers(repository))
        QuantizationDialog(self, self.machine, offers, suggested, self._take).open()

    def _take(self, offer: Offer) -> None:
        downloads.register(offer)
        self._add(offer.title, spec := LocalSpec(weights=offer.name))
        self.machine.download(spec)

    def _use_installed(self) -> None:
        self._take(self._installed[self.disk.current_row].offer)

    def _delete_installed(self) -> None:
        weights = self._installed[self.disk.current_row]
        if weights.offer.name in self.machine.progress:
            raise PuzzleboxError("Pause its download first.")
        question = (
            f"Delete {weights.offer.title} ({size_text(weights.disk_use)}) from this computer? "
            "Results are kept, but every study that uses it must download it again."
        )
        if dialogs.ask(self, question, "Delete"):
            downloads.delete(weights)
            self.machine.changed.emit()
