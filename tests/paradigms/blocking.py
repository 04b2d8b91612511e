"""Ratings. A is trained alone, then AB and CD; then B and D are rated from 0 to 100."""

from puzzlebox.core.paradigms.base import PROBES, Description, Paradigm, ParadigmSettings
from puzzlebox.core.stimuli.generate import pseudowords
from puzzlebox.core.trials.columns import RESPONSE_VALUE
from puzzlebox.core.trials.contingency import Consequence, regardless
from puzzlebox.core.trials.formats import Rating
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.core.trials.variables import Variable, VariableKind
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.content import text_content

CUE = Variable("cue", "Cue", VariableKind.CATEGORY, "The cues shown.", levels=("B", "D"))
BLOCKED = Measure(
    "blocked", "Rating of the blocked cue", {**PROBES, "cue": "B"}, RESPONSE_VALUE, baseline=50
)
CONTROL = Measure(
    "control", "Rating of the control cue", {**PROBES, "cue": "D"}, RESPONSE_VALUE, baseline=50
)


class Blocking(ParadigmSettings):
    instructions: str = setting("Reply with one number from 0 to 100.", "Instructions")
    rounds: int = setting(2, "Rounds of each stage", limits=(1, 50))


def session(settings, stimuli, streams):
    words = dict(zip("ABCD", pseudowords(4, 5, streams.of_session("items")), strict=True))

    def trial(phase, cues, contingency=None):
        meal = " and ".join(words[cue] for cue in cues)
        content = text_content(f"The patient eats {meal}. How likely is a rash, out of 100?")
        return Trial(phase, content, Rating(0, 100), None, {"cue": cues}, contingency)

    rash = regardless(Consequence("There is a rash."))
    for cues in ["A"] * settings.rounds + ["AB", "CD"] * settings.rounds:
        yield Block([trial(Phase.TRAINING, cues, rash)], kept=True)
    yield Block([trial(Phase.PROBE, cue) for cue in "BD"])


def describe(settings, stimuli):
    return Description(
        variables=(CUE,), measures=(BLOCKED, CONTROL), contrasts=((CONTROL, BLOCKED),)
    )


PARADIGM = Paradigm(Blocking, session, describe)
