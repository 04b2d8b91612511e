"""Every setting of a design, on the pages that its paradigm asks for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from puzzlebox.core.paradigms.base import PROMPTS
from puzzlebox.core.paradigms.built.measures import obvious
from puzzlebox.core.paradigms.built.protocol import Protocol
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.layouts import STRETCH, column, scrolled, steadied, tabbed
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import label
from puzzlebox.gui.experiments.editing.draft import Draft
from puzzlebox.gui.experiments.editing.forms import DesignForm
from puzzlebox.gui.experiments.editing.phases import PhasesPage
from puzzlebox.gui.experiments.editing.strip import WARNING
from puzzlebox.models.base.settings import Settings
from puzzlebox.models.protocol.responding import Responding

DESIGN = "Design"
CONDITIONS = "Conditions"
MEASURES = "Measures"
RESPONSES = "Responses"


class DesignPages(QWidget):
    def __init__(
        self,
        draft: Draft,
        conditions: Sequence[QWidget] = (),
        further: Mapping[str, QWidget] | None = None,
    ) -> None:
        """`conditions` go at the foot of the Design page, or on one of their own if there is none."""
        super().__init__()
        self._draft = draft
        self._forms: list[DesignForm] = []
        self._phases: PhasesPage | None = None
        self._names = _names_by_page(draft.design.definition.settings)
        contents = {title: [self._form(names)] for title, names in self._names.items()}
        self._automatic = label(role="muted", wrap=True)
        contents.get(MEASURES, []).append(self._automatic)
        if conditions:
            contents.setdefault(DESIGN if DESIGN in contents else CONDITIONS, []).extend(conditions)
        self._responding = DesignForm(draft, Responding)
        contents[RESPONSES] = [self._responding]
        pages: dict[str, QWidget] = {
            title: steadied(scrolled(column(*items, STRETCH, spacing=2 * SPACE, margin=12)))
            for title, items in contents.items()
        }
        self.tabs, stack = tabbed(pages | dict(further or {}))
        self.setLayout(column(self.tabs, (stack, 1)))
        draft.changed.connect(self.refresh)

    def _form(self, names: list[str]) -> QWidget:
        cls = self._draft.design.definition.settings
        if cls is Protocol and names == ["phases"]:
            self._phases = PhasesPage(self._draft)
            return self._phases
        self._forms.append(DesignForm(self._draft, cls, names))
        return self._forms[-1]

    def refresh(self) -> None:
        first = self._draft.first
        for form in self._forms:
            form.show_at("", first.settings)
        self._responding.show_at("", first.responding)
        if self._phases:
            self._phases.refresh()
        if isinstance(first.settings, Protocol):
            titles = (
                [] if first.settings.measures else [one.title for one in obvious(first.settings)]
            )
            self._automatic.setText(
                f"Until you add one, these are measured: {'; '.join(titles)}." if titles else ""
            )
        for n, (title, names) in enumerate(self._names.items()):
            self.tabs.setTabText(
                n, f"{WARNING}{title}" if self._draft.mistakes_in(*names) else title
            )

    def start_afresh(self) -> None:
        """For another experiment."""
        for form in self.findChildren(Form):
            form.forget_errors()
        if self._phases:
            self._phases.start_afresh()

    @property
    def has_a_grid(self) -> bool:
        return self._phases is not None

    @property
    def is_valid(self) -> bool:
        return all(form.is_valid for form in self.findChildren(Form))


def _names_by_page(cls: type[Settings]) -> dict[str, list[str]]:
    """Design comes first, then the pages of parts, then the wording, then what is measured."""
    pages = defaultdict(list)
    for name in cls.model_fields:
        pages[cls.hints(name).get("page", DESIGN)].append(name)
    places = {DESIGN: -1, PROMPTS: 1, MEASURES: 2}
    return {title: pages[title] for title in sorted(pages, key=lambda title: places.get(title, 0))}
