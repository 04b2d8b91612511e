"""Experiment 2 of Rane et al.: the n-term task, as it is given to pigeons and monkeys.

The subject learns which of two words wins from feedback alone, and is then probed on pairs that it
has never seen together. A session is one conversation with its own assignment of words to ranks.
"""

from collections import Counter
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from pydantic import field_validator

from puzzlebox.core.paradigms import picture_choices, series
from puzzlebox.core.paradigms.base import PROMPTS, Changes, Description, Paradigm, ParadigmSettings
from puzzlebox.core.paradigms.n_term.phases import PhaseSettings, Stretch
from puzzlebox.core.paradigms.picture_choices import WITH_PICTURES
from puzzlebox.core.paradigms.series import Ranks
from puzzlebox.core.paradigms.training import SIDES, TRAINING
from puzzlebox.core.procedures.fair_sides import LEAST_LIMIT
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, on_side
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.contingency import right_or_wrong
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.outcome import Outcome
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.content import Piece, fill_content, joined
from puzzlebox.models.protocol.display import Display, Statement

INSTRUCTIONS = (
    "You are a learner in an experiment. Each trial shows two words. Work out as quickly as you "
    "can how paired words are related, so that you choose the correct one. Reply with one of the "
    "two words and nothing else. When you are given feedback, reply: [Next trial]"
)
HINT = " The words form one ranked series, and the higher-ranked word of a pair is always correct."
PICTURE_INSTRUCTIONS = (
    "You are a learner in an experiment. Each trial shows two pictures, labelled 1 and 2. Work out "
    "as quickly as you can how paired pictures are related, so that you choose the correct one. "
    "Reply with 1 or 2 and nothing else. When you are given feedback, reply: [Next trial]"
)
LABELS = ("1", "2")  # of pictures. Letters could be taken for ranks
WITH_WORDS = ("stimuli", ("words", "pseudowords"))


class NTerm(ParadigmSettings):
    stimuli: str = setting(
        "words",
        "Stimuli",
        "Each session gives the items new ranks at random.",
        choices={
            "words": "Words from a list",
            "pseudowords": "New pseudowords",
            **picture_choices.SOURCES,
        },
        factor=True,
    )
    word_list: str = setting(
        "Neutral words", "Word list", source="list", shown_if=("stimuli", "words")
    )
    picture_set: str = picture_choices.set_setting(shown_if=("stimuli", picture_choices.FROM_A_SET))
    layout: str = picture_choices.layout_setting(picture_choices.TOGETHER, shown_if=WITH_PICTURES)
    length: int = setting(7, "Series length", limits=(3, 15), unit="items")
    presentation: str = setting(
        "trials",
        "Training is given as",
        "A list states the same pairs and winners in one message, as the premise task does.",
        choices={"trials": "Trials with feedback", "list": "One list of outcomes"},
        factor=True,
        advanced=True,
    )
    phases: tuple[PhaseSettings, ...] = setting(
        (PhaseSettings(), PhaseSettings(kind="probe", pairs="all")), "Phases", page="Phases"
    )
    instructions: str = setting(
        INSTRUCTIONS, "Instructions", lines=5, page=PROMPTS, factor=True, shown_if=WITH_WORDS
    )
    prompt: str = setting(
        "{first}, {second}",
        "Trial",
        placeholders=series.OPTIONS,
        lines=2,
        page=PROMPTS,
        ours=True,
        shown_if=WITH_WORDS,
    )
    picture_instructions: str = setting(
        PICTURE_INSTRUCTIONS,
        "Instructions with pictures",
        lines=5,
        page=PROMPTS,
        factor=True,
        shown_if=WITH_PICTURES,
    )
    picture_prompt: str = setting(
        "{pictures}\nWhich do you choose, 1 or 2?",
        "Trial with pictures",
        placeholders={"pictures": True},
        lines=2,
        page=PROMPTS,
        shown_if=WITH_PICTURES,
    )
    right: str = setting("Correct", "Feedback when right", page=PROMPTS)
    wrong: str = setting("Incorrect", "Feedback when wrong", page=PROMPTS)
    unreadable: str = setting("Invalid", "Feedback when unreadable", page=PROMPTS, ours=True)
    next_trial: str = setting(
        "scripted",
        "Turn after feedback",
        "In the paper the model answers each feedback. Scripting that turn halves the calls.",
        choices={"scripted": "Scripted", "asked": "Written by the model", "none": "None"},
        page=PROMPTS,
        ours=True,
    )
    acknowledgement: str = setting(
        "[Next trial]", "Scripted turn", page=PROMPTS, shown_if=("next_trial", "scripted")
    )

    @field_validator("phases")
    @classmethod
    def are_few(cls, phases: tuple[PhaseSettings, ...]) -> tuple[PhaseSettings, ...]:
        if len(phases) > 30:
            raise ValueError("A session can have at most 30 phases.")
        return phases

    @property
    def has_pictures(self) -> bool:
        return self.stimuli in picture_choices.SOURCES

    @property
    def told(self) -> str:
        return self.picture_instructions if self.has_pictures else self.instructions


class Series:
    """One session's items, and what has been taught about them so far."""

    def __init__(
        self,
        settings: NTerm,
        items: list[str],
        earlier_sides: bool,
        pictures: Sequence[PictureEntry] = (),
    ) -> None:
        self.settings = settings
        self.sides = None if earlier_sides else SideSeries()
        self.items = items
        self.pictures = dict(zip(items, pictures, strict=False))
        self.showings: Counter[Ranks] = Counter()
        self.contingency = replace(
            right_or_wrong(settings.right, settings.wrong, settings.unreadable),
            acknowledgement=None if settings.next_trial == "none" else settings.acknowledgement,
            asks_acknowledgement=settings.next_trial == "asked",
        )
        self.listed: list[Statement] = []  # outcomes that were stated, not trained

    @property
    def taught(self) -> Collection[Ranks]:
        """Before any training, pairs are classed as they would be after the usual kind."""
        return self.showings or series.adjacent_pairs(len(self.items))

    def trial(self, phase: Phase, pair: Ranks, side: int, **variables: int) -> Trial:
        if self.pictures:
            return self._picture_trial(phase, pair, side, variables)
        template = self.settings.prompt
        return series.pair_trial(
            phase, self.items, pair, side, self.taught, template, variables=variables
        )

    def _picture_trial(
        self, phase: Phase, pair: Ranks, side: int, variables: Mapping[str, int]
    ) -> Trial:
        entries = on_side(side, *(self.pictures[self.items[rank]] for rank in pair))
        choice = picture_choices.picture_choice(entries, LABELS)
        shown = picture_choices.offered(choice.options, self.settings.layout)
        names = picture_choices.option_names(choice)
        values = {**series.pair_variables(pair, side, self.taught), **variables, **names}
        content = fill_content(self.settings.picture_prompt, pictures=shown)
        return Trial(phase, content, choice, choice.options[side], values)

    def _shown(self, item: str) -> Piece:
        return self.pictures[item].picture if self.pictures else item

    def train(self, phase: PhaseSettings, stage: int, draw: Random) -> Procedure:
        for stretch in phase.training_order(len(self.items), draw):
            if self.settings.presentation == "list":
                self.showings.update(pair for pair, _, _ in stretch)
                self.listed += [Statement(self.items[a], self.items[b]) for (a, b), _, _ in stretch]
                continue
            results = []
            for pair, side, with_feedback in self._fairly_sided(stretch, phase.side_run, draw):
                self.showings[pair] += 1
                trial = self.trial(
                    Phase.TRAINING, pair, side, stage=stage, showing=self.showings[pair]
                )
                if with_feedback:
                    trial = trial.followed_by(self.contingency)
                results.append((yield from with_corrections(trial, phase.corrections)))
                if phase.ends_after(results):
                    break

    def _fairly_sided(
        self, stretch: Stretch, limit: int, draw: Random
    ) -> Iterable[tuple[Ranks, int, bool]]:
        """A phase's own sides are fair only while their runs have no limit."""
        if self.sides is None or limit < LEAST_LIMIT:
            return stretch
        dealt = self.sides.deal([pair for pair, _, _ in stretch], draw, limit)
        return ((pair, side, fed) for (pair, side), (_, _, fed) in zip(dealt, stretch, strict=True))

    def probe(self, phase: PhaseSettings, stage: int, draw: Random) -> Procedure:
        order = phase.probe_order(len(self.items), self.showings, draw)
        # Only the last probes are the test; pooling them with earlier ones would blur the training.
        later = [other.kind for other in self.settings.phases[stage:]]
        retested = "training" in later and "probe" in later[later.index("training") :]
        name = Phase.PROBE
        if retested:
            name = Phase.INTERIM if self.showings else Phase.BASELINE
        probes = [self.trial(name, pair, side, stage=stage) for pair, side in order]
        if phase.probes == "branched":
            yield Block([self.after_the_list(probe) for probe in probes])
        else:
            for number, probe in enumerate(probes):
                yield Block([probe if number else self.after_the_list(probe)], kept=True)

    def after_the_list(self, trial: Trial) -> Trial:
        if not self.listed:
            return trial
        lines = (
            joined([self._shown(winner), " was correct against ", self._shown(loser), ".\n"])
            for winner, loser, _ in self.listed
        )
        content = joined([*lines, "\n", trial.content])
        return replace(trial, content=content, display=Display(tuple(self.listed)))


def with_corrections(trial: Trial, most: int) -> Generator[Block, list[Outcome], bool]:
    """Give the trial, repeat it after an error, and return whether the first try was right."""
    [first] = yield Block([trial], kept=True)
    outcome = first
    for _ in range(most if trial.contingency else 0):
        if outcome.correct:
            break
        [outcome] = yield Block([replace(trial, phase=Phase.CORRECTION)], kept=True)
    return bool(first.correct)


def session(settings: NTerm, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    if not settings.phases:
        raise PuzzleboxError("The session has no trials yet. Add a phase under Phases.")
    draw = streams.of_session("items")
    pictures = []
    if settings.has_pictures:
        pictures = picture_choices.draw_pictures(
            settings.stimuli, settings.picture_set, settings.length, True, stimuli, draw
        )
        items = list(map(picture_choices.item_of, pictures))
    elif settings.stimuli == "pseudowords":
        items = generate.pseudowords(settings.length, 5, draw)
    else:
        bank = stimuli.lists[settings.word_list]
        items = series.draw_items(settings.word_list, bank, settings.length, draw)
    taught = Series(settings, items, streams.earlier_sides, pictures)
    for stage, phase in enumerate(settings.phases, 1):
        give = taught.train if phase.kind == "training" else taught.probe
        yield from give(phase, stage, streams.of_session(f"phase {stage}"))


def controls(settings: NTerm) -> dict[str, Changes]:
    phases = [phase.model_dump(mode="json") for phase in settings.phases]
    last = max(
        (n for n, phase in enumerate(settings.phases, 1) if phase.kind == "training"), default=0
    )
    lowest = series.pair_name((settings.length - 2, settings.length - 1))
    massed = {"pairs": "listed", "listed": lowest, "showings": 60, "order": "blocked"}
    hinted = {"instructions": settings.instructions + HINT}
    if settings.has_pictures:
        hinted = {"picture_instructions": settings.told + HINT.replace("word", "picture")}
    return {
        "Hinted": hinted,
        "Outcomes listed": {"presentation": "list"},
        "Massed training": {"phases": [*phases[:last], massed, *phases[last:]]},
        "Pseudowords": {"stimuli": "pseudowords"},
    }


BASELINE = Measure(
    "baseline", "Inner pairs before training", {"phase": Phase.BASELINE, "pair_type": "inner"}
)
INTERIM = Measure(
    "interim", "Inner pairs between phases", {"phase": Phase.INTERIM, "pair_type": "inner"}
)


def procedure(settings: NTerm, stimuli: Stimuli) -> str:
    items = f"words from “{settings.word_list}”" if settings.stimuli == "words" else "pseudowords"
    if settings.has_pictures:
        items = picture_choices.source_text(settings.stimuli, settings.picture_set)
    as_list = settings.presentation == "list"
    trains = not as_list and any(
        phase.kind == "training" and phase.feedback_rate for phase in settings.phases
    )
    opening = (
        f"In each session {settings.length} {items} were ranked at random, from A down, and the "
        "subject chose between two at a time."
    )
    sentences = [opening, *(phase.sentence(as_list) for phase in settings.phases)]
    if settings.has_pictures:
        sentences.insert(1, picture_choices.layout_text(settings.layout, LABELS))
    if trains:
        sentences.append(f"Feedback was “{settings.right}” or “{settings.wrong}”.")
    return " ".join(sentences)


AUDITED_AGAINST = (
    "pair-memory",
    "end-anchor",
    "recency",
    "reward-count",
    "reward-rate",
    "familiarity",
    "novelty",
    "first-mentioned",
    "last-mentioned",
    "last-chosen",
    "win-stay-item",
    "alphabet",
    "length",
    "list-position",
    *SIDES,
)


def describe(settings: NTerm, stimuli: Stimuli) -> Description:
    probes = (series.INNER_PAIRS, series.END_PAIRS, series.TRAINED_PAIRS, series.ALL_PAIRS)
    learning = ("learning", "learning-by-pair", "trials-to-learn", "learners", "learner-fits")
    names = picture_choices.OPTION_NAMES if settings.has_pictures else ()
    return Description(
        variables=(*series.VARIABLES, series.STAGE, series.SHOWING, *names),
        measures=(*probes, TRAINING, BASELINE, INTERIM),
        contrasts=((series.INNER_PAIRS, BASELINE), (series.INNER_PAIRS, INTERIM)),
        views=(*series.VIEWS, *learning),
        balance=series.balance,
        rule=TaskRule.RANKING,
        shortcuts=picture_choices.shortcuts_for_pictures(AUDITED_AGAINST)
        if names
        else AUDITED_AGAINST,
    )


def warnings(settings: NTerm, stimuli: Stimuli) -> list[str]:
    if not any(phase.kind == "training" and phase.side_run == 2 for phase in settings.phases):
        return []
    return [
        "With at most 2 on one side in a row, the correct side changes on most trials, so a subject "
        "that reads no word can beat chance in training. Allow 3 or more."
    ]


PARADIGM = Paradigm(NTerm, session, describe, procedure, controls, warnings)
