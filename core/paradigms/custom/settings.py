"""What can be set for Custom trials."""

from puzzlebox.core.paradigms import picture_choices
from puzzlebox.core.paradigms.base import PROMPTS
from puzzlebox.core.paradigms.training import Training
from puzzlebox.models.base.settings import SOMETHING, setting


class Custom(Training):
    table: str = setting(
        "Example trials",
        "Trials",
        "Tables are on the Stimuli tab, where each has a switch for the feedback of each phase.",
        source="trials",
    )
    picture_set: str = picture_choices.set_setting(
        "A cell that names a file, such as cat.png, shows that picture from this set: as an "
        "option, as the prompt or, from any other column, above the prompt.",
        labels={"": "No set"},
    )
    layout: str = picture_choices.layout_setting(
        picture_choices.SEPARATE, shown_if=("picture_set", SOMETHING)
    )
    order: str = setting(
        "shuffled",
        "Order within a phase",
        choices={"shuffled": "Shuffled", "listed": "As listed"},
        factor=True,
    )
    showings: int = setting(1, "Times each training trial is given", limits=(1, 500))
    run_limit: int = setting(
        3,
        "Most of one trial in a row",
        limits=(0, 500),
        zero="No limit",
        shown_if=("order", "shuffled"),
    )
    sides: str = setting(
        "balanced",
        "Order of the options",
        "Balanced, the correct option takes each place equally often, and a probe is given once "
        "with it in each.",
        choices={"balanced": "Balanced", "listed": "As listed"},
    )
    instructions: str = setting(
        "Reply with one of the options and nothing else.",
        "Instructions",
        lines=4,
        page=PROMPTS,
        factor=True,
    )
    prompt: str = setting(
        "{prompt}\nOptions: {options}",
        "Trial",
        placeholders={"prompt": True, "options": False},
        lines=3,
        page=PROMPTS,
        factor=True,
    )
