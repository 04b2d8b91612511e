"""A built design: roles, phases of trial types, and measures."""

from typing import Self

from pydantic import model_validator

from puzzlebox.core.paradigms.base import PROMPTS, ParadigmSettings
from puzzlebox.core.paradigms.built.trial_types import MOST_OPTIONS, Step, TrialType
from puzzlebox.core.paradigms.picture_choices import set_setting
from puzzlebox.core.stimuli.pictures.sets import NAMED
from puzzlebox.models.base.settings import SOMETHING, Settings, setting
from puzzlebox.models.base.units import count_text

TYPED = ("typed", "typed-rotated")
HAS_CRITERION = ("criterion", ("recent", "block"))
REPEATED = ("back_to", SOMETHING)
MOST_STEPS = 100_000  # in one session
MOST_PARTS = {
    "roles": 100,
    "phases": 30,
    "trial_types": 100,
    "steps": 30,
    "outcomes": 100,
    "measures": 30,
}


class RoleSettings(Settings):
    name: str = setting("A", "Name", fixed=True, width=110)
    source: str = setting(
        "pseudowords",
        "Filled from",
        choices={
            "pseudowords": "Pseudowords",
            "list": "A word list",
            "typed": "My own word",
            "typed-rotated": "My own word, rotated",
            "pictures": "A picture set",
        },
    )
    word_list: str = setting(
        "", "Word list", source="list", labels={"": "Choose a list"}, shown_if=("source", "list")
    )
    picture_set: str = set_setting(shown_if=("source", "pictures"), below=True)
    selection: str = setting(
        "",
        "Which pictures",
        refers="picture",
        labels={"": "Any of them"},
        shown_if=("source", "pictures"),
        below=True,
    )
    word: str = setting("", "Word", shown_if=("source", TYPED))
    drawn: str = setting(
        "session",
        "Drawn",
        choices={
            "experiment": "Once for the experiment",
            "rotated": "Once, and rotated",
            "session": "For each session",
            "block": "For each block",
            "trial": "For each trial",
            "step": "Each time it is shown",
        },
        shown_if=("source", ("pseudowords", "list", "pictures")),
    )

    @property
    def lasts(self) -> str:
        """How long it keeps an item: one of the values of `drawn`."""
        if self.is_pictured and self.is_chosen:
            return "rotated" if self.drawn == "rotated" else "experiment"
        return {"typed": "experiment", "typed-rotated": "rotated"}.get(self.source, self.drawn)

    @property
    def is_pictured(self) -> bool:
        return self.source == "pictures"

    @property
    def is_chosen(self) -> bool:
        """Whether the user gave its item, a word or one particular picture, and none is drawn."""
        return self.source in TYPED or (self.is_pictured and self.selection.startswith(NAMED))

    @property
    def pool(self) -> tuple[str, str, str]:
        """Roles with the same pool take their items from one place."""
        if self.is_pictured:
            return self.source, self.picture_set, NAMED if self.is_chosen else self.selection
        return self.source, self.word_list if self.source == "list" else "", ""


class PhaseSettings(Settings):
    name: str = setting("Phase", "Name", fixed=True)
    trial_types: tuple[TrialType, ...] = setting((), "Trial types")
    blocks: int = setting(1, "Blocks", limits=(1, 10_000), width=80)
    feedback: bool = setting(True, "Give feedback", width=90)
    memory: str = setting(
        "stays",
        "Trials",
        choices={"stays": "Stay in the conversation", "branches": "Branch: none sees another"},
    )
    order: str = setting(
        "mixed", "Order in a block", choices={"mixed": "Mixed", "listed": "As listed"}
    )
    type_run: int = setting(
        0,
        "Most of one trial type in a row",
        limits=(0, 500),
        zero="No limit",
        shown_if=("order", "mixed"),
    )
    side_run: int = setting(3, "Most on one side in a row", limits=(0, 20), zero="No limit")
    corrections: int = setting(
        0,
        "Correction trials",
        "After an error the trial is repeated until it is right, at most this often. No "
        "measure counts the repeats.",
        limits=(0, 20),
        zero="None",
        shown_if=("feedback", True),
    )
    opening: str = setting("", "Message at the start", lines=2, template=True)
    skipped: bool = setting(
        False,
        "Skip this phase",
        "Vary this, or change it in a control, to see what the phase does.",
    )
    criterion: str = setting(
        "none",
        "End early at",
        "The phase's number of blocks is then its cap.",
        choices={
            "none": "No criterion",
            "recent": "So many of the last trials right",
            "block": "A share of a block right",
        },
    )
    needed: int = setting(
        9, "Right", limits=(1, 1000), unit="trials", shown_if=("criterion", "recent")
    )
    window: int = setting(
        10, "Out of the last", limits=(1, 1000), unit="trials", shown_if=("criterion", "recent")
    )
    share: int = setting(
        90, "Share right", limits=(1, 100), unit="%", shown_if=("criterion", "block")
    )
    each_type: bool = setting(False, "Every trial type must meet it", shown_if=HAS_CRITERION)
    on_failure: str = setting(
        "go on",
        "If it is not met",
        choices={"go on": "Go on", "end": "End the session"},
        shown_if=HAS_CRITERION,
    )
    back_to: str = setting(
        "",
        "Repeat from",
        "The phases from that one to this one are given again.",
        refers="earlier phase",
        labels={"": "No repeat"},
    )
    times: int = setting(2, "Times in all", limits=(1, 1000), shown_if=REPEATED)
    between: str = setting(
        "keep",
        "Between repeats",
        choices={
            "keep": "Roles keep their items",
            "redraw": "Draw new items",
            "swap": "Swap items",
        },
        shown_if=REPEATED,
    )
    roles: tuple[str, ...] = setting(
        (),
        "For the roles",
        "In a swap, the first two ticked exchange items, then the next two.",
        refers="lasting role",
        shown_if=("between", ("redraw", "swap")),
    )

    @property
    def steps(self) -> list[Step]:
        """Of all its trial types."""
        return [step for one in self.trial_types for step in one.steps]

    def has_feedback(self, trial_type: TrialType) -> bool:
        return self.feedback and not trial_type.probe

    def stays(self, trial_type: TrialType) -> bool:
        """What is only shown always stays, or no question would ever follow it."""
        return not trial_type.asks or (self.memory == "stays" and not trial_type.probe)

    def card(self) -> tuple[str, str]:
        if self.skipped:
            return self.name, "skipped"
        parts = [count_text(self.blocks, "block")]
        if self.criterion != "none":
            parts = [
                f"to {self.share}%"
                if self.criterion == "block"
                else f"to {self.needed} of {self.window}"
            ]
        if not self.feedback:
            parts.append("no feedback")
        if self.back_to:
            parts.append(f"× {self.times}")
        return self.name, ", ".join(parts)


class Restriction(Settings):
    factor: str = setting(
        "", "Factor", refers="listed factor", labels={"": "Choose a factor"}, width=170
    )
    levels: tuple[str, ...] = setting((), "Is one of", refers="level")


COUNTERS = {
    "trial_in_block": "Trial in its block",
    "trial_in_phase": "Trial in its phase",
    "trial_in_session": "Trial in the session",
    "block": "Block",
    "repetition": "Repetition",
}
COUNTED = ("counter", SOMETHING)


class MeasureSettings(Settings):
    name: str = setting(
        "", "Name", "Leave it empty for a name that says what it counts.", fixed=True
    )
    kind: str = setting(
        "accuracy",
        "What is measured",
        choices={
            "accuracy": "Accuracy",
            "option": "Choice of an option",
            "rating": "Rating",
            "points": "Points a trial",
            "total": "Points in all",
            "probability": "A model's probability for an option",
            "trials": "Trials to criterion",
        },
    )
    option: str = setting(
        "",
        "Option",
        refers="option",
        labels={"": "The right one"},
        shown_if=("kind", ("option", "probability")),
    )
    phases: tuple[str, ...] = setting((), "Only these phases", refers="phase", zero="All")
    trial_types: tuple[str, ...] = setting(
        (), "Only these trial types", refers="trial type", zero="All"
    )
    restrictions: tuple[Restriction, ...] = setting(
        (), "Filters", "By a tag, or by a column of a table.", rows=True
    )
    counter: str = setting("", "Only a range of", choices={"": "No range", **COUNTERS})
    first: int = setting(1, "From", limits=(1, 100_000), shown_if=COUNTED)
    last: int = setting(0, "To", limits=(0, 100_000), zero="The last", shown_if=COUNTED)
    baseline: str = setting(
        "chance",
        "Tested against",
        "Only accuracy, choices and probabilities have a level of chance.",
        choices={"chance": "Chance, if there is one", "number": "A number", "none": "Nothing"},
    )
    value: float = setting(
        0.0, "The number", limits=(-1_000_000, 1_000_000), shown_if=("baseline", "number")
    )
    minus: str = setting(
        "", "Test its difference from", refers="measure", labels={"": "No other measure"}
    )
    by: str = setting("", "Chart it by", refers="factor", labels={"": "Whatever varies"})
    split: str = setting(
        "",
        "With a panel for each",
        refers="listed factor",
        labels={"": "One panel"},
        shown_if=("by", SOMETHING),
    )
    step: int = setting(0, "Only step", limits=(0, MOST_PARTS["steps"]), zero="All", advanced=True)
    unit: str = setting(
        "automatic",
        "One score for each",
        "Automatic takes items where trials come from a table, and sessions have neither roles "
        "nor a history of their own.",
        choices={"automatic": "Automatic", "session": "Session", "item": "Item of a table"},
        advanced=True,
    )

    @property
    def title(self) -> str:
        if self.name.strip():
            return " ".join(self.name.split())
        counted = [
            *self.phases,
            *self.trial_types,
            *(level for one in self.restrictions for level in one.levels),
        ]
        if self.counter:
            counted.append(
                f"{COUNTERS[self.counter].lower()} {self.first} to {self.last or 'the last'}"
            )
        if self.step:
            counted.append(f"step {self.step}")
        what = {
            "accuracy": "",
            "option": f"Choice of {self.option or 'the right option'}",
            "probability": f"Probability of {self.option or 'the right option'}",
        }.get(self.kind, self.hints("kind")["choices"][self.kind])
        if not counted:
            return what or "All trials"
        return f"{what} ({', '.join(counted)})" if what else ", ".join(counted)

    def card(self) -> tuple[str, str]:
        return self.title[:40], self.label("kind") if self.name or self.kind == "accuracy" else ""


class Protocol(ParadigmSettings):
    roles: tuple[RoleSettings, ...] = setting(
        (),
        "Roles",
        "A role is a named slot, such as A or Sample, that is filled with a word or a picture. "
        "Write {A} in a trial to show it. No two roles have the same one at once.",
        page="Roles",
        rows=True,
    )
    phases: tuple[PhaseSettings, ...] = setting((), "Phases", page="Phases")
    instructions: str = setting(
        "You are taking part in an experiment. Reply with your answer and nothing else.",
        "Instructions",
        lines=5,
        page=PROMPTS,
        factor=True,
    )
    right: str = setting(
        "Correct",
        "Feedback when right",
        "A step's own outcomes take the place of these.",
        page=PROMPTS,
    )
    wrong: str = setting("Incorrect", "Feedback when wrong", page=PROMPTS)
    unreadable: str = setting("Invalid", "Feedback when unreadable", page=PROMPTS)
    measures: tuple[MeasureSettings, ...] = setting(
        (),
        "Measures",
        "The first is the main test. A run keeps the measures that it started with.",
        page="Measures",
    )

    @model_validator(mode="after")
    def is_within_limits(self) -> Self:
        _check_lengths(self)
        return self

    @property
    def given(self) -> dict[int, PhaseSettings]:
        """The phases that are not skipped, by their number from 1."""
        return {number: phase for number, phase in enumerate(self.phases, 1) if not phase.skipped}

    def repeats(self) -> list[range]:
        """The numbers of each group of phases that is repeated. The last of it holds the settings."""
        numbers = {phase.name: number for number, phase in enumerate(self.phases, 1)}
        return [
            range(numbers[phase.back_to], number + 1)
            for number, phase in enumerate(self.phases, 1)
            if phase.back_to and numbers.get(phase.back_to, number + 1) <= number
        ]


def _check_lengths(settings: Settings) -> None:
    for name in filter(settings.parts_of, type(settings).model_fields):
        parts, most = getattr(settings, name), MOST_PARTS.get(name, MOST_OPTIONS)
        if len(parts) > most:
            raise ValueError(f"There can be at most {most} {settings.title_of(name).lower()}.")
        for part in parts:
            _check_lengths(part)
