"""What the paradigms that train by feedback on two options share."""

from dataclasses import replace

from puzzlebox.core.paradigms.base import PROMPTS, Block, Feedback, Measure, ParadigmSettings, Trial
from puzzlebox.models.base.settings import setting

INSTRUCTIONS = (
    "You are a learner in an experiment. Each trial offers two options. Use the feedback to work "
    "out which to choose. Reply with one of the two options and nothing else."
)
SIDES = ("first-option", "last-option", "alternation", "perseveration", "win-stay-side")
NO_TRAINING = "There was no training."
TRAINING = Measure("training", "During training", {"phase": "training"})


class Training(ParadigmSettings):
    instructions: str = setting(INSTRUCTIONS, "Instructions", lines=4, page=PROMPTS, factor=True)
    right: str = setting("Correct", "Feedback when right", page=PROMPTS)
    wrong: str = setting("Incorrect", "Feedback when wrong", page=PROMPTS)
    unreadable: str = setting("Invalid", "Feedback when unreadable", page=PROMPTS)

    def taught(self, trial: Trial) -> Block:
        """The trial with feedback, staying in the subject's history."""
        feedback = Feedback(self.right, self.wrong, self.unreadable)
        return Block([replace(trial, feedback=feedback)], kept=True)
