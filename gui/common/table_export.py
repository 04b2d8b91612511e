"""Send a table of results to the clipboard or to a file, as it looks on screen."""

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.core.publish import table_files
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress


def copy_table(study: Study, table: ShownTable) -> None:
    data = QMimeData()
    data.setHtml(table_files.as_html(table))
    data.setText(table_files.as_text(table))
    QApplication.clipboard().setMimeData(data)
    study.copied.emit("The table is on the clipboard. Paste it into Word or Excel.")


def export_table(parent: QWidget, study: Study, table: ShownTable, name: str) -> None:
    if path := dialogs.save_file(parent, "Export the table", name, table_files.KINDS):
        with_progress(
            parent, "Exporting the table", lambda _: table_files.save_table(table, name, path)
        )
        study.saved.emit(path)
