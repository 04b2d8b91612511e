"""Choose among a repository's quantizations, by their size and whether they fit."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import Dialog, button, label
from puzzlebox.gui.models.machine import Machine
from puzzlebox.models.base.units import size_text
from puzzlebox.models.library.catalogue import Offer, main_offer
from puzzlebox.models.local.placement import room_for


def _file_names(offer: Offer) -> str:
    first, *others = offer.files
    if offer.convert:
        return "Converted on this computer"
    names = f"{first.path} and {len(others)} more" if others else first.path
    return f"{names}, with its projector" if offer.projector else names


class QuantizationDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        machine: Machine,
        offers: list[Offer],
        suggested: str,
        take: Callable[[Offer], None],
    ) -> None:
        super().__init__(parent, offers[0].repository, 860, 460)
        self.machine, self.offers, self._take = machine, offers, take
        self.table = TextTable("Quantizations")
        self._show_offers()
        self.table.selectRow(offers.index(main_offer(offers, suggested) or offers[0]))
        machine.changed.connect(self._show_offers)
        about = (
            "Smaller quantizations need less memory and change the model more. The ARC paper "
            "used 8 bits (Q8_0)."
        )
        if offers[0].convert and offers[0].sees:
            about = "Keep to F16 for this model. At Q8_0 its probabilities move noticeably."
        self.download = button("Download", self._accept, "download", "primary")
        self.lay_out(label(about, "muted", True), (self.table, 1), buttons=[self.download])

    def _show_offers(self) -> None:
        survey = self.machine.survey
        rows = [
            (
                o.quantization,
                size_text(o.size) if o.size else "Unknown",
                _file_names(o),
                room_for(o.size, survey.devices) if survey and o.size else "",
            )
            for o in self.offers
        ]
        self.table.show_rows(["Quantization", "Download", "File", "On this computer"], rows)

    def _accept(self) -> None:
        self._take(self.offers[max(self.table.current_row, 0)])
        self.accept()
