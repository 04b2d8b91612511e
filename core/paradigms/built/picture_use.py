"""Where a built design shows pictures, and what can be wrong with that."""

from collections.abc import Collection, Iterator

from puzzlebox.core.paradigms.built import rows
from puzzlebox.core.paradigms.built.cast import bank_of, spare_items
from puzzlebox.core.paradigms.built.placeholders import names_in
from puzzlebox.core.paradigms.built.protocol import Protocol, RoleSettings
from puzzlebox.core.paradigms.built.step_mistakes import Mistakes
from puzzlebox.core.paradigms.built.trial_types import Step, TrialType
from puzzlebox.core.paradigms.built.variables import listed_factors, picture_variable
from puzzlebox.core.paradigms.picture_choices import NEEDS_A_SET, TOGETHER
from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.errors import PuzzleboxError


def shows_pictures(protocol: Protocol) -> bool:
    types = (one for phase in protocol.phases for one in phase.trial_types)
    has_roles = any(role.is_pictured for role in protocol.roles)
    return has_roles or any(one.table and one.picture_set for one in types)


def picture_columns(trial_type: TrialType, stimuli: Stimuli) -> list[str]:
    """Once a set is chosen, one cell that names a file is enough."""
    table = stimuli.item_tables.get(trial_type.table)
    if table is None:
        return []
    return list(table.picture_shares) if trial_type.picture_set else table.picture_columns


def warnings(protocol: Protocol, stimuli: Stimuli) -> Iterator[str]:
    for trial_type in (one for phase in protocol.given.values() for one in phase.trial_types):
        columns, shown = picture_columns(trial_type, stimuli), _shown_names(trial_type)
        if columns and shown.isdisjoint(columns):
            yield (
                f"The column “{columns[0]}” names picture files, but “{trial_type.name}” shows none "
                f"of them. Write {{{columns[0]}}} where the picture should go."
            )
        table = stimuli.item_tables.get(trial_type.table)
        for column in (one for one in (table.picture_shares if table else ()) if one in shown):
            cells = filter(None, (row.cells[column] for row in rows.all_rows(trial_type, stimuli)))
            as_text = [cell for cell in cells if names_a_picture(cell) != (column in columns)]
            if as_text and column in columns:
                yield f"“{as_text[0][:40]}” names no picture file, so it is shown as text."
            elif as_text:
                yield f"“{as_text[0][-40:]}” is shown as text, since no picture set is chosen."


def in_role(role: RoleSettings, protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    others = (one for one in protocol.roles if one.is_pictured and one is not role)
    taken = {
        *listed_factors(protocol, stimuli),
        *(picture_variable(one.name).name for one in others),
    }
    if (column := picture_variable(role.name).name) in taken:
        yield "name", f"The results have a column {column} already. Give this role another name."
    if role.picture_set not in stimuli.pictures:
        yield "picture_set", "Choose one of the study's picture sets, which are on the Stimuli tab."
    elif role.selection and not bank_of(role, stimuli):
        yield "selection", "The set has no such picture any more. Choose again."
    elif spare_items(role, protocol, stimuli) < 1:
        yield "selection", "There are too few of these pictures for every role to have its own."


def in_trial_type(trial_type: TrialType, protocol: Protocol, stimuli: Stimuli) -> Mistakes:
    columns = picture_columns(trial_type, stimuli)
    pictured = {*columns, *(role.name for role in protocol.roles if role.is_pictured)}
    if not pictured:
        return
    used = _shown_names(trial_type)
    yield from _in_cells(trial_type, [column for column in columns if column in used], stimuli)
    for number, step in enumerate(trial_type.steps, 1):
        for path, text in _in_step(step, pictured):
            yield f"steps.{number}.{path}", text
        options = {name for one in step.options for name in names_in(one.text)} & pictured
        in_texts = {name for one in trial_type.steps for name in names_in(one.text)}
        if step.is_choice and step.order == "unlisted" and options - in_texts:
            yield (
                f"steps.{number}.order",
                "No text shows the options' pictures, so they must be listed.",
            )
        if step.is_choice and step.answered_by != "name" and step.layout == TOGETHER:
            yield from _in_layout(trial_type, number, pictured, stimuli)


def _shown_names(trial_type: TrialType) -> set[str]:
    texts = [step.text for step in trial_type.steps]
    texts += (one.text for step in trial_type.steps if step.is_choice for one in step.options)
    return {name for text in texts for name in names_in(text)}


def _in_cells(trial_type: TrialType, columns: list[str], stimuli: Stimuli) -> Mistakes:
    if not columns:
        return
    pictures = stimuli.pictures.get(trial_type.picture_set)
    if pictures is None:
        yield "picture_set", NEEDS_A_SET
        return
    cells = (row.cells[column] for row in rows.all_rows(trial_type, stimuli) for column in columns)
    try:
        pictures.check_names(filter(names_a_picture, cells))
    except PuzzleboxError as error:
        yield "picture_set", str(error)


def _in_step(step: Step, pictured: Collection[str]) -> Mistakes:
    def pictured_names(text: str) -> list[str]:
        return [name for name in names_in(text) if name in pictured]

    is_named = step.is_choice and step.answered_by == "name"
    if is_named and any(pictured_names(option.text) for option in step.options):
        yield "answered_by", "No subject is told a picture's name, so choose one of the positions."
    words_only = {"otherwise": step.otherwise}
    if step.asks and not step.is_choice:
        words_only["answer"] = step.answer
    words_only |= {f"outcomes.{n}.feedback": one.feedback for n, one in enumerate(step.outcomes, 1)}
    for path, text in words_only.items():
        for name in pictured_names(text):
            yield (
                path,
                f"{{{name}}} is a picture, and this takes words only. A later step can show it.",
            )


def _in_layout(
    trial_type: TrialType, number: int, pictured: Collection[str], stimuli: Stimuli
) -> Mistakes:
    texts = [option.text.strip() for option in trial_type.steps[number - 1].options]
    if not any(name in pictured for text in texts for name in names_in(text)):
        return
    names = [text[1:-1] for text in texts if text[1:-1] in pictured and names_in(text)]
    cells = (row.cells.get(name) for row in rows.all_rows(trial_type, stimuli) for name in names)
    if len(names) < len(texts) or not all(map(names_a_picture, filter(None, cells))):
        yield f"steps.{number}.layout", "Every option must then be one picture, and nothing else."
