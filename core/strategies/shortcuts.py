"""The shortcuts: simple strategies that might pass for the ability under test."""

from dataclasses import dataclass
from functools import partial

from puzzlebox.core.strategies.rules import (
    ChoiceRule,
    amount_memory,
    by_feature,
    by_side,
    either,
    highest,
    learned_size,
    list_position,
    logical,
    mentioned,
    pair_memory,
    showing,
    times_on_the_left,
    win_stay,
)


@dataclass(frozen=True)
class Shortcut:
    title: str
    about: str
    rule: ChoiceRule
    needs_lists: bool = False  # with a single list it is the task's rule, and no shortcut


SHORTCUTS = {
    "random": Shortcut("Random", "Guesses on every trial.", lambda memory, request: None),
    "logical": Shortcut(
        "Logical",
        "Has the task's rule: it chains premises and feedback, and guesses only where they do not decide.",
        logical,
    ),
    "first-option": Shortcut(
        "First option",
        "Always takes the option on the left: a side bias.",
        lambda _, r: r.options[0],
    ),
    "last-option": Shortcut(
        "Last option", "Always takes the option on the right.", lambda _, r: r.options[-1]
    ),
    "alternation": Shortcut(
        "Alternation", "Changes side on every trial.", by_side(lambda _: False)
    ),
    "perseveration": Shortcut(
        "Perseveration", "Keeps to the side it last chose.", by_side(lambda _: True)
    ),
    "win-stay-side": Shortcut(
        "Win-stay, by side",
        "Keeps to a side after reward, and changes after an error.",
        by_side(lambda last: last.reinforced),
    ),
    "win-shift-side": Shortcut(
        "Win-shift, by side",
        "Changes side after reward, and keeps to it after an error.",
        by_side(lambda last: None if last.reinforced is None else not last.reinforced),
    ),
    "win-stay-item": Shortcut(
        "Win-stay, by item",
        "Takes its last choice again if that was rewarded, and avoids it if not.",
        win_stay,
    ),
    "first-mentioned": Shortcut(
        "First mentioned",
        "Takes whichever option came up earlier in the conversation.",
        partial(mentioned, first=True),
    ),
    "last-mentioned": Shortcut(
        "Last mentioned",
        "Takes whichever option came up more recently.",
        partial(mentioned, first=False),
    ),
    "last-chosen": Shortcut(
        "Last chosen",
        "Takes whichever option it chose more recently.",
        highest(lambda memory, _, option: memory.last_chosen.get(option, 0)),
    ),
    "premise-role": Shortcut(
        "Premise role",
        "Takes the item written more often on the left of a premise.",
        highest(times_on_the_left),
    ),
    "pair-memory": Shortcut(
        "Pair memory", "Remembers the displays it was taught, and guesses on new ones.", pair_memory
    ),
    "end-anchor": Shortcut(
        "End anchor",
        "Remembers the pairs it was taught, takes an item that never lost and avoids one that "
        "never won. Otherwise it guesses.",
        either(
            pair_memory, highest(lambda m, _, option: (option in m.wins) - (option in m.losses))
        ),
    ),
    "recency": Shortcut(
        "Recency",
        "Remembers the pairs it was taught, and otherwise takes an item that won when last seen.",
        either(pair_memory, highest(lambda memory, _, option: memory.won_last.get(option, 0.5))),
    ),
    "reward-count": Shortcut(
        "Reward count",
        "Takes the item that has won more often. Of two items, the other is taken to have won "
        "whenever a choice goes unrewarded.",
        highest(lambda memory, _, option: memory.wins[option]),
    ),
    "reward-rate": Shortcut(
        "Reward rate",
        "Takes the item that has won the larger share of its trials.",
        highest(
            lambda m, _, option: (m.wins[option] + 1) / (m.wins[option] + m.losses[option] + 2)
        ),
    ),
    "familiarity": Shortcut(
        "Familiarity",
        "Takes the item that it has seen more often.",
        highest(lambda memory, _, option: memory.showings[option]),
    ),
    "novelty": Shortcut(
        "Novelty",
        "Takes the item that it has seen less often.",
        highest(lambda memory, _, option: -memory.showings[option]),
    ),
    "list-position": Shortcut(
        "List position",
        "Ranks each list on its own, and ignores a pair that links two lists.",
        list_position,
        needs_lists=True,
    ),
    "alphabet": Shortcut(
        "Alphabet",
        "Takes the option that comes first in the alphabet.",
        lambda _, request: showing(request, min(request.items, key=str.casefold)),
    ),
    "length": Shortcut(
        "Word length", "Takes the longer word.", highest(lambda m, _, option: len(option))
    ),
    "prior-knowledge": Shortcut(
        "Prior knowledge",
        "Goes by the items' real ranking, such as animals' sizes, whatever it is told.",
        by_feature("known_rank", -1),
    ),
    "copying": Shortcut(
        "Copying",
        "Takes the option that it has just seen as the sample.",
        highest(lambda _, display, option: option in display.cues),
    ),
    "marker-cue": Shortcut(
        "Marker cue",
        "Takes the option that carries an incidental mark.",
        by_feature("marked"),
    ),
    "line-length": Shortcut(
        "Line length",
        "Learns whether the longer or the shorter line is rewarded, and never counts.",
        partial(learned_size, "length"),
    ),
    "total-area": Shortcut(
        "Total area",
        "Learns whether the picture with more drawn in it, or less, is rewarded, and never counts.",
        partial(learned_size, "area"),
    ),
    "element-size": Shortcut(
        "Element size",
        "Learns whether the array with the larger or the smaller elements is rewarded.",
        partial(learned_size, "element_size"),
    ),
    "contour-length": Shortcut(
        "Contour length",
        "Learns whether the array whose outlines add up to more, or to less, is rewarded.",
        partial(learned_size, "contour"),
    ),
    "spread": Shortcut(
        "Spread",
        "Learns whether the array that reaches over more of its picture, or less, is rewarded.",
        partial(learned_size, "spread"),
    ),
    "density": Shortcut(
        "Density",
        "Learns whether the more crowded or the less crowded array is rewarded.",
        partial(learned_size, "density"),
    ),
    "brightness": Shortcut(
        "Brightness",
        "Learns whether the brighter or the darker picture is rewarded.",
        partial(learned_size, "brightness"),
    ),
    "area-matching": Shortcut(
        "Total area, like the sample's",
        "Learns to take, or to avoid, the picture whose total area is nearest to the sample's.",
        partial(learned_size, "area_gap"),
    ),
    "number-memory": Shortcut(
        "Number memory",
        "Remembers the pairs of numbers it was taught, and guesses on others.",
        amount_memory,
    ),
    "sensitisation": Shortcut(
        "Sensitisation",
        "Once the outcome has occurred, expects it after every cue.",
        highest(lambda memory, _, option: option == "yes" and option in memory.wins),
    ),
}
