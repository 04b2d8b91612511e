"""A trial type as one row of a spreadsheet: how it is summed up, and what a typed or pasted cell sets."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from puzzlebox.core.paradigms.built.trial_types import (
    ANY,
    END,
    OptionSettings,
    OutcomeSettings,
    Step,
    TrialType,
)
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text

NAME, SHOWS, RESPONSE, OUTCOME, CORRECT, COUNT, TAGS = HEADINGS = (
    "Trial type",
    "Shows",
    "Response",
    "Outcome",
    "Correct",
    "n",
    "Tags",
)
NONE = "none"
FREE_TEXT = "free text"
REPEATED = re.compile(r"(.*) × (\d+)", re.DOTALL)
SCALE = re.compile(r"(-?\d+)\s*(?:to|-|–)\s*(-?\d+)")


def main_step(trial_type: TrialType) -> int:
    """The number of the one that the row is about: the last that asks. It is 0 if there are none."""
    asking = [n for n, step in enumerate(trial_type.steps, 1) if step.asks]
    return asking[-1] if asking else len(trial_type.steps)


def cells(trial_type: TrialType, has_feedback: bool = True) -> dict[str, str]:
    """By heading."""
    steps = trial_type.steps
    main = steps[main_step(trial_type) - 1] if steps else Step(response="none")
    outcomes = [_outcome(one, has_feedback) for step in steps for one in step.outcomes]
    return {
        NAME: trial_type.name,
        SHOWS: " → ".join(filter(None, map(_shown, steps))),
        RESPONSE: " → ".join(_response(step) for step in steps if step.asks) or NONE,
        OUTCOME: "; ".join(filter(None, outcomes)) or NONE,
        CORRECT: (main.right if main.is_choice else main.answer) if main.is_scored else NONE,
        COUNT: str(trial_type.count),
        TAGS: "; ".join(f"{tag.factor}: {tag.level}" for tag in trial_type.tags),
    }


def _shown(step: Step) -> str:
    return step.text if step.asks or step.showings == 1 else f"{step.text} × {step.showings}"


def _response(step: Step) -> str:
    if step.is_choice:
        return " | ".join(name or "…" for name in step.option_ids)
    return {"none": NONE, "text": FREE_TEXT}.get(step.response, f"{step.low} to {step.high}")


def _outcome(outcome: OutcomeSettings, has_feedback: bool) -> str:
    if not (has_feedback or outcome.points or outcome.then):
        return ""
    parts = [] if outcome.after == ANY else [f"{outcome.after.strip('{}')}:"]
    if outcome.probability < 1:
        parts.append(f"{100 * outcome.probability:g}%")
    if outcome.points:
        parts.append(f"{outcome.points:+g}")
    elif outcome.feedback and has_feedback:
        parts.append(f"“{outcome.feedback}”")
    if outcome.then:
        parts.append("→ end" if outcome.then == END else f"→ {outcome.then.lower()}")
    return " ".join(parts)


def changes(
    trial_type: TrialType, heading: str, text: str, placeholders: Collection[str]
) -> dict[str, Any]:
    """What putting this text in a cell sets, by paths within the trial type."""
    if text == cells(trial_type)[heading]:
        return {}
    if heading == NAME:
        return {"name": text}
    if heading == COUNT:
        if not text.isdecimal() or len(text) > 9:
            raise PuzzleboxError(f"“{text[:40]}” is not a whole number of trials.")
        return {"count": int(text)}
    if heading == TAGS:
        return {"tags": _tags(text)}
    if len(trial_type.steps) != 1 and (heading != CORRECT or not trial_type.steps):
        raise PuzzleboxError(f"Change the steps of “{trial_type.name}” below the grid.")
    number = main_step(trial_type)
    step = trial_type.steps[number - 1]
    if heading == SHOWS:
        repeated = None if step.asks else REPEATED.fullmatch(text)
        values: dict[str, Any] = (
            {"text": repeated[1], "showings": repeated[2]} if repeated else {"text": text}
        )
    elif heading == RESPONSE:
        values = _response_settings(step, text, placeholders)
    elif heading == OUTCOME:
        values = {"outcomes": _outcomes(text)}
    else:
        values = _right_answer(step, text)
    return {f"steps.{number}.{name}": value for name, value in values.items()}


def _is_none(text: str) -> bool:
    return text.casefold() in ("", NONE)


def _tags(text: str) -> list[dict[str, str]]:
    tags = []
    for part in filter(str.strip, text.split(";")):
        factor, colon, level = part.partition(":")
        if not colon:
            raise PuzzleboxError(f"“{part[:40]}” is not a tag, such as “relation: trained”.")
        tags.append({"factor": factor.strip(), "level": level.strip()})
    return tags


def _response_settings(step: Step, text: str, placeholders: Collection[str]) -> dict[str, Any]:
    if _is_none(text) or text.casefold() == FREE_TEXT:
        return {"response": "none" if _is_none(text) else "text"}
    if scale := SCALE.fullmatch(text):
        return {"response": "rating", "low": scale[1], "high": scale[2]}
    if "|" not in text:
        raise PuzzleboxError(
            f"“{text[:40]}” is not a response. Write options such as “yes | no”, a scale such as "
            f"“0 to 100”, “{FREE_TEXT}” or “{NONE}”."
        )
    words = [word.strip().strip("…") for word in text.split("|")]
    kept = {option.id: option.model_dump() for option in step.options}
    options = [
        kept.get(word) or {"text": f"{{{word}}}" if word in placeholders else word}
        for word in words
    ]
    return {"response": "choice", "options": options}


def _outcomes(text: str) -> list[dict[str, str]]:
    if re.search(r"^[^“:]+: (\d+%|[“+→-])|^\d+%", text):  # as `_outcome` sums one up
        raise PuzzleboxError(
            "An Outcome cell takes only the feedback that follows any response. Set other outcomes "
            "below the grid, or duplicate a trial type that has them."
        )
    return [] if _is_none(text) else [{"feedback": text.removeprefix("“").removesuffix("”")}]


def _right_answer(step: Step, text: str) -> dict[str, Any]:
    if not step.is_choice:
        return {"answer": "" if _is_none(text) else text}
    wanted = OptionSettings(text=text).id.casefold()
    for option in step.option_ids:
        if option.casefold() == wanted:
            return {"right": option}
    if _is_none(text) or text.startswith("{"):
        return {"right": "" if _is_none(text) else text}
    raise PuzzleboxError(f"“{text[:40]}” is not one of the options, {some_text(step.option_ids)}.")


def has_headings(row: Sequence[str]) -> bool:
    """Whether a spreadsheet's first row says that the rows below are trial types."""
    return NAME.casefold() in (heading.casefold() for heading in row)


def by_heading(headings: Sequence[str], row: Sequence[str]) -> dict[str, str]:
    """A pasted row, in the grid's order. A column that the grid lacks is a tag."""
    known = {heading.casefold(): heading for heading in HEADINGS}
    pairs = list(zip(headings, row, strict=True))
    found = {
        known[heading.casefold()]: text for heading, text in pairs if heading.casefold() in known
    }
    tags = [
        f"{heading}: {text}" for heading, text in pairs if text and heading.casefold() not in known
    ]
    found[TAGS] = "; ".join(filter(None, [found.get(TAGS), *tags]))
    return {heading: found[heading] for heading in HEADINGS if found.get(heading)}
