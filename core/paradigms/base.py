"""What a paradigm is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.measures import ANSWERED, Breakdown, Filter, Measure
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.core.trials.trial import Phase, Procedure, Trial
from puzzlebox.core.trials.variables import Role, Value, Variable
from puzzlebox.models.base.settings import Settings

PROMPTS = "Prompts"  # the page of the editor that shows the wording
PROBES: Filter = {"phase": Phase.PROBE}
Changes = Mapping[str, Any]  # setting -> its new value


class Balance(NamedTuple):
    """A session's trials, counted so that their counterbalancing can be seen."""

    headings: list[str]
    rows: list[list[object]]
    about: str = ""  # how to read it, if it does not count the sides of the right option


@dataclass(frozen=True)
class Description:
    """All that the rest of Puzzlebox knows of a condition's trials."""

    variables: tuple[Variable, ...] = ()  # that its trials may have, beside the standard ones
    measures: tuple[Measure, ...] = (ANSWERED,)  # the first that has trials is the main test
    contrasts: tuple[tuple[Measure, Measure], ...] = ()  # each is tested as first minus second
    views: tuple[str, ...] = ("accuracy", "factors", "replies", "side-bias")
    breakdowns: tuple[Breakdown, ...] = ()  # with none, the main measure by each factor
    curves: tuple[Breakdown, ...] = ()  # of learning, each by a variable that counts trials
    balance: Callable[[Sequence[Trial]], Balance] | None = None  # with none, by measure
    balanced: Filter = field(default_factory=dict)  # the choices in which a side bias can be seen
    items: tuple[Variable, ...] = ()  # that are the same in every session, and so are sampled once
    # Their values, from a trial's prompt, options and right answer, if trials do not record them.
    identify: Callable[[str, Sequence[str], str], tuple[str, ...]] | None = None
    # For an item whose score needs several trials: the fewest with which it can be complete.
    trials_needed: Mapping[str, int] = field(default_factory=dict)
    has_luck: bool = False  # whether sessions with the same trials can differ in their outcomes
    # For simulated subjects and the audit:
    rule: TaskRule = TaskRule.NONE
    shortcuts: tuple[str, ...] = ()
    audited: Filter = field(default_factory=lambda: PROBES)
    # The values of further variables, which are worked out afresh after any re-coding.
    derive: Callable[[RecordedTrial], Mapping[str, Value | None]] | None = None
    failures: Variable | None = None  # one of those, if it says in what way a trial failed

    def item_of(self, trial: Trial) -> str:
        """What the trial was about, such as a pair or a task."""
        items = (variable.name for variable in self.variables if variable.role is Role.ITEM)
        return ", ".join(str(trial.variables[name]) for name in items if name in trial.variables)


class ParadigmSettings(Settings):
    instructions: str

    @property
    def told(self) -> str:
        """The instructions as the subject gets them."""
        return self.instructions


S = TypeVar("S", bound=ParadigmSettings)


@dataclass(frozen=True)
class Paradigm(Generic[S]):
    settings: type[S]
    session: Callable[[S, Stimuli, RandomStreams], Procedure]
    describe: Callable[[S, Stimuli], Description]
    # A session, for a Methods section.
    procedure: Callable[[S, Stimuli], str] = lambda settings, stimuli: ""
    controls: Callable[[S], Mapping[str, Changes]] = lambda settings: {}
    warnings: Callable[[S, Stimuli], list[str]] = lambda settings, stimuli: []
    # What keeps half-built settings from being run: a setting's path -> what is wrong with it.
    mistakes: Callable[[S, Stimuli], Mapping[str, str]] = lambda settings, stimuli: {}
    # For a setting that refers to something, given its path and the kind: value -> label.
    choices: Callable[[S, Stimuli, str, str], Mapping[str, str]] = lambda *_: {}
    # If not, a trial too long for the context is recorded as such and the session goes on.
    must_fit: bool = True
    for_people: Changes = field(default_factory=dict)  # settings that people's runs always have
    # For a diagram of the phase with this name: what a few example trials cannot show.
    phase_note: Callable[[S, str], str] = lambda settings, name: ""
