"""An ARC experiment, for a Methods section."""

from collections.abc import Sequence

from puzzlebox.core.paradigms.arc.settings import CHAIN, ZERO_SHOT, Arc
from puzzlebox.core.paradigms.arc.tasks import tested_tasks
from puzzlebox.core.stimuli.arc.task import PRIORS, Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.units import count_text


def _prompting_text(settings: Arc) -> str:
    if settings.prompting == ZERO_SHOT:
        return "Prompting was zero-shot."
    if settings.prompting == CHAIN:
        ours = (f"our own for {prior}" for prior in PRIORS if prior in settings.prior_examples)
        worked = ", ".join([*ours, *(example.task for example in settings.examples)])
        return (
            f"Each came after worked examples ({worked}), which were not tested, and the subject "
            "was asked to reason step by step."
        )
    deeper = ""
    if settings.depth > 1:
        deeper = f", did so again from the best rule so far for {settings.depth} levels in all"
    return (
        "Each attempt was a tree of thoughts (after Yao et al., 2023): seeing only the training "
        f"pairs, the subject proposed {count_text(settings.breadth, 'rule')} and rated each from 0 "
        f"to 10{deeper}, and was then given the test input with the rule that it had rated highest."
    )


def _variants_text(tasks: Sequence[Task]) -> str:
    variants = [task for task in tasks if task.original]
    if not variants:
        return ""
    changes = dict.fromkeys(change for task in variants for change in task.change.split(", "))
    originals = count_text(len({task.original for task in variants}), "task")
    return (
        f"They included {count_text(len(variants), 'variant')} of {originals} "
        f"({', '.join(changes)}). A task and its variants counted as one, by the share solved."
    )


def procedure(settings: Arc, stimuli: Stimuli) -> str:
    which = f"{len(settings.only_tasks):,} of the" if settings.only_tasks else "the"
    limit = f", limited to the smallest {settings.smallest}" if settings.smallest else ""
    tests = "its first test pair" if settings.tests == "first" else "each of its test pairs"
    attempts = count_text(settings.attempts, "attempt")
    if settings.stop_when_solved:
        attempts = f"up to {attempts}"
    written = f"written as {settings.label('encoding')}"
    if settings.encoding == "objects":
        written = "listed as objects (after Xu et al., 2023) and answers written as digits"
    elif settings.encoding == "picture":
        written = "shown as pictures, one for each grid, and answers written as digits"
    sentences = [
        f"The subject was given {which} tasks of “{settings.task_set}”{limit}, with grids {written}.",
        _variants_text(tested_tasks(settings, stimuli)),
        _prompting_text(settings),
        f"It had {attempts} at a test.",
        f"A task was solved if {tests} had an attempt that was exactly right.",
    ]
    if settings.size_limit:
        sentences.append(
            "A reply was also cut off at 500 tokens plus 6 for each cell of the largest grid shown."
        )
    return " ".join(filter(None, sentences))
