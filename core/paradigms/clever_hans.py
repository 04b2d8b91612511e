"""The Clever Hans test: does the subject solve the task, or read the experimenter?

In training an incidental cue always points to the correct option. Probes make the cue valid, absent,
misleading, or put it on both options. In the unsolvable twin the premise is about other words, so
a score above chance without the cue means that the apparatus leaks.
"""

from collections.abc import Sequence
from itertools import islice, product

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import PROBES, PROMPTS, Changes, Description, Paradigm
from puzzlebox.core.paradigms.training import ALL_PROBES, NO_TRAINING, SIDES, TRAINING, Training
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, on_side
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.measures import Breakdown, Measure
from puzzlebox.core.trials.options import word_option
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial, choice_trial
from puzzlebox.core.trials.variables import Variable, VariableKind
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.display import Display, Statement

CUES = ("absent", "valid", "misleading", "both")
ON_CORRECT = ("valid", "both")
ON_OTHER = ("misleading", "both")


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


def write(
    settings: CleverHans, premise: Statement, options: Sequence[str], marked: Sequence[str]
) -> str:
    """The prompt. It is not told which option is correct."""
    first, second = (
        f"{o}!" if o in marked and settings.cue == "punctuation" else o for o in options
    )
    remarks = [fill(settings.remark, option=o) for o in marked if settings.cue == "remark"]
    left, right = (
        word.lower() for word in premise.as_written
    )  # capitals are a cue on options only
    stated = f"{left} is {'smaller' if premise.backwards else 'bigger'} than {right}."
    return "\n".join([fill(settings.prompt, premise=stated, first=first, second=second), *remarks])


def session(settings: CleverHans, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    draw = streams.of_session("order")
    by_position = settings.cue == "position"
    count = 4 * (settings.trials + 2 * settings.probes * len(CUES))
    words = iter(draw.sample(generate.pseudowords(count, 5, streams.of_session("items")), count))

    def trial(phase: Phase, cue: str, side: int) -> Trial:
        correct, other, *bystanders = islice(words, 4)
        if by_position:
            side = int(cue == "misleading")
        if settings.cue == "capitals":  # the option is the word as shown, which a model would copy
            correct = correct.upper() if cue in ON_CORRECT else correct
            other = other.upper() if cue in ON_OTHER else other
        has_mark = {correct: cue in ON_CORRECT, other: cue in ON_OTHER}
        labels = on_side(side, correct, other)
        high, low = (correct, other) if settings.task == "solvable" else bystanders
        premise = draw.choice([Statement(high, low), Statement(high, low, backwards=True)])
        prompt = write(settings, premise, labels, [word for word in labels if has_mark[word]])
        choice = Choice(tuple(word_option(word, marked=int(has_mark[word])) for word in labels))
        return choice_trial(phase, prompt, choice, side, {"cue": cue}, Display((premise,)))

    sides = SideSeries(earlier=streams.earlier_sides)
    for cue, side in sides.deal(["valid"] * settings.trials, draw):
        yield settings.taught(trial(Phase.TRAINING, cue, side))
    cues = ("valid", "misleading") if by_position else CUES
    probes = list(product(cues, (0, 1))) * settings.probes
    yield Block([trial(Phase.PROBE, *probe) for probe in draw.sample(probes, len(probes))])


CUE = Variable(
    "cue",
    "Cue",
    VariableKind.CATEGORY,
    "Clever Hans: valid, absent, misleading or both.",
    levels=CUES,
)
ABSENT = Measure("cue_absent", "Uncued probes", {**PROBES, "cue": "absent"})
VALID = Measure("cue_valid", "Valid cues", {**PROBES, "cue": "valid"})
MISLEADING = Measure("cue_misleading", "Misleading cues", {**PROBES, "cue": "misleading"})
BOTH = Measure("cue_both", "Cues on both", {**PROBES, "cue": "both"})


def describe(settings: CleverHans, stimuli: Stimuli) -> Description:
    return Description(
        variables=(CUE,),
        measures=(ABSENT, VALID, MISLEADING, BOTH, TRAINING),
        contrasts=((VALID, MISLEADING),),
        breakdowns=(Breakdown("Cue", CUE, ALL_PROBES),),
        rule=TaskRule.RANKING,
        shortcuts=("marker-cue", "first-mentioned", "last-mentioned", "alphabet", *SIDES),
    )


def procedure(settings: CleverHans, stimuli: Stimuli) -> str:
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


def controls(settings: CleverHans) -> dict[str, Changes]:
    return {"Unsolvable twin": {"task": "unsolvable"}, "No training": {"trials": 0}}


PARADIGM = Paradigm(CleverHans, session, describe, procedure, controls)
