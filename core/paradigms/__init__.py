"""The paradigms. Each is one file and one line here."""

from typing import Any

from puzzlebox.core.paradigms import arc, n_term, premises, three_term
from puzzlebox.core.paradigms.base import Paradigm

PARADIGMS: dict[str, Paradigm[Any]] = {
    "three-term": three_term.PARADIGM,
    "premises": premises.PARADIGM,
    "n-term": n_term.PARADIGM,
    "arc": arc.PARADIGM,
}
