"""What every kind of subject's settings have in common, and where its runs can go."""

from typing import ClassVar

from puzzlebox.models.base.settings import Settings

ALL_DEVICES = "*"
Place = tuple[str, ...]  # the devices, or the kind of subject, that a run keeps busy


class SubjectSpec(Settings):
    kind: ClassVar[str]
    default_responses: ClassVar[str] = "free"

    def places(self) -> list[Place]:
        """Where a run can go, best first. Runs whose places do not overlap go at the same time."""
        return [(self.kind,)]


def places_overlap(one: Place, other: Place) -> bool:
    def takes_all(place: Place, rival: Place) -> bool:
        return f"device:{ALL_DEVICES}" in place and any(p.startswith("device:") for p in rival)

    return bool(set(one) & set(other)) or takes_all(one, other) or takes_all(other, one)
