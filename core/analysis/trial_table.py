"""The table of trials: a row for each trial, and a typed column for each variable.

Charts, statistics and exports all read it. A million trials' prompts would not fit in memory, so
a reader names any column that it needs beyond the paradigm's variables, its measures and outcomes.
"""

import sys
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.analysis.cells import Cell, passing
from puzzlebox.core.analysis.further_columns import FurtherColumns, typed
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.paradigms.base import Description
from puzzlebox.core.project import packed, runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.trials.columns import CHOSEN_ROLE, OF_IMPORTS, STANDARD
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.core.trials.trial import UNSCORED
from puzzlebox.core.trials.variables import Value, Variable, VariableKind
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress

OBJECTS = pd.array([None], dtype=object).dtype  # which a table would otherwise take for text
REASON = "_excluded_because"
PIECE = 20_000  # trials read at once
PIECE_WITH_TEXTS = 2000


def variables_of(frozen: FrozenDesign) -> dict[str, Variable]:
    """All that a run's table can have. A paradigm's own, or a lab's, displaces a standard one."""
    declared: dict[str, Variable] = {}
    for description in frozen.descriptions.values():
        for variable in description.variables:
            if declared.setdefault(variable.name, variable) != variable:
                declared[variable.name] = replace(variable, levels=())  # conditions differ in them
    others = (*crossed_variables(frozen.design).values(), *OF_IMPORTS)
    return STANDARD | {variable.name: variable for variable in others} | declared


def crossed_variables(design: Design) -> dict[str, Variable]:
    """Each crossed setting's path -> the variable that holds a trial's level of it."""
    variables = {}
    for path, levels in design.factors.items():
        setting = design.locate(path)
        kind = _kind_of(setting.value)
        values = [_as_value(level) for level in levels]
        variables[path] = Variable(
            f"condition_{path}",
            design.name_of_factor(path),
            kind,
            f"The condition's level of the setting “{setting.full_title}”.",
            levels=tuple(values) if kind is VariableKind.CATEGORY else (),
            level_labels=dict(zip(values, design.names_of_levels(path), strict=True)),
        )
    return variables


def _as_value(level: Any) -> Any:
    return ", ".join(level) if isinstance(level, list) else level


def _kind_of(value: object) -> VariableKind:
    if isinstance(value, bool):
        return VariableKind.YES_NO
    return VariableKind.NUMBER if isinstance(value, int | float) else VariableKind.CATEGORY


@dataclass(frozen=True)
class TrialTable:
    """One run's."""

    path: Path  # of the project
    run: Run
    frozen: FrozenDesign
    # Most columns are alike for many trials, so they are kept apart until the table is wanted.
    rows: pd.DataFrame  # a row for each trial, with the number of its profile and its session
    profiles: dict[str, int]
    sessions: pd.DataFrame

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return variables_of(self.frozen)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Excluded sessions too."""
        if self.rows.empty:
            return pd.DataFrame()
        profiles = pd.DataFrame(map(packed.read_profile, self.profiles), dtype=object)
        of_profiles = self.rows["profile"].to_numpy()
        of_sessions = self.sessions.index.searchsorted(self.rows["session_id"])
        columns: dict[Hashable, Any] = {}
        for table, places in (
            (profiles, of_profiles),
            (self.sessions, of_sessions),
            (self.rows, None),
        ):
            for name, values in table.items():
                if name not in (*columns, "profile", "session_id", REASON):
                    column = self._typed(str(name), values).array
                    columns[name] = column if places is None else column.take(places)
        return pd.DataFrame(
            {
                name: pd.Series(values, dtype=object) if values.dtype == OBJECTS else values
                for name, values in columns.items()
            },
            copy=False,
        )

    @cached_property
    def cells(self) -> list[Cell]:
        """In the design's order, without excluded sessions."""
        if self.trials.empty:
            return []
        excluded = self.trials["excluded"]
        return self.cells_of(self.trials[~excluded] if excluded.any() else self.trials)

    @cached_property
    def exclusions(self) -> list[tuple[str, str]]:
        """The condition and the reason, for each excluded session."""
        if self.sessions.empty:
            return []
        excluded = self.sessions[self.sessions["excluded"]]
        return list(zip(excluded["condition"], excluded[REASON], strict=True))

    def cells_of(self, rows: pd.DataFrame) -> list[Cell]:
        is_unscored = passing(rows, {"phase": UNSCORED})
        unscored = rows[is_unscored]
        rows = rows[~is_unscored] if len(unscored) else rows
        if len(self.run.plan) == 1 and len(rows):
            groups: dict[Any, pd.DataFrame] = dict.fromkeys(self.run.plan, rows)
        else:
            groups = dict(iter(rows.groupby("condition", observed=True)))
        whole = {
            name: _without_half_done_items(group, self.frozen.descriptions[name])
            for name, group in groups.items()
        }
        return [
            Cell(
                self.run,
                self.frozen,
                self.path,
                self.variables,
                self.further,
                name,
                whole[name],
                self.run.label,
                unscored=unscored[passing(unscored, {"condition": name})],
                half_done=len(groups[name]) - len(whole[name]),
            )
            for name in self.run.plan
            if name in whole and len(whole[name])
        ]

    @cached_property
    def further(self) -> FurtherColumns:
        return FurtherColumns(self.path, self.run.id, self.rows["id"].to_numpy())

    def _typed(self, name: str, values: "pd.Series[Any]") -> "pd.Series[Any]":
        if name == packed.CHANCE_LEVEL:
            return values.astype(float)
        return typed(values, self.variables.get(name)) if values.dtype == object else values


def _measured(frozen: FrozenDesign) -> set[str]:
    """The columns that the paradigm's measures and charts are made from."""
    needed = set()
    for description in frozen.descriptions.values():
        for breakdown in (*description.breakdowns, *description.curves):
            needed |= {breakdown.by.name, *breakdown.measure.columns}
        for measure in chain(description.measures, *description.contrasts):
            needed |= measure.columns
    return needed


def _rows_of(
    project: Project,
    run: Run,
    frozen: FrozenDesign,
    piece: packed.Piece,
    profiles: dict[str, int],
    columns: Collection[str],
) -> pd.DataFrame:
    """New profiles are added to `profiles`."""
    numbers = [profiles.setdefault(profile, len(profiles)) for profile in piece.profiles]
    rows = pd.DataFrame(
        {
            "id": piece.ids,
            "session_id": piece.session_ids,
            "profile": np.array(numbers, np.int32),
            "trial": piece.numbers,
            "option_share": piece.option_shares,
        }
    )
    variables = variables_of(frozen)
    further = [
        name
        for name in STANDARD
        if name in columns and name not in packed.ALWAYS_READ and variables[name] is STANDARD[name]
    ]
    if further:
        for name, values in packed.further_columns(project, run.id, *piece.span, further).items():
            rows[name] = pd.Series(values, dtype=object)
    if CHOSEN_ROLE.name in _measured(frozen):
        rows[packed.ROLES] = pd.Series(
            packed.column(project, run.id, *piece.span, packed.ROLES),
            dtype=object,
        )
    if any(description.derive for description in frozen.descriptions.values()):
        whole = islice(trials.each_trial(project, run.id, int(piece.ids[0]) - 1), len(rows))
        rows = rows.join(pd.DataFrame([derived_values(frozen, one) for one in whole], dtype=object))
    return rows


def _items_of(
    project: Project, run: Run, frozen: FrozenDesign, piece: packed.Piece
) -> dict[str, "pd.Series[Any]"]:
    """The columns of those recurring items that trials do not record."""
    descriptions = {name: one for name, one in frozen.descriptions.items() if one.identify}
    if not descriptions:
        return {}
    first, last = int(piece.session_ids.min()), int(piece.session_ids.max())
    identifiers = {
        session: descriptions[condition].identify
        for session, condition, *_ in packed.sessions(project, run.id, first, last)
        if condition in descriptions
    }
    items = next(iter(descriptions.values())).items
    unknown = (None,) * len(items)
    found = [
        tuple(map(sys.intern, identify(*question)))
        if (identify := identifiers.get(session))
        else unknown
        for session, *question in packed.questions(project, run.id, *piece.span)
    ]
    columns = zip(items, zip(*found, strict=True), strict=True)
    return {item.name: pd.Series(values, dtype=object) for item, values in columns}


def derived_values(frozen: FrozenDesign, recorded: RecordedTrial) -> dict[str, Value | None]:
    derive = frozen.descriptions[recorded.condition].derive
    return dict(derive(recorded)) if derive else {}


def _sessions_of(
    project: Project, run: Run, frozen: FrozenDesign, rows: pd.DataFrame
) -> pd.DataFrame:
    if rows.empty:
        return pd.DataFrame()
    ids = rows["session_id"]
    stored = packed.sessions(project, run.id, int(ids.min()), int(ids.max()))
    session_ids, conditions, numbers, reasons, finished = zip(*stored, strict=True)
    columns = {
        "condition": pd.Series(conditions, session_ids, object),
        "session": np.array(numbers, np.int32),
        "excluded": np.array([reason is not None for reason in reasons]),
        REASON: pd.Series(reasons, session_ids, object),
        packed.FINISHED: np.array(finished, bool),
    }
    sessions = pd.DataFrame(columns)
    for setting, variable in crossed_variables(frozen.design).items():
        levels = {name: _as_value(one.levels[setting]) for name, one in frozen.conditions.items()}
        sessions[variable.name] = sessions["condition"].map(levels).astype(object)
    return sessions


def load(
    project: Project,
    run: Run,
    earlier: TrialTable | None = None,
    on_progress: OnProgress = ignore_progress,
    columns: Collection[str] = (),
) -> TrialTable:
    """Read a run's trials. Given an earlier reading of the same columns, only those since."""
    frozen = earlier.frozen if earlier else runs.frozen_design(project, run)
    known = [earlier.rows] if earlier and len(earlier.rows) else []
    after = int(known[0]["id"].iloc[-1]) if known else 0
    profiles = dict(earlier.profiles if earlier else {})
    wanted = {*columns, *_measured(frozen)}
    new = []
    for piece in packed.pieces(project, run.id, after, PIECE):
        on_progress(Progress("Reading the trials"))
        rows = _rows_of(project, run, frozen, piece, profiles, wanted)
        new.append(rows.assign(**_items_of(project, run, frozen, piece)))
    if earlier and not new and earlier.run == run:
        return earlier
    rows = pd.concat(known + new, ignore_index=True) if known or new else pd.DataFrame()
    sessions = _sessions_of(project, run, frozen, rows)
    return TrialTable(project.path, run, frozen, rows, profiles, sessions)


def whole_rows(project: Project, run: Run) -> Iterator[dict[str, Any]]:
    """The table with every column, as plain values, a piece at a time."""
    frozen = runs.frozen_design(project, run)
    for piece in packed.pieces(project, run.id, 0, PIECE_WITH_TEXTS):
        profiles: dict[str, int] = {}
        rows = _rows_of(project, run, frozen, piece, profiles, STANDARD)
        sessions = _sessions_of(project, run, frozen, rows)
        table = TrialTable(project.path, run, frozen, rows, profiles, sessions).trials
        names = [name for name in table.columns if not name.startswith(packed.OWN)]
        columns = (table[name].astype(object).where(table[name].notna(), None) for name in names)
        for values in zip(*(column.tolist() for column in columns), strict=True):
            yield dict(zip(names, values, strict=True))


def _without_half_done_items(trials: pd.DataFrame, description: Description) -> pd.DataFrame:
    """Short replies end first, so the first attempts at a task to be saved are no fair sample."""
    if not description.trials_needed or trials[packed.FINISHED].all():
        return trials
    item = description.items[0].name
    done = trials.groupby(["session", item], observed=True)["id"].transform("size")
    needed = trials[item].astype(str).map(description.trials_needed)
    return trials[trials[packed.FINISHED] | (done >= needed)]
