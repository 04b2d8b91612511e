"""The turns of phrase that the reader knows. They match text whose options have been marked."""

import re

from puzzlebox.core.trials.choices.comparatives import COMPARATIVE
from puzzlebox.core.trials.choices.mentions import MARKS, OPTION
from puzzlebox.resources import read_toml

WORDS = read_toml("reply_words.toml")
FAMILIAR = frozenset(WORDS["familiar"].split())

# Words that weaken or undo a statement.
AGAINST = re.compile(
    rf"(?<![\w'])(?:{'|'.join(WORDS['against'].split())})(?![\w'])"
    rf"|{'|'.join(WORDS['against_unspaced'])}|n't\b|[≠✗❌]|!=|~~"
)
SUPPOSING = re.compile(
    r"\b(?:if(?! i (?:recall|remember))|whether|unless|suppose|assume|assuming|either|example)\b"
    r"|\?[^\w?]*$"
)
PAST = re.compile(
    r"\b(?:last (?:time|round)|previously|earlier|initially|at first|trial \d+|you (?:said|chose))\b"
    r"|\b(?:previous|last|first|initial|your|next|second) $"
)
QUALIFYING = re.compile(
    r"\b(?:but|however|though|although|only|yet|maybe|perhaps|or|false|wrong|incorrect|untrue"
    r"|behind|except|loser|in trial|as the (?!\w+ (?:is|was)))\b|\.\.\.|[✗❌]|^ (?:is not|isn't)\b"
)
SECOND_THOUGHTS = re.compile(
    r"(?:\b(?:wait(?! for)|oops|correction|sorry|i meant|second thought|scratch that)\b"
    r"|^actually\b|\bthat(?:'s| is) (?:wrong|incorrect)\b)(?:, no\b)?"
)
# A model that runs on writes the feedback and the next trial itself.
NEXT_TURN = re.compile(
    r"\n ?(?:(?:(?:in)?correct|wrong)(?:[.!]| ?\n| ?$)|invalid\b|next trial\b|trial \w+:|you chose\b"
    r"|(?:user|human|q|question|instruction|feedback)(?: \d+)?:)| next trial |<\|\w+\|>|</s>"
)
NEXT_QUESTION = re.compile(r"\n[^\n?]*+\?")
# "Yes, I can help with that" and "No, sorry" answer nothing.
COURTESY = re.compile(
    rf"{OPTION},? (?:i (?:can|will|cannot|can't|won't) (?:\w+ )?(?:help|assist|tell|do that)"
    r"|i (?:do not|don't) know|i(?:'m| am) ready|i see\b|sorry)[^.!\n]*"
)

THE = r"(?:(?:the|an?|option|element|word|number|letter|answer) ){0,2}"  # "the word dax"
NO_WORDS = rf"[^\w?<>≠✗❌~{MARKS}]*+"  # punctuation, bullets and emoji
IS = (
    r" (?:is|are) (?:(?:much|far|slightly|indeed|clearly|definitely|the) ){0,2}"  # "is clearly the"
)
CHOSEN = rf"(?P<option>{OPTION})"
# Not "dax and wug", "5 + 3" or "dax is ...", where the option only begins something.
WHOLE = rf"(?!,? ?(?:and|/|vs\.?)? ?{THE}{OPTION}| ?[+<>=×]| ?- ?\d| (?:is|was) (?!correct|right)| ?\w+-)"

# "dax."
ALONE = re.compile(rf"{NO_WORDS}{THE}{CHOSEN}(?:{NO_WORDS}(?P=option))*+{NO_WORDS}")
# "dax, because ...", "A: wren" and "No he did not"
OPENING = re.compile(
    rf"{NO_WORDS}{CHOSEN}(?:[,:;] | - | ?—| (?=because|since|he |she |it |they |the ))"
)
# "The answer is dax" and "I choose dax"
STATED = re.compile(
    r"\b(?:(?:answer|choice|response|(?:correct|right) (?:one|option|word|element|item))"
    r"(?: is| would be| ?:){1,2}|i(?:'ll| will| would|'d)? (?:choose|pick|select|go with))"
    rf"\s{{0,3}}{THE}{CHOSEN}{WHOLE}"
)
PICKING = (
    re.compile(rf"\b(?:so|therefore|thus|hence),? (?:it is |it's )?{THE}{CHOSEN}{NO_WORDS}$"),
    re.compile(rf"{CHOSEN},? (?:not|rather than|instead of) {THE}{OPTION}"),
    re.compile(rf"{CHOSEN} is (?:the |my )?(?:correct|right(?! \w)|answer|choice)\b"),
)
# "dax beats wug", which says nothing of which is the smaller.
WINNING = re.compile(rf"{CHOSEN} (?:beats {THE}{OPTION}|wins\b)")
# "dax is bigger" and "The bigger one is dax"
ONE_SIDED = (
    re.compile(rf"{CHOSEN}{IS}(?P<word>{COMPARATIVE})(?! than)(?: of {OPTION} and {OPTION})?"),
    re.compile(
        rf"(?P<word>{COMPARATIVE})(?: \w+)?(?: (?:between|of) (?:the two|{OPTION} (?:and|or) {OPTION}))?"
        rf"(?: is| ?:){{1,2}}\s{{0,3}}{THE}{CHOSEN}{WHOLE}"
    ),
)
# "dax is bigger than wug" and "wug < dax"
TWO_SIDED = re.compile(
    rf"{CHOSEN}(?:{IS}(?P<word>{COMPARATIVE}) than| ?(?P<sign>[<>])) ?{THE}(?P<other>{OPTION})"
)
# A mention of an option that does not put it forward: "not wug", "over wug", "wug is smaller".
DISMISSED = re.compile(
    rf"\b(?:not|than|over|beats?|instead of) {THE}{OPTION}|[<>] ?{OPTION}"
    rf"|{OPTION} (?:(?:is|was) (?:not|wrong|incorrect)|isn't|lost|loses)\b"
)
REASON = re.compile(r"\b(?:because|since|as it|, as)\b|, as\b")
