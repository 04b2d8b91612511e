"""Reading replies, drawing results, and telling the learners apart."""

import resource
from collections import Counter
from functools import partial

from benchmarks.timing import say, timed
from benchmarks.window import gaps, opened
from support import lab
from support.driving import settle, shown_tab, until
from support.processes import cli

from puzzlebox.core.analysis.audit import fitting
from puzzlebox.core.analysis.explore.spec import ChartSpec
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
                "insert into sessions (id, run_id, condition, number, instructions, started_at, "
                "end_reason) select id + ?1, run_id, condition, number + ?1, instructions, "
                "started_at, end_reason from sessions where id <= 100",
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


BUILT = (
    ChartSpec(measure="all_pairs", x="distance", colour="correct_side"),
    ChartSpec(measure="training", x="trial", colour="correct_side", mark="lines"),
    ChartSpec(measure="correct", x="pair", rows="phase", unit="session"),
    ChartSpec(measure="seconds", x="phase", mark="boxes"),
    ChartSpec(measure="stay", x="after_reward"),
    ChartSpec(measure="d_prime", x="distance"),
)


def _build_all(project, copies):
    """The clock runs from a change in the boxes until the chart is painted, and on to its model."""
    lab.run(project, lab.design(sessions=100), "elo")
    _copy_sessions(project, copies)
    with opened(project) as window:
        tab = shown_tab(window)
        tab.build(ChartSpec(x="distance"))
        settle()

        def chart(spec):
            before = tab.chart
            tab.build(spec)
            until(lambda: tab.chart is not before)
            tab.repaint()

        with gaps() as measured:
            for spec in BUILT:
                drawn, fitted = timed(chart, spec), timed(settle)
                kind = tab.chart_page.panel.findings.sentence.split(" of ")[0].lower()
                say(
                    f"{spec.measure} by {', '.join(spec.by)}: chart, then {kind}",
                    f"{drawn:.2f} s, {fitted:.2f} s",
                )
    say(f"Longest stall, with {10200 * copies:,} trials", f"{max(measured()):.0f} ms")


built_hundred_thousand, built_million = (partial(_build_all, copies=copies) for copies in (10, 100))


def many_runs(project):
    """From opening the file until a PDF is written."""
    design = lab.design(sessions=3, phases=lab.SHORT)
    for number in range(200):
        lab.run(project, design.changed(seed=number + 1), ("elo", "random")[number % 2])
    for name in ("main", "accuracy", "distance"):
        seconds = timed(cli, "figure", project.path, name, project.path.with_name("figure.pdf"))
        say(f"The figure “{name}” of 200 runs", f"{seconds:.1f} s")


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
