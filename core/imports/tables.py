"""A file as a table: of items for the builder, or of trials that can be run as they stand."""

import re
from collections.abc import Sequence
from dataclasses import replace

from puzzlebox.core.imports import phases, picture_import
from puzzlebox.core.imports.columns import (
    UNUSED,
    Columns,
    ask_for_column,
    by_place,
    settle_columns,
    settle_empty_cells,
    usual_columns,
)
from puzzlebox.core.imports.interview import SHOWN_ROWS, Grid, Interview, Ready, Saved
from puzzlebox.core.imports.source import Source
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.stimuli import trial_import
from puzzlebox.core.stimuli.item_table import ItemTable, check_size, split_options
from puzzlebox.core.stimuli.sets import trials_text
from puzzlebox.core.stimuli.sheets.cells import clean, one_spelling, tidy
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import count_text, some_text

OF_ITEMS = {"kept": "Keep", UNUSED: "Leave out"}
OF_TRIALS = {
    "prompt": "Prompt",
    "option": "Option or options",
    "correct": "Correct answer",
    "phase": "Phase",
    "factor": "Factor",
    UNUSED: "Leave out",
}
FEEDBACK = {
    phases.TRAINING: "Training, with feedback",
    phases.PROBE: "Probe, without feedback",
    phases.OMIT: "Leave these rows out",
}
KEYS = re.compile(r"corr_?(ans|resp|key)|correct_?(ans|key)")  # PsychoPy's, which name keys


def items_table(source: Source, records: Records, interview: Interview) -> ItemTable:
    kept = settle_columns(records, OF_ITEMS, {"kept": list(records.headings)}, interview)["kept"]
    if not kept:
        raise PuzzleboxError("A table needs at least one column.")
    return _table(source, records.renamed({name: name for name in kept}), interview)


def trials_table(source: Source, records: Records, interview: Interview) -> ItemTable | None:
    """Checked as trials, with any mistake named by its row in the file."""
    check_size(len(records.rows), len(records.headings))
    guess = usual_columns("trials", records.headings) | {"factor": list(records.headings)}
    columns = settle_columns(records, OF_TRIALS, guess, interview)
    lists_keys = any(map(KEYS.fullmatch, columns["correct"]))
    needed = {"prompt": "the prompt", "correct": "the correct answer"}
    for meaning, what in (needed if lists_keys else {**needed, "option": "the options"}).items():
        if not columns[meaning]:
            ask_for_column(records, what, f"--column NAME={meaning}, or --as table", interview)
            return None
    records = _as_custom_trials(settle_empty_cells(records, columns["phase"], interview), columns)
    feedback: dict[str, bool] = {}
    if columns["phase"]:
        records, feedback = _settle_phases(records, interview)
    if not columns["option"]:
        records = _with_keys_as_options(records, interview)
    records = _with_answers_in_words(records, interview)
    trial_import.trial_rows(records, feedback)
    return replace(_table(source, records, interview), feedback=feedback)


def _as_custom_trials(records: Records, columns: Columns) -> Records:
    """A heading stays as it is written, unless Custom trials would take it for something else."""
    options = columns["option"]
    names = {name: name for name in records.headings if name not in columns[UNUSED]}
    names |= {
        name: meaning for meaning in ("prompt", "correct", "phase") for name in columns[meaning]
    }
    if not options[1:]:
        names |= dict.fromkeys(options, "options")
    elif not all(map(trial_import.OPTION.fullmatch, options)):
        names |= {name: f"option_{number}" for number, name in enumerate(options, 1)}
    own = {"prompt", "correct", "phase", "options"}
    for name in columns["factor"]:
        would_stand_in = trial_import.ALIASES.get(name) in own - set(names.values())
        if name in own or would_stand_in or trial_import.OPTION.fullmatch(name):
            names[name] = f"{name}_factor"
    renamed = records.renamed(names)
    as_written = trial_import.column_names(list(renamed.headings.values()))
    headings = {
        name: heading if name == taken_for else name.replace("_", " ")
        for (name, heading), taken_for in zip(renamed.headings.items(), as_written, strict=True)
    }
    return replace(renamed, headings=headings)


def _settle_phases(records: Records, interview: Interview) -> tuple[Records, dict[str, bool]]:
    words = [word.casefold() or "probe" for word in records.values("phase")]
    meanings = phases.settle_words(records.file, words, FEEDBACK, phases.usual_meaning, interview)
    rows = [
        row for row, word in zip(records.rows, words, strict=True) if meanings[word] != phases.OMIT
    ]
    phases.check_some_kept(rows)
    kept = {word: meaning for word, meaning in meanings.items() if meaning != phases.OMIT}
    return replace(records, rows=rows), {word: one == phases.TRAINING for word, one in kept.items()}


def _with_column(records: Records, name: str, values: Sequence[str]) -> Records:
    rows = [
        (where, {**cells, name: value})
        for (where, cells), value in zip(records.rows, values, strict=True)
    ]
    return replace(
        records, headings={**records.headings, name: records.headings.get(name, name)}, rows=rows
    )


def _with_keys_as_options(records: Records, interview: Interview) -> Records:
    keys = sorted(set(one_spelling(filter(None, records.values("correct"))).values()))
    interview.notes.append(
        f"The file lists no options, so they are the correct answers that occur: {some_text(keys, 8)}."
    )
    return _with_column(records, "options", ["|".join(keys)] * len(records.rows))


def _with_answers_in_words(records: Records, interview: Interview) -> Records:
    numbered = trial_import.option_columns(records.headings)
    options = [
        list(
            filter(None, map(tidy, [cells[c] for c in numbered] or split_options(cells["options"])))
        )
        for _, cells in records.rows
    ]
    written = records.values("correct")
    answers = by_place(written, options)
    if answers is None:
        return records
    interview.notes.append(
        f"The correct answers give the option's place: “{written[0]}” in {records.rows[0][0]} is "
        f"“{answers[0][:40]}”."
    )
    return _with_column(records, "correct", answers)


def _table(source: Source, records: Records, interview: Interview) -> ItemTable:
    cells = [list(records.headings.values()), *(cells.values() for _, cells in records.rows)]
    try:
        table = ItemTable.of(
            [list(map(clean, row)) for row in cells], str(source.paths[0].absolute())
        )
    except PuzzleboxError as error:
        raise PuzzleboxError(f"{records.file}: {error}") from None
    interview.warnings += _nearly_alike(table)
    given = {one.key: one.value for one in interview.fields if one.key in interview.answers}
    return replace(table, answers={key: value for key, value in given.items() if value})


def _nearly_alike(table: ItemTable) -> list[str]:
    """Levels that differ only in capitals are kept apart, since a stimulus may well do so."""
    found = []
    for heading, name in zip(table.columns, trial_import.column_names(table.columns), strict=True):
        if name in ("prompt", "correct", "phase", "options") or trial_import.OPTION.fullmatch(name):
            continue
        for level, usual in one_spelling(table.levels(heading)).items():
            if level != usual:
                found.append(
                    f"Under “{heading}”, “{level[:40]}” and “{usual[:40]}” are two levels."
                )
                break
    return found


def ready(source: Source, table: ItemTable, of_trials: bool) -> Ready:
    size = f"{count_text(len(table.items), 'row')} and {count_text(len(table.columns), 'column')}"
    if of_trials:
        size = trials_text(trial_import.as_trials(source.stem, table))

    def save(editor: Editor, name: str, on_progress: OnProgress) -> Saved:
        project = editor.project
        files, warnings = picture_import.files_wanted(project, table)
        pictures = picture_import.import_files(project, files, on_progress) if files else None
        with editor.step("Import table"):
            set_id = stimuli.add_table(editor, name, table)
            lines = [f"Imported “{stimuli.set_name(project, set_id)}”: {size}."]
            if pictures:
                own = stimuli.add_pictures_of_table(editor, set_id, pictures.entries)
                count = count_text(len(pictures.entries), "picture")
                lines.append(f"Imported “{stimuli.set_name(project, own)}”: {count}.")
                warnings += pictures.failures + pictures.warnings
        return Saved("stimulus_sets", set_id, lines, warnings)

    result = Grid(table.columns, table.rows[:SHOWN_ROWS])
    return Ready(f"A table of {size}.", result, source.stem, save)
