"""What each word in a column of phases means."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from puzzlebox.core.imports.interview import Interview, Place, Question
from puzzlebox.core.stimuli.trial_import import starts_with_feedback
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

TRAINING, PROBE, OMIT = "training", "probe", "omit"
MEANINGS = {TRAINING: "Training", PROBE: "Probe", OMIT: "Leave these rows out"}
KEY = "word:"
MOST_WORDS = 60
TRAINED = re.compile(r"trained|premises?|(with )?feedback")
PROBED = re.compile(
    r"test|probe|transfer|generali[sz]ation|novel|untrained|extinction"
    r"|(post|after|before).?train|(no|without).feedback"
)
BOTH = re.compile(r"(test|probe).*(?<!post.)(?<!post)(?<!after.)(?<!un)train|^train.*(test|probe)")
DENIED = re.compile(r"(?<![a-z])(no|non|not).?(test|probe|novel|transfer)")


@lru_cache(maxsize=256)
def usual_meaning(word: str) -> str | None:
    word = word.casefold()
    if BOTH.search(word):
        return None
    if starts_with_feedback(word) or TRAINED.fullmatch(word):
        return TRAINING
    return PROBE if PROBED.search(word) and not DENIED.search(word) else None


def settle_words(
    file: str,
    words: Iterable[str],
    choices: Mapping[str, str],
    guess: Callable[[str], str | None],
    interview: Interview,
    what: str = "the phase",
) -> dict[str, str | None]:
    distinct = Counter(words)
    if len(distinct) > MOST_WORDS:
        raise PuzzleboxError(
            f"{file} has {len(distinct):,} different words for {what}, and the limit is "
            f"{MOST_WORDS}. Check what each column is taken to mean."
        )
    meanings = {}
    for word in distinct:
        question = Question(
            f"What does {what} “{word[:60]}” in {file} stand for?",
            f'--word "{word[:60]}=MEANING", where that is one of: {"; ".join(choices)}',
        )
        key = KEY + word.casefold()
        meanings[word] = interview.settle(Place.WORD, key, word, choices, guess(word), question)
        if meanings[word] == OMIT:
            interview.notes.append(f"Left out {count_text(distinct[word], 'row')} of “{word}”.")
    return meanings


def check_some_kept(rows: Sequence[object]) -> None:
    if not rows:
        raise PuzzleboxError("Every phase is left out, so there are no trials.")
