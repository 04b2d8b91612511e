"""A running experiment as a pen recorder draws it: the line steps up as the subject gains."""

from puzzlebox.core.charts import chart as c
from puzzlebox.core.running.progress import Snapshot


def cumulative_record(snapshot: Snapshot) -> c.Chart:
    """Of points if any can be earned, or else of correct responses, or else of all answers."""
    course = snapshot.course
    now = course[-1]
    recent = [recorded.trial for recorded, _ in snapshot.recent]
    by_chance = 0.0
    heights: list[float]
    if now.points is not None:
        label = "Points so far"
        heights = [totals.points or 0 for totals in course]
    elif now.scored or not now.answered:
        label = "Correct so far"
        heights = [totals.correct for totals in course]
        chances = {trial.response_format.chance for trial in recent}
        if len(chances) == 1 and now.scored == now.answered:
            by_chance = now.trials * (chances.pop() or 0)
    else:
        label = "Answers so far"
        heights = [totals.answered for totals in course]
    title = "Cumulative record"
    own = c.Appearance(c.subject_colour(snapshot.run.colour))
    marks = [c.Line([totals.trials for totals in course], heights, own)]
    if by_chance:
        title += " (grey is chance)"
        marks.insert(0, c.Line([0, now.trials], [0, by_chance], c.Appearance(c.GREY)))
    across = c.number_axis("Trial", max(now.trials, 10))
    up = c.number_axis(label, max(*heights, by_chance, 5), min(heights))
    return c.Chart(title, [c.Panel(title, across, up, marks)])
