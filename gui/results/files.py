"""Data and reports going out of the study, and data from elsewhere coming in."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from puzzlebox.core.imports.replies import import_replies, in_doubt, read_replies
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.tables import TABLES
from puzzlebox.core.publish.writers import write_table
from puzzlebox.core.stimuli.arc.library import PAPER_EXAMPLE
from puzzlebox.core.stimuli.records import read_records
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Action
from puzzlebox.gui.results.choices_dialog import ChoicesDialog
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import some_text

TABLE_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV", ".jsonl": "JSON Lines", ".tex": "LaTeX"}
DATA_FILES = "Data (*.csv *.tsv *.txt *.xlsx *.jsonl)"
WAS_SHOWN = "Yes, do not count it"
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

    def imports(self) -> dict[str, Action]:
        return {
            "Replies to ARC tasks…": self._browse_replies,
            "Choices of animals or people…": self._import_choices,
        }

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

    def _browse_replies(self) -> None:
        if path := dialogs.open_file(
            self.parent, "Import replies (columns: model, task_id, attempt, reply)", DATA_FILES
        ):
            self.import_replies(path)

    def import_replies(self, path: Path) -> None:
        records = with_progress(self.parent, f"Reading {path.name}", lambda _: read_replies(path))
        examples = []
        if conditions := in_doubt(records):
            question = (
                f"{path.name} has replies to task {PAPER_EXAMPLE}, which is the paper's worked example. "
                f"Had the model been shown its solution in: {some_text(conditions, 4, '; ')}?"
            )
            answer = dialogs.ask(self.parent, question, WAS_SHOWN, "No, count it")
            if answer is None:
                return
            examples = [PAPER_EXAMPLE] if answer == WAS_SHOWN else []
        work = self.study.elsewhere(
            lambda project, on_progress: import_replies(
                project, path, on_progress, examples, records
            )
        )
        first, *_ = with_progress(self.parent, f"Importing {path.name}", work)
        self.study.poll()
        self.study.reveal.emit("Results", first)

    def _import_choices(self) -> None:
        if path := dialogs.open_file(
            self.parent, "Import choices in a transitive-inference task", DATA_FILES
        ):
            records = with_progress(
                self.parent, f"Reading {path.name}", lambda _: read_records(path)
            )
            ChoicesDialog(self.parent, self.study, path, records).open()
