"""Settings classes. A setting is declared once; its checks and its form row follow from that."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypedDict, TypeVar, Unpack, cast, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from puzzlebox.models.base.errors import PuzzleboxError

T = TypeVar("T")
PLACEHOLDER = re.compile(r"\{([A-Za-z_]+)\}")
LONGEST_TEXT = 100_000
SOMETHING = "(something)"  # for `shown_if`: any value but an empty one


class Hints(TypedDict, total=False):
    limits: tuple[float, float]
    unit: str
    zero: str  # what 0 means, where it is special
    choices: Mapping[str, str]  # stored value -> label
    refers: str  # the value names something else in the design, of this kind, such as a "phase"
    labels: Mapping[str, str]  # for those of its values that name nothing
    template: bool  # a text whose placeholders are the design's own roles and columns
    fixed: bool  # a name or the like, which is the same in every condition
    source: str  # the value names a stimulus set of this kind: "list", "arc", "trials" or "table"
    factor: bool  # several levels can be ticked, each making a condition
    placeholders: Mapping[str, bool]  # name -> whether the text must contain it
    rows: bool  # parts that are shown all at once, each on a line, and not as cards
    width: int  # in pixels, on such a line. Without it, a field takes a share of what is left
    below: bool  # on such a line, it starts or joins a second one
    lines: int  # a text box of this height
    page: str  # which page of the editor shows it
    shown_if: tuple[str, Any]  # shown while that setting has this value, or one of a tuple of them
    advanced: bool
    ours: bool  # the paper does not state it


def setting(default: T, title: str, help: str = "", **hints: Unpack[Hints]) -> T:
    extra: dict[str, Any] = {"hints": hints}
    return Field(default, title=title, description=help, json_schema_extra=extra)


def fill(template: str, **values: str) -> str:
    """Fill placeholders in one pass, so that a value containing braces stays text."""
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)


class SettingError(PuzzleboxError):
    """A wrong value. `name` is the setting beside which to show `reason`."""

    def __init__(self, name: str, title: str, reason: str) -> None:
        super().__init__(f"{title}: {reason}" if title else reason)
        self.name = name
        self.reason = reason


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def hints(cls, name: str) -> Hints:
        extra = cast(dict[str, Any] | None, cls.model_fields[name].json_schema_extra)
        return cast(Hints, extra["hints"]) if extra else {}

    @classmethod
    def parts_of(cls, name: str) -> "type[Settings] | None":
        """For a setting that is a row of further settings, such as phases: their class."""
        kinds = get_args(cls.model_fields[name].annotation)
        return next((k for k in kinds if isinstance(k, type) and issubclass(k, Settings)), None)

    @classmethod
    def title_of(cls, name: str) -> str:
        return (cls.model_fields[name].title or name) if name in cls.model_fields else name

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Like the constructor, with an error that is fit to show."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0]) if first["loc"] else ""
            reason = first["msg"].removeprefix("Value error, ").replace("Input should", "It must")
            if first["type"] == "extra_forbidden":
                reason = f"There is no setting called {first['loc'][-1]}."
            raise SettingError(name, cls.title_of(name), reason) from None

    @classmethod
    def applies(cls, name: str, levels: Mapping[str, Sequence[Any]]) -> bool:
        """Whether a setting makes any difference, given the values that each of the others takes."""
        if "shown_if" not in cls.hints(name):
            return True
        other, wanted = cls.hints(name)["shown_if"]
        if wanted == SOMETHING:
            is_met = any(levels[other])
        elif isinstance(wanted, tuple):
            is_met = any(one in levels[other] for one in wanted)
        else:
            is_met = wanted in levels[other]
        return is_met and (other == name or cls.applies(other, levels))

    def in_use(self) -> list[str]:
        """The settings that a form would show."""
        levels = {name: [value] for name, value in self}
        fields = type(self).model_fields
        return [name for name in fields if fields[name].title and self.applies(name, levels)]

    def card(self) -> tuple[str, str]:
        """For settings that are shown as one of a row of cards: its heading and its summary."""
        return getattr(self, "name", ""), ""

    def part_title(self, name: str, number: int) -> str:
        """Such as “Phase 2 (Probes)”."""
        heading = getattr(self, name)[number - 1].card()[0]
        title = f"{self.title_of(name).removesuffix('s')} {number}"
        return f"{title} ({heading})" if heading not in ("", title) else title

    def label(self, name: str) -> str:
        """A chosen value as the form shows it, for the middle of a sentence."""
        text = self.hints(name)["choices"][getattr(self, name)]
        return text[0].lower() + text[1:]

    def changed(self, **values: Any) -> Self:
        return self.checked({**dict(self), **values})

    @field_validator("*")
    @classmethod
    def follow_hints(cls, value: Any, info: ValidationInfo) -> Any:
        hints = cls.hints(info.field_name or "")
        if "limits" in hints and not hints["limits"][0] <= value <= hints["limits"][1]:
            raise ValueError("It must be between {:,} and {:,}.".format(*hints["limits"]))
        chosen = value if isinstance(value, tuple) else [value]
        if "choices" in hints and any(one not in hints["choices"] for one in chosen):
            raise ValueError(f"It must be one of: {', '.join(hints['choices'])}.")
        if isinstance(value, str) and len(value) > LONGEST_TEXT:
            raise ValueError(f"It is longer than {LONGEST_TEXT:,} characters.")
        if "placeholders" in hints:
            check_placeholders(value, hints["placeholders"])
        return value


def check_placeholders(text: str, allowed: Mapping[str, bool]) -> None:
    used = PLACEHOLDER.findall(text)
    for name in used:
        if name not in allowed:
            known = ", ".join(f"{{{known}}}" for known in allowed)
            raise ValueError(f"{{{name}}} is not a placeholder. You can use {known}.")
    for name, required in allowed.items():
        if required and name not in used:
            raise ValueError(f"The text must contain {{{name}}}.")
