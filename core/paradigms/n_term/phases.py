"""A phase of a trained series: which pairs it shows, in what order, and when it ends."""

import re
from collections.abc import Collection, Sequence
from random import Random
from typing import Self

from pydantic import field_validator, model_validator

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.series import Ranks
from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.criterion import Criterion
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Settings, setting
from puzzlebox.models.base.units import count_text

IN_TRAINING = ("kind", "training")
IN_PROBES = ("kind", "probe")
# Trials that the criterion can end: (pair, correct side, whether it has feedback).
Stretch = list[tuple[Ranks, int, bool]]


class PhaseSettings(Settings):
    kind: str = setting(
        "training",
        "Kind",
        choices={"training": "Training, with feedback", "probe": "Probes, without feedback"},
    )
    pairs: str = setting(
        "adjacent",
        "Pairs",
        choices={
            "adjacent": "Adjacent pairs",
            "all": "All pairs",
            "untrained": "Untrained pairs",
            "inner": "Untrained inner pairs",
            "listed": "The pairs listed below",
        },
    )
    listed: str = setting(
        "AB",
        "Listed pairs",
        "Ranks as letters, the correct item first: AB, BC. The pair GA closes a circle of seven.",
        shown_if=("pairs", "listed"),
    )
    showings: int = setting(10, "Trials of each pair", limits=(1, 500), shown_if=IN_TRAINING)
    order: str = setting(
        "mixed",
        "Order",
        choices={"mixed": "Mixed", "blocked": "One pair after another"},
        shown_if=IN_TRAINING,
    )
    pair_run: int = setting(
        3,
        "Most of one pair in a row",
        limits=(0, 500),
        zero="No limit",
        shown_if=("order", "mixed"),
    )
    side_run: int = setting(
        0,
        "Most on one side in a row",
        limits=(0, 500),
        zero="No limit",
        shown_if=IN_TRAINING,
        advanced=True,
    )
    criterion: int = setting(
        0,
        "Stop early at",
        "Training ends once this many recent trials were correct, pair by pair if they come one "
        "after another. The number of trials above is then a cap.",
        limits=(0, 500),
        unit="correct",
        zero="Never",
        shown_if=IN_TRAINING,
        advanced=True,
    )
    window: int = setting(
        10, "Out of the last", limits=(1, 500), unit="trials", shown_if=IN_TRAINING, advanced=True
    )
    corrections: int = setting(
        0,
        "Correction trials",
        "After an error the trial is repeated until it is right, at most this often. Repeats are "
        "left out of accuracy.",
        limits=(0, 20),
        zero="None",
        shown_if=IN_TRAINING,
        advanced=True,
    )
    feedback_rate: float = setting(
        1.0, "Probability of feedback", limits=(0, 1), shown_if=IN_TRAINING, advanced=True
    )
    repeats: int = setting(
        1, "Probes of each pair on each side", limits=(1, 50), shown_if=IN_PROBES
    )
    probes: str = setting(
        "branched",
        "Probes are",
        "A branched probe starts from the end of training and never sees another probe. Animals "
        "get theirs in sequence.",
        choices={"branched": "Branched", "sequential": "In sequence"},
        shown_if=IN_PROBES,
        ours=True,
    )

    @field_validator("listed")
    @classmethod
    def names_pairs(cls, text: str) -> str:
        words = re.findall(r"[^\s,;]+", text.upper())
        for word in words or [text]:
            if not re.fullmatch("[A-O]{2}", word) or word[0] == word[1]:
                raise ValueError(f"“{word}” is not a pair. Write two different letters, as in AB.")
        return text

    @field_validator("side_run")
    @classmethod
    def can_be_kept(cls, limit: int) -> int:
        if limit == 1:
            raise ValueError("Strict alternation would give the answer away. Allow at least 2.")
        return limit

    @model_validator(mode="after")
    def can_be_met(self) -> Self:
        Criterion(self.criterion, self.window).check()
        return self

    def card(self) -> tuple[str, str]:
        """A heading and a line that sum the phase up."""
        pairs = self.listed.upper() if self.pairs == "listed" else f"{self.pairs} pairs"
        if self.kind == "probe":
            return "Probes", f"{pairs} × {2 * self.repeats}"
        return "Training", f"{pairs} × {'up to ' if self.criterion else ''}{self.showings}"

    def sentence(self, as_list: bool) -> str:
        """For a Methods section."""
        pairs = (
            f"the pairs {self.listed.upper()}" if self.pairs == "listed" else self.label("pairs")
        )
        if self.kind == "probe":
            how = (
                "each starting from the same history"
                if self.probes == "branched"
                else "in sequence"
            )
            trials = count_text(self.repeats, "trial")
            return (
                f"Probes of {pairs} were given without feedback, {how}, with {trials} of each "
                "pair in each order."
            )
        order = "in a mixed order" if self.order == "mixed" else "one pair after another"
        if as_list:
            times = count_text(self.showings, "time")
            return f"In place of trials, one list stated the outcomes of {pairs}, {times} each, {order}."
        details = ["sides balanced"]
        if self.pair_run and self.order == "mixed":
            details.append(f"at most {self.pair_run} of one pair in a row")
        if self.side_run:
            details.append(f"at most {self.side_run} on one side in a row")
        trials = count_text(self.showings, "trial")
        if self.criterion:
            trials = f"up to {trials}"
            details.append(f"ending at {self.criterion} correct of the last {self.window}")
        if self.corrections:
            details.append(
                f"up to {count_text(self.corrections, 'correction trial')} after an error"
            )
        if not self.feedback_rate:
            details.append("no feedback")
        elif self.feedback_rate < 1:
            details.append(f"feedback with probability {self.feedback_rate:g}")
        return f"Training on {pairs} had {trials} of each, {order} ({'; '.join(details)})."

    def chosen_pairs(self, length: int, trained: Collection[Ranks] = ()) -> list[Ranks]:
        if self.pairs == "listed":
            letters = [ord(c) - ord("A") for c in self.listed.upper() if c.isalpha()]
            if max(letters) >= length:
                last, missing = chr(ord("A") + length - 1), chr(ord("A") + max(letters))
                raise PuzzleboxError(
                    f"A phase lists item {missing}, but the series ends at {last}."
                )
            return list(zip(letters[::2], letters[1::2], strict=True))
        if self.pairs == "adjacent":
            return series.adjacent_pairs(length)
        trained = trained or series.adjacent_pairs(length)
        # Where training has made the lower item win, as in a circle, a probe keeps to that.
        pairs = [p[::-1] if p[::-1] in trained else p for p in series.all_pairs(length)]
        types = {"all": ("trained", "end", "inner"), "untrained": ("end", "inner")}
        wanted = types.get(self.pairs, ("inner",))
        if chosen := [pair for pair in pairs if series.pair_type(pair, trained) in wanted]:
            return chosen
        raise PuzzleboxError(f"A phase asks for {self.pairs} pairs, but this series leaves none.")

    def training_order(self, length: int, draw: Random) -> list[Stretch]:
        pairs = self.chosen_pairs(length)
        order = [pair for pair in pairs for _ in range(self.showings)]
        if self.order == "mixed":
            order = schedules.mixed_order(order, self.pair_run, draw)
        sides = schedules.balanced_sides(order, self.side_run, draw)
        trials = [
            (p, s, draw.random() < self.feedback_rate) for p, s in zip(order, sides, strict=True)
        ]
        size = len(trials) if self.order == "mixed" else self.showings
        return [trials[start : start + size] for start in range(0, len(trials), size)]

    def ends_after(self, results: Sequence[bool]) -> bool:
        return self.criterion > 0 and Criterion(self.criterion, self.window).is_met(results)

    def probe_order(
        self, length: int, trained: Collection[Ranks], draw: Random
    ) -> list[tuple[Ranks, int]]:
        pairs = self.chosen_pairs(length, trained)
        probes = [(pair, side) for pair in pairs for side in (0, 1)] * self.repeats
        return draw.sample(probes, len(probes))
