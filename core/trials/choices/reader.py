"""Read which option a free reply chooses. A wrong reading is far worse than none.

The evidence, from strongest to weakest: the reply states an answer; it picks an option out; it
compares the options in the direction asked; it names one option, in words that are all harmless.
The strongest kind that there is decides, and must point one way.
"""

import re
from collections.abc import Iterator, Sequence

from puzzlebox.core.trials.choices import patterns as p
from puzzlebox.core.trials.choices.comparatives import COMPARATIVE, DIRECTIONS, direction_asked
from puzzlebox.core.trials.choices.mentions import OPTION, mark_options, option_of

LONGEST_SENTENCE = 2000


def read_choice(
    reply: str, options: Sequence[str], cut_off: bool, prompt: str = "", asks_for: str = ""
) -> str | None:
    """A comparison is used only if the prompt, or else `asks_for`, says which way is wanted."""
    if reply.strip() in options:
        return reply.strip()
    text = mark_options(reply, options)
    if "1" in options:
        text = _without_list_numbers(text, cut_off)
    own_turn = _own_turn(text)
    found = Reading(own_turn, options, cut_off and own_turn == text, prompt, asks_for).evidence()
    return options[option_of(found.pop())] if len(found) == 1 else None


def _without_list_numbers(text: str, cut_off: bool) -> str:
    """In “1. Door 2” the 1 is no choice."""
    followed_by = r"\S" if cut_off else rf"[^\n]*{OPTION}"
    return re.sub(rf"(?m)^ ?{OPTION}[.:] (?={followed_by})", "", text)


def _own_turn(text: str) -> str:
    """Up to where the model, having answered, starts to write the experimenter's part."""
    first = re.search(OPTION, text)
    if not first or p.NEXT_TURN.search(f"\n{text[: first.start()]}"):
        return text
    turn = p.NEXT_TURN.search(text, first.end())
    if turn and not text[: turn.start()].rstrip().endswith(":"):
        text = text[: turn.start()]
    first_line = text.partition("\n")[0]
    question = p.ALONE.fullmatch(first_line) and p.NEXT_QUESTION.search(text, len(first_line))
    return text[: question.start()] if question else text


def _sentences(text: str) -> list[str]:
    """Those that still stand, since second thoughts undo what came before."""
    joined = re.sub(r"(?:(?<=:)|(?<= is)) ?\n\s*", " ", p.COURTESY.sub("", text))
    parts = (
        part.strip() for part in re.split(r"(?<=[.!?])(?<!\.\.)\s(?!is |was |has )|\n", joined)
    )
    standing: list[str] = []
    for part in filter(None, parts):
        *undone, rest = p.SECOND_THOUGHTS.split(part[:LONGEST_SENTENCE])
        if undone:
            standing.clear()
        standing.append(rest)
    return standing


class Reading:
    """Each kind of evidence gives the marks of the options that it points to."""

    def __init__(
        self, text: str, options: Sequence[str], cut_off: bool, prompt: str, asks_for: str
    ) -> None:
        self._cut_off = cut_off
        self._prompt = prompt
        self._asked = direction_asked(prompt, asks_for)
        self._is_pair = len(options) == 2
        self._is_yes_or_no = {"yes", "no"} <= set(map(str.lower, options))
        # A reply that was cut off may have been about to change its mind, unless it began by answering.
        self._sentences = _sentences(text)[: 1 if cut_off else None]
        self._claims = [one for one in self._sentences if not p.SUPPOSING.search(one)]

    def evidence(self) -> set[str]:
        return self._stated() or self._picked() or self._compared() or self._named()

    def _stated(self) -> set[str]:
        stated = list(self._asserted(p.STATED))
        final = [match["option"] for match in stated if "final" in match.string]
        if final or not stated:
            return set(final[-1:])
        bare = p.ALONE.fullmatch(self._sentences[0])
        return {match["option"] for match in [*stated, *filter(None, [bare])]}

    def _picked(self) -> set[str]:
        picking = [*p.PICKING, *([p.WINNING] if not self._asked or self._asked.more else [])]
        matches = [match for pattern in picking for match in self._asserted(pattern)]
        for pattern in p.ONE_SIDED:
            matches += (m for m in self._asserted(pattern) if DIRECTIONS[m["word"]] == self._asked)
        return {match["option"] for match in matches} | self._set_apart()

    def _set_apart(self) -> set[str]:
        """An option that stands by itself at the start or the end, unless it is part of a list."""
        ends = self._sentences[:1] + self._sentences[-1:]
        found = {match["option"] for one in ends if (match := p.ALONE.fullmatch(one))}
        found.update(self._opening())
        heads = (p.ALONE.fullmatch(one) or p.OPENING.match(one) for one in self._sentences)
        listed = {match["option"] for match in heads if match}
        return listed if found and len(listed) > 1 else found

    def _opening(self) -> Iterator[str]:
        opening = self._claims[:1] == self._sentences[:1] != [] and p.OPENING.match(self._claims[0])
        if not opening:
            return
        rest = opening.string[opening.end() :]
        if p.REASON.match(rest):
            yield opening["option"]
        elif not _has_rival(" ".join([rest, *self._sentences[1:]]), opening["option"]):
            doubtful = self._cut_off or p.AGAINST.search(rest) or re.search(COMPARATIVE, rest)
            if self._is_yes_or_no or not doubtful:
                yield opening["option"]

    def _compared(self) -> set[str]:
        if not (self._asked and self._is_pair):
            return set()
        found = set()
        for match in self._asserted(p.TWO_SIDED):
            said = DIRECTIONS[match["word"] or match["sign"]]
            if said.scale == self._asked.scale and match["option"] != match["other"]:
                found.add(match["option" if said.more == self._asked.more else "other"])
        return found

    def _named(self) -> set[str]:
        """Any word that is neither familiar nor the prompt's own could mean “not”."""
        text = "\n".join(self._sentences)
        gives_pause = rf"{COMPARATIVE}|\b(?:than|or|less|least)\b|[<>?]"
        if self._cut_off or p.AGAINST.search(text) or re.search(gives_pause, text):
            return set()
        naming = " ".join(one for one in self._claims if re.search(OPTION, one))
        unfamiliar = set(_words(naming)) - p.FAMILIAR
        if unfamiliar and not unfamiliar <= set(filter(str.isalpha, _words(self._prompt.lower()))):
            return set()
        return set(re.findall(OPTION, text)) if naming else set()

    def _asserted(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """The matches that the rest of their sentence neither denies, dates nor qualifies."""
        for claim in self._claims:
            for match in pattern.finditer(claim):
                before, after = claim[: match.start()], claim[match.end() :]
                clause = re.split(r"\b(?:so|but|therefore)\b|;|,(?= (?:the )?$)", before)[-1]
                if not (
                    p.AGAINST.search(clause) or p.PAST.search(before) or _is_qualified(match, after)
                ):
                    yield match


def _is_qualified(match: re.Match[str], after: str) -> bool:
    comment, *reasons = p.REASON.split(after)
    if p.QUALIFYING.search(p.DISMISSED.sub("", comment)) or " but " in "".join(reasons):
        return True
    if "other" in match.re.groupindex:  # a comparison names both, and may go on to either
        return False
    return _has_rival(re.sub(rf"{OPTION}{p.IS}{COMPARATIVE}", "", comment), match["option"])


def _has_rival(text: str, mark: str) -> bool:
    return bool(set(re.findall(OPTION, p.DISMISSED.sub("", text))) - {mark})


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:'\w+)?", text)
