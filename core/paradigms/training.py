"""What the paradigms that train by feedback on two options share."""

from puzzlebox.core.paradigms.base import PROBES, PROMPTS, ParadigmSettings
from puzzlebox.core.trials.contingency import right_or_wrong
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.models.base.settings import setting

INSTRUCTIONS = (
    "You are a learner in an experiment. Each trial offers two options. Use the feedback to work "
    "out which to choose. Reply with one of the two options and nothing else."
)
SIDES = (
    "first-option",
    "last-option",
    "alternation",
    "perseveration",
    "win-stay-side",
    "win-shift-side",
)
NO_TRAINING = "There was no training."
ALL_PROBES = Measure("probes", "Probes", PROBES)
TRAINING = Measure("training", "During training", {"phase": Phase.TRAINING})


class Training(ParadigmSettings):
    instructions: str = setting(INSTRUCTIONS, "Instructions", lines=4, page=PROMPTS, factor=True)
    right: str = setting("Correct", "Feedback when right", page=PROMPTS)
    wrong: str = setting("Incorrect", "Feedback when wrong", page=PROMPTS)
    unreadable: str = setting("Invalid", "Feedback when unreadable", page=PROMPTS)

    def taught(self, trial: Trial) -> Block:
        """The trial with feedback, staying in the subject's history."""
        contingency = right_or_wrong(self.right, self.wrong, self.unreadable)
        return Block([trial.followed_by(contingency)], kept=True)
