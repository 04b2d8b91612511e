"""Read which option a free reply chooses. When in doubt the reply is unreadable, never guessed.

In order: the whole reply is an option; it states an answer; it says which of the two wins; it
mentions one option and says nothing against it.
"""

import re
import unicodedata
from collections.abc import Sequence

# Each option is replaced by a private-use character, so the patterns need not know the words.
FIRST_MARK = 0xF0000
OPTION = "[\U000f0000-\U000f00ff]"
DRESSING = re.compile(r"\\(?:boxed|text|textbf|mathrm)|[*_`$\\{}()\[\]\"“”‘«»#]|(?<!\w)'|'(?!\w)")
THE = r"(?:(?:the|an?|option|element|word) ){0,2}"
MORE, LESS = "bigger|greater|larger|higher|better", "smaller|lesser|less|lower|worse"
PUNCTUATION = r"[^\w?\U000f0000-\U000f00ff]*"
ALONE = re.compile(rf"{PUNCTUATION}{THE}({OPTION}){PUNCTUATION}")
STATED = re.compile(
    rf"\b(?:(?:answer|choice|response|(?:{MORE}|correct) \w+)(?: is| would be| ?:){{1,2}}"
    rf"|i(?:'ll| will| would|'d)? (?:choose|pick|select|go with|say))\s{{0,3}}{THE}({OPTION})"
    rf"(?!,? ?(?:or|and|/|is not|isn't|is (?:{LESS})|<)|,? ?{OPTION})"
)
WINS = re.compile(rf"({OPTION}) ?(?:is (?:\w+ )?(?<!not )(?:{MORE}) than|>|beats) ?{THE}({OPTION})")
LOSES = re.compile(rf"({OPTION}) ?(?:is (?:\w+ )?(?<!not )(?:{LESS}) than|<) ?{THE}({OPTION})")
PREFERRED = re.compile(rf"({OPTION})(?:,? (?:not|rather than) {THE}{OPTION}| is (?:{MORE})\W*$)")
AGAINST = re.compile(
    rf"\b(?:not|no|never|neither|nor|than|or|except|cannot|unsure|wrong|incorrect|avoid\w*|reject\w*|los[eit]\w*|{LESS})\b"
    r"|n't\b|[<>?]"
)


def read_choice(reply: str, options: Sequence[str], cut_off: bool) -> str | None:
    if reply.strip() in options:
        return reply.strip()
    plain = re.match(r"\W{0,4}(yes|no)[,.!](?! ?(?:or )?(?:yes|no)\W*$)", reply, re.IGNORECASE)
    if plain and sorted(map(str.lower, options)) == ["no", "yes"]:
        return next(option for option in options if option.lower() == plain[1].lower())
    text = _mark_options(reply, options)
    sentences = [part.strip() for part in re.split(r"(?<=[.!?])\s|\n", text) if part.strip()]
    claims = [s for s in sentences if not s.endswith("?") and not re.search(r"\b(if|whether)\b", s)]
    alone = {m[1] for s in sentences[:1] + sentences[-1:] if (m := ALONE.fullmatch(s))}
    wins = {m[1] for s in claims for m in WINS.finditer(s) if m[1] != m[2]}
    wins |= {m[2] for s in claims for m in LOSES.finditer(s) if m[1] != m[2]}
    stated = STATED.findall("\n".join(claims))[-1:]
    evidence = [set(stated), alone, wins, {m[1] for s in claims for m in PREFERRED.finditer(s)}]
    if cut_off:  # it may have been about to change its mind, so only an opening answer counts
        opening = sentences[0] if sentences else ""
        verdict = ALONE.fullmatch(opening) or STATED.search(opening) or WINS.match(opening)
        evidence = [{verdict[1]}] if verdict and opening in claims else []
    elif not AGAINST.search(re.sub(rf"{OPTION} ?(?:is (?:{MORE}) than|>)", "", text)):
        evidence.append(set(re.findall(OPTION, text)))
    marks = next((found for found in evidence if found), set())
    return options[ord(marks.pop()) - FIRST_MARK] if len(marks) == 1 else None


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", re.sub(OPTION, " ", text)).replace("’", "'")
    return re.sub(r"[^\S\n]+", " ", DRESSING.sub(" ", text)).strip()


def _mark_options(reply: str, options: Sequence[str]) -> str:
    """The reply in lower case and without markup, with a mark in place of each option."""
    text = _plain(reply)
    for index, option in sorted(enumerate(options), key=lambda entry: -len(entry[1])):
        word = _plain(option)
        if not word:
            continue
        # A one-letter option keeps its case in a sentence, or every "a" would be the item A.
        flags = re.IGNORECASE if len(word) > 1 or len(text) <= 2 else re.NOFLAG
        # Chinese and Japanese put no spaces between words.
        edge = r"[A-Za-z0-9]" if unicodedata.east_asian_width(word[0]) == "W" else r"\w"
        pattern = rf"(?<!{edge}){re.escape(word)}(?!{edge})"
        if word in ("A", "I"):  # also English words, when an ordinary word follows
            pattern += r"(?! (?!(?:is|and|or|than|beats|because|since)\b)[a-z]|')"
        elif word.lower() == "no":  # as in "no idea"
            pattern += r"(?! (?!or\b)[a-z])"
        elif word.isdigit():  # not a part of 1.5
            pattern = rf"(?<!\d[.,]){pattern}(?![.,]\d)"
        text = re.sub(pattern, chr(FIRST_MARK + index), text, flags=flags)
    return re.sub(r" ([,.!?:])", r"\1", text.lower())
