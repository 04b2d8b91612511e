"""The settings of a model behind an OpenAI-compatible API."""

from typing import Self
from urllib.parse import urlsplit

from pydantic import field_validator, model_validator

from puzzlebox.models.base.keys import OPENAI
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.spec import SubjectSpec

ANTHROPIC = "https://api.anthropic.com/v1"
GOOGLE = "https://generativelanguage.googleapis.com/v1beta/openai"
OPENROUTER = "https://openrouter.ai/api/v1"
HOSTED = (OPENAI, ANTHROPIC, GOOGLE, OPENROUTER)  # they take none of an open server's extra fields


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
