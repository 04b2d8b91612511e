"""The variables that every trial has, whatever its paradigm."""

from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.resources import read_toml

STANDARD = {
    name: Variable(
        name,
        entry["label"],
        VariableKind(entry["kind"]),
        entry["meaning"],
        Role(entry["role"]),
        tuple(entry.get("levels", ())),
    )
    for name, entry in read_toml("codebook.toml").items()
}

SESSION = STANDARD["session"]
PHASE = STANDARD["phase"]
STATUS = STANDARD["status"]
CORRECT = STANDARD["correct"]
CHOSEN_ROLE = STANDARD["chosen_role"]
CHOSE_FIRST = STANDARD["chose_first"]
RESPONSE_VALUE = STANDARD["response_value"]
POINTS = STANDARD["points"]

# What is known of choices that were collected elsewhere, in any paradigm.
INDIVIDUAL = Variable(
    "individual",
    "Individual",
    VariableKind.CATEGORY,
    "A participant's code, or for imported choices the animal's or person's name in the file.",
    Role.UNIT,
)
REPEAT = Variable(
    "repeat",
    "Showing of a probe",
    VariableKind.NUMBER,
    "For imported choices, how many times this pair has been probed.",
)
SIDES_KNOWN = Variable(
    "sides_known",
    "Sides known",
    VariableKind.YES_NO,
    "For imported choices, 0 if the file does not say which side an item was on.",
    Role.NOTE,
)
OF_IMPORTS = (INDIVIDUAL, REPEAT, SIDES_KNOWN)
