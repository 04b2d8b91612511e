"""Part a reply's reasoning from its answer, by the formats in resources/reasoning.toml."""

from dataclasses import dataclass

from puzzlebox.models.protocol.response import Response, Stop
from puzzlebox.resources import read_toml


@dataclass(frozen=True)
class ReasoningFormat:
    opening: str
    closing: str
    before: str = ""
    after: str = ""
    only_from_template: bool = False

    def is_open_in(self, text: str) -> bool:
        return text.rfind(self.opening) > text.rfind(self.closing)


_TABLE = read_toml("reasoning.toml")
REASONING_FORMATS = {name: ReasoningFormat(**entry) for name, entry in _TABLE["formats"].items()}
ANSWER_OPENINGS: list[str] = _TABLE["answer_openings"]
ANSWER_ENDINGS: list[str] = _TABLE["answer_endings"]


def format_of(text: str, from_template: bool = False) -> ReasoningFormat | None:
    """The format whose marks come first in the text."""
    places = {
        text.find(mark): candidate
        for candidate in REASONING_FORMATS.values()
        for mark in (candidate.opening, candidate.closing)
        if mark in text
        and (from_template or not candidate.only_from_template or candidate.closing in text)
    }
    return places[min(places)] if places else None


def parted(
    reply: str, stop: Stop = "end", reasoning: str = "", known: ReasoningFormat | None = None
) -> Response:
    """A written reply, with its answer parted from any reasoning.

    A thought that never closes is all reasoning, and some templates open one unseen. `reasoning`
    is what a server has already set apart.
    """
    marks = known or format_of(reply)
    if marks is None:
        return Response(_unwrapped(reply), stop, reasoning, raw=reply)
    thought, _, rest = reply.rpartition(marks.closing)
    answer, opened, unclosed = rest.partition(marks.opening)
    thought = thought.removesuffix(marks.before).replace(marks.opening, "")
    return Response(
        _unwrapped(answer),
        stop,
        reasoning or (thought + unclosed).strip(),
        raw=reply,
        still_reasoning=bool(opened),
    )


def _unwrapped(answer: str) -> str:
    for ending in ANSWER_ENDINGS:
        answer = answer.partition(ending)[0]
    for opening in ANSWER_OPENINGS:
        answer = answer.replace(opening, "")
    return answer.strip()
