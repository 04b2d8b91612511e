"""The Models tab: the study's subjects."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from puzzlebox.core.project import subjects
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.sidebar import SidebarItem
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.models.add_page import AddPage
from puzzlebox.gui.models.endpoint_page import EndpointPage
from puzzlebox.gui.models.entries import subject_entries
from puzzlebox.gui.models.local_page import LocalPage
from puzzlebox.gui.models.machine import Machine
from puzzlebox.gui.models.subject_page import PersonPage, SimulatedPage, SubjectPage
from puzzlebox.models.library.header import SHARD, read_header
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.spec import SubjectSpec

ADD = "add"


class ModelsTab(Tab):
    title = "Models"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.machine = Machine(self)
        self.subjects: dict[int, SubjectEntry] = {}
        self.kinds: dict[str, SubjectPage] = {}
        self.add_page = AddPage(self.machine, self._add, self._browse)
        self.machine.changed.connect(self.refresh_if_shown)
        self.machine.look_at_devices()
        study.edited.connect(self.refresh_if_shown)

    def refresh(self) -> None:
        everyone = subjects.all_subjects(self.study.project)
        self.subjects = {subject.id: subject for subject in everyone}
        self.sidebar.show_entries(
            [
                *subject_entries(everyone),
                SidebarItem(ADD, "Add a model", icon="plus", colour="accent"),
            ]
        )
        self.show_selection()

    def show_selection(self) -> None:
        if not isinstance(key := self.sidebar.key, tuple):
            self.add_page.refresh()
            self.show_page(self.add_page)
            return
        subject = self.subjects[key[1]]
        kind = subject.spec.kind
        if kind not in self.kinds:
            pages: dict[str, Callable[[Study, SubjectEntry], SubjectPage]] = {
                "local": partial(LocalPage, machine=self.machine),
                "endpoint": EndpointPage,
                "simulated": SimulatedPage,
                "person": PersonPage,
            }
            self.kinds[kind] = pages[kind](self.study, subject)
        self.show_page(self.kinds[kind])
        self.kinds[kind].show_subject(subject)

    def _add(self, name: str, spec: SubjectSpec) -> None:
        """A model that the study has already is shown, and not added again."""
        same = (s for s in self.subjects.values() if s.spec == spec and isinstance(spec, LocalSpec))
        subject = next(same, None) or subjects.add(self.study.editor, name, spec)
        self.select(("subjects", subject.id))

    def _browse(self) -> None:
        self.take_files(dialogs.open_files(self, "Use a GGUF file", "GGUF models (*.gguf)"))

    def take_files(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self._add_file(path)

    def _add_file(self, path: Path) -> None:
        first = with_progress(self, f"Checking {path.name}", lambda _: read_header(path)).files[0]
        name = Path(SHARD.sub(".gguf", first.name)).stem
        self._add(name, LocalSpec(file=str(first.absolute())))
