"""The apparatus check in the window: what it found for each model, and the remedies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.design.design import Design
from puzzlebox.core.project import claims, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.pictures import Album
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.running import study
from puzzlebox.core.running.apparatus import Problem, Remedy, problems, sample_of
from puzzlebox.gui.common.layouts import STRETCH, Item, column, row, scrolled
from puzzlebox.gui.common.widgets import Dialog, Notice, button, label
from puzzlebox.models.base.errors import CancelledError, PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.base.units import count_text
from puzzlebox.models.helper.process import ask_once
from puzzlebox.models.registry import MODEL_SPECS

BUSY = "It cannot be checked while a run is using its graphics cards. A new run takes its turn."


@dataclass(frozen=True)
class Report:
    subject: str
    trials: int
    problems: list[Problem]


def models_among(chosen: Sequence[SubjectEntry]) -> list[SubjectEntry]:
    return [subject for subject in chosen if isinstance(subject.spec, MODEL_SPECS)]


def check(
    design: Design, models: Sequence[SubjectEntry], project: Project, on_progress: OnProgress
) -> list[Report]:
    frozen, plan = study.rehearsed(project, design)
    all_local = all(subject.spec.kind == "local" for subject in models)
    reports = []
    for subject in models:
        if claims.are_cards_busy(project, subject.spec):
            reports.append(Report(subject.name, 0, [Problem(BUSY)]))
            continue
        sample = sample_of(replace(frozen, design=runs.as_run(design, plan, subject.spec)))
        trials = len(sample.trials)
        progress = Progress(f"Giving {subject.name} {count_text(trials, 'trial')}")
        waiting = partial(_say, on_progress, progress)
        try:
            responses = ask_once(
                "try_trials",
                subject.spec,
                sample.requests,
                Album(project.path),
                on_progress=waiting,
            )
            found = problems(sample, responses, all_local)
        except CancelledError:
            raise
        except PuzzleboxError as error:
            found = [Problem(f"It could not be checked. {error}")]
        reports.append(Report(subject.name, trials, found))
    return reports


def _say(on_progress: OnProgress, progress: Progress, _helpers_own: Progress) -> None:
    on_progress(progress)


class ApparatusDialog(Dialog):
    """Is accepted by Run anyway. A remedy closes it too, and is then in `remedy`."""

    def __init__(self, parent: QWidget, reports: Sequence[Report], before_run: bool) -> None:
        super().__init__(parent, "Apparatus check", 760, 380)
        self.remedy: Remedy | None = None
        items: list[Item] = []
        for report in reports:
            items += [label(report.subject, "heading", wrap=True), *self._findings(report)]
        about = "These trials are not recorded."
        if any(problem.remedies for report in reports for problem in report.problems):
            about += (
                " A remedy changes this experiment's Responses page for every subject, is stated "
                "in the Methods, and is checked in its turn."
            )
        self.lay_out(
            (scrolled(column(*items, STRETCH)), 1),
            label(about, "muted", wrap=True),
            buttons=[button("Run anyway", self.accept), STRETCH] if before_run else [],
            close="Cancel" if before_run else "Close",
        )

    def _findings(self, report: Report) -> list[Item]:
        if not report.problems:
            sound = Notice("info")
            sound.say(f"No problem was found in {count_text(report.trials, 'trial')}.")
            return [sound]
        items: list[Item] = []
        for problem in report.problems:
            notice = Notice("warning")
            notice.say(problem.text)
            remedies = [button(one.label, partial(self._choose, one)) for one in problem.remedies]
            items += [
                notice,
                *(row(*remedies[n : n + 3], STRETCH) for n in range(0, len(remedies), 3)),
            ]
        return items

    def _choose(self, remedy: Remedy) -> None:
        self.remedy = remedy
        self.reject()
