"""Read which option a free reply chooses. A wrong reading is far worse than none.

The evidence, from strongest to weakest: the reply states an answer; it opens or closes with one
option, or compares the options in the direction asked; it names one option and says nothing
against it. The strongest kind that there is decides, and must point one way.
"""

import re
from collections.abc import Iterator, Sequence

from puzzlebox.core.trials.choices.comparatives import COMPARATIVE, DIRECTIONS, Direction
from puzzlebox.core.trials.choices.mentions import MARKS, OPTION, mark_options, option_of
from puzzlebox.resources import read_toml

WORDS = read_toml("reply_words.toml")


def _any_of(name: str) -> str:
    return rf"(?<![\w'])(?:{'|'.join(WORDS[name].split())})(?![\w'])|" + "|".join(
        WORDS[f"{name}_unspaced"]
    )


AGAINST = re.compile(rf"{_any_of('against')}|n't\b|[≠✗❌]|!=|~~")
FAMILIAR = re.compile(_any_of("familiar"))
SUPPOSING = re.compile(r"\b(?:if|whether|unless|suppose|assume|assuming|either|example)\b|\?\W*$")
PAST = re.compile(r"\b(?:last|previous|previously|before|earlier|first|initial|initially|your?)\b")
SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|actually|oops|correction|second thought|scratch that)\b(?:, no\b)?"
)
# A model that runs on writes the feedback and the next trial itself.
NEXT_TURN = re.compile(
    r"\n ?(?:(?:in)?correct[.!]? ?(?:\n|$)|invalid\b|next trial\b|trial \w+:"
    r"|(?:user|human|q|question|instruction)(?: \d+)?:)| next trial |<\|\w+\|>|</s>"
)
COURTESY = re.compile(
    rf"{OPTION},? (?:i (?:can|will|would|cannot|can't|won't) (?:\w+ )?(?:help|answer|assist|tell|say)"
    r"|i (?:do not|don't) know|i understand|of course)[^.!\n]*"
)

THE = r"(?:(?:the|an?|option|element|word|number|letter|answer) ){0,2}"
NOTHING = rf"[^\w?<>≠✗❌~{MARKS}]*+"
NO_RIVAL = rf"(?!,? ?(?:or|and|/|vs\.?)? ?{THE}{OPTION}|,? (?:or|is not|isn't)\b| ?[-+<>=×])"
ALONE = re.compile(rf"{NOTHING}{THE}({OPTION})(?:{NOTHING}\1)*+{NOTHING}")
OPENING = re.compile(
    rf"{NOTHING}({OPTION}){NO_RIVAL}(?:[,:;] | - | ?—| (?:because|since|he|she|it|they)\b)"
)
NAMED_ANSWER = r"(?:answer|choice|response|(?:correct|right) (?:one|option|word|element|item))"
STATED = re.compile(
    rf"\b(?:{NAMED_ANSWER}(?: is| would be| ?:){{1,2}}"
    rf"|i(?:'ll| will| would|'d)? (?:choose|pick|select|go with))\s{{0,3}}{THE}({OPTION}){NO_RIVAL}"
    rf"(?! (?:is|was) (?!(?:the )?(?:correct|right)\b))"
)
CONCLUDED = re.compile(
    rf"\b(?:so|therefore|thus|hence),? (?:it is |it's )?{THE}({OPTION}){NOTHING}$"
)
PREFERRED = re.compile(rf"({OPTION}),? (?:not|rather than|instead of) {THE}{OPTION}")
ENDORSED = re.compile(rf"({OPTION}) is (?:the |my )?(?:correct|right|answer|choice)\b")
IS = r" (?:is|are) (?:(?:much|far|slightly|indeed|clearly|definitely|the) ){0,2}"
TWO_SIDED = re.compile(rf"({OPTION})(?:{IS}({COMPARATIVE}) than| ?([<>])) ?{THE}({OPTION})")
SUPERLATIVE = (  # the groups are the option and the word, in either order
    re.compile(rf"(?P<option>{OPTION}){IS}(?P<word>{COMPARATIVE})(?! than)"),
    re.compile(
        rf"(?P<word>{COMPARATIVE})(?: \w+)?(?: (?:between|of) (?:the two|{OPTION} (?:and|or) {OPTION}))?"
        rf"(?: is| ?:){{1,2}}\s{{0,3}}{THE}(?P<option>{OPTION}){NO_RIVAL}"
    ),
)
LONGEST_SENTENCE = 2000


def read_choice(
    reply: str, options: Sequence[str], cut_off: bool, asked: Direction | None = None
) -> str | None:
    """`asked` is the direction of the question, without which no comparison is used."""
    if reply.strip() in options:
        return reply.strip()
    text = mark_options(reply, options)
    first = re.search(OPTION, text)
    if first and (turn := NEXT_TURN.search(text, first.end())):
        text = text[: turn.start()]
        cut_off = False
    text = re.sub(r"(?<=:)\s*\n\s*|(?<= is)\s*\n\s*", " ", COURTESY.sub("", text))
    sentences = [part.strip() for part in re.split(r"(?<=[.!?])\s|\n", text) if part.strip()]
    if cut_off:  # it may have been about to change its mind, so only an opening answer counts
        sentences = _until_cut(sentences)
    found = _evidence(sentences, asked, len(options)) or (set() if cut_off else _named(sentences))
    return options[option_of(found.pop())] if len(found) == 1 else None


def _until_cut(sentences: list[str]) -> list[str]:
    return [] if any(map(SECOND_THOUGHTS.search, sentences)) else sentences[:1]


def _evidence(sentences: list[str], asked: Direction | None, options: int) -> set[str]:
    """The marks of the options that the strongest evidence points to."""
    doubts = [n for n, sentence in enumerate(sentences) if SECOND_THOUGHTS.search(sentence)]
    if doubts:  # what came before no longer stands
        sentences = [SECOND_THOUGHTS.split(sentences[doubts[-1]])[-1], *sentences[doubts[-1] + 1 :]]
    claims = [s[:LONGEST_SENTENCE] for s in sentences if not SUPPOSING.search(s)]
    stated = [match[1] for claim in claims for match in _asserted(STATED, claim)]
    if stated:
        final = [m[1] for c in claims if "final" in c for m in _asserted(STATED, c)]
        return set(final[-1:] or stated)
    picked = {m["option"] for m in _superlatives(claims) if DIRECTIONS[m["word"]] == asked}
    picked |= {match[1] for claim in claims[-1:] if (match := CONCLUDED.search(claim))}
    picked |= {match[1] for claim in claims for match in _asserted(ENDORSED, claim)}
    picked |= _set_apart(sentences, claims)
    picked |= {match[1] for claim in claims for match in _asserted(PREFERRED, claim)}
    return picked or (set(_compared(claims, asked)) if asked and options == 2 else set())


def _asserted(pattern: re.Pattern[str], claim: str) -> Iterator[re.Match[str]]:
    """The matches that nothing earlier in their clause denies or puts in the past."""
    for match in pattern.finditer(claim):
        clause = re.split(r"\b(?:so|but|therefore)\b|;", claim[: match.start()])[-1]
        is_past = PAST.search(clause.rpartition(",")[2])
        denied = re.match(
            r"[^,;]*\b(?:is|would be) (?:wrong|false|incorrect|not)\b", claim[match.end() :]
        )
        if not (AGAINST.search(clause) or is_past or denied):
            yield match


def _superlatives(claims: list[str]) -> Iterator[re.Match[str]]:
    return (m for claim in claims for pattern in SUPERLATIVE for m in _asserted(pattern, claim))


def _set_apart(sentences: list[str], claims: list[str]) -> set[str]:
    """An option that stands by itself at the start or the end, unless it is part of a list."""
    found = {match[1] for s in sentences[:1] + sentences[-1:] if (match := ALONE.fullmatch(s))}
    opening = OPENING.match(sentences[0]) if sentences and sentences[0] in claims else None
    if opening and not re.match(rf"\W*(?:{AGAINST.pattern})\W*$", sentences[0][opening.end() :]):
        found.add(opening[1])
    listed = {m[1] for s in sentences if (m := ALONE.fullmatch(s) or OPENING.match(s))}
    return listed if found and len(listed) > 1 else found


def _compared(claims: list[str], asked: Direction) -> Iterator[str]:
    for claim in claims:
        for match in _asserted(TWO_SIDED, claim):
            said = DIRECTIONS[match[2] or match[3]]
            if said.scale == asked.scale and match[1] != match[4]:
                yield match[1] if said.more == asked.more else match[4]


def _named(sentences: list[str]) -> set[str]:
    """The options that are merely named, if nothing in the reply gives pause."""
    text = "\n".join(sentences)
    doubts = (AGAINST, SUPPOSING, PAST, SECOND_THOUGHTS)
    if any(doubt.search(text) for doubt in doubts):
        return set()
    if re.search(rf"{COMPARATIVE}|\b(?:than|or|less|least)\b|[<>?\d]", text):
        return set()
    naming = [sentence for sentence in sentences if re.search(OPTION, sentence)]
    if not all(FAMILIAR.search(sentence) or ALONE.fullmatch(sentence) for sentence in naming):
        return set()
    return set(re.findall(OPTION, text))
