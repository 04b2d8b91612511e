"""The text of cells and headings, without what people and programs add to it by accident."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

TOTAL = re.compile(r"(?:grand |sub ?)?totals?|sum|count|mean|average")
SIGNS = {"#": "number", "%": "percent", "+": "plus", "-": "minus", "−": "minus", "–": "minus"}


def clean(cell: str) -> str:
    """Without invisible characters, or the wrappers that keep text safe in Excel."""
    text = re.sub("[\u200b\ufeff\u2060]", "", unicodedata.normalize("NFC", cell))
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").strip()
    wrapped = re.fullmatch(r"""="(.*)"|'([=+@-].*)""", text, re.DOTALL)
    return (wrapped[1] or wrapped[2] or "") if wrapped else text


@lru_cache(maxsize=4096)
def tidy(cell: str) -> str:
    """Clean, and on one line with single spaces."""
    return " ".join(clean(cell).split())


@lru_cache(maxsize=1000)
def column_name(heading: str) -> str:
    """“Task ID”, “taskId” and “task-id” are all task_id."""
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)", " ", unicodedata.normalize("NFKC", heading)
    )
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def with_signs_spelled(heading: str) -> str:
    words = re.sub(r"_?([#%+]|[-−–](?!\w))", lambda sign: f" {SIGNS[sign[1]]} ", heading)
    return " ".join(words.split())


def told_apart(headings: Sequence[str]) -> list[str]:
    """Signs are spelled out where only they tell headings apart, as in “pair” and “pair_#”."""
    counts = Counter(map(column_name, headings))
    return [
        one if column_name(one) and counts[column_name(one)] == 1 else with_signs_spelled(one)
        for one in headings
    ]


def whole_number(text: str) -> int | None:
    match = re.fullmatch(
        r"'?\+?(\d{1,9})(?:[.,]0*)?(?:[eE]\+?0+)?", tidy(unicodedata.normalize("NFKC", text))
    )
    return int(match[1]) if match else None


def signed_number(text: str) -> float | None:
    """A comma parts thousands where it can, and is otherwise a decimal comma."""
    plain = unicodedata.normalize("NFKC", tidy(text)).replace("−", "-").lstrip("'")
    if re.fullmatch(r"-?[1-9]\d{0,2}(?:,\d{3})+", plain):
        plain = plain.replace(",", "")
    match = re.fullmatch(r"[+-]?\d{1,15}(?:[.,]\d*)?(?:[eE][+-]?\d\d?)?", plain)
    return float(plain.replace(",", ".")) if match else None


def one_spelling(names: Iterable[str]) -> dict[str, str]:
    """Each name -> the commonest of those that differ from it only in capitals or a final stop."""
    counts = Counter(names)
    folded = {name: unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in counts}
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(folded[name] or name, name)
    return {name: usual[folded[name] or name] for name in counts}
