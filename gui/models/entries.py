"""Subjects as other tabs list them, and getting their weights before a run."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.figures.chart import subject_colour
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.gui import dialogs
from puzzlebox.gui.sidebar import Entry, section
from puzzlebox.gui.waiting import with_progress
from puzzlebox.models import addresses, catalogue, library
from puzzlebox.models.errors import CancelledError
from puzzlebox.models.simulated import STRATEGIES
from puzzlebox.models.specs import EndpointSpec, LocalSpec, SimulatedSpec, SubjectSpec

SECTIONS = {
    "local": "On this computer",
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
    if not library.is_ready(spec):
        return f"Not downloaded yet. {about}".strip()
    weights = library.find(spec.weights)
    return about or (weights.offer.repository if weights else spec.file)


def subject_entries(
    subjects: Sequence[SubjectEntry], ticked: Collection[int] | None = None
) -> list[Entry]:
    entries = []
    for kind, title in SECTIONS.items():
        here = [
            Entry(
                ("subjects", s.id),
                s.name,
                describe(s.spec),
                "circle",
                subject_colour(s.colour),
                None if ticked is None else s.id in ticked,
            )
            for s in subjects
            if s.spec.kind == kind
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
        if isinstance(spec, LocalSpec) and not library.is_ready(spec):
            with_progress(parent, "Getting the model", partial(library.obtain, spec))
