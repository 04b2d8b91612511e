"""Tables of results, in Word, LaTeX and Excel as they look on screen."""

import json

import docx
from openpyxl import load_workbook
from support import lab
from support.figures import built, view
from support.importing import import_runs
from support.processes import cli

from puzzlebox.core.charts import views
from puzzlebox.core.project import runs
from puzzlebox.core.publish import table_files
from puzzlebox.core.publish.figures.kept import keep_looks
from puzzlebox.core.publish.figures.looks import Look, Looks
from puzzlebox.core.publish.kept_tables import TableRecipe, keep_table
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.core.stimuli.arc.library import PAPER, load_set
from puzzlebox.core.trials.grids.encodings import ENCODINGS

TABLE = ShownTable(
    ["Subject", "Mean", "p", "n"],
    [["=1+1 <b>&", 0.8571, "< .001", 10], ["B_1", -0.25, None, 9]],
    "A caption\nof 5%.",
    "A note.",
)
ON_SCREEN = [
    ["Subject", "Mean", "p", "n"],
    ["=1+1 <b>&", ".86", "< .001", "10"],
    ["B_1", "−.25", "", "9"],
]


def word_table(path):
    return [[cell.text for cell in row.cells] for row in docx.Document(path).tables[0].rows]


def test_word(tmp_path):
    table_files.save_table(TABLE, "Table 2", tmp_path / "t.docx")
    assert word_table(tmp_path / "t.docx") == ON_SCREEN
    texts = [one.text for one in docx.Document(tmp_path / "t.docx").paragraphs]
    assert texts == ["Table 2. A caption\nof 5%.", "Note. A note."]


def test_latex(tmp_path):
    table_files.save_table(TABLE, "T", tmp_path / "t.tex")
    lines = (tmp_path / "t.tex").read_text("utf-8").splitlines()
    assert lines[0] == r"\begin{tabular}{lccc}"
    assert lines[4] == r"=1+1 \textless{}b\textgreater{}\& & .86 & \textless{} .001 & 10 \\"
    assert lines[5] == r"B\_1 & $-$.25 &  & 9 \\"
    assert lines[-2:] == [r"% Caption: A caption of 5\%.", "% Note: A note."]


def test_excel_keeps_numbers_whole_and_text_as_text(tmp_path):
    table_files.save_table(TABLE, "T", tmp_path / "t.xlsx")
    book = load_workbook(tmp_path / "t.xlsx")
    name, mean, *_ = book["Data"][2]
    assert (name.value, name.data_type) == ("=1+1 <b>&", "s")
    assert (mean.value, mean.number_format) == (0.8571, "#.00")
    assert book["Data"].max_row == 3
    assert book["Caption"]["A2"].value == "A note."


def test_the_clipboard():
    assert ">=1+1 &lt;b&gt;&amp;</td>" in table_files.as_html(TABLE)
    assert table_files.as_text(TABLE).splitlines()[1] == "'=1+1 <b>&\t.86\t< .001\t10"


def test_a_kept_table_has_its_edits_and_the_figures_names(project, editor, tmp_path):
    made = [
        lab.run(project, lab.design(sessions=4, phases=lab.SHORT), s) for s in ("elo", "random")
    ]
    keep_looks(editor, "subject", Looks(levels={"elo (simulated)": Look(name="Learner")}))
    edits = {
        "headings": {"Mean": "M"},
        "hidden": ("Condition", "SD", "95% CI", "p", "Against chance"),
    }
    keep_table(editor, None, TableRecipe(name="Mine", source=view("measures", *made), **edits))
    keep_table(
        editor,
        None,
        TableRecipe(name="Tests", source=built(*made, x="subject"), analysis="effects"),
    )
    cli("figure", project.path, "Mine", tmp_path / "t.docx")
    headings, first, *_ = word_table(tmp_path / "t.docx")
    assert headings == ["Subject", "Trials", "M", "n"]
    assert first[:2] == ["Learner (simulated)", "Inner pairs"]
    cli("figure", project.path, "Tests", tmp_path / "t.docx")
    assert word_table(tmp_path / "t.docx")[1][0] == "Subject"


def reply_to(task, is_right):
    return ENCODINGS["digits"].write(task.test[0].output if is_right else ((9,),))


def test_the_arc_papers_tables_have_its_layout(project, tmp_path):
    tasks = load_set(PAPER)
    solved = {
        ("A", "Zero-shot"): (3, 14),
        ("A", "CoT"): (3,),
        ("B", "Zero-shot"): (),
        ("B", "CoT"): (17,),
    }
    rows = [
        {
            "model": model,
            "condition": how,
            "task_id": tasks[n].name,
            "attempt": 1,
            "reply": reply_to(tasks[n], n in own),
        }
        for (model, how), own in solved.items()
        for n in (17, 3, 14, 20)
    ]
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    import_runs(project, tmp_path / "replies.jsonl")
    cells = lab.cells(project, *runs.all_runs(project))
    first, second = (ShownTable.of(views.draw(f"arc-table-{n}", cells)) for n in (1, 2))
    assert [first.headings, *first.texts] == [
        ["Model", "Zero-shot", "CoT"],
        ["A", "2", "1"],
        ["B", "0", "1"],
    ]
    assert "out of 4" in first.caption
    assert [second.headings, *second.texts] == [
        ["Model \\ task #", "3", "14", "17"],
        ["A", "✓", "✓", "×"],
        ["A using CoT", "✓", "×", "×"],
        ["B", "×", "×", "×"],
        ["B using CoT", "×", "×", "✓"],
    ]


def test_the_best_of_several_encodings_is_said_to_be_that(project):
    design = lab.design("arc-paper", smallest=1, attempts=1).with_levels(
        "encoding", ["digits", "letters"]
    )
    table = views.draw("arc-table-1", lab.cells(project, lab.run(project, design, "random")), True)
    assert list(table.data[0]) == ["Model", "Zero-shot", "CoT"]
    assert table.data[-1] == {
        "Model": "GPT-4 (Xu et al.)",
        "Zero-shot": "5 of 50",
        "CoT": "9 of 50",
    }
    assert "the best of up to 2 encodings" in table.note


def test_conditions_with_other_tasks_have_rows_of_their_own(project):
    design = lab.design("arc-paper", attempts=1).with_levels("smallest", [1, 2], ["few", "more"])
    table = views.draw("arc-table-1", lab.cells(project, lab.run(project, design, "random")))
    assert [(row["Model"], row["CoT"]) for row in table.data] == [
        ("Random (simulated), few", "0 of 1"),
        ("Random (simulated), more", "0 of 2"),
    ]


def test_columns_with_one_heading_keep_their_own_values(tmp_path):
    table_files.save_table(ShownTable(["M", "M", ""], [[1, 2, 3]]), "T", tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").splitlines() == ["M,M 2,Untitled", "1,2,3"]
