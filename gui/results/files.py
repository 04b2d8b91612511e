"""Data and reports going out of the study."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.tables import TABLES
from puzzlebox.core.publish.writers import write_table
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Action
from puzzlebox.models.base.progress import OnProgress

TABLE_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV", ".jsonl": "JSON Lines", ".tex": "LaTeX"}
EXPORTS = {
    "Trials, one row each…": "trials",
    "Summary by subject and condition…": "summary",
    "Sessions, one row each…": "sessions",
    "Audit verdicts…": "audit",
    "Codebook for the trials…": "codebook",
    "Stimuli…": "stimuli",
}


class Files:
    def __init__(self, parent: QWidget, study: Study, ticked: Callable[[], list[Run]]) -> None:
        self.parent, self.study, self._ticked = parent, study, ticked

    def exports(self) -> dict[str, Action]:
        tables = {text: partial(self.export_data, name) for text, name in EXPORTS.items()}
        return {"Report for Word…": self.export_report, **tables}

    def _write(
        self,
        what: str,
        kinds: Mapping[str, str],
        write: Callable[[Project, Path, OnProgress], object],
    ) -> None:
        if path := dialogs.save_file(
            self.parent, f"Export {what}", f"{self.study.project.path.stem} {what}", kinds
        ):
            work = self.study.elsewhere(
                lambda project, on_progress: write(project, path, on_progress)
            )
            with_progress(self.parent, f"Exporting {what}", work)
            self.study.saved.emit(path)

    def export_data(self, name: str) -> None:
        chosen = self._ticked()
        self._write(
            name,
            TABLE_KINDS,
            lambda p, path, on_progress: write_table(TABLES[name](p, chosen), path, on_progress),
        )

    def export_report(self) -> None:
        chosen = self._ticked()

        def write(project: Project, path: Path, on_progress: OnProgress) -> None:
            from puzzlebox.core.publish.report.document import write_report  # slow to import

            write_report(project, chosen, path, on_progress)

        self._write("report", {".docx": "Word document"}, write)
