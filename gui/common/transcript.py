"""A conversation, or a stream of trials, as text that is never taken for markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from puzzlebox.core.analysis.wording import STATUSES
from puzzlebox.core.design.design import ONLY_CONDITION
from puzzlebox.gui.common import grids, theme

ROLES = {"system": "Instructions", "user": "Experimenter", "assistant": "Subject"}
LONGEST = 20_000  # of one turn; the export has all of it


class Transcript(QTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setAccessibleName(name)

        self._held = False  # the user has scrolled back, so new trials must not move the text
        self._latest: Sequence[Mapping[str, Any]] = ()
        self._messages: list[Mapping[str, str]] = []
        self.verticalScrollBar().actionTriggered.connect(self._scrolled)
        theme.changes.changed.connect(self._recolour)

    def _recolour(self) -> None:
        if self._messages and not self.document().isEmpty():
            self.show_messages(self._messages)

    def _scrolled(self) -> None:
        bar = self.verticalScrollBar()
        self._held = (
            bool(self._latest) and self.underMouse() and bar.sliderPosition() < bar.maximum()
        )

    def leaveEvent(self, event: QEvent) -> None:
        if self._held:
            self._held = False
            self.show_trials(self._latest)

    def _begin(self) -> QTextCursor:
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        return cursor

    def _paragraph(self, cursor: QTextCursor, above: int = 0, indent: int = 0) -> None:
        block = QTextBlockFormat()
        block.setTopMargin(above)
        block.setLeftMargin(indent)
        if cursor.position():
            cursor.insertBlock(block)

    def _write(
        self, cursor: QTextCursor, text: str, colour: str = "text", heading: bool = False,
        most: int = LONGEST,
    ) -> None:  # fmt: skip
        look = QTextCharFormat()
        look.setForeground(theme.colours[colour])
        look.setFont(theme.smaller(self.font(), bold=True) if heading else QFont(self.font()))
        if len(text) > most:
            text = f"{text[:most]}… ({len(text) - most:,} more characters)"
        cursor.insertText(text.replace("\n", "\u2028"), look)

    def show_messages(self, messages: Iterable[Mapping[str, str]]) -> None:
        cursor, self._messages = self._begin(), list(messages)
        for message in self._messages:
            own = message["role"] == "assistant"
            self._paragraph(cursor, 8, 24 * own)
            role = ROLES.get(message["role"], message["role"])
            self._write(cursor, f"{role}\n", "accent" if own else "muted", heading=True)
            self._write(cursor, message["content"])
        cursor.endEditBlock()

    def show_trials(self, trials: Sequence[Mapping[str, Any]]) -> None:
        """Newest last."""
        self._latest = trials
        if self._held:
            return
        cursor = self._begin()
        for trial in trials:
            self._paragraph(cursor, 10)
            what = trial.get("task_id") or trial.get("pair", "")
            place = f"Session {trial['session']}, trial {trial['trial']}: {trial['phase']} {what}"
            named = trial["condition"] != ONLY_CONDITION
            self._write(cursor, f"{trial['condition']}. " * named + place, "muted", heading=True)
            self._paragraph(cursor, 2)
            if trial["option_1"] is None:
                self._grids(cursor, trial)
            else:
                self._write(cursor, trial["prompt"], most=600)
                self._paragraph(cursor, 2)
                self._write(cursor, f"→ {trial['reply'].strip()}  ", "accent", most=300)
            verdicts = {True: ("✓ correct", "good"), False: ("✗ wrong", "danger")}
            text, colour = verdicts.get(
                trial["correct"], (STATUSES[trial["status"]].lower(), "warning")
            )
            self._write(cursor, text.replace(" ", "\xa0"), colour, heading=True)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.End)

    def _grids(self, cursor: QTextCursor, trial: Mapping[str, Any]) -> None:
        for name, grid in (
            ("input", trial.get("input")),
            ("expected", trial["expected"]),
            ("answer", trial["choice"]),
        ):
            if grid:
                self._write(cursor, f"{name}:\xa0", "muted")
                cursor.insertImage(grids.picture(grid, 84, self.devicePixelRatioF()))
                self._write(cursor, "   ")
        self._paragraph(cursor, 2)
        if not trial["choice"]:
            self._write(cursor, f"→ {' '.join(trial['reply'].split())}  ", "accent", most=200)
