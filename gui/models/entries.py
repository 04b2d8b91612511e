"""Subjects as other tabs list them, and getting their weights before a run."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.figures.chart import subject_colour
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.gui.background import with_progress
from puzzlebox.gui.sidebar import Entry, section
from puzzlebox.models import catalogue, library
from puzzlebox.models.simulated import STRATEGIES
from puzzlebox.models.specs import EndpointSpec, LocalSpec, SimulatedSpec, SubjectSpec

SECTIONS = {"local": "On this computer", "endpoint": "Online", "simulated": "Simulated"}


def describe(spec: SubjectSpec) -> str:
    if isinstance(spec, SimulatedSpec):
        return (f"Lapses on {spec.lapse:.0%}. " if spec.lapse else "") + STRATEGIES[
            spec.strategy
        ].about
    if isinstance(spec, EndpointSpec):
        return f"{spec.model} at {spec.address}"
    assert isinstance(spec, LocalSpec)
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
                "circle-medium",
                subject_colour(s.colour),
                None if ticked is None else s.id in ticked,
            )
            for s in subjects
            if s.spec.kind == kind
        ]
        entries += section(title, here)
    return entries


def download_missing(parent: QWidget, specs: Sequence[SubjectSpec]) -> None:
    for spec in specs:
        if isinstance(spec, LocalSpec) and not library.is_ready(spec):
            with_progress(parent, "Getting the model", partial(library.obtain, spec))
