"""A workbook's numbers, dates and times as Excel shows them in English."""

import datetime
import operator
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

Moment = datetime.date | datetime.time | datetime.timedelta
TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
DIGITS = ("0", "#", "?")
WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)
# These two follow the reader's own computer, so they are written in the order that all can read.
REGIONAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
MONTHS = "January February March April May June July August September October November December"
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
DAY_ZERO = datetime.datetime(1899, 12, 30)


def as_shown(value: object, number_format: str) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        is_plain = number_format in ("General", "@") or not abs(value) < 1e300
        text = _general(value) if is_plain else _number(value, _sections(number_format))
    else:
        assert isinstance(value, Moment)
        text = _moment(value, _sections(REGIONAL.get(number_format, number_format))[0])
    return " ".join(text.split())


def _general(value: float) -> str:
    return f"{value:.15g}".upper() if isinstance(value, float) else str(value)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    """For positive numbers, negative ones and zero, unless they have conditions of their own."""
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(number_format[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections[:3]


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # a currency, and then its region
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _section_for(value: float, sections: Sequence[list[str]]) -> tuple[list[str], bool]:
    """With whether a negative number needs a minus sign there."""
    conditions = [CONDITION.search("".join(section)) for section in sections]
    if any(conditions):
        for section, test in zip(sections, conditions, strict=True):
            if not test or COMPARISONS[test[1]](value, float(test[2])):
                return section, not (test and test[1] == "<" and float(test[2]) <= 0)
        return ["General"], True
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _number(value: float, sections: Sequence[list[str]]) -> str:
    tokens, is_signed = _section_for(value, sections)
    size = Decimal(f"{abs(value):.15g}") * 100 ** tokens.count("%")
    exponent = next((n for n, token in enumerate(tokens) if token.lower() in ("e+", "e-")), 0)
    if not any(token in DIGITS for token in tokens):
        plain = _general(abs(value))
        text = "".join(
            plain if one.lower() in ("general", "@") else _literal(one) for one in tokens
        )
    elif "/" in tokens[1:] and tokens[tokens.index("/") - 1] in DIGITS:
        text = _fraction(size, tokens)
    elif exponent:
        text = _scientific(size, tokens[:exponent], tokens[exponent], tokens[exponent + 1 :])
    else:
        text = _fixed(size, tokens)
    return f"-{text.strip()}" if value < 0 and is_signed and re.search("[1-9]", text) else text


def _parts(tokens: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Before and after the decimal point."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _places(tokens: Sequence[str]) -> int:
    return sum(token in DIGITS for token in tokens)


def _rounded(size: Decimal, places: int) -> Decimal:
    return size.quantize(Decimal(1).scaleb(-places), context=WIDE)


def _fixed(size: Decimal, tokens: Sequence[str]) -> str:
    """A comma between digits groups thousands, and each one after them divides by a thousand."""
    shape = "".join("0" if token in DIGITS else token[0] for token in tokens)
    scaling = re.search(r"0(,+)(?!,*0)", shape)
    before, after = _parts([token for token in tokens if token != ","])
    rounded = _rounded(size.scaleb(-3 * len(scaling[1])) if scaling else size, _places(after))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(before.count("0"))
    if "0,0" in shape:
        whole = re.sub(r"\B(?=(\d{3})+$)", ",", whole)
    digits = iter(decimals.rstrip("0").ljust(after.count("0"), "0"))
    fraction = "".join(next(digits, "") if one in DIGITS else _literal(one) for one in after)
    return _from_the_right(whole, before) + ("." if "." in tokens else "") + fraction


def _from_the_right(digits: str, tokens: Sequence[str]) -> str:
    """The first place takes all the digits that are left over."""
    written, places = [], _places(tokens)
    if not places:
        return "".join(map(_literal, tokens)) + digits
    for token in reversed(tokens):
        if token not in DIGITS:
            written.append(_literal(token))
            continue
        places -= 1
        written.append(digits[-1:] if places else digits)
        digits = digits[:-1]
    return "".join(reversed(written))


def _scientific(size: Decimal, mantissa: Sequence[str], mark: str, rest: Sequence[str]) -> str:
    before, after = _parts(mantissa)
    step = max(_places(before), 1)
    power = size.adjusted() // step * step if size else 0
    if _rounded(size.scaleb(-power), _places(after)) >= 10**step:
        power += step
    sign = "-" if power < 0 else mark[1].replace("-", "")
    exponent = _fixed(Decimal(abs(power)), rest)
    return f"{_fixed(size.scaleb(-power), mantissa)}{mark[0]}{sign}{exponent}"


def _fraction(size: Decimal, tokens: Sequence[str]) -> str:
    shape = "".join(token if len(token) == 1 else " " for token in tokens)
    match = re.search(r"([0#?]+ +)?[0#?]+/([1-9]\d*|[0#?]+)", shape)
    if not match:
        return _fixed(size, tokens)
    whole = int(size) if match[1] else 0
    if match[2][0] in DIGITS:
        top, bottom = (
            Fraction(size - whole).limit_denominator(10 ** len(match[2]) - 1).as_integer_ratio()
        )
    else:
        bottom = int(match[2])
        top = int(_rounded((size - whole) * bottom, 0))
    if match[1] and top in (0, bottom):
        text = str(whole + top // bottom)
    else:
        text = f"{whole or ''} {top}/{bottom}".strip()
    opening, closing = tokens[: match.start()], tokens[match.end() :]
    return "".join([*map(_literal, opening), text, *map(_literal, closing)])


def _moment(value: Moment, tokens: Sequence[str]) -> str:
    if isinstance(value, datetime.timedelta):
        time = DAY_ZERO + value
    elif isinstance(value, datetime.time):
        time = datetime.datetime.combine(DAY_ZERO, value)
    else:
        time = datetime.datetime.fromisoformat(value.isoformat())
    codes = [token.lower() for token in tokens]
    units = {
        n: code.strip("[")[0] for n, code in enumerate(codes) if re.match(r"\[?[ymdhs]+\]?$", code)
    }
    if not units:
        return str(value).removesuffix(" 00:00:00")
    decimals = codes.count("0")
    half = datetime.timedelta(seconds=0.5 / 10**decimals)
    time = min(time, datetime.datetime.max - half) + half
    order = ["", *units.values(), ""]
    written = list(map(_literal, tokens))
    for place, n in enumerate(units, 1):
        is_minutes = units[n] == "m" and (order[place - 1] == "h" or order[place + 1] == "s")
        written[n] = _unit(time, codes[n], is_minutes, "am/pm" in codes or "a/p" in codes)
    digits = iter(f"{time.microsecond:06}")
    for n, code in enumerate(codes):
        if code in ("am/pm", "a/p"):
            written[n] = tokens[n].split("/")[time.hour >= 12]
        elif code == "0":
            written[n] = next(digits, "0")
        elif code == "@":
            written[n] = ""
    return "".join(written)


def _unit(time: datetime.datetime, code: str, is_minutes: bool, has_twelve_hours: bool) -> str:
    if code.startswith("["):  # a duration
        seconds = {"h": 3600, "m": 60, "s": 1}[code[1]] if code[1] in "hms" else 86400
        return f"{int((time - DAY_ZERO).total_seconds() // seconds):0{len(code) - 2}}"
    if code[0] == "y":
        return str(time.year) if len(code) > 2 else f"{time.year % 100:02}"
    if code[0] in "md" and len(code) > 2:
        name = MONTHS.split()[time.month - 1] if code[0] == "m" else DAYS.split()[time.weekday()]
        return name[:3] if len(code) == 3 else name
    number = {
        "m": time.minute if is_minutes else time.month,
        "d": time.day,
        "h": (time.hour - 1) % 12 + 1 if has_twelve_hours else time.hour,
        "s": time.second,
    }[code[0]]
    return f"{number:0{min(len(code), 2)}}"
