"""Built designs that are made for a user's own set of pictures or table of items."""

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.templates import template
from puzzlebox.core.paradigms.picture_choices import TOGETHER
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.sets import TAGGED

INSTRUCTIONS = (
    "Each trial shows two pictures, labelled A and B. Use the feedback to work out which to choose. "
    "Reply with A or B and nothing else."
)


def discrimination(name: str, rewarded: str, unrewarded: str, trials: int) -> Design:
    """Between two selections from a set. A category gives a new picture on every trial."""
    roles = [
        {
            "name": role,
            "source": "pictures",
            "picture_set": name,
            "selection": selection,
            "drawn": "trial" if selection.startswith(TAGGED) else "session",
        }
        for role, selection in (("rewarded", rewarded), ("unrewarded", unrewarded))
    ]
    step = {
        "text": "{options}\nWhich do you choose, A or B?",
        "options": [{"text": "{rewarded}"}, {"text": "{unrewarded}"}],
        "right": "rewarded",
        "answered_by": "letter",
        "layout": TOGETHER,
    }
    phase = {
        "name": "Training",
        "trial_types": [{"name": "Choice", "count": trials, "steps": [step]}],
    }
    settings = {"instructions": INSTRUCTIONS, "roles": roles, "phases": [phase]}
    return template("blank").design.changed(settings=settings)


def for_each_row(name: str, table: ItemTable, picture_set: str) -> Design:
    """One trial for each row, which the user goes on to word."""
    trial_type = {"name": "Item", "count": 1, "table": name, "picture_set": picture_set}
    design = template("blank").design.with_value("phases.1.trial_types", [trial_type])
    if len(table.picture_columns) == 1:
        text = f"{{{table.picture_columns[0]}}}"
        return design.with_value("phases.1.trial_types.1.steps.1.text", text)
    return design
