"""The Design check: the shortcuts that would pass, each with the control that defeats it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.audit import design_check
from puzzlebox.core.analysis.audit.benchmarks import Benchmarks, benchmarks
from puzzlebox.core.design.design import Design
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.layouts import STRETCH, clear, column, holder, row, scrolled
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import Bar, button, label
from puzzlebox.models.base.progress import OnProgress

Findings = design_check.DesignCheck | Benchmarks | None


class CheckPage(QWidget):
    def __init__(self, study: Study, save: Callable[[Design], None]) -> None:
        super().__init__()
        self.study, self._save = study, save
        self._latest = Latest(self, self._show, on_refusal(self._refuse))
        self._design: Design | None = None
        self._findings, self._bar = column(spacing=12), Bar()
        self._bar.show_share(0, 0)
        self.setLayout(column(self._bar, (scrolled(column(self._findings, STRETCH)), 1)))

    def show_design(self, design: Design) -> None:
        if design == self._design:
            return
        self._design = design
        self._say("Playing the shortcuts on the planned trials…")
        self._bar.show()

        def work(project: Project, on_progress: OnProgress) -> Findings:
            found = design_check.check(project, design, on_progress)
            return found or benchmarks(stimuli.freeze(project, design), on_progress)

        self._latest.start(self.study.elsewhere(work))

    def _say(self, text: str) -> None:
        clear(self._findings)
        self._bar.hide()
        self._findings.addWidget(label(text, wrap=True))

    def _refuse(self, reason: str) -> None:
        self._design = None
        self._say(f"There is no check until the design can be run. {reason}")

    def _show_benchmarks(self, result: Benchmarks) -> None:
        self._say(
            f"The main measure, “{result.measure.title}”, has no right answer. Simple "
            "strategies would score about this on it."
        )
        for condition, scores in result.scores.items():
            lines = [label(condition, "heading", True)] if len(result.scores) > 1 else []
            rows = (
                row((label(title, wrap=True), 1), label(decimal(score)))
                for title, score in scores.items()
            )
            self._findings.addWidget(holder(column(*lines, *rows, spacing=4, margin=SPACE), "info"))

    def _show(self, result: Findings) -> None:
        design = self._design
        if isinstance(result, Benchmarks):
            self._show_benchmarks(result)
            return
        if result is None or design is None:
            self._say(
                "No shortcut can be simulated here: shortcuts are ways of choosing a right option. "
                "For ARC, variants from the Stimuli tab test for recall."
            )
            return
        number = f"{len(result.passes)} of" if result.passes else "None of the"
        self._say(
            f"{number} {result.checked} shortcuts would pass the main test ({result.measure.phrase})."
        )
        for found in result.passes:
            heading = f"{found.title}: {found.verdict}"
            text = design_check.pass_text(found, len(design.conditions()))
            parts = column(
                label(heading, "heading", True), label(text, wrap=True), spacing=4, margin=SPACE
            )
            if found.control:
                mended = partial(
                    design.with_control, found.control, design.ready_controls()[found.control]
                )
                add = button(
                    f"Add the control “{found.control}”", partial(self._add, mended), "plus"
                )
                parts.addLayout(row(add, STRETCH))
            self._findings.addWidget(holder(parts, "info" if found.defeated_by else "warning"))
        power = label(design_check.power_text(result, design.sessions), wrap=True)
        self._findings.addLayout(column(label("Power", "heading"), power, spacing=4))

    def _add(self, mended: Callable[[], Design]) -> None:
        self._save(mended())
