"""The kinds of subject, their settings, and how to bring one to life."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import field_validator, model_validator

from puzzlebox.models.errors import PuzzleboxError, Report, no_report
from puzzlebox.models.settings import Settings, setting
from puzzlebox.models.simulated import STRATEGIES, SimulatedSubject, parameters_of
from puzzlebox.models.subject import Subject

ALL_DEVICES = "*"
MOST_SESSIONS_AT_ONCE = 32
OPENAI = "https://api.openai.com/v1"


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
    parameters: dict[str, float] = {}  # noqa: RUF012 - a learner's, where they are not its defaults

    @model_validator(mode="after")
    def suits_the_strategy(self) -> Self:
        parameters_of(self.strategy).checked(self.parameters)
        return self

    def open(self, place: tuple[str, ...] = (), report: Report = no_report) -> Subject:
        return SimulatedSubject(self.strategy, self.lapse, self.parameters)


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
    sessions_at_once: int = setting(
        0,
        "Sessions at once",
        "They share the context, so fewer run if it cannot hold them all.",
        limits=(0, MOST_SESSIONS_AT_ONCE),
        zero="Automatic",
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

    def open(self, place: tuple[str, ...] = (), report: Report = no_report) -> Subject:
        from puzzlebox.models.local.subject import LocalSubject  # loads llama.cpp

        spec = self
        if self.placement == "one_card" and self.shares:
            card = (place or self.places()[0])[0].removeprefix("device:")
            spec = self.changed(shares={card: 1.0})
        return LocalSubject(spec, report)


class EndpointSpec(SubjectSpec):
    kind = "endpoint"

    address: str = setting(
        OPENAI, "Address", "Of OpenAI or any compatible server, such as http://localhost:11434/v1."
    )
    model: str = setting("gpt-4o", "Model", "Its name, as the server knows it.")
    concurrency: int = setting(8, "Requests at once", limits=(1, 256))
    price_in: float = setting(
        0.0,
        "Price of input",
        "Per million tokens, in any one currency.",
        limits=(0, 1000),
        unit="per million",
        zero="Not set",
    )
    price_out: float = setting(
        0.0, "Price of output", limits=(0, 1000), unit="per million", zero="Not set"
    )
    spending_cap: float = setting(
        0.0,
        "Pause after spending",
        "At the prices above, in their currency. Resume allows as much again.",
        limits=(0, 1_000_000),
        zero="No cap",
    )
    send_sampling: bool = setting(
        True, "Send temperature and top-p", "Reasoning models refuse them.", advanced=True
    )
    send_seed: bool = setting(True, "Send a seed", advanced=True)
    logprobs: bool = setting(False, "Ask for log-probabilities", advanced=True)
    reasoning_effort: str = setting(
        "", "Reasoning effort", "Such as none, low or high. Empty sends nothing.", advanced=True
    )
    limit_field: str = setting(
        "automatic",
        "Send the reply limit as",
        choices={
            "automatic": "Automatic",
            "max_tokens": "max_tokens",
            "max_completion_tokens": "max_completion_tokens",
        },
        advanced=True,
    )
    timeout: int = setting(600, "Wait for a reply", limits=(1, 7200), unit="s", advanced=True)

    @field_validator("address")
    @classmethod
    def is_a_plain_address(cls, text: str) -> str:
        parts = urlsplit(text.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("It must start with http:// or https:// and name a server.")
        if parts.username or parts.password or parts.query or parts.fragment:
            raise ValueError(
                "It cannot hold a password or a ?query, since it is saved in the study."
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return f"{parts.scheme}://{parts.netloc.lower()}{path}"

    @field_validator("model")
    @classmethod
    def is_named(cls, name: str) -> str:
        if not name.strip():
            raise ValueError("Give the model's name.")
        return name.strip()

    @model_validator(mode="after")
    def cap_has_prices(self) -> Self:
        if self.spending_cap and not (self.price_in or self.price_out):
            raise ValueError("A spending cap needs a price to count with.")
        return self

    def cost(self, prompt_tokens: float, reply_tokens: float) -> float:
        return (prompt_tokens * self.price_in + reply_tokens * self.price_out) / 1e6

    def places(self) -> list[tuple[str, ...]]:
        return [(self.address,)]

    def open(self, place: tuple[str, ...] = (), report: Report = no_report) -> Subject:
        from puzzlebox.models.endpoint.subject import EndpointSubject  # openai is slow to import

        return EndpointSubject(self, report)


class PersonSpec(SubjectSpec):
    """Sits the experiment in the window, so no worker ever takes the run."""

    kind = "person"

    def places(self) -> list[tuple[str, ...]]:
        return []


class ImportedSpec(SubjectSpec):
    """Was tested elsewhere."""

    kind = "imported"

    file: str = setting("", "Imported from")

    def places(self) -> list[tuple[str, ...]]:
        return []


def places_overlap(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    def takes_all(place: tuple[str, ...], rival: tuple[str, ...]) -> bool:
        return f"device:{ALL_DEVICES}" in place and any(p.startswith("device:") for p in rival)

    return bool(set(one) & set(other)) or takes_all(one, other) or takes_all(other, one)


KINDS: dict[str, type[SubjectSpec]] = {
    spec.kind: spec for spec in (LocalSpec, EndpointSpec, SimulatedSpec, PersonSpec, ImportedSpec)
}


def read_spec(kind: str, values: Mapping[str, Any]) -> SubjectSpec:
    if kind not in KINDS:
        raise PuzzleboxError(f"This version of Puzzlebox has no subjects of the kind “{kind}”.")
    return KINDS[kind].checked(values)
