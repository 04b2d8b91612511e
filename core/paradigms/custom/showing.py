"""What a row shows: its words, and the pictures that its cells name."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from puzzlebox.core.paradigms import picture_choices
from puzzlebox.core.paradigms.custom.settings import Custom
from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.core.stimuli.sets import Stimuli, TrialRow
from puzzlebox.core.trials.formats import Choice, choice_among
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import fill
from puzzlebox.models.protocol.content import Content, Piece, fill_content, joined, text_content


def shown(
    settings: Custom, stimuli: Stimuli, row: TrialRow, options: Sequence[str]
) -> tuple[Content, Choice]:
    choice = choice_among(*options)
    pictures = stimuli.pictures.get(settings.picture_set)
    if pictures is None:
        return text_content(
            fill(settings.prompt, prompt=row.prompt, options=", ".join(options))
        ), choice
    cells = [*(cell for _, cell in row.factors if names_a_picture(cell)), row.prompt]
    question = joined(
        (pictures.named_by(c).picture if names_a_picture(c) else c for c in cells), "\n"
    )
    listed: Piece = ", ".join(options)
    if _offers_pictures(row):
        choice = picture_choices.picture_choice(
            list(map(pictures.named_by, options)), ascii_uppercase
        )
        listed = picture_choices.offered(choice.options, settings.layout)
    return fill_content(settings.prompt, prompt=question, options=listed), choice


def _offers_pictures(row: TrialRow) -> bool:
    return all(map(names_a_picture, row.options))


def _files(rows: Sequence[TrialRow]) -> Iterator[str]:
    cells = (
        cell for row in rows for cell in (row.prompt, *row.options, *dict(row.factors).values())
    )
    return filter(names_a_picture, cells)


def mistakes(settings: Custom, stimuli: Stimuli) -> dict[str, str]:
    rows = stimuli.tables.get(settings.table, ())
    has_options = any(map(_offers_pictures, rows))
    pictures = stimuli.pictures.get(settings.picture_set)
    if pictures is None:
        has_prompts = 2 * sum(names_a_picture(row.prompt) for row in rows) > len(rows)
        return {"picture_set": picture_choices.NEEDS_A_SET} if has_options or has_prompts else {}
    try:
        pictures.check_names(_files(rows))
    except PuzzleboxError as error:
        return {"picture_set": str(error)}
    for row in rows:
        if any(map(names_a_picture, row.options)) and not _offers_pictures(row):
            return {
                "table": f"The options {', '.join(row.options)} must all be pictures, or all words."
            }
    if has_options and "{options}" not in settings.prompt:
        return {"prompt": "The options are pictures, so the text needs {options} to show them."}
    return {}


def warnings(settings: Custom, stimuli: Stimuli) -> list[str]:
    rows = stimuli.tables[settings.table]
    if not settings.picture_set:
        if name := next(_files(rows), None):
            return [
                f"The table names files such as “{name[-40:]}”, but has no picture set to show."
            ]
        return []
    columns = {column for row in rows for column, cell in row.factors if names_a_picture(cell)}
    odd = (cell for row in rows for column, cell in row.factors if column in columns)
    return [
        f"“{cell[:40]}” names no picture file, so its trial shows no picture."
        for cell in odd
        if not names_a_picture(cell)
    ][:1]


def pictures_text(settings: Custom, rows: Sequence[TrialRow]) -> str:
    """For a Methods section."""
    if not (settings.picture_set and any(_files(rows))):
        return ""
    text = f" Where a cell named a file, that picture from “{settings.picture_set}” was shown."
    if any(map(_offers_pictures, rows)):
        text += f" Picture options were shown {settings.label('layout')}, and answered by letter."
    return text
