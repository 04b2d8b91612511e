"""Ratings, free text and chancy rewards need nothing outside their paradigm's file."""

import csv
import json
import re
from dataclasses import replace
from statistics import fmean

import docx
import pytest
from support import figures, lab
from support.mock_openai import completion

from puzzlebox.core.analysis.audit import design_check
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts import views
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.preview import preview
from puzzlebox.core.paradigms.base import Description
from puzzlebox.core.paradigms.registry import PARADIGMS
from puzzlebox.core.project import codings, trials
from puzzlebox.core.publish.report.document import write_report
from puzzlebox.core.publish.tables import TABLES
from puzzlebox.core.publish.writers import write_table
from puzzlebox.core.trials.formats import FreeText
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.content import Picture, Text

pytestmark = pytest.mark.usefixtures("own_paradigms")
NAMES = ("blocking", "association", "bandit")


def table(project, run, name, tmp_path):
    write_table(TABLES[name](project, [run]), tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def reply_to_the_whole_conversation(request):
    size = len(json.dumps(request["messages"]))
    first_word = request["messages"][-1]["content"].split()[-1].strip("?")
    return completion(
        f"{first_word}" if size % 3 else f"<think>hm</think>{size % 100}", tokens=size
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("served", [False, True])
def test_it_resumes_with_the_same_trials(project, server, name, served):
    server.usual = reply_to_the_whole_conversation
    subject = EndpointSpec(address=server.address) if served else "win-stay-item"
    design = Design(paradigm=name, sessions=3)
    whole = lab.run(project, design, subject)
    run_id = lab.queue(project, design, subject)
    lab.pause_after(project, run_id, 7)
    assert trials.count(project, run_id) == 7
    resumed = lab.finish(project, run_id)
    assert resumed.state == "finished"
    assert lab.essence(lab.rows(project, resumed)) == lab.essence(lab.rows(project, whole))


@pytest.mark.parametrize("name", NAMES)
def test_every_view_and_export_works_and_none_speaks_of_accuracy(project, tmp_path, name):
    design = Design(paradigm=name, sessions=4)
    made = [lab.run(project, design, subject) for subject in ("random", "first-option")]
    cells = lab.cells(project, *made)
    for view in views.offered(cells):
        chart = views.draw(view, cells)
        said = " ".join(
            [chart.title, chart.caption, *views.VIEWS[view].describe(cells), str(chart.data)]
        )
        assert not re.search(r"(?i)accuracy|correct|\bnan\b", said), view
        if chart.panels:
            recipe = figures.figure(figures.view(view, *made), span="page")
            assert not figures.saved(project, recipe, tmp_path / "figure.pdf").warnings
    assert ("side-bias" in views.offered(cells)) == (name == "bandit")
    for export in ("trials", "summary", "codebook"):
        assert table(project, made[0], export, tmp_path)
    write_report(project, made, tmp_path / "report.docx")
    text = " ".join(
        paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs
    )
    assert main_sentence(cells[0]) in text
    assert "ccuracy" not in text
    assert preview(lab.frozen(design), "Standard", 1).balance.rows
    assert design_check.check(project, design) is None


@pytest.mark.parametrize("name", NAMES)
def test_it_runs_on_the_starter(project, starter, name):
    design = Design(paradigm=name, sessions=1).with_value("max_tokens", 6)
    run = lab.run(project, design, LocalSpec(weights="starter"))
    rows = lab.rows(project, run)
    assert run.state == "finished"
    assert all(row["reply"] and row["correct"] is None for row in rows)
    assert run.design.responding.responses == ("probability" if name == "bandit" else "free")
    assert all((row["p_choice"] or 0) >= 0.5 for row in rows) == (name == "bandit")


def test_ratings_are_read_averaged_and_tested_against_their_baseline(project, server, tmp_path):
    replies = iter(
        ["100", *(["100"] * 6 + ["I'd say 10/100.", "60"]), *(["90"] * 6 + ["**20**", "Hm"])]
    )
    server.usual = lambda request: completion(next(replies), tokens=0)
    run = lab.run(
        project,
        Design(paradigm="blocking", sessions=2),
        EndpointSpec(address=server.address, concurrency=1),
    )
    probes = [row for row in table(project, run, "trials", tmp_path) if row["phase"] == "probe"]
    assert [row["response_value"] for row in probes] == ["10.0", "60.0", "20.0", ""]
    assert [row["status"] for row in probes] == ["answered"] * 3 + ["unreadable"]
    [cell] = lab.cells(project, run)
    assert "rating of the blocked cue was 15.00" in main_sentence(cell)
    assert "not reliably different from 50, t(1) = −7.00" in main_sentence(cell)
    [panel] = views.draw("accuracy", [cell]).panels
    assert panel.y.label == "Rating"
    assert c.Rule(50) in panel.marks
    codings.code(project, trials.get(project, lab.rows(project, run)[-1]["id"]), 0)
    assert lab.means(lab.cells(project, run)[0])["control"] == 30


def test_free_text_is_kept_without_its_reasoning(project, server, tmp_path):
    server.script = [
        completion("Hello"),
        completion("<think>a cow?</think> =butter ", tokens=0),
        completion("day and", "length", tokens=0),
    ]
    run = lab.run(
        project, Design(paradigm="association", sessions=1), EndpointSpec(address=server.address)
    )
    first, second, *_ = table(project, run, "trials", tmp_path)
    assert first["choice"] == "'=butter"
    assert first["reasoning"] == "a cow?"
    assert first["word"] == first["prompt"]
    assert second["status"] == "cut_off"
    assert "share of trials answered was .75" in main_sentence(lab.cells(project, run)[0])


def test_an_arm_pays_at_its_rate_and_nothing_is_right_or_wrong(project):
    design = Design(paradigm="bandit", sessions=30, settings={"trials": 100})
    run = lab.run(project, design, "win-stay-item")
    rows = lab.rows(project, run)
    for role, rate in (("rich", 0.8), ("poor", 0.2)):
        earned = [row["points"] for row in rows if row["chosen_role"] == role]
        assert fmean(earned) == pytest.approx(rate, abs=0.04)
    assert all(row["reinforced"] == (row["feedback"] == "You win a point.") for row in rows)
    assert {(row["expected"], row["correct"], row["p_correct"]) for row in rows} == {(None,) * 3}
    # Win-stay leaves an arm when it fails: the rich one .2 of the time, the poor one .8.
    [cell] = lab.cells(project, run)
    assert lab.means(cell) == pytest.approx({"rich": 0.8, "earned": 0.68}, abs=0.03)
    assert re.search(r"choice of the rich arm was \.[78]\d, .*: above chance", main_sentence(cell))


def test_subjects_who_choose_alike_have_the_same_luck(project):
    design = Design(paradigm="bandit", sessions=2, settings={"trials": 50})
    one, other = (
        lab.rows(project, lab.run(project, design, s)) for s in ("random", "first-option")
    )
    alike = [
        (a["points"], b["points"])
        for a, b in zip(one, other, strict=True)
        if a["choice"] == b["choice"]
    ]
    assert len(alike) > 20
    assert all(a == b for a, b in alike)


def test_no_request_tells_an_options_role():
    for request, record in lab.played(Design(paradigm="bandit")):
        assert set(record.trial.response_format.ids) == {"rich", "poor"}
        assert not re.search("rich|poor", repr([request, *request.history]))


def test_a_variable_that_is_not_declared_is_refused(monkeypatch):
    forgetful = replace(PARADIGMS["association"], describe=lambda *_: Description())
    monkeypatch.setitem(PARADIGMS, "association", forgetful)
    with pytest.raises(PuzzleboxError, match="does not declare its variable word"):
        make_plan(lab.frozen(Design(paradigm="association")))


def test_a_picture_is_recorded_and_is_never_sent_to_a_model_as_its_name(
    project, server, monkeypatch
):
    content = (Text("What is "), Picture("ab" * 32), Text("?"))

    def session(settings, stimuli, streams):
        for _ in range(2):
            yield Block([Trial(Phase.TEST, content, FreeText())], kept=True)

    monkeypatch.setitem(
        PARADIGMS, "association", replace(PARADIGMS["association"], session=session)
    )
    design = Design(paradigm="association", sessions=1)
    run_id = lab.queue(project, design, "random")
    lab.pause_after(project, run_id, 1)
    rows = lab.rows(project, lab.finish(project, run_id))
    assert [row["pictures"] for row in rows] == [("ab" * 32,)] * 2
    refused = lab.run(project, design, EndpointSpec(address=server.address))
    assert "The picture abababababab is missing from study.puzzlebox." in refused.message
    assert not any("What is " in str(request) for request in server.requests)
