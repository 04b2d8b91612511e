"""A finished trial as a row of the table `trials`, and back."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, cast

from puzzlebox.core.project.file import Row
from puzzlebox.core.project.values import to_json
from puzzlebox.core.trials.formats import FORMATS, Answer, FormatKind, ResponseFormat
from puzzlebox.core.trials.outcome import Outcome, Status
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.protocol.content import Text, content_json, read_content
from puzzlebox.models.protocol.display import NO_DISPLAY, Display, Pairing, Statement
from puzzlebox.models.protocol.response import Response

EMPTY = "{}"


def outcome_columns(response_format: ResponseFormat[Any], outcome: Outcome) -> Row:
    """Those that a later coding has too."""
    answer = outcome.answer
    return {
        "status": outcome.status,
        "choice": None if answer is None else response_format.store(answer),
        "position": None if answer is None else response_format.position(answer),
        "correct": outcome.correct,
    }


def row_of(record: Record) -> Row:
    """All but the columns that say where and when."""
    trial, response, outcome = record.trial, record.response, record.outcome
    response_format = trial.response_format
    is_one_text = len(trial.content) == 1 and isinstance(trial.content[0], Text)
    details = response_format.details
    return {
        "number": record.number,
        "phase": trial.phase,
        "variables": _variables_json(tuple(trial.variables), *trial.variables.values()),
        "prompt": trial.prompt,
        "content": None if is_one_text else to_json(content_json(trial.content)),
        "response_format": response_format.kind,
        "possible_answers": response_format.possible_answers,
        "options": _labels_json(response_format.labels),
        "format_details": to_json(details) if details else EMPTY,
        "display": EMPTY if trial.display is NO_DISPLAY else _display_json(trial.display),
        "expected": None if trial.expected is None else response_format.store(trial.expected),
        "seed": record.seed,
        "reply": response.reply,
        "answer_text": None if response.text == response.reply else response.text,
        "reasoning": response.reasoning,
        "stop_reason": response.stop,
        **outcome_columns(response_format, outcome),
        "feedback": outcome.feedback,
        "points": outcome.points,
        "reinforced": outcome.reinforced,
        "acknowledgement": record.acknowledgement,
        "in_history": record.kept,
        "continues": trial.continues,
        "probabilities": _numbers_json(response.probabilities),
        "p_correct": record.p_correct,
        "option_share": response.option_share,
        "prompt_tokens": response.prompt_tokens,
        "reply_tokens": response.reply_tokens,
        "seconds": response.seconds,
        "details": to_json(response.details) if response.details else EMPTY,
    }


def _numbers_json(numbers: Sequence[float] | None) -> str | None:
    return f"[{','.join(map(repr, map(float, numbers)))}]" if numbers else None


def record_of(row: Row) -> Record:
    response_format = read_format(row["response_format"], row["options"], row["format_details"])
    parts = json.loads(row["content"]) if row["content"] else [{"text": row["prompt"]}]
    trial = Trial(
        Phase(row["phase"]),
        read_content(parts),
        response_format,
        read_answer(response_format, row["expected"]),
        read_variables(row["variables"]),
        display=read_display(row["display"]),
        continues=bool(row["continues"]),
    )
    response = Response(
        row["reply"] if row["answer_text"] is None else row["answer_text"],
        row["stop_reason"],
        row["reasoning"],
        raw=row["reply"],
        probabilities=row["probabilities"] and tuple(json.loads(row["probabilities"])),
        option_share=row["option_share"],
        prompt_tokens=row["prompt_tokens"],
        reply_tokens=row["reply_tokens"],
        seconds=row["seconds"],
        details=json.loads(row["details"]),
    )
    outcome = Outcome(
        Status(row["status"]),
        read_answer(response_format, row["choice"]),
        read_flag(row["correct"]),
        row["feedback"],
        row["points"],
        read_flag(row["reinforced"]),
    )
    kept = bool(row["in_history"])
    return Record(
        row["number"], trial, row["seed"], response, outcome, kept, row["acknowledgement"]
    )


def read_flag(stored: int | None) -> bool | None:
    return None if stored is None else bool(stored)


def read_answer(response_format: ResponseFormat[Any], stored: str | None) -> Answer | None:
    return None if stored is None else cast(Answer, response_format.load(stored))


# Neighbouring trials mostly share what follows, so it is worked out once for them.


@lru_cache(maxsize=4096, typed=True)
def _variables_json(names: tuple[str, ...], *values: Value) -> str:
    return to_json(dict(zip(names, values, strict=True)))


@lru_cache(maxsize=1024)
def _labels_json(labels: tuple[str, ...]) -> str:
    return to_json(labels)


@lru_cache(maxsize=256)
def _display_json(display: Display) -> str:
    parts = {"statements": display.statements, "cues": display.cues, "pairings": display.pairings}
    return to_json({name: part for name, part in parts.items() if part})


@lru_cache(maxsize=256)
def read_display(stored: str) -> Display:
    parts = json.loads(stored)
    statements = tuple(Statement(*statement) for statement in parts.get("statements", ()))
    pairings = tuple(Pairing(tuple(cues), rewarded) for cues, rewarded in parts.get("pairings", ()))
    return Display(statements, tuple(parts.get("cues", ())), pairings)


@lru_cache(maxsize=1024)
def read_format(kind: str, labels: str, details: str) -> ResponseFormat[Any]:
    return FORMATS[FormatKind(kind)].restore(json.loads(labels), json.loads(details))


@lru_cache(maxsize=100_000)
def read_variables(stored: str) -> Mapping[str, Value]:
    return dict(json.loads(stored))
