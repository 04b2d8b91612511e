"""Read runs into tables, and keep up with those that are still going."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.design.design import ONLY_CONDITION
from puzzlebox.core.project import packed, runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress


@dataclass(frozen=True)
class RunData:
    path: Path
    run: Run
    places: pd.DataFrame  # a row for each trial, with the number of its kind
    kinds: dict[str, int]
    sessions: pd.DataFrame

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Excluded sessions too."""
        if self.places.empty:
            return pd.DataFrame()
        kinds = _with_categories(pd.DataFrame(map(packed.read_kind, self.kinds)))
        own = _with_categories(self.places.drop(columns=["kind", "session_id"]))
        rows = self.sessions.index.searchsorted(self.places["session_id"])
        shared = self.sessions.take(rows), kinds.take(self.places["kind"].to_numpy())
        return pd.concat([own, *(part.reset_index(drop=True) for part in shared)], axis=1)

    @cached_property
    def cells(self) -> list[Cell]:
        """In the design's order, without excluded sessions."""
        if self.trials.empty:
            return []
        kept = self.trials[self.trials["excluded"] == 0]
        groups = dict(iter(kept.groupby("condition", observed=True)))
        return [
            Cell(self.path, self.run, name, groups[name], self.run.label)
            for name in self.run.plan
            if name in groups
        ]


def _with_categories(table: pd.DataFrame) -> pd.DataFrame:
    """A text that many rows have is kept once, so that a million trials fit in memory."""
    texts = table.select_dtypes(["object", "string"]).columns
    return table.astype(dict.fromkeys(texts, "category"))


def load(
    project: Project,
    run: Run,
    earlier: RunData | None = None,
    on_progress: OnProgress = ignore_progress,
) -> RunData:
    """Read a run's trials. Given an earlier reading, only those recorded since."""
    known = [earlier.places] if earlier and len(earlier.places) else []
    after = int(known[0]["id"].iloc[-1]) if known else 0
    kinds = dict(earlier.kinds if earlier else {})
    frozen, new = cache(lambda: runs.frozen_design(project, run)), []
    for piece in packed.pieces(project, run.id, after):
        on_progress(Progress("Reading the trials"))
        places = {
            "id": piece.ids,
            "session_id": piece.session_ids,
            "trial": piece.numbers,
            "option_share": piece.option_shares,
            "kind": np.array(
                [kinds.setdefault(kind, len(kinds)) for kind in piece.kinds], np.int32
            ),
        }
        new.append(pd.DataFrame(places))
        if run.design.kind.derive:
            whole = islice(
                trials.each_trial(project, run.id, int(piece.ids[0]) - 1), len(piece.ids)
            )
            new[-1] = new[-1].join(pd.DataFrame([dict(frozen().derived(row)) for row in whole]))
    if earlier and not new and earlier.run == run:
        return earlier
    columns = ["id", "condition", "session", "excluded"]
    sessions = pd.DataFrame(packed.sessions(project, run.id), columns=columns).set_index("id")
    return RunData(
        project.path,
        run,
        pd.concat(known + new, ignore_index=True) if known or new else pd.DataFrame(),
        kinds,
        _with_categories(sessions).astype({"session": "int32", "excluded": "int8"}),
    )


def all_cells(some_runs: Sequence[RunData], conditions: Collection[str] = ()) -> list[Cell]:
    """Of these conditions or of all, named so that no two can be confused."""
    cells = [
        c for data in some_runs for c in data.cells if not conditions or c.condition in conditions
    ]
    uses = Counter(data.run.label for data in some_runs)
    return [
        replace(
            cell,
            subject=cell.subject + f", run {cell.run.id}" * (uses[cell.subject] > 1),
            title=_title(cell, cells),
        )
        for cell in cells
    ]


def _title(cell: Cell, cells: Sequence[Cell]) -> str:
    """An experiment can be edited between its runs, and then one name stands for two designs."""
    fellows = [other for other in cells if other.run.experiment == cell.run.experiment]
    parts = [cell.run.experiment] * (len(fellows) < len(cells))
    if any(other.condition != ONLY_CONDITION for other in fellows):
        parts.append(cell.condition)
    namesakes = [other for other in fellows if other.condition == cell.condition]
    alike = [other for other in namesakes if other.settings == cell.settings]
    if len(alike) < len(namesakes):
        parts.append(f"{'settings' if parts else 'Settings'} of run {alike[0].run.id}")
    return ", ".join(parts)


def load_cells(
    project: Project, some_runs: Sequence[Run], conditions: Collection[str] = ()
) -> list[Cell]:
    return all_cells([load(project, run) for run in some_runs], conditions)
