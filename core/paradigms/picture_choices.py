"""What the paradigms that offer pictures as options share. A picture is answered by its label."""

import math
from collections.abc import Iterable, Sequence
from random import Random
from typing import Unpack

from puzzlebox.core.stimuli.pictures.making import SHAPE_KINDS
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.stimuli.pictures.shapes import coloured_shapes
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.drawings import Labelled, panel_picture
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Hints, setting
from puzzlebox.models.protocol.content import Content, Picture, joined, pictures_in, plain_text

SEPARATE, TOGETHER = "separate", "together"
LAYOUTS = {SEPARATE: "As separate pictures", TOGETHER: "Drawn into one picture"}
FROM_A_SET = "pictures"
SOURCES = {**SHAPE_KINDS, FROM_A_SET: "Pictures from a set"}
WITH_PICTURES = ("stimuli", tuple(SOURCES))
NEEDS_A_SET = (
    "The table names picture files, and a file's name would be a cue. Choose the set that has those "
    "pictures, after importing them on the Stimuli tab."
)
OF_WORDS = ("alphabet", "length")  # shortcuts that have nothing to go on in a picture
OF_PICTURES = ("total-area", "brightness")


def name_variable(what: str, label: str, role: Role = Role.NOTE) -> Variable:
    meaning = "The name of the picture that was shown there. No subject is told it."
    return Variable(f"picture_{what}", label, VariableKind.CATEGORY, meaning, role)


OPTION_NAMES = name_variable("first", "First picture"), name_variable("second", "Second picture")


def option_names(choice: Choice) -> dict[str, str]:
    return {one.name: name for one, name in zip(OPTION_NAMES, choice.ids, strict=True)}


def layout_setting(default: str, **hints: Unpack[Hints]) -> str:
    hints["choices"] = LAYOUTS
    about = "Each has its label either way. Small models often cannot tell separate pictures apart."
    return setting(default, "Pictures are offered", about, **hints)


def set_setting(about: str = "", **hints: Unpack[Hints]) -> str:
    hints.setdefault("labels", {"": "Choose a set"})
    hints["source"] = "pictures"
    return setting("", "Picture set", about, **hints)


def draw_pictures(
    source: str, set_name: str, count: int, equal_areas: bool, stimuli: Stimuli, draw: Random
) -> list[PictureEntry]:
    """So many different ones, in random order."""
    if source != FROM_A_SET:
        return draw.sample(coloured_shapes(count, source == "nested", equal_areas, draw), count)
    if set_name not in stimuli.pictures:
        raise PuzzleboxError("Choose a picture set. Sets are imported or made on the Stimuli tab.")
    bank = stimuli.pictures[set_name].selected()
    if len(bank) < count:
        raise PuzzleboxError(
            f"A session needs {count:,} different pictures, but the set “{set_name}” has {len(bank):,}."
        )
    return draw.sample(bank, count)


def source_text(source: str, set_name: str) -> str:
    """For a Methods section."""
    return f"pictures from “{set_name}”" if source == FROM_A_SET else SOURCES[source].lower()


def layout_text(layout: str, labels: Sequence[str]) -> str:
    how = "drawn side by side in one picture" if layout == TOGETHER else "separate pictures"
    return f"The options were {how}, labelled {' and '.join(labels)}, and were answered by label."


def item_of(entry: PictureEntry) -> str:
    """How a simulated subject knows it."""
    return plain_text((entry.picture,))


def picture_choice(entries: Sequence[PictureEntry], labels: Iterable[str]) -> Choice:
    return Choice(
        tuple(
            Option(entry.name, label, (entry.picture,), entry.features)
            for entry, label in zip(entries, labels, strict=False)
        )
    )


def offered(options: Sequence[Option], layout: str, sample: Picture | None = None) -> Content:
    """The options with their labels, under the sample if there is one."""
    if layout == SEPARATE:
        row = joined((joined([f"{one.label}: ", one.content]) for one in options), " ")
        return joined(["Sample: ", sample, "\n", row]) if sample else row
    labelled: list[Labelled] = [(one.label, pictures_in(one.content)[0]) for one in options]
    across = len(labelled) if len(labelled) <= 3 else math.ceil(math.sqrt(len(labelled)))
    rows = [labelled[start : start + across] for start in range(0, len(labelled), across)]
    return (panel_picture([[("Sample", sample)], *rows] if sample else rows),)


def shortcuts_for_pictures(shortcuts: Iterable[str]) -> tuple[str, ...]:
    return (*(name for name in shortcuts if name not in OF_WORDS), *OF_PICTURES)
