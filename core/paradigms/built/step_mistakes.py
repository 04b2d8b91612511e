"""What can be wrong with a trial type and its steps."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from puzzlebox.core.paradigms.built import flow, rows
from puzzlebox.core.paradigms.built.placeholders import OPTIONS, filled, names_in
from puzzlebox.core.paradigms.built.protocol import TYPED, Protocol
from puzzlebox.core.paradigms.built.questions import offers, right_offer
from puzzlebox.core.paradigms.built.rows import ItemRow
from puzzlebox.core.paradigms.built.trial_types import RIGHT, WRONG, Step, TrialType
from puzzlebox.core.paradigms.built.variables import factor_name
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.formats import Rating
from puzzlebox.models.base.units import count_text, some_text

Mistakes = Iterator[tuple[str, str]]  # (a setting's path, what is wrong with it)


def within(path: str, found: Mistakes) -> Mistakes:
    return ((f"{path}.{inner}", text) for inner, text in found)


def in_names(names: Sequence[str], what: str, setting: str = "name") -> Mistakes:
    for number, name in enumerate(names, 1):
        if not name.strip():
            yield f"{number}.{setting}", f"This {what} needs a name."
        elif name in names[: number - 1]:
            yield f"{number}.{setting}", f"Another {what} is called “{name}” already."


def in_trial_type(trial_type: TrialType, protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    yield from _in_table(trial_type, protocol, stimuli)
    columns = set(map(factor_name, rows.columns_of(trial_type, stimuli)))
    yield from within(
        "tags", in_names([factor_name(tag.factor) for tag in trial_type.tags], "factor", "factor")
    )
    for number, tag in enumerate(trial_type.tags, 1):
        if factor_name(tag.factor) in columns:
            yield f"tags.{number}.factor", "The table has a column of this name already."
        if not tag.level.strip():
            yield f"tags.{number}.level", "Give the level that these trials have."
    if not trial_type.steps:
        yield "steps", "Add a step."
    own_rows = rows.all_rows(trial_type, stimuli)
    typed = {role.name: role.word for role in protocol.roles if role.source in TYPED}
    for number, step in enumerate(trial_type.steps, 1):
        yield from within(f"steps.{number}", _in_step(step))
        yield from within(f"steps.{number}", _in_rows(step, own_rows, typed))
    yield from _in_flow(trial_type.steps)


def _in_table(trial_type: TrialType, protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    if not trial_type.table:
        return
    if trial_type.table not in stimuli.item_tables:
        yield "table", f"The study has no table called “{trial_type.table}”."
        return
    columns = rows.columns_of(trial_type, stimuli)
    if shared := [role.name for role in protocol.roles if role.name in columns]:
        yield "table", f"“{shared[0]}” is both a role and a column. Rename one of them."
    items = rows.versions(trial_type, stimuli)
    if not items:
        yield (
            ("only_levels", "Tick the levels to keep.")
            if trial_type.only_column
            else ("table", "The table has no rows.")
        )
    elif trial_type.sample > len(items):
        yield "sample", f"There are only {count_text(len(items), 'row')} to draw from."
    if trial_type.dealt_by in columns and items:
        column = trial_type.dealt_by
        usual = Counter(map(len, items)).most_common(1)[0][0]
        if unnamed := [item[0].number for item in items if not item[0].cells[column]]:
            yield "dealt_by", f"Row {unnamed[0]} has nothing in this column."
        elif odd := [item for item in items if len(item) != usual]:
            yield (
                "dealt_by",
                f"Every item needs as many versions. “{odd[0][0].cells[column][:40]}” has "
                f"{len(odd[0])}, and most have {usual}.",
            )
        elif usual == 1:
            yield (
                "dealt_by",
                "No two rows are alike in this column. Choose the one that names the item.",
            )


def _in_step(step: Step) -> Mistakes:
    lists_options = step.is_choice and step.order != "unlisted"
    if not step.text.strip() and not lists_options:
        yield "text", "Write what the subject is shown."
    if step.is_choice:
        if not step.options:
            yield "options", "Add an option."
        for number, option in enumerate(step.options, 1):
            if not option.text.strip():
                yield (
                    f"options.{number}.text",
                    "Write what this option shows, or pick a role for it.",
                )
            elif not option.id or option.id in step.option_ids[: number - 1]:
                yield (
                    f"options.{number}.name",
                    "Options that look alike each need a name of their own here.",
                )
        if step.order == "unlisted" and OPTIONS in names_in(step.text):
            yield "order", "The text has {options}, which lists them."
    if step.response == "rating" and step.low >= step.high:
        yield "high", "The scale must end above its start."
    totals: dict[str, float] = defaultdict(float)
    for number, outcome in enumerate(step.outcomes, 1):
        totals[outcome.after] += outcome.probability
        if totals[outcome.after] > 1 + flow.TINY:
            yield (
                f"outcomes.{number}.probability",
                f"The outcomes after {outcome.response_text} add up to "
                f"{totals[outcome.after]:g}. The most is 1.",
            )
        if outcome.after in (RIGHT, WRONG) and not step.is_scored:
            yield f"outcomes.{number}.after", "This step has no right answer."
        if outcome.points and not step.asks:
            yield f"outcomes.{number}.points", "Only a response can earn points."


def _in_rows(step: Step, own_rows: Sequence[ItemRow], typed: dict[str, str]) -> Mistakes:
    """What a step comes to for each row. Roles that are drawn all differ, so they stay unfilled."""
    for row in own_rows:
        where = f"In row {row.number}, " if row.number else "Here "
        if step.is_choice and any(option.text.strip() for option in step.options):
            offered = offers(step, row.cells.get)
            texts = Counter(
                offer.text.casefold() for offer in offers(step, (typed | dict(row.cells)).get)
            )
            if not texts:
                yield "options", f"{where}every option is empty."
            elif step.answered_by == "name" and max(texts.values()) > 1:
                yield (
                    "answered_by",
                    f"{where}two options look alike, so they must be answered by position.",
                )
            wanted = filled(step.right, row.cells.get)
            if names_in(step.right) and wanted and not right_offer(step, offered, row.cells):
                yield (
                    "right",
                    f"{where}“{wanted[:40]}” is not one of the options, "
                    f"{some_text([offer.text[:40] for offer in offered])}.",
                )
        elif step.response == "rating" and step.low < step.high:
            answer = filled(step.answer, row.cells.get).strip()
            if answer and Rating(step.low, step.high).read(answer, cut_off=False) is None:
                yield (
                    "answer",
                    f"{where}“{answer[:40]}” is not a number from {step.low} to {step.high}.",
                )
        if (
            step.asks
            and step.text.strip()
            and not (step.is_choice or filled(step.text, row.cells.get).strip())
        ):
            yield "text", f"{where}the text is empty."


def _in_flow(steps: Sequence[Step]) -> Mistakes:
    looping = flow.endless(steps)
    for number in sorted(looping):
        step = steps[number - 1]
        targets = {"then": step.then} | {
            f"outcomes.{n}.then": one.then for n, one in enumerate(step.outcomes, 1)
        }
        for path, target in targets.items():
            if target in (flow.step_name(n) for n in looping if n <= number):
                yield (
                    f"steps.{number}.{path}",
                    "The trial could go round for ever from here. To repeat it after an error, "
                    "use the phase's correction trials.",
                )
