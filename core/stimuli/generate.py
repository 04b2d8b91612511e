"""Made-up items, matched in length. The same random generator always gives the same ones."""

from collections.abc import Callable
from random import Random
from string import ascii_lowercase

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Settings, setting

CONSONANTS, VOWELS = "bdfgklmnprstvz", "aeiou"
# Endings that English words shaped like these seldom have, which keeps real words rare.
LAST_CONSONANTS = "fvz"
REAL_WORDS = frozenset(
    """biz def dev div fav fez gov lav lez luv nav ref rev daze dive diva dove doze faze fave fife
    five fuze gave gaze give kiva lava lave laze life live love maze move nave nova pave rave raze
    rife rive rove safe save size sofa tofu motif serif""".split()  # noqa: SIM905
)


def random_strings(count: int, length: int, draw: Random) -> list[str]:
    """Lower-case letters, with at most one vowel in a long string and none in a short one."""

    def make(initial: str) -> str | None:
        text = initial + "".join(draw.choices(ascii_lowercase, k=length - 1))
        return text if sum(letter in "aeiouy" for letter in text) <= (length > 5) else None

    initials = "".join(c for c in ascii_lowercase if length > 5 or c not in "aeiouy")
    return _distinct(count, initials, make, draw)


def pseudowords(count: int, length: int, draw: Random) -> list[str]:
    """Consonants and vowels in turn, like "kodav"."""
    pools = [VOWELS if n % 2 else CONSONANTS for n in range(1, length)]
    pools[-1 if length % 2 else -2] = LAST_CONSONANTS

    def make(initial: str) -> str | None:
        text = initial + "".join([pool[int(draw.random() * len(pool))] for pool in pools])
        return None if text in REAL_WORDS else text

    return _distinct(count, CONSONANTS, make, draw)


def _distinct(
    count: int, initials: str, make: Callable[[str], str | None], draw: Random
) -> list[str]:
    """Different items, whose initials differ too for as long as the alphabet lasts."""
    order = draw.sample(initials, min(count, len(initials)))
    items: dict[str, None] = {}
    while len(items) < count:
        tries = (make(order[len(items) % len(order)]) for _ in range(500))
        item = next((text for text in tries if text and text not in items), None)
        if item is None:
            raise PuzzleboxError(
                f"There are not {count:,} such items this short. Make them longer."
            )
        items[item] = None
    return list(items)


class Recipe(Settings):
    kind: str = setting(
        "pseudowords",
        "Kind",
        "Read pseudowords through: one may happen to be a word in some language.",
        choices={"pseudowords": "Pronounceable pseudowords", "strings": "Random strings"},
    )
    count: int = setting(7, "How many", limits=(1, 2000))
    length: int = setting(5, "Length", limits=(3, 30), unit="letters")
    seed: int = setting(1, "Seed", "The same seed gives the same items.", limits=(0, 2**31 - 1))

    def make(self) -> list[str]:
        make = pseudowords if self.kind == "pseudowords" else random_strings
        return make(self.count, self.length, Random(self.seed))
