"""Reading replies, drawing results, and telling the learners apart."""

import resource
from collections import Counter
from functools import partial

from benchmarks.timing import say, timed
from benchmarks.window import gaps, opened
from support import lab
from support.driving import settle, shown_tab, until

from puzzlebox.core.analysis.audit import fitting
from puzzlebox.core.charts import views
from puzzlebox.core.project import runs
from puzzlebox.core.trials.grids.reader import read_grid


def reader(project):
    for name, piece in {
        "grids": "Output:\n0 1 2\n3 4 5\n",
        "prose": "the input is ",
        "brackets": "[[0,",
        "digits": "1 ",
    }.items():
        small, large = (
            timed(read_grid, piece * (size // len(piece)), ((0,),)) for size in (10**5, 10**6)
        )
        say(f"0.1 MB and 1 MB of {name}", f"{small:.3f} s, {large:.3f} s")


def _copy_sessions(project, copies):
    """The run's 100 sessions over again, which is quicker than simulating more."""
    columns = ", ".join(r["name"] for r in project.query("pragma table_info(trials)")[3:])
    with project.writing():
        for more in range(100, 100 * copies, 100):
            project.query(
                "insert into sessions (id, run_id, condition, number, instructions, started_at) "
                "select id + ?1, run_id, condition, number + ?1, instructions, started_at from "
                "sessions where id <= 100",
                more,
            )
            project.query(
                f"insert into trials (run_id, session_id, {columns}) select run_id, session_id + "
                f"?, {columns} from trials where id <= 10200",
                more,
            )


def _draw_all(project, copies):
    """The clock runs from choosing a view until it is painted, with the libraries loaded."""
    run = lab.run(project, lab.design(sessions=100), "elo")
    names = views.offered(lab.cells(project, run))
    with opened(project) as window:
        shown_tab(window).show_view("distance-effect")
        settle()
        window.close_study()
        _copy_sessions(project, copies)

        def until_shown(view):
            tab = shown_tab(window)
            until(lambda: tab.chooser.view == view)
            tab.repaint()

        def show(view):
            shown_tab(window).show_view(view)
            until_shown(view)

        with gaps() as measured:
            first = timed(lambda: (window.open(project.path), until_shown(names[0])))
            opening, seconds = len(measured()), {}
            for name in [*names[1:], "Trials", names[0]]:
                seconds[name], rest = timed(show, name), timed(settle)
                if name == "learners":
                    say("The learners' fits are added after", f"{rest:.1f} s")
    say(f"Opening a study of {10200 * copies:,} trials to its first chart", f"{first:.2f} s")
    for name in sorted(seconds, key=seconds.get)[-3:]:
        say(f"Among the slowest other views: {name}", f"{seconds[name]:.2f} s")
    stalls = max(measured()[:opening]), max(measured()[opening:])
    say("Longest stall while opening, and after", "{:.0f} ms, {:.0f} ms".format(*stalls))
    say("Most memory used", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


hundred_thousand, million = (partial(_draw_all, copies=copies) for copies in (10, 100))


def recovery(project, studies=5):
    """Each learner is simulated at its defaults for 30 sessions, and all are fitted to it."""
    for name in fitting.FITTED:
        best, as_good = 0, Counter()
        for seed in range(1, studies + 1):
            [cell] = lab.cells(
                project, run := lab.run(project, lab.design("n-term-controlled", seed=seed), name)
            )
            found = fitting.fits(cell)
            best += found[0].strategy == name
            as_good.update(one.strategy for one in found if one.as_good)
            runs.delete(project, run.id)
        rivals = [
            other for other, count in as_good.items() if other != name and count > studies / 2
        ]
        say(
            f"{name}: best in {best}, among the best in {as_good[name]} of {studies}",
            f" {', '.join(rivals)}",
        )
