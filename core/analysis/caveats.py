"""What a reader should know about the trials behind a result."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell, Doubt, passing
from puzzlebox.core.project.packed import CHANCE_LEVEL, FORMAT
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.trials.columns import STATUS
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.trial import Phase
from puzzlebox.models.base.units import count_text, some_text

ONE_SIDED = 0.85


def first_option_measures(cells: Sequence[Cell]) -> dict[int, Measure]:
    """One for each number of options, since chance differs between them."""
    chances = {
        float(chance)
        for cell in cells
        for chance in cell.trials[CHANCE_LEVEL][passing(cell.trials, FIRST_OPTION.where)].unique()
        if chance < 1
    }
    return {
        round(1 / chance): replace(
            FIRST_OPTION.narrowed(**{CHANCE_LEVEL: chance}),
            title=FIRST_OPTION.title + (f" among {round(1 / chance)}" if len(chances) > 1 else ""),
        )
        for chance in sorted(chances, reverse=True)
    }


def _unscored(cell: Cell) -> list[str]:
    found = []
    thoughts = cell.unscored[passing(cell.unscored, {"phase": Phase.THOUGHT})]
    if lost := len(thoughts) - passing(thoughts, {"status": Status.ANSWERED}).sum():
        found.append(
            f"{lost:,} of the {len(thoughts):,} steps in its trees of thoughts gave no rule or no "
            "rating that could be read, and so did not guide the answer."
        )
    if examples := passing(cell.unscored, {"phase": Phase.EXAMPLE}).sum():
        replies = count_text(
            examples, "reply to a worked example is", "replies to worked examples are"
        )
        found.append(f"{replies} not counted.")
    return found


def _unanswered(cell: Cell) -> list[str]:
    table = cell.trials
    counts = table["status"].value_counts()
    missing = {
        Status(str(status)): int(n)
        for status, n in counts.items()
        if n and status != Status.ANSWERED
    }
    if not missing:
        return []
    kinds = ", ".join(f"{count:,} {status.label.lower()}" for status, count in missing.items())
    text = f"{sum(missing.values()):,} of {len(table):,} trials gave no answer ({kinds})"
    measure = cell.measure
    if measure.variable == STATUS:
        return [f"{text}."]
    if measure.unanswered is not None:
        counted = (
            "not solved"
            if measure.is_accuracy and not measure.unanswered
            else f"{measure.unanswered:g}"
        )
        return [f"{text}, and count as {counted}."]
    own, counted_trials = cell.unanswered(measure)
    if not own:
        return [f"{text}, and are left out. None was among those of the main measure."]
    text += (
        f", and are left out. They include {own:,} of the {counted_trials:,} of the main measure"
    )
    if bounds := cell.bounds(measure):
        text += ", which could lie between {} and {} had they been answered".format(
            *map(decimal, bounds)
        )
    return [f"{text}."]


def cautions(cell: Cell) -> list[str]:
    """Limits of the apparatus that a reader of the result should know."""
    table = cell.trials
    found = _unanswered(cell) + _unscored(cell)
    sessions = table["session"].nunique()
    if not cell.measure.over_items and 0 < len(cell.copies) < sessions - 1:
        found.append(
            f"{len(cell.copies):,} of {sessions:,} sessions only repeated another's prompts and "
            "replies, and are left out."
        )
    if not cell.measure.over_items and 0 < len(cell.unfinished) < sessions:
        found.append(
            f"{len(cell.unfinished):,} of {sessions:,} sessions were not finished, and are left out."
        )
    if cell.half_done:
        found.append(
            "Tasks whose attempts are not all in are left out, with "
            f"{count_text(cell.half_done, 'saved trial')}."
        )
    reached = len({*cell.where(cell.measure.where)["session"].unique().tolist(), *cell.unfinished})
    if (
        cell.run.state is RunState.FINISHED
        and 0 < reached < sessions
        and not cell.measure.over_items
    ):
        found.append(
            f"{sessions - reached:,} of {sessions:,} sessions never reached the trials of the main "
            "measure, and are left out of it."
        )
    if at_limit := passing(table, {FORMAT: FormatKind.GRID, "stop_reason": "length"}).sum():
        found.append(
            f"{at_limit:,} of {count_text(len(table), 'reply', 'replies')} reached the length limit, so a "
            "grid read from one may not be its final answer."
        )
    return found


def side_warnings(cell: Cell) -> list[str]:
    if cell.is_withheld(FIRST_OPTION) or not cell.sides_known:
        return []
    found = []
    measures = first_option_measures([cell])
    for options, measure in measures.items():
        choices = cell.where({**measure.where, **cell.description.balanced})
        first = choices["chose_first"].dropna().astype(float)
        share = max(first.mean(), 1 - first.mean()) if options == 2 else first.mean()
        if (
            len(first) < (10 if share == 1 else 20)
            or share < ONE_SIDED
            or choices["correct"].astype(float).mean() >= ONE_SIDED  # that side was the right one
        ):
            continue
        side = "first" if first.mean() > 0.5 else "second"
        among = f" with {options} options" if len(measures) > 1 else ""
        found.append(f"It chose the {side} option on {share:.0%} of trials{among}: a side bias.")
    return found


def doubt_sentences(measured: Iterable[tuple[Cell, Measure]]) -> list[str]:
    """Whose verdicts are withheld, and why."""
    subjects: dict[Doubt, dict[str, None]] = defaultdict(dict)
    for cell, measure in measured:
        if doubt := cell.doubt(measure):
            subjects[doubt][cell.subject] = None
    return [
        f"{doubt[0].upper()}{doubt[1:]}, so verdicts are withheld, in at least one condition of: "
        f"{some_text(list(names), 8, '; ')}."
        for doubt, names in subjects.items()
    ]
