"""One experiment: its settings beside a preview, above what it will take to run."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from puzzlebox.core.design.templates import true_name
from puzzlebox.core.project import experiments, stimuli, subjects
from puzzlebox.core.project.editing import free_name, names_in
from puzzlebox.core.project.experiments import Experiment
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.running import study as lab
from puzzlebox.core.running.forecast import Forecast, forecast
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.layouts import (
    card,
    column,
    row,
    splitter,
)
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import (
    Action,
    Name,
    Notice,
    button,
    finish_typing,
    label,
    more_button,
)
from puzzlebox.gui.experiments import apparatus
from puzzlebox.gui.experiments.conditions import Conditions
from puzzlebox.gui.experiments.editing.draft import Draft
from puzzlebox.gui.experiments.editing.pages import DesignPages
from puzzlebox.gui.experiments.preview import PreviewPane
from puzzlebox.gui.experiments.subjects import SubjectsPage
from puzzlebox.gui.models.entries import get_ready
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import some_text

SUBJECTS = "Subjects"
WORKING = "Working out what it will take…"


class ExperimentEditor(QWidget):
    """For every experiment of one paradigm, since its forms are built once."""

    def __init__(self, study: Study, experiment: Experiment, actions: Mapping[str, Action]) -> None:
        super().__init__()
        self.study, self.experiment = study, experiment
        self.forecast: Forecast | None = None
        self._guessing: Collection[str] = ()
        self._latest = Latest(self, self._show_forecast, on_refusal(self._refuse))
        self.name = Name(lambda name: self._save(name=name))
        self._question = Name(lambda text: self._save(question=text), "Question", "subtitle")
        self._question.setPlaceholderText("The question that this experiment asks")
        self.draft = Draft(self, study, experiment.design, lambda design: self._save(design=design))
        self.draft.validity_changed.connect(self._allow_running)
        self.subjects = SubjectsPage(study, self._toggle_subject)
        self.pages = DesignPages(self.draft, [Conditions(self.draft)], {SUBJECTS: self.subjects})
        self.parts = self.pages.tabs
        self.preview = PreviewPane(study, self.draft.save)
        widths = (670, 320) if self.pages.has_a_grid else (600, 390)
        split = splitter(card(self.pages, margin=4), self.preview, *widths)
        self.summary = label(wrap=True)
        self.warnings = Notice("warning")
        self.obstacles = Notice("problem")
        self.check = button("Check apparatus", self._check_only)
        self.check.setToolTip(
            "Give each model a few trials, to see whether its answers can be read"
        )
        self._found_sound: set[tuple[str, str]] = set()  # (design, subject's settings)
        self.pilot = button("Pilot", partial(self._start, pilot=True))
        self.pilot.setToolTip("One session of each condition, kept apart from the real runs")
        self.run = button("Run", self._start, "play", "primary")
        heading = column(
            row((self.name, 1), more_button("More actions", actions)), self._question, spacing=0
        )
        footer = row((self.summary, 1), self.check, self.pilot, self.run)
        self.setLayout(
            column(heading, (split, 1), self.warnings, self.obstacles, footer, margin=2 * SPACE)
        )

    def show_experiment(self, experiment: Experiment) -> None:
        if experiment.id != self.experiment.id:
            self.pages.start_afresh()
            self.preview.start_afresh()
            self._show_forecast(Forecast(WORKING, [], []))
        self.experiment, design = experiment, experiment.design
        self.name.show_name(experiment.name)
        self._question.show_name(experiment.question)
        self.draft.show_design(design)
        self.preview.show_design(design)
        self.subjects.show_subjects(self.experiment.subjects, self._guessing)
        chosen = self._chosen()
        self.parts.setTabText(self.parts.count() - 1, f"{SUBJECTS} ({len(chosen)})")

        def work(project: Project, on_progress: OnProgress) -> Forecast:
            return forecast(project, stimuli.freeze(project, design), chosen, on_progress)

        if self.forecast and self.forecast.obstacles:
            self.summary.setText(WORKING)
        self.forecast = None
        self._latest.start(self.study.elsewhere(work))

    def _chosen(self) -> list[SubjectEntry]:
        return [
            s for s in subjects.all_subjects(self.study.project) if s.id in self.experiment.subjects
        ]

    def _show_forecast(self, result: Forecast) -> None:
        self.forecast = result
        self._guessing = result.guessing
        self.subjects.show_subjects(self.experiment.subjects, self._guessing)
        self.summary.setText(result.summary)
        self.warnings.say(*result.warnings)
        self._allow_running()

    def _refuse(self, reason: str) -> None:
        self._show_forecast(Forecast("This design cannot be run yet.", [], [reason]))

    def _allow_running(self) -> None:
        problems = list(self.forecast.obstacles) if self.forecast else []
        if not self.pages.is_valid:
            problems.insert(
                0, "A setting is marked in red, and has not been saved. Correct it to go on."
            )
        self.obstacles.say(*problems)
        for start in (self.run, self.pilot, self.check):
            start.setEnabled(not problems)

    def _save(self, **changes: Any) -> None:
        edited = replace(self.experiment, **changes)
        if "design" in changes and (name := true_name(edited.name, edited.design)) != edited.name:
            edited = replace(
                edited, name=free_name(name, names_in(self.study.project, "experiments"))
            )
        experiments.save(self.study.editor, edited)
        self.experiment = edited

    def _toggle_subject(self, subject_id: int) -> None:
        self._save(subjects=tuple(sorted(set(self.experiment.subjects) ^ {subject_id})))

    def _can_start(self) -> bool:
        finish_typing()
        return self.run.isEnabled()

    def _ask_for_subjects(self, message: str) -> None:
        self.parts.setCurrentIndex(self.parts.count() - 1)
        self.warnings.say(message)

    def _check_only(self) -> None:
        if not self._can_start():
            return
        if models := apparatus.models_among(self._chosen()):
            get_ready(self, [subject.spec for subject in models])
            self._check_apparatus(models, before_run=False)
        else:
            self._ask_for_subjects("Tick at least one language model. Only models are checked.")

    def _check_apparatus(self, models: list[SubjectEntry], before_run: bool) -> bool:
        """Again after each remedy. Returns whether a run may start."""
        while True:
            design = self.experiment.design
            setups = {(design.model_dump_json(), one.spec.model_dump_json()) for one in models}
            if before_run and setups <= self._found_sound:
                return True
            work = self.study.elsewhere(partial(apparatus.check, design, models))
            reports = with_progress(self, "Checking the apparatus", work)
            if not any(report.problems for report in reports):
                self._found_sound |= setups
                if before_run:
                    return True
            dialog = apparatus.ApparatusDialog(self, reports, before_run)
            run_anyway = bool(dialog.exec())
            if dialog.remedy is None:
                return run_anyway
            self._save(design=dialog.remedy.applied_to(design))

    def _without_repeats(self, chosen: list[SubjectEntry]) -> list[SubjectEntry]:
        """Someone who has just added a subject seldom means to run the earlier ones again."""
        name = self.experiment.name
        done = {run.subject for run in self.study.runs if run.experiment == name and not run.pilot}
        new = [subject for subject in chosen if subject.name not in done]
        if len(new) in (0, len(chosen)):
            return chosen
        names = some_text([subject.name for subject in chosen if subject not in new], 4, "; ")
        question = f"These subjects are ticked, but have had this experiment already: {names}."
        answers = {"Run only the new ones": new, "Run them all": chosen}
        return answers.get(dialogs.ask(self, question, *answers) or "", [])

    def _start(self, pilot: bool = False) -> None:
        if not self._can_start():
            return
        chosen = self._chosen()
        if not chosen:
            self._ask_for_subjects("Tick at least one subject, then press Run again.")
            return
        if not pilot and not (chosen := self._without_repeats(chosen)):
            return
        get_ready(self, [subject.spec for subject in chosen])
        if not self._check_apparatus(apparatus.models_among(chosen), before_run=True):
            return
        name, design = self.experiment.name, self.experiment.design
        design = lab.as_pilot(design) if pilot else design
        work = self.study.elsewhere(
            lambda project, _: lab.enqueue(project, name, design, chosen, pilot)
        )
        queued = with_progress(self, "Preparing the run", work)
        self.study.start(queued)
        self.study.reveal.emit("Run", queued[0])
