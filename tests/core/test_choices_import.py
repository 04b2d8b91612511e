"""Choices of animals and people, in any task."""

import pytest
from support import lab
from support.importing import command, import_runs, saved
from support.processes import exported

from puzzlebox.core.analysis.audit.verdicts import audit
from puzzlebox.core.analysis.comparisons import compare
from puzzlebox.core.analysis.explore import measures
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import views
from puzzlebox.core.project import codings
from puzzlebox.core.publish.record import run_record
from puzzlebox.core.publish.report.document import write_report
from puzzlebox.core.running.study import add_experiment
from puzzlebox.models.base.errors import PuzzleboxError


@pytest.fixture
def imported(project, tmp_path):
    def load(text, *options):
        (tmp_path / "birds.csv").write_text(text)
        [run] = import_runs(project, tmp_path / "birds.csv", *options, name="import-choices")
        return lab.cells(project, run)[0]

    return load


def baseline(cell):
    return cell.baseline(cell.measure)


def test_real_people_and_wasps(project, reference_data):
    people, wasps = (
        lab.cells(project, *import_runs(project, reference_data / f"{name}-TI.csv"))[0]
        for name in ("Humans", "Wasps")
    )
    assert "first showing it was .70" in main_sentence(people)
    assert [
        (row["value"], round(row["mean"], 2), row["n_sessions"])
        for row in views.draw("inner-pairs", [wasps]).data
    ] == [("BD", 0.67, 40)]
    assert "first-option" not in {finding.strategy for finding in audit(wasps)}


def test_a_series_with_sides_and_letters(imported):
    trials = "train,A,B,A train,C,B,C train,C,D,c train,E,D,D test,D,B,B test,B,D,D test,A,E,"
    rows = (f"{bird},{trial}" for bird in ("P1", "P2") for trial in trials.split())
    text = "\n".join(["Pigeons, spring", "", "Animal,Phase,Left,Right,Choice", *rows])
    cell = imported(text)
    assert lab.means(cell)["training"] == 0.75
    assert lab.means(cell)["inner_pairs"] == 0.5
    assert cell.sides_known
    assert list(cell.trials["status"]).count("unreadable") == 2
    with pytest.raises(PuzzleboxError, match="row 18: the choice “Z” is neither A nor B"):
        imported(f"{text}\nP3,test,A,B,Z")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("id,trial,pair,choice\na,1,AB,A\na,2,BD,B\n", [("training", "AB"), ("probe", "BD")]),
        ("id,phase,pair,choice\na,test,2-4,2\na,test,1-5,1\n", [("probe", "BD"), ("probe", "AE")]),
        ("id,is_training,pair,choice\na,1,AB,A\na,0,BC,B\n", [("training", "AB"), ("probe", "BC")]),
        (
            "id,phase,trial,pair,choice\na,train,2,BC,B\na,train,1,AB,A\na,test,1,AC,A\n",
            [("training", "AB"), ("training", "BC"), ("probe", "AC")],
        ),
        (
            "id,pair,choice,correct\na,12,2,1\na,23,2,0\na,13,3,1\n",
            [("training", "BC"), ("training", "AB"), ("probe", "AC")],
        ),
    ],
)
def test_phases_order_and_ranks_follow_the_file(project, imported, text, wanted):
    cell = imported(text)
    assert list(zip(cell.trials["phase"], cell.trials["pair"], strict=True)) == wanted
    assert {part for part, _, _ in run_record(project, cell.run)} == {"Subject"}


@pytest.mark.parametrize(
    ("text", "asks", "options", "individuals"),
    [
        (
            "id,phase,pair,choice\na,1,AB,A\na,2,BD,B\n",
            "phase “2”",
            ("--word=1=training", "--word=2=probe"),
            1,
        ),
        (
            "id,phase,pair,choice\na,non-test,BD,B\na,test,AC,A\n",
            "“non-test”",
            ("--word=non-test=omit",),
            1,
        ),
        ("session,pair,choice\n1,AB,A\n2,BD,B\n", "--individual", ("--one-individual",), 1),
        (
            "subject,monkey,pair,choice\n1,a,AB,A\n2,a,BD,B\n",
            "--individual",
            ("--individual=monkey",),
            1,
        ),
        (
            "species,subject,pair,choice\nrat,1,AB,A\nhen,1,BD,B\n",
            "--individual",
            ("--individual=species", "--individual=subject"),
            2,
        ),
        (
            "id,phase,left,right,choice\na,train,3,7,7\na,train,2,9,9\n",
            "--task",
            ("--task=other",),
            1,
        ),
        ("id,correct\na,1\na,0\n", "--options N", ("--options=4",), 1),
    ],
)
def test_what_would_change_the_data_is_asked(imported, text, asks, options, individuals):
    with pytest.raises(PuzzleboxError, match=asks):
        imported(text)
    assert imported(text, *options).trials["session"].nunique() == individuals


@pytest.mark.parametrize(
    ("headings", "rows", "options", "chance", "sides_known"),
    [
        (
            "left,right,choice,correct",
            "red,blue,red,red blue,red,red,red red,blue,Blue,red",
            (),
            1 / 2,
            True,
        ),
        ("left,right,response,corrAns", "x,y,L,left y,x,R,right x,y,R,left", (), 1 / 2, True),
        ("options,choice,accuracy", "a|b|c,a,1 a|b|c,b,1 a|b|c,c,0", (), 1 / 3, False),
        (
            "corrAns,key_resp.keys,key_resp.corr",
            ",, left,left,1 right,right,1 right,left,0",
            (),
            1 / 2,
            True,
        ),
        ("choice,correct_answer", "red,red tan,tan red,jade", ("--options=4",), 1 / 4, False),
        ("correct", "TRUE TRUE FALSE", ("--options=5",), 1 / 5, False),
    ],
)
def test_any_task_is_scored_against_its_own_chance(
    project, imported, headings, rows, options, chance, sides_known
):
    lines = (f"{bird},{row}" for bird in ("a", "b") for row in rows.split())
    cell = imported("\n".join([f"pigeon,{headings}", *lines]), *options)
    assert list(cell.scores(cell.measure)) == pytest.approx([2 / 3, 2 / 3])
    assert baseline(cell) == pytest.approx(chance)
    assert cell.sides_known == sides_known
    assert codings.rescore(project, cell.run) == 0


def test_a_file_for_each_individual_makes_one_run_with_every_view(project, tmp_path):
    (folder := tmp_path / "Rats").mkdir()
    for rat in range(3):
        rows = [
            [
                f"r{rat}",
                phase,
                n,
                n % 2 * 5,
                "lever",
                "chain",
                "chain" if n <= rat else "lever",
                "lever",
            ]
            for phase in ("acquisition", "transfer")
            for n in range(1, 9)
        ]
        headings = ["rat", "phase", "trial", "Delay (s)", "left", "right", "choice", "correct"]
        saved(folder / f"{rat}.csv", [headings, *rows])
    [run] = import_runs(project, folder)
    cells = lab.cells(project, run)
    assert run.subject == "Rats"
    assert cells[0].measure.title == "Transfer"
    by_delay = [(row["value"], row["mean"]) for row in views.draw("factors", cells).data]
    assert by_delay[:2] == [
        ("Delay (s) 0", pytest.approx(11 / 12)),
        ("Delay (s) 5", pytest.approx(10 / 12)),
    ]
    for name in views.offered(cells):
        assert views.draw(name, cells).title
    write_report(project, [run], tmp_path / "report.docx")
    assert {row["delay_s"] for row in exported(project.path)} == {"0", "5"}


def test_pigeons_get_a_built_designs_measures_and_share_its_panels(
    project, editor, imported, tmp_path
):
    design = lab.design("bandit", sessions=3)
    add_experiment(editor, "Bandit", "", design)
    model = lab.run(project, design, "random", name="Bandit")
    rows = (
        f"p{bird},{'red' if n > bird else 'green'},{n % 2}"
        for bird in (1, 2, 3)
        for n in range(1, 11)
    )
    text = "\n".join(["pigeon,choice,reward", *rows])
    with pytest.raises(PuzzleboxError, match=r"option “red”.*rich; poor"):
        imported(text, "--experiment=Bandit")
    birds = imported(text, "--experiment=Bandit", "--word=red=rich", "--word=green=poor").run
    cells = lab.cells(project, model, birds)
    assert cells[0].title == cells[1].title
    found = [(row["subject"], row["mean"]) for row in views.draw("accuracy", cells).data]
    assert [mean for subject, mean in found if subject == "birds"] == [pytest.approx(0.8)]
    [comparison] = compare(cells)
    assert not comparison.paired
    for name in views.offered(cells):
        assert views.draw(name, cells).title
    write_report(project, [model, birds], tmp_path / "report.docx")


def test_rows_find_their_trial_type_by_its_tags_or_by_a_question(project, editor, tmp_path):
    def kind(name, level):
        step = {"options": [{"text": "go"}, {"text": "stop"}], "right": "go"}
        return {"name": name, "tags": [{"factor": "Delay", "level": level}], "steps": [step]}

    phases = [{"name": "Main", "trial_types": [kind("Quick", "Short"), kind("Slow", "Long")]}]
    add_experiment(editor, "Delays", "", lab.design("blank", phases=phases))
    rows = [["rat", "delay", "correct"], ["a", "SHORT", 1], ["a", "long", 0], ["a", "30 s", 0]]
    path = saved(tmp_path / "rats.csv", rows)
    with pytest.raises(PuzzleboxError, match="kind of trial “30 s”"):
        command(project, path, "--experiment=Delays")
    [run] = import_runs(project, path, "--experiment=Delays", "--word=30 s=Main: Slow")
    assert [(r["trial_type"], r["delay"], r["chosen_role"]) for r in lab.rows(project, run)] == [
        ("Quick", "Short", "go"),
        ("Slow", "Long", "stop"),
        ("Slow", "Long", "stop"),
    ]


def test_neither_a_row_of_totals_nor_a_slip_in_a_name_is_another_individual(imported):
    cell = imported(
        "rat,left,right,choice,correct\nAnn,a,b,a,1\nＡｎｎ,a,b,b,0\nann.,a,b,a,1\nTotal,,,,2"
    )
    assert list(cell.trials["individual"]) == ["Ann"] * 3


def lines(text):
    return text.replace(" / ", "\n")


@pytest.mark.parametrize(
    ("text", "options", "scores"),
    [
        ("id,choice,correct / a,1,1 / a,0,1 / a,0,1 / a,1,0", ["--column=correct=outcome"], [0.75]),
        (
            "id,corrAns,prac.keys,prac.corr,main.keys,main.corr / a,f,j,0,, / a,f,,,f,1 / a,j,,,j,1",
            ["--choice=main.keys"],
            [1],
        ),
        ("id,corrAns,go.keys,k.keys,k.corr / a,,space,, / a,f,,['f'],1 / a,j,,['f'],0", [], [0.5]),
        ("id,corrAns,k.keys,k.corr / a,None,None,1 / a,None,g,0 / a,g,g,1 / a,g,None,0", [], [0.5]),
        ("id,choice,correct / a,L,left / a,R,right / a,R,left / a,L,left", [], [0.75]),
        ("id,pair,choice,correct / a,AB,A,A / a,CD,C,C / a,EF,E,E / a,BD,D,D / a,BE,E,E", [], [1]),
        (
            "id,trial,correct / 1,1,1 / Total,,1 / 2,1,0 / 2.0,2,1 / Total,,1",
            ["--options=2"],
            [1, 0.5],
        ),
        ("id trial choice correct / 1 a 1 x x / 2 a 2 y x", [], [0.5]),
    ],
)
def test_other_programs_ways_of_scoring(imported, text, options, scores):
    cell = imported(lines(text), *options)
    assert list(cell.scores(cell.measure)) == scores
    assert set(cell.trials["status"]) == {"answered"}


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("id,choice,correct / a,1,1 / a,0,1", [], "name the correct option, or say whether"),
        ("id,a.keys,a.corr,b.keys,b.corr / a,f,1,j,0", [], "“a.keys” or “b.keys”"),
        ("id,left,right,choice / a,2,4,4 / a,1,2,2 / a,3,6,6", [], "--task"),
        ("id,choice,correct / a,1,red / a,2,blue", ["--options=2"], "never use the words"),
        ('id,pair,choice,note / a,AB,A,"peck / a,BC,C, / a,CD,D,moved 5"', [], "not closed until"),
        ("id,pair,choice / NA,AB,A / b,BC,B", [], "row 2: the individual has no name"),
        (
            "id,phase,pair,choice / a,pre-test training,AB,A / a,test,AC,A",
            [],
            "“pre-test training”",
        ),
        (
            "id,phase,pair,choice / a,train,AB,A / a,test,AC,A",
            ["--word=tset=omit"],
            "no word “tset”",
        ),
    ],
)
def test_what_would_be_scored_falsely_is_refused(imported, text, options, said):
    with pytest.raises(PuzzleboxError, match=said):
        imported(lines(text), *options)


@pytest.mark.parametrize(
    "text",
    [
        'id,trial,pair,choice / a,998,AB,A / a,"1,001",BC,B / a,"1,002",AC,A',
        "id,phase,trial,pair,choice / a,train,11,AB,A / a,train,12,BC,B / a,test,1,AC,A",
        "id,trial_type,pair,choice / a,adjacent,AB,A / a,adjacent,BC,B / a,other,AC,A",
    ],
)
def test_a_file_that_is_in_order_stays_so(imported, text):
    trials = imported(lines(text)).trials
    assert list(trials["pair"]) == ["AB", "BC", "AC"]
    assert list(trials["phase"]) == ["training", "training", "probe"]


def test_a_file_with_a_heading_of_its_own_is_not_joined_to_the_others(project, tmp_path):
    paths = [
        saved(tmp_path / f"{n}.csv", [["rat", "trial", "pair", heading], [n, 1, "AB", "B"]])
        for n, heading in enumerate(["choice", "choice", "response"])
    ]
    with pytest.raises(PuzzleboxError, match="file “2” has no column called “choice”"):
        command(project, *paths, name="import-choices")


def test_a_liking_for_a_colour_is_not_charted_as_a_side_bias(imported):
    cell = imported(lines("id,trial,choice,correct / a,1,red,1 / a,2,tan,0 / a,3,, / ,,Mean,0.5"))
    assert list(cell.trials["status"]) == ["answered", "answered", "unreadable"]
    assert "audit" not in views.offered([cell])
    assert "chose_first" not in measures.offered([cell])
    assert not measures.is_known([cell], "chose_first")
