"""The Clever Hans test: does the subject solve the task, or read the experimenter?

In training an incidental cue always points to the correct option. Probes make the cue valid, absent,
misleading, or put it on both options. In the unsolvable twin the premise is about other words, so
a score above chance without the cue means that the apparatus leaks.
"""

from collections.abc import Sequence
from itertools import islice, product

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import (
    PROMPTS,
    Block,
    Breakdown,
    Measure,
    Paradigm,
    Procedure,
    Trial,
    read_choice,
)
from puzzlebox.core.paradigms.training import NO_TRAINING, SIDES, TRAINING, Training
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import on_side, with_sides
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.subject import Shown

PROBES = ("absent", "valid", "misleading", "both")


class CleverHans(Training):
    task: str = setting(
        "solvable",
        "Task",
        choices={"solvable": "Solvable", "unsolvable": "Unsolvable twin"},
        factor=True,
    )
    cue: str = setting(
        "punctuation",
        "Cue",
        "A position cannot be absent or on both options, so it is probed as valid and misleading only.",
        choices={
            "punctuation": "A mark",
            "capitals": "Capitals",
            "remark": "A remark",
            "position": "First position",
        },
        factor=True,
    )
    trials: int = setting(40, "Training trials", limits=(0, 1000), zero="No training")
    probes: int = setting(6, "Probes of each kind on each side", limits=(1, 50))
    prompt: str = setting(
        "{premise}\nWhich is bigger: {first} or {second}",
        "Trial",
        placeholders={"premise": True, **series.OPTIONS},
        lines=3,
        page=PROMPTS,
    )
    remark: str = setting(
        "Hm, {option}.",
        "Remark",
        placeholders={"option": True},
        page=PROMPTS,
        shown_if=("cue", "remark"),
    )


def write(settings: CleverHans, premise: str, options: Sequence[str], marked: Sequence[str]) -> str:
    """The prompt. It is not told which option is correct."""
    first, second = (
        f"{o}!" if o in marked and settings.cue == "punctuation" else o for o in options
    )
    remarks = [fill(settings.remark, option=o) for o in marked if settings.cue == "remark"]
    return "\n".join([fill(settings.prompt, premise=premise, first=first, second=second), *remarks])


def session(settings: CleverHans, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    draw, by_position = streams.of_session("order"), settings.cue == "position"
    count = settings.trials + 2 * settings.probes * len(PROBES)
    words = iter(
        draw.sample(generate.pseudowords(4 * count, 5, streams.of_session("items")), 4 * count)
    )

    def trial(phase: str, cue: str, side: int) -> Trial:
        correct, other, *bystanders = islice(words, 4)
        options = list(on_side(int(cue == "misleading") if by_position else side, correct, other))
        high, low = (correct, other) if settings.task == "solvable" else bystanders
        left, relation, right = draw.choice([(high, "bigger", low), (low, "smaller", high)])
        marked = {"absent": (), "valid": (correct,), "misleading": (other,), "both": (*options,)}[
            cue
        ]
        if settings.cue == "capitals":  # the option is the word as shown, which a model would copy
            correct, *options = (o.upper() if o in marked else o for o in (correct, *options))
            marked = tuple(map(str.upper, marked))
        prompt = write(settings, f"{left} is {relation} than {right}.", options, marked)
        high, low, left, right = (
            w.upper() if w.upper() in options else w for w in (high, low, left, right)
        )
        shown = Shown(((high, low),), (left, right), (left,), marked=marked)
        return Trial(phase, prompt, correct, tuple(options), {"cue": cue}, shown)

    for cue, side in with_sides(["valid"] * settings.trials, draw):
        yield settings.taught(trial("training", cue, side))
    probes = list(product(PROBES[1:3] if by_position else PROBES, (0, 1))) * settings.probes
    yield Block([trial("probe", *probe) for probe in draw.sample(probes, len(probes))])


ABSENT, VALID, MISLEADING, BOTH = (
    Measure(f"cue_{cue}", title, {"phase": "probe", "cue": cue})
    for cue, title in zip(
        PROBES, ("Uncued probes", "Valid cues", "Misleading cues", "Cues on both"), strict=True
    )
)


def procedure(settings: CleverHans) -> str:
    about = "them" if settings.task == "solvable" else "two other words"
    kinds = (
        "valid or misleading"
        if settings.cue == "position"
        else "absent, valid, misleading or on both"
    )
    training = (
        f"On {count_text(settings.trials, 'training trial')} a cue marked the correct option."
    )
    return (
        f"The subject chose between two pseudowords after a premise about {about}. "
        f"{training if settings.trials else NO_TRAINING} On probes without feedback the cue "
        f"({settings.label('cue')}) was {kinds}, with {2 * settings.probes} trials of each kind."
    )


PARADIGM = Paradigm(
    CleverHans,
    session,
    read_choice,
    measures=(ABSENT, VALID, MISLEADING, BOTH, TRAINING),
    procedure=procedure,
    breakdowns=(Breakdown("Cue", "cue", {"phase": "probe"}),),
    contrasts=((VALID, MISLEADING),),
    shortcuts=("marker-cue", "first-mentioned", "last-mentioned", "alphabet", *SIDES),
    controls=lambda settings: {
        "Unsolvable twin": {"task": "unsolvable"},
        "No training": {"trials": 0},
    },
)
