"""Tree of thoughts (after Yao et al., 2023): propose rules, rate them, and answer with the best.

Every step is a trial of its own, so a run can resume in the middle of a tree. Nothing here is given
the test pair: a step is made from the training pairs and from the subject's own earlier steps.
"""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from puzzlebox.core.paradigms.arc.measures import BRANCH, LEVEL, PROPOSE, RATE, STEP
from puzzlebox.core.paradigms.arc.prompts import colours
from puzzlebox.core.paradigms.arc.settings import Arc
from puzzlebox.core.trials.formats import FreeText, Rating, ResponseFormat
from puzzlebox.core.trials.outcome import Outcome
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.base.settings import fill
from puzzlebox.models.protocol.content import Content, fill_content, joined

T = TypeVar("T")
Steps = Generator[Block, list[Outcome], T]
SCALE = Rating(0, 10)
LONGEST_RULE = (
    1000  # characters. A rambling proposal would crowd the later steps out of the context
)
LABELLED = re.compile(
    r"^\W*(?:final |new |improved )?rule\W*:[\s*_]*", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Rule:
    text: str
    level: int
    branch: int
    rating: float | None = None  # none if it could not be read

    @property
    def place(self) -> dict[str, Value]:
        return {LEVEL.name: self.level, BRANCH.name: self.branch}

    @property
    def rank(self) -> float:
        return -1 if self.rating is None else self.rating


def rule_in(proposal: str) -> str:
    """What follows its last “Rule:”, if it has one, on one line."""
    text = LABELLED.split(proposal)[-1] or proposal
    return " ".join(text.split())[:LONGEST_RULE]


@dataclass(frozen=True)
class Tree:
    """One attempt's search for a rule."""

    settings: Arc
    opening: str
    examples: Content  # the training pairs, as they are written
    variables: Mapping[str, Value]  # of the attempt
    max_tokens: int | None

    def search(self) -> Steps[Rule | None]:
        """The rule that was rated highest, and of equals the first. None if none was proposed."""
        best: Rule | None = None
        for level in range(1, self.settings.depth + 1):
            rules = yield from self._propose(level, best)
            rated = yield from self._rate(rules)
            best = max([best, *rated] if best else rated, key=lambda rule: rule.rank, default=None)
        return best

    def _propose(self, level: int, best: Rule | None) -> Steps[list[Rule]]:
        """One after another, so that they differ even at temperature 0."""
        settings = self.settings
        rules: list[Rule] = []
        for branch in range(1, settings.breadth + 1):
            prompt = self._filled(settings.refine_prompt if best else settings.propose_prompt, best)
            if rules:
                others = "\n".join(f"- {rule.text}" for rule in rules)
                prompt = joined([prompt, fill(settings.differ_prompt, others=others)], " ")
            rule = Rule("", level, branch)
            [outcome] = yield Block([self._step(PROPOSE, rule, prompt, FreeText())])
            if isinstance(outcome.answer, str):
                rules.append(replace(rule, text=rule_in(outcome.answer)))
        return rules

    def _rate(self, rules: Sequence[Rule]) -> Steps[list[Rule]]:
        if not rules:
            return []
        prompt = self.settings.rate_prompt
        steps = [self._step(RATE, rule, self._filled(prompt, rule), SCALE) for rule in rules]
        outcomes = yield Block(steps)
        return [
            replace(
                rule, rating=outcome.answer if isinstance(outcome.answer, int | float) else None
            )
            for rule, outcome in zip(rules, outcomes, strict=True)
        ]

    def _filled(self, template: str, rule: Rule | None) -> Content:
        text = rule.text if rule else ""
        filled = fill_content(template, examples=self.examples, rule=text, **colours(self.settings))
        return joined([self.opening, filled])

    def _step(self, step: str, rule: Rule, content: Content, answer: ResponseFormat[Any]) -> Trial:
        variables = {**self.variables, STEP.name: step, **rule.place}
        return Trial(Phase.THOUGHT, content, answer, None, variables, max_tokens=self.max_tokens)


def side_by_side(searches: Sequence[Steps[T]]) -> Steps[list[T]]:
    """Their blocks are joined, so that a model can work on all of them at once."""
    results: dict[int, T] = {}
    blocks = {number: next(search) for number, search in enumerate(searches)}
    while blocks:
        outcomes = iter((yield Block([one for block in blocks.values() for one in block.trials])))
        for number, block in list(blocks.items()):
            try:
                blocks[number] = searches[number].send([next(outcomes) for _ in block.trials])
            except StopIteration as end:
                results[number] = end.value
                del blocks[number]
    return [results[number] for number in range(len(searches))]
