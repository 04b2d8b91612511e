"""The paradigms, by the names that designs use for them."""

from typing import Any

from puzzlebox.core.paradigms import (
    clever_hans,
    conditioning,
    match_to_sample,
    premises,
    reversal,
    three_term,
)
from puzzlebox.core.paradigms.arc import paradigm as arc
from puzzlebox.core.paradigms.base import Paradigm
from puzzlebox.core.paradigms.built import observed
from puzzlebox.core.paradigms.built import paradigm as built
from puzzlebox.core.paradigms.custom import paradigm as custom
from puzzlebox.core.paradigms.n_term import paradigm as n_term
from puzzlebox.core.paradigms.numerosity import in_pictures, in_text

PARADIGMS: dict[str, Paradigm[Any]] = {
    "three-term": three_term.PARADIGM,
    "premises": premises.PARADIGM,
    "n-term": n_term.PARADIGM,
    "arc": arc.PARADIGM,
    "match-to-sample": match_to_sample.PARADIGM,
    "numerosity": in_text.PARADIGM,
    "numerosity-pictures": in_pictures.PARADIGM,
    "reversal": reversal.PARADIGM,
    "conditioning": conditioning.PARADIGM,
    "clever-hans": clever_hans.PARADIGM,
    "custom": custom.PARADIGM,
    "built": built.PARADIGM,
    observed.NAME: observed.PARADIGM,
}
