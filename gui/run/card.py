"""One run, like one box of an operant lab: who is in it, how far it is, and what it is doing."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QInputDialog, QLabel, QMenu, QSizePolicy

from puzzlebox.core.charts.chart import subject_colour
from puzzlebox.core.charts.cumulative_record import cumulative_record
from puzzlebox.core.design.session import EndReason
from puzzlebox.core.project import codings, runs, session_log, trials
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.running.progress import Snapshot, Tracker
from puzzlebox.gui.common import dialogs, theme
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.chart_view import ChartView
from puzzlebox.gui.common.layouts import column, row
from puzzlebox.gui.common.run_states import state_name
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.transcript import Transcript
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Action, Bar, Notice, button, fill_menu, label, more_button
from puzzlebox.gui.models.entries import get_ready
from puzzlebox.gui.run.participant_dialog import ParticipantDialog
from puzzlebox.gui.run.record import RecordDialog
from puzzlebox.gui.run.several_dialog import PEEKING, can_grow
from puzzlebox.models.base.units import count_text


class RunCard(QFrame):
    def __init__(self, study: Study, run: Run) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.study, self.run = study, run
        self.tracker = Tracker()
        # Trouble with the file is reported by the study, and once is enough.
        self._latest = Latest(self, self._show_progress, on_refusal(lambda reason: None))
        self._seen: object = None
        dot = QLabel()
        dot.setPixmap(theme.icon("circle", subject_colour(run.colour)).pixmap(16, 16))
        self.state = label(role="pill")
        self.facts = label(wrap=True)
        self.bar = Bar()
        self.message = Notice("warning")
        self.pause = button("Pause", partial(self._request, RunState.PAUSED), "pause")
        self.resume = button(
            "Test a participant" if run.by_person else "Resume", self._resume, "play", "primary"
        )
        self.results = button(
            "See results", lambda: study.reveal.emit("Results", run.id), "chart-bar"
        )
        self.more = more_button("More actions", {})
        self.record = ChartView()
        self.transcript = Transcript("Latest trials", study.project)
        self.record.setMinimumHeight(200)
        names = column(
            label(run.label, "heading", True),
            label(f"{run.experiment}, run {run.id}", "help", True),
            spacing=0,
        )
        state = column(None, self.state, None)
        heading = row(dot, (names, 1), state, self.pause, self.resume, self.results, self.more)
        live = row((self.record, 1), (self.transcript, 1), spacing=16)
        self.setLayout(column(heading, self.bar, self.facts, self.message, (live, 1), margin=16))
        if run.by_person:  # who may be looking at the screen
            self.record.hide()
            self.transcript.hide()
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def show_run(self, run: Run) -> None:
        seen = run, self.study.newest_trials.get(run.id), theme.colours["text"].name()
        if seen == self._seen:
            return
        was = self.run.state if self._seen else None
        self.run = run
        self._seen = seen
        self.state.setText(state_name(run))
        self.message.say(run.message if run.state != RunState.RUNNING else "")
        self.pause.setVisible(run.state in (RunState.RUNNING, RunState.WAITING))
        self.pause.setEnabled(run.requested_state is None)
        self.resume.setVisible(run.state in runs.RESUMABLE)
        self.results.setEnabled(bool(seen[1]))
        if run.state != was:
            self._fill_menu()
        tracker = self.tracker
        self._latest.start(
            self.study.elsewhere(lambda p, _: tracker.update(p, run)), supersede=False
        )

    def _fill_menu(self) -> None:
        state = self.run.state
        entries: dict[str, Action] = {}
        entries["What was run…"] = lambda: RecordDialog(self, self.study, self.run).open()
        if state == RunState.WAITING:
            entries["Move up the queue"] = partial(self._move, -1)
            entries["Move down the queue"] = partial(self._move, 1)
        if state not in (RunState.FINISHED, RunState.STOPPED):
            entries["Stop for good…"] = self._stop
        if can_grow(self.run):
            entries["Add sessions…"] = self._add_sessions
        if state != RunState.RUNNING:
            if not self.run.by_person:
                entries["Read the replies again"] = self._rescore
            entries["Delete…"] = self._delete
        menu = self.more.menu()
        assert isinstance(menu, QMenu)
        fill_menu(menu, entries)

    def _show_progress(self, snapshot: Snapshot) -> None:
        self.bar.show_share(snapshot.share_done, 1)
        if self.run.by_person:
            self.facts.setText(self._sittings_text())
            return
        busy_with = [snapshot.run.message] if snapshot.run.state == RunState.RUNNING else []
        self.facts.setText("  ·  ".join(filter(None, [*snapshot.facts, *busy_with])))
        self.record.show_chart(cumulative_record(snapshot))
        # In a turn of its own, so that the window never waits for both at once.
        QTimer.singleShot(30, self, partial(self.transcript.show_trials, snapshot.recent))

    def _sittings_text(self) -> str:
        logged = session_log.sessions(self.study.project, self.run.id)
        completed = sum(one.end_reason is EndReason.COMPLETED for one in logged)
        planned = count_text(self.run.sessions * len(self.run.plan), "session")
        return (
            f"{completed:,} of {planned} completed. Scores are on the Results tab, and not here "
            "where a participant might see them."
        )

    def _request(self, state: RunState) -> None:
        runs.request(self.study.project, self.run.id, state)
        self.study.poll()

    def _resume(self) -> None:
        if self.run.by_person:
            ParticipantDialog(self, self.study, self.run).open()
            return
        get_ready(self, [self.run.spec])
        self.study.start([self.run.id])

    def _move(self, step: int) -> None:
        runs.move(self.study.project, self.run.id, step)
        self.study.poll()

    def _stop(self) -> None:
        question = "Stop this run for good? Its trials are kept, but it cannot be resumed."
        if dialogs.ask(self, question, "Stop"):
            self._request(RunState.STOPPED)

    def _add_sessions(self) -> None:
        question = (
            f"The run has {count_text(self.run.sessions, 'session')} per condition. How many more?\n"
            f"{PEEKING}"
        )
        more, accepted = QInputDialog.getInt(self, "Add sessions", question, 10, 1, 10_000)
        if accepted:
            runs.add_sessions(self.study.project, self.run.id, more)
            self._resume()

    def _rescore(self) -> None:
        run = self.run
        work = self.study.elsewhere(
            lambda project, on_progress: codings.rescore(project, run, on_progress)
        )
        changed = count_text(
            with_progress(self, "Reading the replies again", work),
            "reading differs",
            "readings differ",
        )
        self.facts.setText(f"Read again with this version's rules: {changed} from the first.")
        self.study.recoded.emit()

    def _delete(self) -> None:
        count = count_text(trials.count(self.study.project, self.run.id), "trial")
        question = f"Delete run {self.run.id} of {self.run.label}, with its {count}? This cannot be undone."
        if dialogs.ask(self, question, "Delete"):
            runs.delete(self.study.project, self.run.id)
            self.study.poll()
