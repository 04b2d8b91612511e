"""Subjects as other tabs list them, and getting their weights before a run."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.charts.chart import subject_colour
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.models.base.errors import CancelledError
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.library import catalogue, downloads
from puzzlebox.models.local.source import is_ready, obtain, why_blind
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.spec import SubjectSpec

ABSENT = "absent"
SECTIONS = {
    "local": "On this computer",
    ABSENT: "Not on this computer yet",
    "endpoint": "Online",
    "person": "People",
    "simulated": "Simulated",
}


def describe(spec: SubjectSpec) -> str:
    if isinstance(spec, SimulatedSpec):
        return (f"Lapses on {spec.lapse:.0%}. " if spec.lapse else "") + STRATEGIES[
            spec.strategy
        ].about
    if isinstance(spec, EndpointSpec):
        return f"{spec.model} at {spec.address}"
    if not isinstance(spec, LocalSpec):
        return "Sits the experiment in this window"
    about = "Starter: a check of the apparatus" if spec.weights == catalogue.STARTER else ""
    if not why_blind(spec):
        about = "Sees pictures"
    if not is_ready(spec):
        return about or (f"Missing: {spec.file}" if spec.file else "Not downloaded yet")
    weights = downloads.find(spec.weights)
    return about or (weights.offer.repository if weights else spec.file)


def _section_of(spec: SubjectSpec) -> str:
    return ABSENT if isinstance(spec, LocalSpec) and not is_ready(spec) else spec.kind


def subject_entries(
    subjects: Sequence[SubjectEntry], ticked: Collection[int] | None = None
) -> list[SidebarItem]:
    entries = []
    for kind, title in SECTIONS.items():
        here = [
            SidebarItem(
                ("subjects", s.id),
                s.name,
                describe(s.spec),
                "circle",
                subject_colour(s.colour),
                None if ticked is None else s.id in ticked,
            )
            for s in subjects
            if _section_of(s.spec) == kind
        ]
        entries += section(title, here)
    return entries


def get_ready(parent: QWidget, specs: Sequence[SubjectSpec]) -> None:
    """Download missing weights, and show any address that this computer has not used before."""
    for spec in specs:
        if address := addresses.unseen(spec):
            question = (
                f"Send prompts to {address}? It has not been used on this computer. Only a key "
                "given for that address goes with them."
            )
            if not dialogs.ask(parent, question, "Send"):
                raise CancelledError
            addresses.allow(address)
        if isinstance(spec, LocalSpec) and not is_ready(spec):
            with_progress(parent, "Getting the model", partial(obtain, spec))
