"""What a Methods section says of an experiment's stimuli and procedure."""

import re
from collections.abc import Iterator, Sequence

from puzzlebox.core.analysis.agreement import agreement_sentences
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.design.conditions import Condition
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.differences import quoted, value_text
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.project import codings
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.report.experiments import in_mid_sentence, listed
from puzzlebox.core.publish.report.responses import has_written_answers, has_written_choices
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.stimuli.pictures.reading import LONGEST_SIDE
from puzzlebox.core.stimuli.pictures.sets import TAGGED, PictureSet
from puzzlebox.core.trials.recorded import Coder
from puzzlebox.models.base.units import count_text, some_text

MOST_WORDS = 24
PAPERS = {  # of the paradigms that follow one
    **dict.fromkeys(("three-term", "premises", "n-term"), "Rane et al. (2025)"),
    "arc": "Galanti and Baron (2024)",
}


def _pictures_text(name: str, pictures: PictureSet) -> str:
    tagged = [
        f"{len(pictures.selected(TAGGED + tag)):,} had the tag “{tag}”" for tag in pictures.tags
    ]
    tags = f" ({some_text(tagged, 8)})" if tagged else ""
    return (
        f"The set “{name}” had {count_text(len(pictures.selected()), 'picture')}{tags}, of at most "
        f"{LONGEST_SIDE:,} pixels a side. No subject was told a picture's name or tags."
    )


def _sets(frozen: FrozenDesign) -> Iterator[str]:
    stimuli = frozen.stimuli
    for kind, name in sorted(frozen.design.sets_used()):
        if kind == "list":
            words = stimuli.lists[name]
            items = count_text(len(words), "item")
            yield f"The list “{name}” had {items}: {some_text(words, MOST_WORDS)}."
        elif kind == "arc":
            origin = ""
            if name in library.BUILT_IN:
                origin = " from the Abstraction and Reasoning Corpus (Chollet, 2019)"
            yield f"The set “{name}” had tasks{origin}, each with example pairs and a test."
        elif kind == "pictures":
            yield _pictures_text(name, stimuli.pictures[name])
        else:
            rows = stimuli.tables[name] if kind == "trials" else stimuli.item_tables[name].rows
            yield f"The table “{name}” had {count_text(len(rows), 'row')}."


def stimuli_text(frozen: FrozenDesign) -> str:
    design = frozen.design
    return " ".join(
        [
            *_sets(frozen),
            f"Whatever was left to chance in a session's stimuli and order was drawn from seed "
            f"{design.seed} and the session's number.",
            "The appendix has the instructions and an example of a trial.",
        ]
    )


def _factor(design: Design, path: str) -> str:
    """Each level by its name, with its value unless the name gives that."""
    setting = design.locate(path)
    levels = []
    for name, level in zip(design.names_of_levels(path), design.factors[path], strict=True):
        value = quoted(setting.hints, level)
        is_named_for_it = name.removeprefix(f"{setting.title}: ") == value_text(
            setting.hints, level
        )
        if not is_named_for_it:
            value = f"{name} ({value})"
        elif "choices" in setting.hints:
            value = value_text(setting.hints, level)
        levels.append(value)
    return f"The factor “{setting.full_title}” had the levels: {'; '.join(levels)}."


def conditions_text(design: Design) -> str:
    conditions = design.conditions()
    if len(conditions) == 1:
        return ""
    sentences = [f"There were {len(conditions):,} conditions."]
    sentences += (_factor(design, path) for path in design.factors)
    for control in design.controls:
        changes = design.change_text(control.changes, brief=False)
        sentences.append(
            f"The control “{control.name}” differed from the first in this, and in nothing else. {changes}."
        )
    return " ".join(
        [*sentences, f"What follows describes the first condition ({conditions[0].name})."]
    )


def _at_other_levels(frozen: FrozenDesign) -> Iterator[str]:
    """Those sentences of the procedure that one crossed setting changes."""
    design = frozen.design
    first, *others = design.conditions()

    def sentences(condition: Condition) -> list[str]:
        return re.split(
            r"(?<=\.) (?=[A-Z])", design.definition.procedure(condition.settings, frozen.stimuli)
        )

    usual, controls = sentences(first), {control.id for control in design.controls}
    for condition in others:
        paths = [path for path in design.factors if condition.levels[path] != first.levels[path]]
        if len(paths) == 1 and condition.id not in controls:
            [path] = paths
            level = design.names_of_levels(path)[design.factors[path].index(condition.levels[path])]
            if changed := [one for one in sentences(condition) if one not in usual]:
                yield f"At the level {level}, this was otherwise: {in_mid_sentence(' '.join(changed))}"


def procedure_text(frozen: FrozenDesign) -> str:
    design = frozen.design
    paper = PAPERS.get(design.paradigm)
    sentences = [
        conditions_text(design),
        f"The task was adapted from {paper}, with prompts of our own." if paper else "",
        design.definition.procedure(design.conditions()[0].settings, frozen.stimuli),
        *_at_other_levels(frozen),
    ]
    return " ".join(filter(None, sentences))


def memory_text(run: Run, cells: Sequence[Cell]) -> str:
    """From the trials that were really given."""
    if run.by_person or not run.can_go_on or not cells:
        return ""
    seen = {
        (str(phase), bool(kept))
        for cell in cells
        for phase, kept in cell.trials[["phase", "in_history"]].drop_duplicates().to_numpy()
    }
    kept, apart = (
        sorted(phase for phase, own in seen if own is wanted) for wanted in (True, False)
    )
    if not kept:
        return "Every trial was a conversation of its own."
    opening = "A session was one conversation, and nothing was carried between sessions."
    if not apart:
        return f"{opening} Every trial stayed in view."
    if set(kept) & set(apart):
        return (
            f"{opening} Some trials stayed in view, and the others were not seen by any later one."
        )
    return (
        f"{opening} {listed(kept).capitalize()} trials stayed in view, and {listed(apart)} trials were "
        "not seen by any later one."
    )


def reading_sentences(project: Project, run: Run, cells: Sequence[Cell]) -> list[str]:
    coded = codings.counts(project, run.id)
    rated = sum(int(cell.trials["rating"].notna().sum()) for cell in cells)
    wrote_choices = run.can_go_on and has_written_choices(cells)  # imported ones were not written
    was_read = not (run.by_person or run.simulated) and (
        wrote_choices or has_written_answers(cells)
    )
    sentences = []
    if was_read:
        sentences.append(
            "Replies were kept, and read by fixed rules that do not see the correct answer."
        )
    if Coder.PERSON in coded:
        sentences.append(f"A person coded {count_text(coded[Coder.PERSON], 'reply', 'replies')}.")
    elif was_read:
        sentences.append("No reading was changed by a person.")
    if Coder.READER in coded:
        sentences.append(
            f"A later version's reader changed {count_text(coded[Coder.READER], 'reading')}."
        )
    if rated:
        sentences.append(
            f"A person rated the reasoning of {count_text(rated, 'reply', 'replies')}."
        )
    return sentences + agreement_sentences(cells)
