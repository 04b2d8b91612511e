"""The paradigms. Each is one file and one line here."""

from typing import Any

from puzzlebox.core.paradigms import (
    arc,
    clever_hans,
    conditioning,
    custom,
    match_to_sample,
    n_term,
    numerosity,
    premises,
    reversal,
    three_term,
)
from puzzlebox.core.paradigms.base import Paradigm

PARADIGMS: dict[str, Paradigm[Any]] = {
    "three-term": three_term.PARADIGM,
    "premises": premises.PARADIGM,
    "n-term": n_term.PARADIGM,
    "arc": arc.PARADIGM,
    "match-to-sample": match_to_sample.PARADIGM,
    "numerosity": numerosity.PARADIGM,
    "reversal": reversal.PARADIGM,
    "conditioning": conditioning.PARADIGM,
    "clever-hans": clever_hans.PARADIGM,
    "custom": custom.PARADIGM,
}
