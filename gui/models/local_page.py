"""A model on this computer: its download, where its layers go, and its chat template."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit

from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.gui.common import dialogs, theme
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.layouts import STRETCH, card, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Bar, Notice, button, label, named
from puzzlebox.gui.models.devices import DeviceList
from puzzlebox.gui.models.machine import Machine
from puzzlebox.gui.models.subject_page import SubjectPage
from puzzlebox.gui.models.test_chat import TestChat
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import size_text
from puzzlebox.models.library import catalogue, downloads
from puzzlebox.models.library.header import Header, read_projector
from puzzlebox.models.local import placement
from puzzlebox.models.local.source import chat_template, header_of, is_ready, locate
from puzzlebox.models.local.spec import LocalSpec


class LocalPage(SubjectPage):
    def __init__(self, study: Study, subject: SubjectEntry, machine: Machine) -> None:
        super().__init__(study, subject)
        self.machine = machine
        self.header: Header | None = None
        self._read_from: tuple[Path | None, str] = None, ""
        self._latest = Latest(self, self._header_read, on_refusal(self._refuse_header))
        self.test = button(
            "Test", lambda: TestChat(self, self.subject).open(), "chat-outline", "primary"
        )
        self.facts = label(wrap=True)
        self.problem = Notice("problem")
        self.advice = Notice("warning")
        self.status, self.bar = label(wrap=True), Bar()
        self.download = button(
            "Download", lambda: machine.download(self.spec), "download", "primary"
        )
        self.pause = button("Pause", lambda: machine.pause(self.spec.weights), "pause")
        self._download_card = card(row((self.status, 1), self.download, self.pause), self.bar)
        self.devices = DeviceList(lambda shares: self.save(self.spec.changed(shares=shares)))
        self.fit = button("Fit automatically", self._fit, "auto-fix")
        again = button("Measure again", machine.look_at_devices, "refresh", "quiet")
        self._memory_card = card(
            row(label("Memory", "heading"), STRETCH, again, self.fit), self.advice, self.devices
        )
        self.template = named(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Chat template in use"
        )
        self.template.setFont(theme.fixed_font())
        self.template.setFixedHeight(84)
        self._template_card = card(label("Chat template in use", "heading"), self.template)
        self.projector = button(
            "Choose a projector…", self._choose_projector, "eye-outline", "quiet"
        )
        self.projector.setToolTip("The “mmproj” file with which a vision model sees pictures")
        cards = self._download_card, self._memory_card, card(self.form), self._template_card
        self.lay_out(row((self.facts, 1), self.projector), self.problem, *cards, main=self.test)
        machine.progressed.connect(self._show_download)

    @property
    def spec(self) -> LocalSpec:
        assert isinstance(self.subject.spec, LocalSpec)
        return self.subject.spec

    def show_subject(self, subject: SubjectEntry) -> None:
        super().show_subject(subject)
        weights, entry = (
            downloads.find(self.spec.weights),
            catalogue.entries().get(self.spec.weights),
        )
        if weights:
            _, entry = catalogue.entry_for(weights.offer.repository) or ("", None)
        self.about.setText(
            entry.about if entry else weights.offer.repository if weights else self.spec.file
        )
        path = locate(self.spec) if is_ready(self.spec) else None
        spec = self.spec
        if (path, spec.projector) != self._read_from or (path and not self.header):
            self.header, self._read_from = None, (path, spec.projector)
            self._latest.start(lambda _: header_of(spec) if path else None)
        self._show_download()
        self._show_model()

    def _change(self, name: str, levels: list[Any]) -> None:
        spec, survey = self.spec.changed(**{name: levels[0]}), self.machine.survey
        if (
            spec.placement == "one_card" and not spec.shares and survey
        ):  # the queue needs their names
            spec = spec.changed(shares={d.name: 50 for d in survey.devices if d.is_card})
        self.save(spec)

    def _header_read(self, header: Header | None) -> None:
        self.header = header
        self._show_model()

    def _refuse_header(self, reason: str) -> None:
        self._header_read(None)
        self.problem.say(reason)

    def _show_download(self) -> None:
        name = self.spec.weights
        progress, weights = self.machine.progress.get(name), downloads.find(name)
        self._download_card.setVisible(not is_ready(self.spec))
        self.pause.setVisible(progress is not None)
        self.download.setVisible(progress is None)
        self.download.setText(" Resume" if weights else " Download")
        self.bar.setVisible(bool(progress or weights))
        if progress:
            self.status.setText(progress.text)
            self.bar.show_share(progress.done, progress.total)
        elif weights:
            have, size = min(weights.disk_use, weights.offer.size), weights.offer.size
            self.status.setText(
                f"Incomplete: {size_text(have)} of {size_text(size)}. It cannot run yet."
            )
            self.bar.show_share(have, max(size, 1))
        else:
            self.status.setText(
                "Not on this computer yet. It also downloads when you first run it."
            )

    def _show_model(self) -> None:
        header, survey, spec = self.header, self.machine.survey, self.spec
        self.problem.say(self.machine.problems.get(spec.weights, ""), self.machine.survey_problem)
        self.test.setVisible(header is not None)
        self.facts.setVisible(header is not None)
        self.projector.setVisible(bool(spec.file))
        self._template_card.setVisible(header is not None)
        self._memory_card.setVisible(bool(header and survey))
        has_cards = bool(survey and any(device.is_card for device in survey.devices))
        for name in ("placement", "gpu_layers"):
            self.form.rows[name].whole.setVisible(has_cards)
        if header is None:
            return
        billions = header.parameters / 1e9
        facts = [
            f"{billions:.1f} billion parameters"
            if billions >= 1
            else f"{billions * 1000:.0f} million parameters",
            header.quantization,
            size_text(header.size),
            f"contexts of up to {int(header.value('context_length')):,} tokens",
            f"sees pictures, with a projector of {size_text(header.projector.size)}"
            if header.projector
            else "text only",
        ]
        if weights := downloads.find(spec.weights):
            checked = any(file.sha256 for file in weights.offer.files)
            facts.append(
                f"revision {weights.offer.revision[:8]}{', SHA-256 verified' if checked else ''}"
            )
        self.facts.setText("  ·  ".join(facts))
        self.template.setPlainText(
            chat_template(spec, header) or "The file has none. Give it one under Advanced."
        )
        if survey:
            self.fit.setVisible(has_cards or bool(spec.shares))
            try:
                loads = placement.preview(header, spec, survey.devices)
                self.devices.show_loads(spec, loads)
                warning = ""
                if not all(load.fits for load in loads):
                    warning = (
                        "It does not fit. Press Fit automatically, shorten the context, or "
                        "choose a smaller quantization."
                    )
                self.advice.say(survey.advice, warning)
            except PuzzleboxError as error:
                self.advice.say(
                    str(error), "Fit automatically chooses from the cards that are here."
                )

    def _choose_projector(self) -> None:
        if path := dialogs.open_file(self, "Choose the model's projector", "GGUF files (*.gguf)"):
            read_projector(path)
            self.save(self.spec.changed(projector=str(path.absolute())))

    def _fit(self) -> None:
        if self.header and self.machine.survey:
            self.save(placement.fit(self.header, self.spec, self.machine.survey.devices))
