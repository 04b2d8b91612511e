"""What a paradigm is made of."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials import choice_reader
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.models.base.settings import Settings
from puzzlebox.models.protocol.subject import Shown

PROMPTS = "Prompts"  # the page of the editor that shows the wording
Answer = str | Grid
Status = Literal["answered", "unreadable", "refused", "cut_off", "too_long"]


@dataclass(frozen=True, slots=True)
class Feedback:
    right: str
    wrong: str
    unreadable: str
    acknowledgement: str | None = None  # the subject's turn afterwards, if it gets one
    asked: bool = False  # whether the subject really writes that turn


@dataclass(frozen=True, slots=True)
class Trial:
    phase: str
    prompt: str
    expected: Answer
    options: tuple[str, ...] = ()
    factors: Mapping[str, str | int] = field(default_factory=dict)
    shown: Shown = field(default_factory=Shown)
    feedback: Feedback | None = None
    max_tokens: int | None = None  # a tighter limit on the reply than the experiment's


@dataclass(frozen=True, slots=True)
class Block:
    """Trials that all start from the same history. A `kept` block of one joins that history."""

    trials: list[Trial]
    kept: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    choice: Answer | None = None
    correct: bool | None = None  # only an answered trial is right or wrong


Procedure = Generator[Block, list[Outcome], None]


@dataclass(frozen=True)
class Measure:
    """Accuracy on the trials whose columns have these values."""

    name: str
    title: str
    where: Mapping[str, str | int]
    unit: Literal["session", "task"] = "session"
    definition: str = ""  # for captions, where the title does not say enough

    def counts(self, trial: Trial) -> bool:
        return all(
            (trial.phase if k == "phase" else trial.factors.get(k)) == v
            for k, v in self.where.items()
        )

    @property
    def phrase(self) -> str:
        """The title within a sentence."""
        return self.title[0].lower() + self.title[1:]

    @property
    def when(self) -> str:
        """What follows the word “accuracy”."""
        return self.phrase if self.title.startswith("During") else f"on {self.phrase}"


@dataclass(frozen=True)
class Breakdown:
    """A chart of these trials' scores at each value of a factor."""

    title: str
    column: str
    where: Mapping[str, str | int]
    score: str = "correct"  # the column to average; "errors" counts the wrong answers instead
    label: str = "Proportion correct"


Changes = Mapping[str, Any]  # setting -> its new value


class ParadigmSettings(Settings):
    instructions: str


S = TypeVar("S", bound=ParadigmSettings)


@dataclass(frozen=True)
class Paradigm(Generic[S]):
    settings: type[S]
    session: Callable[[S, Stimuli, RandomStreams], Procedure]
    # (reply, trial, whether the reply was cut off) -> what it answers. Never looks at `expected`.
    read: Callable[[str, Trial, bool], Answer | None]
    measures: tuple[Measure, ...]  # the first is the main test
    procedure: Callable[[S], str] = lambda settings: ""  # a session, for a Methods section
    figures: tuple[str, ...] = ("accuracy", "factors", "replies", "side-bias")
    breakdowns: tuple[Breakdown, ...] = ()
    contrasts: tuple[tuple[Measure, Measure], ...] = ()  # each is tested as first minus second
    shortcuts: tuple[str, ...] = ()  # simulated subjects that the audit holds a subject against
    audited: Mapping[str, str | int] = field(default_factory=lambda: {"phase": "probe"})
    controls: Callable[[S], Mapping[str, Changes]] = lambda settings: {}
    warnings: Callable[[S, Stimuli], list[str]] = lambda settings, stimuli: []
    # (a recorded trial, its ARC task) -> further columns, worked out afresh after any re-coding
    derive: Callable[[Mapping[str, Any], Task | None], Mapping[str, Any]] | None = None
    must_fit: bool = (
        True  # if not, a trial too long for the context is recorded and the run goes on
    )


def read_choice(reply: str, trial: Trial, cut_off: bool) -> str | None:
    return choice_reader.read_choice(reply, trial.options, cut_off)
