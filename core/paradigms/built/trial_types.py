"""A trial type: its steps, their options, and what follows each response.

Only the limits of single values are checked here. A design can be saved while it is half built, and
`mistakes` says what is still wrong with it.
"""

from puzzlebox.core.paradigms.picture_choices import SEPARATE, layout_setting, set_setting
from puzzlebox.models.base.settings import SOMETHING, Settings, setting

# What an outcome can come after, beside an option. No option's name has braces.
ANY = ""
RIGHT = "{right}"
WRONG = "{wrong}"
# Where a trial can go, beside a step such as “Step 3”.
ONWARD = ""
END = "End"

SHOWN = ("response", "none")
IN_CHOICE = ("response", "choice")
IN_RATING = ("response", "rating")
MOST_OPTIONS = 26


class OptionSettings(Settings):
    text: str = setting("", "Shows", template=True)
    name: str = setting(
        "", "Counted as", "Its name in the results, which no subject sees.", fixed=True, width=160
    )

    @property
    def id(self) -> str:
        return " ".join((self.name or self.text).replace("{", "").replace("}", "").split())

    def card(self) -> tuple[str, str]:
        return self.id[:40], ""


class OutcomeSettings(Settings):
    after: str = setting(
        ANY,
        "After",
        refers="response",
        width=128,
        labels={ANY: "Any response", RIGHT: "A right answer", WRONG: "A wrong answer"},
    )
    probability: float = setting(1.0, "Probability", limits=(0, 1), width=76)
    feedback: str = setting("", "Feedback", template=True)
    points: float = setting(0.0, "Points", limits=(-1_000_000, 1_000_000), width=68)
    reward: bool = setting(
        False, "Reward", "Whether simulated subjects and the audit take it for one.", width=46
    )
    then: str = setting(
        ONWARD, "Then", refers="step", labels={ONWARD: "Go on", END: "End"}, width=96
    )

    @property
    def response_text(self) -> str:
        labels = self.hints("after")["labels"]
        return labels[self.after].lower() if self.after in labels else self.after

    def card(self) -> tuple[str, str]:
        return f"after {self.response_text[:40]}", ""


class Step(Settings):
    response: str = setting(
        "choice",
        "Kind of step",
        choices={
            "none": "Show, with no response",
            "choice": "Ask for a choice",
            "rating": "Ask for a number on a scale",
            "text": "Ask for free text",
        },
    )
    text: str = setting("", "Text", lines=2, template=True)
    showings: int = setting(
        1,
        "Times shown",
        "Showing a distractor several times makes a delay.",
        limits=(0, 1000),
        shown_if=SHOWN,
    )
    options: tuple[OptionSettings, ...] = setting((), "Options", rows=True, shown_if=IN_CHOICE)
    right: str = setting(
        "", "Counts as correct", refers="right option", labels={"": "Nothing"}, shown_if=IN_CHOICE
    )
    low: int = setting(0, "Scale from", limits=(-1_000_000, 1_000_000), shown_if=IN_RATING)
    high: int = setting(100, "Scale to", limits=(-1_000_000, 1_000_000), shown_if=IN_RATING)
    answer: str = setting(
        "",
        "Right answer",
        "Leave it empty if there is none.",
        template=True,
        shown_if=("response", ("rating", "text")),
    )
    outcomes: tuple[OutcomeSettings, ...] = setting(
        (),
        "Outcomes",
        "Without any, a scored step gets the feedback on the Prompts page.",
        rows=True,
    )
    otherwise: str = setting("", "Feedback when no outcome follows", template=True)
    answered_by: str = setting(
        "name",
        "Answered by",
        "By position, options may be pictures, be long or look alike.",
        choices={"name": "Name", "number": "Position: 1, 2, 3", "letter": "Position: A, B, C"},
        shown_if=IN_CHOICE,
    )
    layout: str = layout_setting(SEPARATE, shown_if=("answered_by", ("number", "letter")))
    order: str = setting(
        "balanced",
        "Order of the options",
        "They are listed after the text, or where it has {options}.",
        choices={
            "balanced": "Balanced",
            "fixed": "As listed",
            "unlisted": "Not listed: the text names them",
        },
        shown_if=IN_CHOICE,
    )
    states_scale: bool = setting(
        True, "State the scale after the text", shown_if=IN_RATING, advanced=True
    )
    then: str = setting(
        ONWARD,
        "After this step",
        refers="step",
        labels={ONWARD: "The next step", END: "End the trial"},
        advanced=True,
    )

    @property
    def asks(self) -> bool:
        return self.response != "none"

    @property
    def is_choice(self) -> bool:
        return self.response == "choice"

    @property
    def is_scored(self) -> bool:
        return bool(self.right if self.is_choice else self.asks and self.answer.strip())

    @property
    def scale_text(self) -> str:
        return f"Reply with a number from {self.low} to {self.high}."

    @property
    def pays(self) -> bool:
        return any(outcome.points for outcome in self.outcomes)

    @property
    def option_ids(self) -> list[str]:
        return [option.id for option in self.options] if self.is_choice else []

    def card(self) -> tuple[str, str]:
        kinds = {"none": "Show", "choice": "Choice", "rating": "Rating", "text": "Free text"}
        return kinds[self.response], " ".join(self.text.split()) or " | ".join(
            filter(None, self.option_ids)
        )


class Tag(Settings):
    factor: str = setting("", "Factor", fixed=True)
    level: str = setting("", "Level", fixed=True)


class TrialType(Settings):
    name: str = setting("Trial type", "Name", fixed=True)
    count: int = setting(
        10, "Trials in a block", "With a table, this many of each row.", limits=(0, 10_000)
    )
    steps: tuple[Step, ...] = setting(
        (Step(options=(OptionSettings(), OptionSettings())),), "Steps"
    )
    table: str = setting(
        "",
        "For each row of",
        "Its columns become placeholders and factors.",
        source="table",
        labels={"": "No table"},
    )
    picture_set: str = set_setting(
        "A cell that names a file, such as cat.png, shows that picture from this set.",
        labels={"": "No set"},
        shown_if=("table", SOMETHING),
    )
    dealt_by: str = setting(
        "",
        "Latin square by",
        "Rows that are alike in this column are versions of one item. A session gets one version "
        "of each item, and the next session gets the next.",
        refers="column",
        labels={"": "None: every session gets every row"},
        shown_if=("table", SOMETHING),
    )
    only_column: str = setting(
        "",
        "Only rows where",
        refers="column",
        labels={"": "All rows"},
        shown_if=("table", SOMETHING),
        advanced=True,
    )
    only_levels: tuple[str, ...] = setting(
        (), "Is one of", refers="row level", shown_if=("only_column", SOMETHING), advanced=True
    )
    sample: int = setting(
        0,
        "Rows drawn for a session",
        limits=(0, 20_000),
        zero="All",
        shown_if=("table", SOMETHING),
        advanced=True,
    )
    tags: tuple[Tag, ...] = setting(
        (),
        "Tags",
        "Each gives these trials a level of a factor, to chart and filter by.",
        rows=True,
    )
    probe: bool = setting(
        False,
        "A probe among the other trials",
        "It gets no feedback, is left out of the criterion, and does not stay in the conversation.",
    )

    @property
    def asks(self) -> int:
        """How many of its steps do."""
        return sum(step.asks for step in self.steps)

    @property
    def is_scored(self) -> bool:
        return any(step.is_scored for step in self.steps)

    @property
    def tells(self) -> bool:
        """Whether it has any feedback to give."""
        return self.is_scored or any(
            step.otherwise or any(one.feedback for one in step.outcomes) for step in self.steps
        )
