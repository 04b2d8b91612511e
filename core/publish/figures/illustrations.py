"""The contents of panels that are not charts: ARC grids, stimuli, conversations and procedures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from puzzlebox.core.analysis.review import attempt_text
from puzzlebox.core.analysis.trial_search import SPEAKERS, trial_messages
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.storyboard import Stage, storyboard
from puzzlebox.core.paradigms.arc.failures import wrong_cells
from puzzlebox.core.project import arc_tasks, picture_sets, pictures, runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.figures.contents import (
    Card,
    CardsContent,
    GridPair,
    GridsContent,
    Inset,
    StimuliContent,
    Turn,
    Voice,
)
from puzzlebox.core.publish.figures.sources import (
    AttemptSource,
    ConversationSource,
    ProcedureSource,
    StimuliSource,
    TaskSource,
)
from puzzlebox.core.stimuli.pictures.sets import TAGGED, PictureEntry
from puzzlebox.core.trials.drawings import rows_in
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.core.trials.recorded import RecordedTrial, grids_of
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.content import Content, Picture, joined, pictures_in, plain_text
from puzzlebox.models.protocol.request import Message, content_of

MOST_STAGES = 12
PICTURE_MM, KEY_MM = 10, 6  # heights
VOICES: dict[str, tuple[Voice, str]] = {
    "system": ("aside", SPEAKERS["system"]),
    "user": ("prompt", SPEAKERS["user"]),
    "assistant": ("reply", SPEAKERS["assistant"]),
    "Reasoning": ("aside", "Subject's reasoning"),
}


def _numbered(name: str, pairs: Sequence[tuple[Grid, Grid | None]]) -> list[GridPair]:
    return [
        GridPair(f"{name} {number}" if len(pairs) > 1 else name, *pair)
        for number, pair in enumerate(pairs, 1)
    ]


def task_content(project: Project, source: TaskSource) -> GridsContent:
    entries = arc_tasks.task_entries(project, source.task_set)
    entry = next((one for one in entries if one.name == source.task), None)
    if entry is None:
        raise PuzzleboxError(f"The set “{source.task_set}” has no task called “{source.task}”.")
    task = arc_tasks.load_task(project, entry)
    tests = [(pair.input, None if source.hides_answer else pair.output) for pair in task.test]
    return GridsContent(
        caption=f"ARC task {task.name}.",
        heading=f"Task {task.name}",
        pairs=[
            *_numbered("Example", [(pair.input, pair.output) for pair in task.train]),
            *_numbered("Test", tests),
        ],
    )


def _spread(entries: Sequence[PictureEntry], most: int) -> list[PictureEntry]:
    """Evenly through the set, whose first few may all be alike."""
    count = min(most, len(entries))
    return [entries[number * len(entries) // count] for number in range(count)]


def stimuli_content(project: Project, source: StimuliSource) -> StimuliContent:
    if source.set_id not in (sizes := picture_sets.sizes(project)):
        raise PuzzleboxError("Its picture set has been deleted.")
    name, _ = sizes[source.set_id]
    whole = picture_sets.load(project, name)
    tagged = {tag: whole.selected(TAGGED + tag) for tag in source.tags if tag in whole.tags}
    chosen = tagged or {"": whole.selected()}
    shown = {tag: _spread(entries, source.count) for tag, entries in chosen.items()}
    count = len({entry.picture for entries in shown.values() for entry in entries})
    if not count:
        raise PuzzleboxError(f"The set “{name}” has no pictures.")
    total = len(whole.selected())
    which = f"{count:,} of the" if count < total else "The"
    return StimuliContent(
        caption=f"{which} {count_text(total, 'picture')} in the set “{name}”.",
        heading="Stimuli",
        groups={
            tag: [(one.name, pictures.image_of(project, one.picture)) for one in entries]
            for tag, entries in shown.items()
        },
        tags=whole.tags,
    )


def _trial(project: Project, run_id: int, trial_id: int) -> tuple[Run, RecordedTrial]:
    recorded = trials.get(project, trial_id)
    if recorded is None or recorded.run != run_id:
        raise PuzzleboxError(f"Its trial was in run {run_id}, which has been deleted.")
    return runs.get(project, run_id), recorded


def _whose(run: Run, recorded: RecordedTrial) -> str:
    return f"{run.label}, {recorded.condition}" if len(run.plan) > 1 else run.label


def attempt_content(project: Project, source: AttemptSource) -> GridsContent:
    run, recorded = _trial(project, source.run, source.trial)
    puzzle, expected, answer = grids_of(recorded)
    crossed = wrong_cells(answer, expected) if answer else []
    task, attempt = (recorded.trial.variables.get(name) for name in ("task_id", "attempt"))
    caption = (
        f"ARC task {task}, with attempt {attempt} of {_whose(run, recorded)}: "
        f"{attempt_text(recorded).lower().replace('  ·  ', '; ')}."
    )
    if crossed:
        caption += f" Crosses mark its {count_text(len(crossed), 'wrong cell')}."
    heading = "Answer (right)" if recorded.outcome.correct else "Answer (wrong)"
    return GridsContent(
        caption=caption,
        heading=f"Task {task}: {run.label}",
        runs=[run],
        pairs=[
            *_numbered("Example", puzzle.examples),
            GridPair("Test", puzzle.given, expected),
            GridPair(heading if answer else "Answer", None, answer, crossed, "No grid"),
        ],
        reply=recorded.response.text,
    )


def illustrated(project: Project, content: Content, height: float) -> list[str | Inset]:
    """A panel has its own frames, and needs more height for each row and its labels."""
    return [
        Inset(
            pictures.image_of(project, part), height * (1.3 * rows_in(part) or 1), not rows_in(part)
        )
        if isinstance(part, Picture)
        else part.text
        for part in joined([content])
    ]


def _turn(
    project: Project, voice: Voice, content: Content, speaker: str = "", height: float = PICTURE_MM
) -> Turn:
    parts = illustrated(project, content, height) if pictures_in(content) else ()
    return Turn(voice, plain_text(content), speaker, parts)


def conversation_content(project: Project, source: ConversationSource) -> CardsContent:
    run, recorded = _trial(project, source.run, source.trial)

    def turn_of(message: Message) -> Turn:
        voice, speaker = VOICES[message["role"]]
        return _turn(project, voice, content_of(message), speaker)

    messages = trial_messages(project, source.trial)
    opening = [turn_of(messages.pop(0))] if messages[0]["role"] == "system" else []
    shown = opening if source.with_instructions else []
    skipped = max(len(messages) - source.turns, 0)
    while skipped and messages[skipped]["role"] != "user":  # a reply needs its question
        skipped -= 1
    if skipped:
        shown.append(Turn("gap", f"[{count_text(skipped, 'earlier turn')}]"))
    return CardsContent(
        caption=(
            f"From session {recorded.session} of {_whose(run, recorded)} in “{run.experiment}”, up to "
            f"trial {recorded.record.number:,}."
        ),
        heading=run.label,
        runs=[run],
        cards=[Card("", "", [*shown, *map(turn_of, messages[skipped:])])],
        most_lines=source.lines,
    )


def _examples(project: Project, stage: Stage) -> Iterator[Turn]:
    for record in stage.examples:
        outcome = record.outcome
        yield _turn(project, "prompt", record.trial.content)
        yield Turn("reply", record.response.text)
        if outcome.feedback:
            voices: dict[bool | None, Voice] = {True: "right", False: "wrong", None: "feedback"}
            yield Turn(voices[outcome.correct], outcome.feedback)


def _key(roles: dict[str, Content]) -> Content:
    """Ranks are letters from A on."""
    is_series = next(iter(roles)) == "A" and all(
        len(b) == 1 and ord(b) == ord(a) + 1 for a, b in pairwise(roles)
    )
    if is_series:
        return joined((joined([f"{rank}\xa0=\xa0", item]) for rank, item in roles.items()), ", ")
    return joined((joined([f"{role}: ", item]) for role, item in roles.items()), "\n")


def procedure_content(
    project: Project, name: str, frozen: FrozenDesign, source: ProcedureSource
) -> CardsContent:
    conditions = list(frozen.conditions)
    condition = source.condition or conditions[0]
    if condition not in conditions:
        raise PuzzleboxError(f"“{name}” no longer has the condition “{condition}”.")
    board = storyboard(frozen, condition, source.session, source.examples)
    cards = [
        Card(one.heading, one.summary, [*_examples(project, one)])
        for one in board.stages[:MOST_STAGES]
    ]
    if (more := len(board.stages) - MOST_STAGES) > 0:
        cards.append(Card("Then", count_text(more, "more phase"), []))
    told = board.instructions if source.with_instructions else ""
    key = (
        [_turn(project, "aside", _key(board.roles), "Not told to the subject", KEY_MM)]
        if board.roles
        else []
    )
    if told and len(cards) > 1:
        cards.insert(0, Card("Instructions", "", [Turn("prompt", told), *key]))
    else:
        opening = [Turn("aside", told, "Instructions")] if told else []
        cards[0] = replace(cards[0], turns=[*opening, *key, *cards[0].turns])
    which = f" ({condition})" if len(conditions) > 1 else ""
    return CardsContent(
        caption=f"The procedure of “{name}”{which}, with the stimuli of session {source.session}.",
        note="The replies, in grey, are examples and not data.",
        heading=name + which,
        cards=cards,
        most_lines=source.lines,
        conditions=conditions,
    )
