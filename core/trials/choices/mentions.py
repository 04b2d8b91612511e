"""Find where a reply names the options, by the same rule for each of them.

Each mention becomes a private-use character, so that later patterns need not know the words.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

FIRST_MARK = 0xF0000
MARKS = "\U000f0000-\U000f0fff"
OPTION = f"[{MARKS}]"
DRESSING = re.compile(r"\\(?:boxed|text|textbf|mathrm)|[*_`$\\{}()\[\]\"“”‘«»#]|(?<!\w)'|'(?!\w)")
# A letter may be the word "A" or "I", unless it is followed by what follows a name.
AS_A_NAME = (
    r"(?!'\w| (?!(?:is|was|has|and|or|than|beats|wins|seems|because|since|would|must)\b)[a-z])"
)
# "No" is an answer in "No he did not", and none in "no idea".
AS_AN_ANSWER = (
    r"(?! (?!(?i:or|is|he|she|it|they|i|we|you|there|that|this|the|for|because|since)\b)[A-Za-z])"
)


def _normal(text: str) -> str:
    text = unicodedata.normalize("NFKC", re.sub(OPTION, " ", text)).replace("’", "'")
    text = re.sub(r"[−–‒](?=\.?\d)", "-", text)
    return re.sub(r"[^\S\n]+", " ", text).strip()


def _pattern(word: str, others: Sequence[str]) -> str:
    """`others` is every option, since one awkward option makes the rule stricter for all."""
    exact = re.escape(word)
    is_cased = len({other.casefold() for other in others}) < len(set(others))
    body = exact if is_cased else f"(?i:{exact})"
    if unicodedata.east_asian_width(word[0]) == "W":  # no spaces between words
        return body
    if re.fullmatch(r"[-+]?[\d.,]*\d", word):  # not a part of 1.5, -5, 3/4 or 5%
        return rf"(?<![^\W_]|[-.])(?<!\d[,/:]){exact}(?![^\W_]|[.,/:]\d|%)"
    if word[0].isalnum():
        before = r"(?<![0-9A-Za-zÀ-ԯ])(?<![a-z]-)(?<!\w')"
    else:
        before = rf"(?<!{re.escape(word[0])})"
    after = r"(?![0-9A-Za-zÀ-ԯ#+]|-[a-z])" if word[-1].isalnum() else rf"(?!{re.escape(word[-1])})"
    if len(word) == 1 and word.isascii() and word.isalpha():
        return before + _letter(word, is_cased, "I" in others) + after
    return before + body + after + (AS_AN_ANSWER if word.lower() in ("yes", "no") else "")


def _letter(letter: str, is_cased: bool, has_i: bool) -> str:
    in_mid_sentence = rf"(?<=[a-z,] ){letter}|" if letter.isupper() and not has_i else ""
    in_other_case = "" if is_cased else rf"|{letter.swapcase()}(?! \w|\.\w|'\w)"
    return f"(?:{in_mid_sentence}{letter}{AS_A_NAME}{in_other_case})"


@lru_cache(maxsize=1024)
def _finder(options: tuple[str, ...]) -> re.Pattern[str]:
    words = [_normal(option) for option in options]
    bare = [word.rstrip(".!?") if word[:-1].strip(".!?") else word for word in words]
    words = bare if len(set(bare)) == len(set(words)) else words
    longest_first = sorted(enumerate(words), key=lambda entry: -len(entry[1]))
    usable = [(n, word) for n, word in longest_first if word and words.count(word) == 1]
    return re.compile(
        "|".join(f"(?P<o{n}>{_pattern(word, words)})" for n, word in usable) or "(?!)"
    )


def mark_options(reply: str, options: Sequence[str]) -> str:
    """The reply in lower case and without markup, with a mark in place of each option."""
    text = re.sub(r"</?answer>", " ", _normal(reply))
    text = re.sub(r"(?i)\b(?:minus|negative) (?=\d)|(?<=is )- (?=\d)", "-", text)
    text = _finder(tuple(options)).sub(
        lambda match: chr(FIRST_MARK + int(str(match.lastgroup)[1:])), text
    )
    text = re.sub(rf"({OPTION})[*_ ]*\)(?= ?\w)", r"\1:", text)  # as in "(A) wren"
    text = re.sub(r"[^\S\n]+", " ", DRESSING.sub(" ", text)).removeprefix("> ")
    return re.sub(r" ([,.!?:])", r"\1", text.lower())


def option_of(mark: str) -> int:
    return ord(mark) - FIRST_MARK
