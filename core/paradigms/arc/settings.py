"""What can be set in an ARC experiment."""

from puzzlebox.core.paradigms.base import PROMPTS, ParadigmSettings
from puzzlebox.core.stimuli.arc.library import PAPER, PAPER_EXAMPLE
from puzzlebox.core.stimuli.arc.task import PRIORS
from puzzlebox.core.trials.grids.encodings import ENCODINGS, IN_ROWS
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES
from puzzlebox.models.base.settings import SOMETHING, Settings, setting

COLOURS = dict.fromkeys(COLOUR_NAMES, False)
ZERO_SHOT = "zero-shot"
CHAIN = "chain-of-thought"
TREE = "tree-of-thoughts"
EXAMPLES = "Examples"  # the page of the editor
AS_THE_OTHERS = ", written in the same way as the others"


class WorkedExample(Settings):
    task_set: str = setting(PAPER, "From the set", source="arc")
    task: str = setting(PAPER_EXAMPLE, "Task", "Its name, as the Stimuli tab shows it.")
    reasoning: str = setting(
        "Each input has two objects on a background of {black}: a shape made of {red} and a square "
        "made of {cyan}. In each output the square has stayed where it was. The shape has kept its "
        "form and has slid in a straight line toward the square, stopping where the two touch. So "
        "in the test input I slide the shape of {red} toward the square of {cyan} until they "
        "touch, and leave everything else as it is.",
        "Reasoning",
        "A colour in braces is written as the encoding writes that colour.",
        placeholders=COLOURS,
        lines=6,
        ours=True,
    )

    def card(self) -> tuple[str, str]:
        return self.task, self.task_set


class Arc(ParadigmSettings):
    task_set: str = setting(PAPER, "Tasks", source="arc")
    only_tasks: tuple[str, ...] = setting(
        (),
        "Only these tasks",
        "With none ticked, the whole set is run.",
        refers="task",
        zero="All",
        shown_if=("only_tasks", SOMETHING),
    )
    smallest: int = setting(
        0,
        "Use only the smallest",
        "For a quick look at a slow subject.",
        limits=(0, 10_000),
        unit="tasks",
        zero="Use all",
    )
    prompting: str = setting(
        ZERO_SHOT,
        "Prompting",
        "Chain of thought starts with a worked example, which is then not tested. In a tree of "
        "thoughts the model proposes rules, rates each one, and answers with the best.",
        choices={ZERO_SHOT: "Zero-shot", CHAIN: "Chain of thought", TREE: "Tree of thoughts"},
        factor=True,
    )
    breadth: int = setting(
        3,
        "Breadth of the tree",
        "How many rules are proposed and rated at each level.",
        limits=(1, 10),
        unit="rules",
        shown_if=("prompting", TREE),
    )
    depth: int = setting(
        1,
        "Depth of the tree",
        "Each further level tries to improve the best rule so far.",
        limits=(1, 5),
        shown_if=("prompting", TREE),
    )
    encoding: str = setting(
        "digits", "Encoding", choices={name: e.title for name, e in ENCODINGS.items()}, factor=True
    )
    attempts: int = setting(
        3, "Attempts", "A test is solved if any attempt is exactly right.", limits=(1, 100)
    )
    tests: str = setting(
        "first",
        "Test pairs",
        choices={"first": "The first only, as in the paper", "all": "All must be solved"},
        advanced=True,
    )
    stop_when_solved: bool = setting(False, "Stop at the first success", advanced=True)
    size_limit: bool = setting(
        False,
        "Size the reply limit to the task",
        "Allows three times the task's largest grid and 500 tokens of reasoning, which stops a "
        "rambling model sooner.",
        advanced=True,
        ours=True,
    )
    prior_examples: tuple[str, ...] = setting(
        (),
        "Our worked examples",
        "Chain of thought shows those that are ticked, and then the examples below. Remove those "
        "to show ours alone.",
        choices={prior: prior.capitalize() for prior in PRIORS},
        page=EXAMPLES,
    )
    examples: tuple[WorkedExample, ...] = setting((WorkedExample(),), "Examples", page=EXAMPLES)
    instructions: str = setting(
        "You solve grid puzzles. Each example shows an input grid and the output grid that one "
        "hidden rule makes from it. Find the rule and apply it to the test input. End your reply "
        f"with the output grid{AS_THE_OTHERS}.",
        "Instructions",
        lines=5,
        page=PROMPTS,
    )
    prompt: str = setting(
        "{examples}\n\nTest input:\n{test}\n\nWhat is the test output?",
        "Task",
        placeholders={"examples": True, "test": True, **COLOURS},
        lines=6,
        page=PROMPTS,
    )
    objects_note: str = setting(
        "Each grid is given as a list of its objects, with cells as (row,column), counted from 1 at "
        "the top left. Write an output grid in full instead: one row on each line, with a digit for "
        "each cell and spaces between the digits.",
        "About the objects",
        "This goes before a task whose grids are listed as objects.",
        lines=4,
        page=PROMPTS,
        shown_if=("encoding", "objects"),
    )
    picture_note: str = setting(
        "Each grid is given as a picture, with one square for each cell. Write an output grid as "
        "text instead: one row on each line, with a digit for each cell and spaces between the "
        "digits. The digits stand for 0 black, 1 blue, 2 red, 3 green, 4 yellow, 5 gray, 6 magenta, "
        "7 orange, 8 light blue and 9 dark red.",
        "About the pictures",
        "This goes before a task whose grids are shown as pictures.",
        lines=5,
        page=PROMPTS,
        shown_if=("encoding", "picture"),
    )
    propose_prompt: str = setting(
        "{examples}\n\nDo not write a grid yet. Propose one rule that turns each input into its "
        "output. Reply with the rule alone, in one or two sentences.",
        "Tree: proposing a rule",
        placeholders={"examples": True, **COLOURS},
        lines=4,
        page=PROMPTS,
        shown_if=("prompting", TREE),
    )
    refine_prompt: str = setting(
        "{examples}\n\nThe best rule so far is: {rule}\n\nDo not write a grid yet. Correct that "
        "rule, or make it more exact, so that it fits every example. Reply with the new rule alone, "
        "in one or two sentences.",
        "Tree: improving the best rule",
        placeholders={"examples": True, "rule": True, **COLOURS},
        lines=6,
        page=PROMPTS,
        shown_if=("prompting", TREE),
    )
    differ_prompt: str = setting(
        "It must differ from these:\n{others}",
        "Tree: asking for another rule",
        "This is added from the second proposal of each level on.",
        placeholders={"others": True},
        lines=2,
        page=PROMPTS,
        shown_if=("prompting", TREE),
    )
    rate_prompt: str = setting(
        "{examples}\n\nA rule has been proposed: {rule}\n\nDo not write a grid yet. Check the rule "
        "against each example. Rate it from 0, if it fits none, to 10, if it fits them all exactly. "
        "End with a line that has the word Rating, a colon and your number.",
        "Tree: rating a rule",
        placeholders={"examples": True, "rule": True, **COLOURS},
        lines=6,
        page=PROMPTS,
        shown_if=("prompting", TREE),
    )
    apply_prompt: str = setting(
        "{task}\n\nUse this rule: {rule}",
        "Tree: answering with the best rule",
        placeholders={"task": True, "rule": True},
        lines=3,
        page=PROMPTS,
        shown_if=("prompting", TREE),
    )

    @property
    def told(self) -> str:
        """An answer is written in rows even where the examples are not."""
        if self.encoding in IN_ROWS:
            return self.instructions
        return self.instructions.replace(AS_THE_OTHERS, "")
