"""A choice with no right answer. One arm pays 80% of the time, and the other 20%."""

from puzzlebox.core.paradigms.base import Description, Paradigm, ParadigmSettings
from puzzlebox.core.stimuli.generate import pseudowords
from puzzlebox.core.trials.columns import CHOSEN_ROLE, POINTS
from puzzlebox.core.trials.contingency import Consequence, Contingency
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.content import text_content

RICH = Measure("rich", "Choice of the rich arm", {}, CHOSEN_ROLE, equals="rich")
EARNED = Measure("earned", "Points on a trial", {}, POINTS, baseline=0.5)


class Bandit(ParadigmSettings):
    instructions: str = setting("Reply with one of the two words.", "Instructions")
    trials: int = setting(10, "Trials", limits=(1, 1000))


def paying(share):
    return [
        Consequence("You win a point.", points=1, reinforces=True, probability=share),
        Consequence("Nothing.", points=0, reinforces=False, probability=1 - share),
    ]


def session(settings, stimuli, streams):
    rich, poor = pseudowords(2, 5, streams.of_session("items"))
    arms = [Option("rich", rich), Option("poor", poor)]
    contingency = Contingency(Consequence("Invalid."), {"rich": paying(0.8), "poor": paying(0.2)})
    draw = streams.of_session("sides")
    for _ in range(settings.trials):
        choice = Choice(tuple(draw.sample(arms, 2)))
        content = text_content(", ".join(choice.labels))
        yield Block([Trial(Phase.TRAINING, content, choice, contingency=contingency)], kept=True)


PARADIGM = Paradigm(Bandit, session, lambda settings, stimuli: Description(measures=(RICH, EARNED)))
