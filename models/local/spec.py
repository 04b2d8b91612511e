"""The settings of a GGUF model that runs on this computer."""

from typing import Self

from pydantic import field_validator

from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.spec import ALL_DEVICES, SubjectSpec

MOST_SESSIONS_AT_ONCE = 32
MOST_REPLIES_AT_ONCE = 128


class LocalSpec(SubjectSpec):
    kind = "local"
    default_responses = "probability"

    weights: str = ""  # a name in the library, which holds on any computer
    file: str = ""  # or the path of a GGUF file kept elsewhere
    shares: dict[str, float] = {}  # noqa: RUF012 - device -> share; empty: all, by free memory
    placement: str = setting(
        "split",
        "Placement",
        "If it fits on one card, a copy on each is quicker, also for a single run.",
        choices={
            "split": "Split one model across the cards",
            "one_card": "One run on each card at the same time",
            "cpu": "Processor only",
        },
    )
    context: int = setting(
        8192,
        "Context",
        "The longest that one conversation, usually a session, may be. A token is about three "
        "quarters of a word. An experiment's page says whether it fits.",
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
    sessions_at_once: int = setting(
        0,
        "Sessions at once",
        "Fewer run if the memory cannot hold them all.",
        limits=(0, MOST_SESSIONS_AT_ONCE),
        zero="Automatic",
        advanced=True,
    )
    replies_at_once: int = setting(
        0,
        "Replies at once",
        "How many replies one card writes side by side.",
        limits=(0, MOST_REPLIES_AT_ONCE),
        zero="Automatic",
        advanced=True,
    )
    cache: int = setting(
        0,
        "Cache",
        "The room for conversations that advance together. A run's record gives its size.",
        limits=(0, 16_777_216),
        zero="Automatic",
        unit="tokens",
        advanced=True,
    )
    projector: str = setting(
        "",
        "Projector file",
        "The “mmproj” file with which this model sees pictures. A download brings its own.",
        advanced=True,
    )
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

    def at(self, place: tuple[str, ...]) -> Self:
        """The settings for a run that holds these cards, or with none given the first."""
        if self.placement != "one_card" or not self.shares:
            return self
        cards = place or self.places()[0]
        return self.changed(shares={card.removeprefix("device:"): 1.0 for card in cards})
