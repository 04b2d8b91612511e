"""The observations that answer a chart's question, pooled over the cells that have them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.analysis import scoring, stats
from puzzlebox.core.analysis.cells import Cell, passing
from puzzlebox.core.analysis.comparisons import session_family
from puzzlebox.core.analysis.explore import factors, measures
from puzzlebox.core.analysis.explore.derived import with_columns
from puzzlebox.core.analysis.explore.factors import OF_CELLS, Factor
from puzzlebox.core.analysis.explore.notes import notes_of, pooled_text
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.sample import Sample
from puzzlebox.core.analysis.scoring import Sampling
from puzzlebox.core.analysis.summary import could_overturn
from puzzlebox.core.trials.columns import SESSION
from puzzlebox.core.trials.measures import ANSWERED, CHANCE, Filter, Measure
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.base.units import some_text

Key = tuple[int, ...]  # a level of each factor, by its place
SOURCE = "_source"  # the place of an observation's cell among the sources
ITEM = Variable("_item", "Item", VariableKind.CATEGORY, role=Role.ITEM)
MOST_MEANS = 5000


@dataclass(frozen=True)
class Source:
    """A cell with only the trials that pass the filter, and its own version of the measure."""

    cell: Cell
    measure: Measure
    where: Filter  # the filter, as values of its columns


@dataclass(frozen=True, eq=False)
class Dataset:
    spec: ChartSpec
    sources: Sequence[Source]
    factors: Sequence[Factor]
    observed: pd.DataFrame  # with a column of places for each factor; see `columns`
    sampling: Sampling
    notes: Sequence[str]  # what was filtered, left out or averaged over

    @property
    def measure(self) -> Measure:
        return self.sources[0].measure

    @property
    def columns(self) -> list[str]:
        return _columns(len(self.factors))

    @cached_property
    def pooled(self) -> str:
        """The subjects and conditions that are not told apart, such as “4 subjects”."""
        return pooled_text(
            [self.sources[n].cell for n in np.unique(self.observed[SOURCE])], self.spec
        )

    @cached_property
    def samples(self) -> dict[Key, Sample]:
        return scoring.samples(self.observed, self.columns, self.sampling)

    @cached_property
    def members(self) -> dict[Key, list[Source]]:
        found = defaultdict(list)
        for *key, source in (
            self.observed[[*self.columns, SOURCE]].drop_duplicates().to_numpy().tolist()
        ):
            found[tuple(key)].append(self.sources[source])
        return dict(found)

    @cached_property
    def bounds(self) -> dict[Key, tuple[float, float]]:
        """Of proportions, if the trials without an answer had all scored 0, or all 1."""
        if not self.measure.is_proportion or not any(
            one.cell.unanswered(one.measure)[0] for one in self.sources
        ):
            return {}
        ends = []
        for score in (0, 1):
            sources = [
                replace(
                    one,
                    cell=one.cell.answerable(one.measure),
                    measure=replace(one.measure, unanswered=score),
                )
                for one in self.sources
            ]
            ends.append(
                scoring.samples(_observed(sources, self.factors), self.columns, self.sampling)
            )
        return {key: (ends[0][key].mean, ends[1][key].mean) for key in self.samples}

    @cached_property
    def withheld(self) -> set[Key]:
        """The means that cannot be interpreted."""
        doubtful = {one.cell for one in self.sources if one.cell.is_withheld(one.measure)}
        found = {
            key for key, own in self.members.items() if any(one.cell in doubtful for one in own)
        }
        return found | self._mostly_unanswered()

    def _mostly_unanswered(self) -> set[Key]:
        if not any(one.cell.unanswered(one.measure)[0] for one in self.sources):
            return set()
        if self.bounds:
            return {key for key, (low, high) in self.bounds.items() if high - low > 1 / 2}
        sources = [
            replace(
                one,
                cell=one.cell.answerable(one.measure),
                measure=replace(ANSWERED, where=one.measure.where, unit=one.measure.unit),
            )
            for one in self.sources
        ]
        shares = scoring.samples(_observed(sources, self.factors), self.columns, self.sampling)
        return {key for key in self.samples if shares[key].mean < 1 / 2}

    def baseline(self, key: Key) -> float | None:
        baselines = {one.measure.baseline for one in self.members[key]}
        baseline = baselines.pop() if len(baselines) == 1 else None
        if baseline != CHANCE:
            return baseline
        return self.samples[key].chance if self.measure.has_chance_level else None

    def test(self, key: Key) -> stats.Test | None:
        """Against the baseline, if there is one."""
        if (baseline := self.baseline(key)) is None:
            return None
        margin = stats.MARGIN if self.measure.is_proportion else None
        test = stats.compare_with(self.samples[key], baseline, margin)
        is_open = key in self.bounds and could_overturn(self.bounds[key], test, baseline)
        return stats.WITHHELD if is_open or key in self.withheld else test

    def trials_of(self, key: Key) -> list[tuple[int, Filter]]:
        """The run and the filter of each cell behind a mean."""
        levels = {
            factor.name: factor.levels[level]
            for factor, level in zip(self.factors, key, strict=True)
            if factor.name not in OF_CELLS
        }
        return [
            (
                one.cell.run.id,
                {**one.measure.where, **one.where, **levels, "condition": one.cell.condition},
            )
            for one in self.members[key]
        ]


def _columns(count: int) -> list[str]:
    return [f"_factor_{n}" for n in range(count)]


def gather(
    cells: Sequence[Cell], spec: ChartSpec, on_progress: OnProgress = ignore_progress
) -> Dataset:
    if not cells:
        raise PuzzleboxError("There are no trials to chart. Run an experiment first.")
    variables = [factors.variable_of(cells, name) for name in spec.by]
    chosen, filter_note = _chosen(cells, spec)
    own = measures.resolve(list(chosen), spec.measure)
    sources: list[Source] = []
    for cell, measure in own.items():
        on_progress(Progress("Gathering the trials"))
        sources += _source(cell, measures.with_unit(cell, measure, spec.unit), chosen[cell], spec)
    kept = [one for one in sources if not _is_a_hidden_control(one.cell, spec)]
    if not kept:
        raise PuzzleboxError(_nothing_text(own, variables, spec))
    found = [_factor(kept, variable, spec) for variable in variables]
    kept = _with_one_unit(kept, spec)
    observed = _observed(kept, found)
    if observed.empty:
        raise PuzzleboxError(_nothing_text(own, variables, spec))
    if found and (means := observed.groupby(_columns(len(found))).ngroups) > MOST_MEANS:
        raise PuzzleboxError(
            f"That would be {means:,} means, and a chart can have {MOST_MEANS:,}. Add a filter."
        )
    drawn = [(kept[n].cell, kept[n].measure) for n in np.unique(observed[SOURCE])]
    controls = [one.cell for one in sources if _is_a_hidden_control(one.cell, spec)]
    notes = [*filter_note, *notes_of(list(chosen), drawn, controls, spec)]
    return Dataset(spec, kept, found, observed, _sampling(kept, observed), notes)


def _chosen(cells: Sequence[Cell], spec: ChartSpec) -> tuple[dict[Cell, dict[str, Any]], list[str]]:
    """The cells that pass the filter, each with the values that its trials must have."""
    chosen: dict[Cell, dict[str, Any]] = {cell: {} for cell in cells}
    clauses = []
    for name, entries in spec.where.items():
        variable = factors.variable_of(cells, name)
        known = factors.values_of(cells, name)
        known += [cell.condition for cell in cells] if name == "condition" else []
        wanted = [value for entry in entries for value in factors.matching(variable, known, entry)]
        for entry in entries:
            if not factors.matching(variable, known, entry):
                levels = some_text(list(dict.fromkeys(map(factors.level_text, known))), 20, "; ")
                raise PuzzleboxError(
                    f"No trial has “{entry}” as its “{variable.label}”. Its levels are: {levels}."
                )
        clauses.append(
            f"{variable.label.lower()} is {factors.filter_text(variable, known, entries)}"
        )
        if name not in OF_CELLS:
            chosen = {cell: {**where, name: wanted} for cell, where in chosen.items()}
            continue
        values = factors.of_cells(cells, name)
        chosen = {
            cell: where
            for cell, where in chosen.items()
            if values[cell] in wanted or (name == "condition" and cell.condition in wanted)
        }
    if not chosen:
        raise PuzzleboxError("No trial passes all of the filters.")
    return chosen, [f"Only trials where {', and '.join(clauses)}."] if clauses else []


def _source(cell: Cell, measure: Measure, where: Filter, spec: ChartSpec) -> Iterator[Source]:
    """None, if the cell has no such trials."""
    by = [name for name in spec.by if name not in OF_CELLS]
    needed = {*measure.columns, *where, *by}
    cell = with_columns(cell, needed)
    if not needed <= set(cell.trials.columns):
        return
    if where:
        cell = replace(cell, trials=cell.where(where))
    counted = passing(cell.trials, measure.where)
    if counted.any():
        own = {name: cell.trials[name][counted].unique().tolist() for name in where}
        yield Source(cell, measure, own)


def _is_a_hidden_control(cell: Cell, spec: ChartSpec) -> bool:
    """A control has levels of the crossed settings too, and would be averaged in with them unseen."""
    if "condition" in (*spec.by, *spec.where) or not any(
        name.startswith("condition_") for name in spec.by
    ):
        return False
    own = cell.frozen.conditions[cell.condition].id
    return any(control.id == own for control in cell.run.design.controls)


def _nothing_text(
    own: Mapping[Cell, Measure], variables: Sequence[Variable], spec: ChartSpec
) -> str:
    title = next(iter(own.values())).title
    beside = (
        f" at any level of {' and '.join(f'“{one.label}”' for one in variables)}"
        if variables
        else ""
    )
    return (
        f"No answered trial gives “{title}”{beside}{' with these filters' if spec.where else ''}."
    )


def _factor(sources: Sequence[Source], variable: Variable, spec: ChartSpec) -> Factor:
    if variable.name in OF_CELLS:
        values = factors.of_cells([one.cell for one in sources], variable.name, spec.by)
        levels = list(dict.fromkeys(values.values()))
        return Factor(variable, levels, [factors.level_label(variable, level) for level in levels])
    found = (
        one.cell.trials[variable.name][passing(one.cell.trials, one.measure.where)]
        .dropna()
        .unique()
        for one in sources
    )
    in_order = variable.in_order(map(scoring.plain, chain.from_iterable(found)))
    return factors.factor_of(variable, in_order, spec.bin if variable.name == spec.x else 0)


def _with_one_unit(sources: list[Source], spec: ChartSpec) -> list[Source]:
    """If any can only be tested over its items, as one with a single session can, then all are."""

    def needs_items(one: Source) -> bool:
        if one.measure.over_items:
            return True
        sessions = one.cell.trials["session"].nunique() - len(one.cell.left_out)
        return sessions <= 1 and one.cell.sample(one.measure).unit != "session"

    if spec.unit == "session" or not any(map(needs_items, sources)):
        return sources
    unit = "item" if all(measures.item_of(one.cell) for one in sources) else "session"
    return [
        replace(one, measure=measures.with_unit(one.cell, one.measure, unit)) for one in sources
    ]


def _observed(sources: Sequence[Source], found: Sequence[Factor]) -> pd.DataFrame:
    cells = [one.cell for one in sources]
    names = [factor.name for factor in found]
    columns = dict(zip(_columns(len(found)), found, strict=True))
    of_cells = {name: factors.of_cells(cells, name, names) for name in names if name in OF_CELLS}
    places = {
        factor.name: {
            value: place
            for place, level in enumerate(factor.levels)
            for value in (level if factor.bin else [level])
        }
        for factor in found
    }
    families: dict[Hashable, int] = {}
    parts = []
    for number, one in enumerate(sources):
        trials, run = one.cell.trials, one.cell.run
        own = {
            column: _places(trials[factor.name], places[factor.name])
            for column, factor in columns.items()
            if factor.name not in OF_CELLS
        }
        rows = replace(one.cell, trials=trials.assign(**own)).observations(one.measure, list(own))
        if rows.empty:
            continue
        fixed: dict[str, Any] = {
            column: places[factor.name][of_cells[factor.name][one.cell]]
            for column, factor in columns.items()
            if factor.name in OF_CELLS
        }
        # Sessions of the same number are one unit wherever they had the same stimuli and order.
        same_trials = run.fingerprint if run.can_go_on else run.id
        family = families.setdefault(session_family(run), families.get(same_trials, number))
        families.setdefault(same_trials, family)
        sessions = rows.get(SESSION.name, pd.Series(1, rows.index)).astype("int64") + (family << 32)
        fixed |= {SOURCE: number, SESSION.name: sessions}
        rows = rows.astype(dict.fromkeys(own, "int64")).assign(**fixed)
        parts.append(
            rows.assign(**{ITEM.name: rows[one.measure.unit.name]})
            if one.measure.over_items
            else rows
        )
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _places(values: "pd.Series[Any]", places: Mapping[Any, int]) -> np.ndarray:
    codes, distinct = pd.factorize(values)
    return np.array([*(places.get(scoring.plain(value), np.nan) for value in distinct), np.nan])[
        codes
    ]


def _sampling(sources: Sequence[Source], observed: pd.DataFrame) -> Sampling:
    measure = sources[0].measure
    items = {item.name: item for one in sources for item in one.cell.description.items}
    if measure.over_items:
        for one in sources:
            items.pop(one.measure.unit.name, None)
        measure = replace(measure, unit=replace(ITEM, label=measure.unit.label))
    sessions_vary = not any(one.cell.is_of_items(one.measure) for one in sources)
    return scoring.sampling_of(observed, measure, list(items.values()), sessions_vary)
