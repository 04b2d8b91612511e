"""The settings of a simulated subject."""

from typing import Self

from pydantic import model_validator

from puzzlebox.core.strategies.subject import STRATEGIES, parameters_of
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.spec import SubjectSpec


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
