"""Standard columns of a run's trials that are read only when a chart asks for them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.project import packed
from puzzlebox.core.project.file import Project
from puzzlebox.core.trials.columns import STANDARD
from puzzlebox.core.trials.variables import Variable, VariableKind

PIECE = 20_000  # trials read at once
FIRST = 1500  # trials that show what a run records


class FurtherColumns:
    """A name may also be `packed.ROLES`."""

    def __init__(self, path: Path, run_id: int, ids: np.ndarray) -> None:
        self._path, self._run_id, self._ids = path, run_id, ids
        self._whole: dict[str, pd.Series[Any]] = {}
        self._first: dict[str, Sequence[Any]] = {}

    def whole(self, name: str) -> "pd.Series[Any]":
        if name not in self._whole:
            values = pd.Series(self._read(name, self._ids), dtype=object)
            self._whole[name] = values if name == packed.ROLES else typed(values, STANDARD[name])
        return self._whole[name]

    def first(self, name: str) -> Sequence[Any]:
        if name not in self._first:
            self._first[name] = self._read(name, self._ids[:FIRST])
        return self._first[name]

    def _read(self, name: str, ids: np.ndarray) -> list[Any]:
        values: list[Any] = []
        with Project(self._path) as project:
            for piece in np.split(ids, range(PIECE, len(ids), PIECE)):
                values += packed.column(project, self._run_id, int(piece[0]), int(piece[-1]), name)
        return values


def typed(values: "pd.Series[Any]", variable: Variable | None) -> "pd.Series[Any]":
    """Whole numbers stay whole where some are missing, and a text that many rows have is kept once."""
    if variable and variable.kind is VariableKind.TEXT:
        return values
    found = pd.api.types.infer_dtype(values, skipna=True)
    declared = variable.kind if variable else None
    if declared is VariableKind.YES_NO and found in ("boolean", "empty"):
        return values.astype("boolean")
    if found == "integer":
        return values.astype("Int64")
    if found in ("floating", "mixed-integer-float") or declared is VariableKind.NUMBER:
        return values.astype(float)
    if found not in ("string", "empty"):  # grids
        return values
    codes, seen = pd.factorize(values.to_numpy())
    levels = variable.in_order(seen) if variable else sorted(seen)
    places = {level: place for place, level in enumerate(levels)}
    codes = np.array([*map(places.get, seen), -1])[codes]
    kind = _categories(tuple(levels), declared is VariableKind.ORDERED)
    return pd.Series(pd.Categorical.from_codes(codes, dtype=kind, validate=False), values.index)


@lru_cache(maxsize=256)
def _categories(levels: tuple[str, ...], ordered: bool) -> pd.CategoricalDtype:
    """Most runs of a study have the same ones."""
    return pd.CategoricalDtype(list(levels), ordered=ordered)
