"""A model behind an API: its address, its key and its limits."""

from PySide6.QtWidgets import QLineEdit

from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import card, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import button, label, named
from puzzlebox.gui.models.subject_page import SubjectPage
from puzzlebox.gui.models.test_chat import TestChat
from puzzlebox.models.base import keys
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.endpoint.spec import EndpointSpec


class EndpointPage(SubjectPage):
    def __init__(self, study: Study, subject: SubjectEntry) -> None:
        super().__init__(study, subject)
        self.about.setText(
            "Prompts are sent to the address below. Its replies are written freely and then read."
        )
        self.key = named(
            QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="Paste a key"),
            "API key",
        )
        self.key.editingFinished.connect(guarded(self._save_key))
        self.key_status = label(role="help", wrap=True)
        self.forget = button("Forget the key", self._forget_key)
        self._latest = Latest[tuple[str, str] | None](self, self._show_key)
        self.test = button(
            "Test", lambda: TestChat(self, self.subject).open(), "chat-outline", "primary"
        )
        entry = row((self.key, 1), button("Save", self._save_key), self.forget)
        self.lay_out(
            card(self.form), card(label("Key", "heading"), entry, self.key_status), main=self.test
        )

    @property
    def address(self) -> str:
        assert isinstance(self.subject.spec, EndpointSpec)
        return self.subject.spec.address

    def show_subject(self, subject: SubjectEntry) -> None:
        super().show_subject(subject)
        addresses.allow(self.address)  # it is on the page now
        self._look_for_key()

    def _look_for_key(self) -> None:
        address = self.address
        self._latest.start(lambda _: keys.find(address))  # a keyring can take seconds to answer

    def _show_key(self, found: tuple[str, str] | None) -> None:
        state = (
            f"There is a key for {self.address}, {found[1]}."
            if found
            else f"There is no key for {self.address}; a server of your own may need none."
        )
        self.key_status.setText(
            f"{state} A key is sent to that address alone, and is never saved in the study."
        )
        self.forget.setEnabled(found is not None)

    def _save_key(self) -> None:
        address, key = self.address, self.key.text()
        self.key.clear()
        if key.strip():
            with_progress(self, "Saving the key", lambda _: keys.save(address, key))
            self._look_for_key()

    def _forget_key(self) -> None:
        address = self.address
        with_progress(self, "Removing the key", lambda _: keys.forget(address))
        self._look_for_key()
