"""Read which number a free reply gives on a scale. When in doubt the reply is unreadable."""

import re
import unicodedata

# Not part of a word, as in A1 or 2nd, and with a minus sign only where that is no hyphen.
NUMBER = re.compile(
    r"(?<![\w.,])(?:(?<![\w%)])-)?(?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)(?![.,]?[0-9]|[a-z])"
)
THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
DOUBT = re.compile(
    r"\b(?:not|never|than|above|below|over|under|least|most|minus|negative|cannot|unable|sorry)\b|n't\b|[<>≤≥?]"
)
# A number that names something, as in “cue 2 is likely” or “on trial 5”.
NAMING = re.compile(
    r"\b(?:cue|trial|item|question|option|stimulus|patient|day|step|example|food) #?[0-9]+\b"
    r"|\b(?!(?:say|rate|it|is|of|think|a|the|so|that|but|and)\b)[a-z]+ [0-9]+ (?=(?:is|was|has)\b)"
)
CONCLUSION = re.compile(r"(?:^|\n|(?<=[.!] ))[# ]*(?:final |overall )?rating ?:([^\n]*)\s*\Z")


def read_number(reply: str, low: int, high: int, cut_off: bool) -> float | None:
    """The one number in the reply, leaving aside any mention of the scale itself."""
    text = unicodedata.normalize("NFKC", reply).lower().replace("−", "-").replace("’", "'")
    text = re.sub(r"[*_`$]", "", text)
    if not cut_off and (conclusion := CONCLUSION.search(text[-300:])):
        text = conclusion[1]  # whatever numbers the working before it had
    if cut_off and re.search(r"[0-9][.,]?$", text):  # it may have had more digits
        return None
    scale = rf"(?<![0-9.]){low} ?(?:to|and|-|–) ?\+?{high}|(?:out of|/) ?{high}"
    scale += rf"|(?<![0-9.])(?:{high}|{high - low + 1})[- ]point"
    text = re.sub(rf"(?:{scale})(?![.,]?[0-9])", " ", text)
    text = re.sub(r"(?<![\w%)])[–‒](?=[0-9])", "-", text)
    if low < 0 and re.search(r"[-–‒—] [0-9]|—[0-9]", text):  # a minus sign, a bullet or a pause
        return None
    text = NAMING.sub(" ", text)
    numbers: set[float | None] = set()
    for sentence in re.split(r"(?<=[.!?])\s|\n", text):
        found = NUMBER.findall(sentence)
        if found and DOUBT.search(sentence):
            return None
        numbers.update(map(_value, found))
    if len(numbers) != 1:
        return None
    [number] = numbers
    return number if number is not None and low <= number <= high else None


def _value(text: str) -> float | None:
    plain = text.replace(",", "" if THOUSANDS.fullmatch(text) else ".")
    return float(plain) if plain.count(".") < 2 else None
