"""Read JSON Lines, or a JSON list of objects, as a sheet."""

import json
import re
from typing import Any

from puzzlebox.core.stimuli.sheets.sheet import MOST_COLUMNS, MOST_ROWS, Sheet
from puzzlebox.models.base.errors import PuzzleboxError

VALUE_START = re.compile(r"[^\s,]")


def split_json(text: str, name: str) -> Sheet:
    objects = _objects(text, name)
    for number, value in objects:
        if not isinstance(value, dict):
            raise PuzzleboxError(f"{name}, row {number} is not an object with named fields.")
    spellings: dict[str, str] = {}
    for key in dict.fromkeys(key for _, value in objects for key in value):
        spellings.setdefault(key.strip().casefold(), key)
    if not spellings:
        raise PuzzleboxError(f"{name} is empty.")
    if len(spellings) > MOST_COLUMNS:
        raise PuzzleboxError(f"{name} has more than the limit of {MOST_COLUMNS} columns.")
    folded = ({key.strip().casefold(): one for key, one in value.items()} for _, value in objects)
    rows = [[_as_text(value.get(key)) for key in spellings] for value in folded]
    numbers = [0, *(number for number, _ in objects)]
    return Sheet(name, [list(spellings.values()), *rows], numbers=numbers)


def _objects(text: str, name: str) -> list[tuple[int, Any]]:
    """Each with its line, or its place in the list."""
    decoder, position, line = json.JSONDecoder(), 0, 1
    objects: list[tuple[int, Any]] = []
    while start := VALUE_START.search(text, position):
        line += text.count("\n", position, start.start())
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            at = getattr(error, "lineno", line)
            raise PuzzleboxError(f"{name}, line {at} is not valid JSON.") from None
        objects += enumerate(value, 1) if isinstance(value, list) else [(line, value)]
        line += text.count("\n", start.start(), position)
        if len(objects) > MOST_ROWS:
            raise PuzzleboxError(f"{name} has more than the limit of {MOST_ROWS:,} rows.")
    return objects


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
