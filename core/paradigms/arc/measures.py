"""ARC's variables, and what it is to solve a task."""

from dataclasses import replace

from puzzlebox.core.paradigms.arc.failures import FAILURES
from puzzlebox.core.trials.columns import SESSION
from puzzlebox.core.trials.measures import Measure, Reducer, Reduction
from puzzlebox.core.trials.trial import Phase
from puzzlebox.core.trials.variables import Role, Variable, VariableKind

TASK = Variable("task_id", "Task", VariableKind.CATEGORY, "The ARC task's name.", Role.ITEM)
TEST = Variable("test", "Test pair", VariableKind.NUMBER, "The task's test pair, from 0.")
ATTEMPT = Variable("attempt", "Attempt", VariableKind.NUMBER, "The attempt at that test, from 1.")
ENCODING = Variable(
    "encoding",
    "Encoding",
    VariableKind.CATEGORY,
    "For imported replies, the encoding that most of the condition's replies use.",
)
FAILURE = Variable(
    "failure",
    "Type of failure",
    VariableKind.CATEGORY,
    "How an ARC attempt ended: solved, or its type of failure.",
    Role.MEASURE,
    tuple(FAILURES),
    FAILURES,
)
CELL_ACCURACY = Variable(
    "cell_accuracy",
    "Cell accuracy",
    VariableKind.NUMBER,
    "The share of the answer's cells that are right, if it has the right size.",
    Role.MEASURE,
)
COPY_ACCURACY = Variable(
    "copy_accuracy",
    "Cell accuracy of a copy",
    VariableKind.NUMBER,
    "The cell accuracy that copying the input would have.",
    Role.NOTE,
)
ORIGINAL = Variable(
    "original",
    "Original task",
    VariableKind.CATEGORY,
    "The task that this one is a variant of, or its own name.",
)
CHANGE = Variable(
    "change", "Change", VariableKind.CATEGORY, "How the variant differs from its original."
)
TAGGED_PRIORS = Variable(
    "priors",
    "Core knowledge",
    VariableKind.CATEGORY,
    "The core knowledge that the task is tagged with.",
)
OUTDATED = Variable(
    "outdated",
    "Out of date",
    VariableKind.YES_NO,
    "Whether this is a variant that was made before its original was last edited.",
    Role.NOTE,
)
PROPOSE = "propose"
RATE = "rate"
STEP = Variable(
    "tree_step",
    "Step of the tree",
    VariableKind.CATEGORY,
    "In a tree of thoughts, whether the trial was to propose a rule or to rate one.",
    Role.NOTE,
    (PROPOSE, RATE),
)
LEVEL = Variable(
    "tree_level",
    "Level of the rule",
    VariableKind.NUMBER,
    "The level in the tree, from 1, of the rule that was proposed, rated or answered with.",
    Role.NOTE,
)
BRANCH = Variable(
    "tree_branch",
    "Number of the rule",
    VariableKind.NUMBER,
    "That rule's number within its level, from 1.",
    Role.NOTE,
)
VARIABLES = (
    TASK,
    TEST,
    ATTEMPT,
    ENCODING,
    FAILURE,
    CELL_ACCURACY,
    COPY_ACCURACY,
    ORIGINAL,
    CHANGE,
    TAGGED_PRIORS,
    OUTDATED,
    STEP,
    LEVEL,
    BRANCH,
)

SOLVED = Measure(
    "solved",
    "Tasks solved",
    {"phase": Phase.TEST},
    unanswered=0,  # a reply that is no answer solves nothing, and still counts
    steps=(
        Reduction(Reducer.MAX, by=(SESSION, TEST)),  # any attempt may solve a test
        Reduction(Reducer.MIN, by=(SESSION,)),  # but every test must be solved
    ),
    unit=TASK,
    baseline=None,
)
# Variants of one task are not independent, so a test over them would be far too sure.
SOLVED_WITH_VARIANTS = replace(
    SOLVED,
    steps=tuple(replace(step, by=(*step.by, TASK)) for step in SOLVED.steps),
    unit=replace(ORIGINAL, label="Task", role=Role.ITEM),
    member=TASK,
    definition="A task and its variants count as one, by the share of them that was solved.",
)
