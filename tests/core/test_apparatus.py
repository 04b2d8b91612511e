"""The check before a run, and verdicts that are withheld."""

import pytest
from support import lab
from support.mock_openai import completion
from support.processes import cli, exported

from puzzlebox.core.analysis.audit.verdicts import audit
from puzzlebox.core.analysis.comparisons import compare
from puzzlebox.core.analysis.series_effects import inner_slope_sentence
from puzzlebox.core.analysis.summary import summarise
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import views
from puzzlebox.core.project import runs, subjects
from puzzlebox.core.project.file import Project
from puzzlebox.core.running.apparatus import problems, sample_of
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.reasoning import parted
from puzzlebox.models.protocol.response import Response


def found(response, can_start_answers=True, **values):
    sample = sample_of(lab.frozen(lab.design("premises-paper", **values)))
    return problems(sample, [response] * len(sample.trials), can_start_answers)


def changed_by(problem):
    return [name for remedy in problem.remedies for name in remedy.changes]


@pytest.mark.parametrize("name", lab.RUNNABLE)
def test_every_template_gives_a_few_trials(name):
    assert 1 <= len(sample_of(lab.frozen(lab.design(name))).trials) <= 6


def test_each_fault_is_named_with_its_remedies():
    assert not found(Response("x", chosen=0, option_share=0.9))
    [thinking] = found(parted("<think>Let me see", "length"), thinking="model")
    assert thinking.text.startswith("6 of 6 replies were cut off")
    assert changed_by(thinking)[:2] == ["thinking", "max_tokens"]
    [prose] = found(Response("Hard to say."), can_start_answers=False, responses="free")
    assert "could not be read as an answer. One was: “Hard to say.”" in prose.text
    assert changed_by(prose) == ["practice", "constrained"]
    [low] = found(Response("x", chosen=0, option_share=0.499), responses="probability")
    assert "(median 49%)" in low.text
    assert changed_by(low) == ["practice", "answer_prefix"]


def test_the_command_line_warns_and_goes_on(server, tmp_path):
    server.usual = lambda _: completion("<think>Hm", "length", tokens=0)
    path, subject = tmp_path / "s.puzzlebox", f"api:mock@{server.address}"
    arguments = "run", path, "--template", "three-term", "--subject", subject
    said = cli(*arguments, "--subject-set", "concurrency=2").stderr
    assert "were cut off before they gave an answer" in said
    assert "--set max_tokens=2048" in said
    assert len(exported(path, "trials")) == 4
    with Project(path) as project:
        assert runs.get(project, 1).spec.concurrency == 2
        assert subjects.all_subjects(project)[-1].spec.concurrency == 8
    assert "with one of concurrency" in cli(*arguments, "--subject-set", "lapse=1", ok=False).stderr


def test_no_verdict_is_given_where_the_options_held_little(project, starter):
    design = lab.design("premises-paper", length=4, sessions=2, operator="bigger than")
    design = design.with_levels("stimuli", design.factors["stimuli"][:2])
    cells = lab.cells(project, lab.run(project, design, LocalSpec(weights="starter")))
    for cell in cells:
        assert {summary.test.verdict for summary in summarise(cell)} == {"withheld"}
        assert {finding.verdict for finding in audit(cell)} == {"withheld"}
        assert "The verdict is withheld: the options held little" in main_sentence(cell)
        assert "p =" not in main_sentence(cell) + inner_slope_sentence(cell)
    assert {one.test.verdict for one in compare(cells)} == {"withheld"}
    assert "withheld" in views.draw("inner-pairs", cells).note
    assert "differed reliably" not in " ".join(views.VIEWS["principles"].describe(cells))


def test_runs_that_differ_in_how_they_responded_say_so(project, server):
    spec = EndpointSpec(address=server.address)
    both = [lab.run(project, lab.design("three-term", thinking=t), spec) for t in ("off", "on")]
    assert [key.label for key in views.draw("accuracy", lab.cells(project, *both)).keys] == [
        "Subject, run 1 (thinking off)",
        "Subject, run 2 (thinking on)",
    ]
