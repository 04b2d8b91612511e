"""The kinds of subject, their settings, and how to bring one to life."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import field_validator

from puzzlebox.models.errors import PuzzleboxError, Report, no_report
from puzzlebox.models.settings import Settings, setting
from puzzlebox.models.simulated import STRATEGIES, SimulatedSubject
from puzzlebox.models.subject import Subject

ALL_DEVICES = "*"


class SubjectSpec(Settings):
    kind: ClassVar[str]
    default_responses: ClassVar[str] = "free"

    def places(self) -> list[tuple[str, ...]]:
        """Where a run can go, best first. Runs whose places do not overlap go at the same time."""
        return [(self.kind,)]

    def open(self, place: tuple[str, ...] = (), report: Report = no_report) -> Subject:
        raise NotImplementedError


class SimulatedSpec(SubjectSpec):
    kind = "simulated"

    strategy: str = setting(
        "random", "Strategy", choices={name: s.title for name, s in STRATEGIES.items()}
    )
    lapse: float = setting(
        0.0, "Lapse rate", "The share of trials on which it guesses instead.", limits=(0, 1)
    )

    def open(self, place: tuple[str, ...] = (), report: Report = no_report) -> Subject:
        return SimulatedSubject(self.strategy, self.lapse)


class LocalSpec(SubjectSpec):
    kind = "local"
    default_responses = "probability"

    weights: str = ""  # a name in the library, which holds on any computer
    file: str = ""  # or the path of a GGUF file kept elsewhere
    shares: dict[str, float] = {}  # noqa: RUF012 - device -> share; empty: all, by free memory
    placement: str = setting(
        "split",
        "Placement",
        choices={
            "split": "Split one model across the cards",
            "one_card": "One run on each card at the same time",
            "cpu": "Processor only",
        },
    )
    context: int = setting(
        8192,
        "Context",
        "The longest conversation it can hold, up to the length it was trained for.",
        limits=(128, 1_048_576),
        unit="tokens",
    )
    gpu_layers: int = setting(
        0,
        "Layers on the cards",
        "The rest run on the processor, which is much slower.",
        limits=(0, 999),
        zero="All",
    )
    threads: int = setting(0, "Threads", limits=(0, 512), zero="Automatic", advanced=True)
    chat_template: str = setting(
        "",
        "Chat template of your own",
        "Leave empty to use the one in the file.",
        lines=4,
        advanced=True,
    )

    @field_validator("shares")
    @classmethod
    def shares_are_positive(cls, shares: dict[str, float]) -> dict[str, float]:
        if any(share <= 0 for share in shares.values()):
            raise ValueError("Each card's share must be above zero.")
        return shares

    def places(self) -> list[tuple[str, ...]]:
        if self.placement == "cpu":
            return [("device:CPU",)]
        cards = [f"device:{name}" for name in self.shares or [ALL_DEVICES]]
        return [(card,) for card in cards] if self.placement == "one_card" else [tuple(cards)]

    def open(self, place: tuple[str, ...] = (), report: Report = no_report) -> Subject:
        from puzzlebox.models.local.subject import LocalSubject  # loads llama.cpp

        spec = self
        if self.placement == "one_card" and self.shares:
            card = (place or self.places()[0])[0].removeprefix("device:")
            spec = self.changed(shares={card: 1.0})
        return LocalSubject(spec, report)


def places_overlap(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    def takes_all(place: tuple[str, ...], rival: tuple[str, ...]) -> bool:
        return f"device:{ALL_DEVICES}" in place and any(p.startswith("device:") for p in rival)

    return bool(set(one) & set(other)) or takes_all(one, other) or takes_all(other, one)


KINDS: dict[str, type[SubjectSpec]] = {spec.kind: spec for spec in (LocalSpec, SimulatedSpec)}


def read_spec(kind: str, values: Mapping[str, Any]) -> SubjectSpec:
    if kind not in KINDS:
        raise PuzzleboxError(f"This version of Puzzlebox has no subjects of the kind “{kind}”.")
    return KINDS[kind].checked(values)
