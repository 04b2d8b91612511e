"""Each device's memory as a bar, with what a model would take of it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QSpinBox, QWidget

from puzzlebox.gui.common import theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row
from puzzlebox.gui.common.widgets import label, no_mnemonic, spin_box
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, size_text
from puzzlebox.models.local.placement import Device, Load, card_shares
from puzzlebox.models.local.spec import LocalSpec

PARTS = {
    "In use": "#9AA3AF",
    "Weights": "#0072B2",
    "Context": "#56B4E9",
    "Working space": "#E69F00",
}

SPARE = (
    "The bars allow for one conversation. A run also uses the memory that is left, if that lets it "
    "work on more sessions or replies at once."
)


class MemoryBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.load: Load | None = None
        self.setFixedHeight(14)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (load := self.load):
            return
        sizes = load.device.total - load.device.free, load.weights, load.context, load.working
        scale, left = self.width() / max(load.device.total, sum(sizes), 1), 0.0
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colours["hover"])
            for size, colour in zip(sizes, PARTS.values(), strict=True):
                painter.fillRect(QRectF(left, 0, size * scale, self.height()), QColor(colour))
                left += size * scale
            if not load.fits:
                end = min(load.device.total * scale, self.width() - 3)
                painter.fillRect(
                    QRectF(end, 0, self.width(), self.height()), theme.colours["danger"]
                )


@dataclass
class DeviceRow:
    use: QCheckBox
    share: QSpinBox
    bar: MemoryBar
    facts: QLabel


class DeviceList(QWidget):
    def __init__(self, set_shares: Callable[[dict[str, float]], None]) -> None:
        super().__init__()
        self._set_shares = set_shares
        self.rows: dict[str, DeviceRow] = {}
        self._stack = column(spacing=12)
        legend = []
        for name, colour in PARTS.items():
            legend += [mark := label(), label(f"{name}   ", "help")]
            mark.setPixmap(theme.icon("square", colour).pixmap(12, 12))
        self.setLayout(
            column(self._stack, row(*legend, STRETCH, spacing=2), label(SPARE, "help", wrap=True))
        )

    def _add_row(self, device: Device) -> DeviceRow:
        title = f"{device.name if device.is_card else 'Processor'}: {device.description[:60]}"
        entry = DeviceRow(
            QCheckBox(no_mnemonic(title)),
            spin_box(f"Share of {device.name}", 1, 1000, "Share "),
            MemoryBar(),
            label(role="help", wrap=True),
        )
        entry.use.clicked.connect(guarded(self._edited))
        entry.share.valueChanged.connect(guarded(self._edited))
        heading = row(entry.use, STRETCH, entry.share) if device.is_card else row(label(title))
        self._stack.addLayout(column(heading, entry.bar, entry.facts, spacing=4))
        return entry

    def show_loads(self, spec: LocalSpec, loads: list[Load]) -> None:
        loads = sorted(loads, key=lambda load: not load.device.is_card)
        devices = [load.device for load in loads]
        if list(self.rows) != [device.name for device in devices]:
            clear(self._stack)
            self.rows = {device.name: self._add_row(device) for device in devices}
        shares = card_shares(spec.changed(placement="split"), devices)
        scale = 1 if spec.shares else 100 / max(sum(shares.values()), 1)
        for load in loads:
            device, entry = load.device, self.rows[load.device.name]
            entry.use.setChecked(device in shares)
            entry.use.setEnabled(spec.placement != "cpu")
            with QSignalBlocker(entry.share):
                entry.share.setValue(round(shares.get(device, 50) * scale))
            if device.is_card:
                entry.share.setVisible(
                    spec.placement == "split" and device in shares and len(shares) > 1
                )
            entry.bar.load = load
            entry.bar.update()
            takes = (
                f"{count_text(load.layers, 'layer')}, {size_text(load.size)}"
                if load.size
                else "Not used"
            )
            verdict = "" if load.fits else " It does not fit."
            entry.facts.setText(
                f"{takes}; {size_text(device.free)} free of {size_text(device.total)}.{verdict}"
            )

    def _edited(self) -> None:
        shares = {
            name: float(r.share.value()) for name, r in self.rows.items() if r.use.isChecked()
        }
        if not shares:
            next(iter(self.rows.values())).use.setChecked(True)
            raise PuzzleboxError("Keep at least one card, or set Placement to Processor only.")
        self._set_shares(shares)
