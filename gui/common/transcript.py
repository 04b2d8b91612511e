"""A conversation, or a stream of trials, as text that is never taken for markup."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from puzzlebox.core.analysis.trial_search import SPEAKERS
from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.project.file import Project
from puzzlebox.core.trials.drawings import rows_in
from puzzlebox.core.trials.formats import GridAnswer
from puzzlebox.core.trials.outcome import Outcome, Status
from puzzlebox.core.trials.recorded import RecordedTrial, grids_of
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.pictures import fitted, insert_picture, spaced
from puzzlebox.models.base.units import count_text, points_text
from puzzlebox.models.protocol.content import Content, Text, joined, pictures_in
from puzzlebox.models.protocol.request import Message, content_of

LONGEST = 20_000  # of one turn; the export has all of it
MOST_TURNS = 2000
MOST_PICTURES = 60  # of a conversation's last. Earlier ones are only marked, as drawing takes time
PICTURE_SIDE, PANEL_WIDTH, PANEL_ROW = 88, 220, 110


def _abridged(messages: Sequence[Message]) -> Sequence[Message]:
    left_out = len(messages) - MOST_TURNS
    if left_out <= 0:
        return messages
    gap: Message = {
        "role": "Not shown",
        "content": f"{count_text(left_out, 'more turn')} of this conversation",
    }
    return [*messages[: MOST_TURNS // 2], gap, *messages[-MOST_TURNS // 2 :]]


def _verdict(outcome: Outcome) -> tuple[str, str]:
    """(its words, their colour)."""
    if outcome.status is not Status.ANSWERED:
        return outcome.status.label.lower(), "warning"
    if outcome.correct is not None:
        return ("✓ correct", "good") if outcome.correct else ("✗ wrong", "danger")
    return outcome.feedback[:80] if outcome.points is None else points_text(outcome.points), "muted"


class Transcript(QTextEdit):
    def __init__(self, name: str, project: Project | None = None) -> None:
        """Pictures are read from the project."""
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setAccessibleName(name)
        self._project = project
        self._held = False  # the user has scrolled back, so new trials must not move the text
        self._latest: Sequence[tuple[RecordedTrial, str]] = ()
        self._messages: list[Message] = []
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
        self,
        cursor: QTextCursor,
        text: str,
        colour: str = "text",
        heading: bool = False,
        most: int = LONGEST,
    ) -> None:
        look = QTextCharFormat()
        look.setForeground(theme.colours[colour])
        look.setFont(theme.smaller(self.font(), bold=True) if heading else QFont(self.font()))
        if len(text) > most:
            text = f"{text[:most]}… ({len(text) - most:,} more characters)"
        cursor.insertText(text.replace("\n", "\u2028"), look)

    def _write_content(self, cursor: QTextCursor, content: Content, most: int = LONGEST) -> None:
        for part in joined([content]):
            if isinstance(part, Text):
                self._write(cursor, spaced(part.text), most=most)
            elif self._project:
                rows = rows_in(part)
                size = (PANEL_WIDTH, rows * PANEL_ROW) if rows else (PICTURE_SIDE, PICTURE_SIDE)
                insert_picture(cursor, fitted(self._project, part, *size, self.devicePixelRatioF()))

    def show_messages(self, messages: Sequence[Message]) -> None:
        cursor = self._begin()
        self._messages = list(messages)
        shown = _abridged(messages)
        to_come = sum(len(pictures_in(message.get("parts", ()))) for message in shown)
        for message in shown:
            to_come -= len(pictures_in(message.get("parts", ())))
            own = message["role"] == "assistant"
            self._paragraph(cursor, 8, 24 if own else 0)
            role = SPEAKERS.get(message["role"], message["role"])
            self._write(cursor, f"{role}\n", "accent" if own else "muted", heading=True)
            if to_come < MOST_PICTURES:
                self._write_content(cursor, content_of(message))
            else:
                self._write(cursor, message["content"])
        cursor.endEditBlock()

    def show_trials(self, trials: Sequence[tuple[RecordedTrial, str]]) -> None:
        """Each with its item, newest last."""
        self._latest = trials
        if self._held:
            return
        cursor = self._begin()
        for recorded, item in trials:
            trial = recorded.trial
            phase = trial.variables.get("phase_name", trial.phase)
            place = f"Session {recorded.session}, trial {recorded.record.number}: {phase} {item}"
            if recorded.condition != ONLY_CONDITION:
                place = f"{recorded.condition}. {place}"
            self._paragraph(cursor, 10)
            self._write(cursor, place, "muted", heading=True)
            self._paragraph(cursor, 2)
            if isinstance(trial.response_format, GridAnswer):
                self._grids(cursor, recorded)
            else:
                self._write_content(cursor, trial.content, most=600)
                self._paragraph(cursor, 2)
                if reasoning := " ".join(recorded.response.reasoning.split()):
                    self._write(cursor, f"Reasoning: {reasoning}\n", "muted", most=200)
                self._write(cursor, f"→ {recorded.response.text.strip()}", "accent", most=300)
                self._write(cursor, "  ")
            text, colour = _verdict(recorded.outcome)
            self._write(cursor, text.replace(" ", "\xa0"), colour, heading=True)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.End)

    def _grids(self, cursor: QTextCursor, recorded: RecordedTrial) -> None:
        puzzle, expected, answer = grids_of(recorded)
        for name, grid in (("input", puzzle.given), ("expected", expected), ("answer", answer)):
            if grid:
                self._write(cursor, f"{name}:\xa0", "muted")
                cursor.insertImage(grids.picture(grid, 84, self.devicePixelRatioF()))
                self._write(cursor, "   ")
        self._paragraph(cursor, 2)
        if not answer:
            reply = " ".join(recorded.response.reply.split())
            self._write(cursor, f"→ {reply}", "accent", most=200)
            self._write(cursor, "  ")
