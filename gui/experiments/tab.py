"""The Experiments tab."""

from puzzlebox.core.design.templates import Template
from puzzlebox.core.imports import experiment_file
from puzzlebox.core.project import experiments
from puzzlebox.core.project.experiments import Experiment
from puzzlebox.core.running import study as lab
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.experiments.editor import ExperimentEditor
from puzzlebox.gui.experiments.gallery import Gallery
from puzzlebox.gui.importing.choosing import import_button
from puzzlebox.models.base.units import count_text

TEMPLATES = "templates"


class ExperimentsTab(Tab):
    title = "Experiments"

    def __init__(self, study: Study) -> None:
        super().__init__(study, import_button(study))
        self.experiments: dict[int, Experiment] = {}
        self.editors: dict[str, ExperimentEditor] = {}
        self.gallery = Gallery(self._add)
        study.edited.connect(self.refresh_if_shown)

    def refresh(self) -> None:
        self.experiments = {e.id: e for e in experiments.all_experiments(self.study.project)}
        entries = [
            SidebarItem(
                ("experiments", e.id),
                e.name,
                f"{count_text(len(e.design.conditions()), 'condition')}, "
                f"{count_text(e.design.sessions, 'session')}",
                "flask-outline",
            )
            for e in self.experiments.values()
        ]
        new = SidebarItem(TEMPLATES, "New from a template", icon="plus", colour="accent")
        self.sidebar.show_entries([*section("In this study", entries), new])
        self.show_selection()

    @property
    def current(self) -> Experiment:
        key = self.sidebar.key
        assert isinstance(key, tuple)
        return self.experiments[key[1]]

    def show_selection(self) -> None:
        if not isinstance(self.sidebar.key, tuple):
            self.show_page(self.gallery)
            return
        paradigm = self.current.design.paradigm
        if paradigm not in self.editors:
            actions = {
                "Duplicate": self._duplicate,
                "Export for another lab…": self._export,
                "Delete…": self._delete,
            }
            self.editors[paradigm] = ExperimentEditor(self.study, self.current, actions)
        self.editors[paradigm].show_experiment(self.current)
        self.show_page(self.editors[paradigm])

    def _add(self, template: Template) -> None:
        self.select(("experiments", lab.add_from_template(self.study.editor, template).id))

    def _duplicate(self) -> None:
        e = self.current
        copy = experiments.add(
            self.study.editor, f"{e.name} copy", e.question, e.design, e.subjects
        )
        self.select(("experiments", copy.id))

    def _delete(self) -> None:
        question = (
            f"Delete the experiment “{self.current.name}”? Its runs and their results are kept."
        )
        if dialogs.ask(self, question, "Delete"):
            experiments.delete(self.study.editor, self.current.id)

    def _export(self) -> None:
        kinds = {experiment_file.SUFFIX: "Puzzlebox experiment"}
        if path := dialogs.save_file(self, "Export the experiment", self.current.name, kinds):
            experiment_file.write_experiment(self.study.project, self.current, path)
            self.study.saved.emit(path)
