"""The report reads like a paper, and each sentence is true of what was run and analysed."""

import re

import docx
import pytest
from support import lab
from support.figures import figure, view

from puzzlebox.core.analysis.exclusions import ExclusionRule
from puzzlebox.core.project import runs, session_log
from puzzlebox.core.publish.figures.kept import keep_figure, keep_looks
from puzzlebox.core.publish.figures.looks import Look, Looks
from puzzlebox.core.publish.kept_tables import TableRecipe, keep_table
from puzzlebox.core.publish.report.document import write_report
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.spec import LocalSpec

SHORT = lab.design(sessions=4, phases=lab.SHORT)
SECTIONS = ["Subjects", "Stimuli", "Procedure", "Analysis", "Results"]


class Report:
    def __init__(self, project, *made):
        path = project.path.with_name("report.docx")
        write_report(project, [runs.get(project, run.id) for run in made], path)
        self.document = docx.Document(path)
        paragraphs = self.document.paragraphs
        self.text = "\n".join(one.text for one in paragraphs)
        self.headings = [one.text for one in paragraphs if one.style.name.startswith("Heading")]

    @property
    def words(self):
        cells = (
            cell.text for table in self.document.tables for row in table.rows for cell in row.cells
        )
        return len(f"{self.text} {' '.join(cells)}".split())


def test_five_subjects_share_one_methods_section(project):
    names = ("logical", "end-anchor", "random", "first-option", "premise-role")
    report = Report(
        project, *(lab.run(project, lab.design("premises-paper", sessions=3), one) for one in names)
    )
    assert report.headings == [
        "Experiment",
        *SECTIONS,
        "References",
        "Reporting checklist",
        "Appendix",
    ]
    assert report.words < 2000
    assert report.text.count("Each session had a series of 7 items") == 1
    assert (
        "Testing comprised 3 sessions in each condition (18 a subject), and none was left out."
        in report.text
    )
    assert "At the level Reversed, this was otherwise: the items were drawn" in report.text
    assert "a main effect of subject" in report.text
    assert (
        "First option (simulated) in every condition: it chose the first option on 100%"
        in report.text
    )
    assert not re.search("(?i)training|Holm", report.text)
    assert [row.cells[0].text for row in report.document.tables[-1].rows][1::13] == ["A.1", "G.1"]


def test_it_has_the_users_figures_and_tables_and_only_the_works_that_it_cites(project, editor):
    series, arc = (
        lab.run(project, SHORT, "elo"),
        lab.run(project, lab.design("arc-paper", smallest=1), name="ARC"),
    )
    other = lab.run(project, SHORT, name="Other")
    keep_figure(
        editor, None, figure(view("learning", series)).changed(name="Figure 1", opening="Mine.")
    )
    keep_figure(editor, None, figure(view("main", other)).changed(name="Left out"))
    keep_table(editor, None, TableRecipe(name="By session", source=view("sessions", series)))
    report = Report(project, series, arc)
    assert report.headings[:13] == [
        *("Experiment 1: Experiment", *SECTIONS, "Experiment 2: ARC", *SECTIONS),
        "Figures and tables",
    ]
    assert len(report.document.inline_shapes) == 2
    for fact in (
        "Figure 1. Mine. ",
        "Figure R1. ARC. ",
        "By session. ",
        "Chollet, F. (2019)",
    ):
        assert fact in report.text
    assert "Left out" not in report.text
    assert "Chollet" not in Report(project, series).text


def test_an_experiment_that_was_edited_between_runs_is_two(project):
    report = Report(
        project, lab.run(project, SHORT), lab.run(project, SHORT.with_value("length", 5))
    )
    assert [one for one in report.headings if ":" in one][:2] == [
        "Experiment 1: Experiment (run 1)",
        "Experiment 2: Experiment (run 2)",
    ]
    assert "each session 5 words" in report.text
    assert "each session 7 words" in report.text


def test_sessions_that_were_copies_are_not_counted_as_analysed(project, server):
    design = lab.design("three-term", query="A vs C", sessions=10).changed(factors={})
    report = Report(project, lab.run(project, design, EndpointSpec(address=server.address)))
    assert "and 1 was analysed, which leaves out 9 that only repeated" in report.text
    assert "tested against chance" not in report.text


def test_unfinished_and_excluded_sessions_are_accounted_for(project):
    run_id = lab.queue(project, SHORT.changed(sessions=6), "first-option")
    lab.pause_after(project, run_id, 5 * 54 + 5)
    run = runs.get(project, run_id)
    session_log.exclude(project, [(run_id, "Standard", 1)], ExclusionRule("side", 0.85).reason)
    session_log.exclude(project, [(run_id, "Standard", 2)], "power cut")
    [cell] = lab.cells(project, run)
    text = Report(project, run).text
    analysed = len(cell.sample(cell.measure))
    assert (
        f" {analysed} were analysed, which leaves out {len(cell.unfinished)} not finished and 2 excluded."
        in text
    )
    assert "Testing had not reached its planned end." in text
    assert "session 2 (power cut)" in text
    assert f"{analysed} sessions are still included despite meeting a rule" in text


def test_a_subject_whose_every_session_was_excluded_is_still_reported(project):
    kept, lost = (lab.run(project, SHORT, subject) for subject in ("logical", "first-option"))
    session_log.exclude(project, [(lost.id, "Standard", n) for n in range(1, 5)], "biased")
    text = Report(project, kept, lost).text
    assert (
        "For First option (simulated): testing comprised 4 sessions a subject, and 0 were analysed"
        in text
    )
    assert "Every session was excluded, so there are no results." in Report(project, lost).text


def test_probes_in_sequence_are_not_called_training(project):
    phases = [{"kind": "probe", "probes": "sequential"}, {"kind": "probe", "pairs": "all"}]
    text = Report(project, lab.run(project, lab.design(sessions=2, phases=phases))).text
    methods = text[: text.index("Appendix")]
    assert not re.search("[Tt]raining|Feedback was", methods)
    assert "Some trials stayed in view, and the others were not seen" in methods


@pytest.mark.parametrize(
    ("name", "settings", "said", "unsaid"),
    [
        ("n-term-paper", {"presentation": "list"}, "one list stated", "Feedback was"),
        ("n-term-paper", {"phases": [{"kind": "probe"}]}, "Probes of adjacent", "Feedback was"),
        ("n-term-paper", {"phases": [{"feedback_rate": 0}]}, "no feedback", "Feedback was"),
        ("match-to-sample", {"last_size": 20}, "3, then 6, then 12 items", "20"),
        ("match-to-sample", {"blocks": 0}, "There was no training", "trained"),
        ("arc-paper", {"size_limit": True}, "cut off at 500 tokens", "worked"),
    ],
)
def test_the_procedure_says_only_what_applies(name, settings, said, unsaid):
    design = lab.design(name, **settings)
    text = design.definition.procedure(design.conditions()[0].settings, lab.frozen(design).stimuli)
    assert (said in text, unsaid in text) == (True, False)


def test_a_real_model_is_identified(project, starter):
    design = lab.design("three-term", instructions="One letter.\x07")
    run = lab.run(project, design, LocalSpec(weights="starter"))
    text = Report(project, run).text
    for fact in (
        run.identity["sha256"][0],
        "Q8_0",
        "One letter.",
        "“Query” had the levels: A vs C; B vs D.",
    ):
        assert fact in text


def test_it_uses_the_figures_names_and_outlives_a_figure_that_cannot_be_drawn(project, editor):
    run = lab.run(project, SHORT.changed(sessions=2), "elo")
    keep_looks(editor, "subject", Looks(levels={run.label: Look(name="Learner")}))
    keep_figure(editor, None, figure(view("main", run), width_mm=10).changed(name="Tiny"))
    report = Report(project, run)
    assert "Learner (simulated): accuracy on inner pairs" in report.text
    assert "[“Tiny” could not be made." in report.text
    assert len(report.document.inline_shapes) == 1
    _, explaining, open_ones, _ = report.document.tables[1].rows[1].cells
    assert explaining.text == "Undecided"
    assert "End anchor" in open_ones.text  # two sessions rule nothing out
