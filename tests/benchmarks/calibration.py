"""How often the tests find what is not there, and the intervals hold the truth."""

from benchmarks.timing import say
from support import simulation

DESIGNS = {
    "choices, 12 sessions": {},
    "choices, 5 sessions": {"sessions": 5},
    "choices, 30 sessions": {"sessions": 30},
    "choices, 12 sessions and 12 recurring items": {"items": 12},
    "the same, with items that differ widely": {"items": 12, "item_spread": 3},
    "the same, with items nearly always answered alike": {"items": 12, "item_spread": 20},
    "choices, with other sessions at each level of A": {"between": True},
    "choices near ceiling, 5 sessions": {"base": 3, "sessions": 5},
    "ratings, 12 sessions": {"rating": True},
    "ratings, 12 sessions and 12 recurring items": {"rating": True, "items": 12},
}


def effects(project, studies=500):
    cell = simulation.blank_cell(project)
    for name, design in DESIGNS.items():
        rates = simulation.effects_found(cell, studies, **design)
        say(
            f"False positives for A, B and A × B: {name}",
            ", ".join(f"{rate:.1%}" for rate in rates),
        )
    for sessions in (5, 20):
        rates = (simulation.trend_found(cell, studies, sessions, trend) for trend in (0, 0.25))
        say(
            f"Over 12 levels, no trend and one of .25 logits are found: {sessions} sessions",
            ", ".join(f"{rate:.1%}" for rate in rates),
        )
    *_, rate = simulation.effects_found(cell, 200, interaction=1.0)
    say("An interaction of one logit a level is found, with 12 sessions", f"{rate:.1%}")


def word_likers(project, studies=1000):
    for sessions in (10, 30, 100):
        rates = (
            simulation.word_likers_found(project, studies, sessions, sharpness)
            for sharpness in (1, 100)
        )
        say(
            f"Mild and firm likers of words differ from chance, {sessions} sessions",
            ", ".join(f"{rate:.1%}" for rate in rates),
        )


def coverage(project, studies=2000):
    cell = simulation.blank_cell(project)
    for sessions in (5, 10, 30):
        for item_sd in (0, 1):
            rates = (
                simulation.intervals_cover(cell, studies, sessions, logit, 1, item_sd)
                for logit in (0, 1, 2, 3)
            )
            name = f"{sessions} sessions{', recurring items' * item_sd}"
            say(
                f"Intervals cover at 0, 1, 2 and 3 logits: {name}",
                ", ".join(f"{rate:.1%}" for rate in rates),
            )
        say(
            f"Figure 2B's band covers: {sessions} sessions",
            f"{simulation.bands_cover(cell, studies, sessions):.1%}",
        )
