"""A running experiment as a pen recorder draws it: the line steps up at each correct response."""

from puzzlebox.core.charts import chart as c
from puzzlebox.core.running.progress import Snapshot


def cumulative_record(snapshot: Snapshot) -> c.Chart:
    trials, totals = zip(*snapshot.points, strict=True)
    title = "Cumulative record"
    by_chance = trials[-1] * (snapshot.chance or 0)
    marks = [c.Line(trials, totals, c.Appearance(c.subject_colour(snapshot.run.colour)))]
    if by_chance:
        title += " (grey is chance)"
        marks.insert(0, c.Line([0, trials[-1]], [0, by_chance], c.Appearance(c.GREY)))
    across = c.number_axis("Trial", max(trials[-1], 10))
    up = c.number_axis("Correct so far", max(totals[-1], by_chance, 5))
    return c.Chart(title, [c.Panel(title, across, up, marks)])
