"""Figures, tables and the report, read back from their files."""

import csv
import json

import docx
import numpy as np
import pytest
from openpyxl import load_workbook
from PIL import Image
from pypdf import PdfReader
from support import lab

from puzzlebox.core.charts import views
from puzzlebox.core.project import session_log, subjects
from puzzlebox.core.publish.figures import compose
from puzzlebox.core.publish.figures.export import save_figure
from puzzlebox.core.publish.figures.recipe import Part, Recipe
from puzzlebox.core.publish.figures.style import PRESETS, FigureStyle
from puzzlebox.core.publish.report import write_report
from puzzlebox.core.publish.tables import trials_table
from puzzlebox.core.publish.writers import WRITERS, Table, write_table
from puzzlebox.core.stimuli.arc.library import PAPER
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.models.local.spec import LocalSpec

LONG = (
    "mradermacher/Mixtral-8x7B-Instruct-v0.1-GGUF $x^2$ Q8_0 on two cards with a context of 32,768"
)
AWKWARD = ["大象", "Löwe", 'a, "b"\nc', "=1+1", "@SUM(A1)", "bell\x07"]


@pytest.fixture
def chart(project, editor):
    subjects.add(editor, LONG, SimulatedSpec(strategy="elo"))
    made = (
        lab.run(project, lab.design(sessions=4), "elo"),
        lab.run(project, lab.design(sessions=1), pilot=True),
    )
    return views.draw("accuracy", lab.cells(project, *made))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_presets_pdf_has_its_width_and_embedded_fonts(chart, tmp_path, preset):
    for span, width in zip(("column", "page"), PRESETS[preset]["widths_mm"], strict=True):
        saved = save_figure(chart, FigureStyle(preset=preset, span=span), tmp_path / "f.pdf")
        [page] = PdfReader(tmp_path / "f.pdf").pages
        assert float(page.mediabox.width) * 25.4 / 72 == pytest.approx(width, abs=0.2)
        assert (saved.warnings, saved.height_mm <= PRESETS[preset]["max_height_mm"]) == ([], True)
        for font in page["/Resources"]["/Font"].values():
            assert font["/Subtype"] == "/Type0"
            assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]


def test_a_long_name_is_wrapped_and_not_clipped_or_shrunk(chart, tmp_path):
    save_figure(chart, FigureStyle(), tmp_path / "f.pdf")
    [page], sizes = PdfReader(tmp_path / "f.pdf").pages, set()
    text = page.extract_text(
        visitor_text=lambda text, cm, tm, font, size: text.strip() and sizes.add(size)
    )
    assert (float(page.mediabox.width), sizes) == (pytest.approx(252.3, abs=0.05), {7})
    assert f"{LONG} (simulated)".replace(" ", "") in "".join(text.split())
    assert "(simulated, pilot)" in text
    save_figure(chart, FigureStyle(), tmp_path / "f.png")
    ink = np.array(Image.open(tmp_path / "f.png").convert("L")) < 250
    assert not any(edge.any() for edge in (ink[0], ink[-1], ink[:, 0], ink[:, -1]))


def test_the_other_formats(chart, tmp_path):
    style = FigureStyle(preset="plos", width_mm=100, height_mm=80, greyscale=True)
    for ending in ("svg", "eps", "tif"):
        save_figure(chart, style, tmp_path / f"f.{ending}")
    assert ">Proportion correct</text>" in (tmp_path / "f.svg").read_text("utf-8")
    assert b"/FontType 42" in (tmp_path / "f.eps").read_bytes()
    with Image.open(tmp_path / "f.tif") as image:
        assert (image.mode, image.info["compression"], image.size) == (
            "RGB",
            "tiff_lzw",
            (1181, 944),
        )
        assert not np.ptp(np.array(image), axis=2).any()


def test_a_figure_of_several_parts_keeps_its_marks_when_reworded(project, chart, tmp_path):
    parts = (
        Part(view="accuracy", runs=(2,)),
        Part(view="learning", runs=(2,)),
        Part(task_set=PAPER, task="b1948b0a"),
    )
    recipe = Recipe(
        parts=parts, wording={"Logical (simulated, pilot)": "Model", "Inner pairs": "Critical"}
    )
    whole = compose.finish([compose.draw_part(project, part) for part in parts], recipe)
    assert [key.label for key in whole.keys] == ["Model (simulated, pilot)"] * 2  # bars, and a line
    assert whole.note == ("Means. The dashed line is chance. n = 1 session.")
    assert (len(whole.panels), whole.panels[0].x.ticks[0][1]) == (3, "Critical")
    compose.write_companions(whole, tmp_path / "Figure 1.pdf")
    assert "(c) ARC task b1948b0a" in (tmp_path / "Figure 1 caption.txt").read_text("utf-8")
    assert (
        (tmp_path / "Figure 1 data.csv")
        .read_text("utf-8-sig")
        .startswith("panel,experiment,subject")
    )


def test_text_stays_text_in_every_table(tmp_path):
    table = Table.of([{"reply": text, "correct": True, "n": -1} for text in AWKWARD])
    for ending in WRITERS:
        assert write_table(table, tmp_path / f"t{ending}") == 6
    assert [
        json.loads(line)["reply"] for line in (tmp_path / "t.jsonl").read_text().splitlines()
    ] == AWKWARD
    cells = list(load_workbook(tmp_path / "t.xlsx")["Data"]["A"])[1:]
    assert ([cell.value for cell in cells[:5]], {cell.data_type for cell in cells}) == (
        AWKWARD[:5],
        {"s"},
    )
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["reply"] for row in rows[:5]] == [*AWKWARD[:3], "'=1+1", "'@SUM(A1)"]
    assert (tmp_path / "t.csv").read_bytes()[:3] == b"\xef\xbb\xbf"
    write_table(Table.of([{"a_b": "50% & \\input{x}"}]), tmp_path / "t.tex")
    assert r"50\% \& \textbackslash{}input\{x\}" in (tmp_path / "t.tex").read_text()


@pytest.mark.parametrize("name", lab.RUNNABLE)
def test_every_view_draws_and_every_column_is_in_the_codebook(project, name):
    run = lab.run(project, lab.design(name, sessions=2), "random")
    table, cells = trials_table(project, [run]), lab.cells(project, run)[:2]
    assert all(table.codebook[column] for column in table.columns)
    assert set(next(iter(table.rows))) - set(table.columns) == {"id"}
    assert all(
        run.design.definition.procedure(c.settings, lab.frozen(run.design).stimuli).endswith(".")
        for c in run.design.conditions()
    )
    for view in views.offered(cells):
        drawn = views.draw(view, cells, True)
        assert bool(drawn.panels) != (view in views.TABLES)
        assert all(isinstance(sentence, str) for sentence in views.VIEWS[view].describe(cells))


@pytest.mark.parametrize(
    ("name", "settings", "said", "unsaid"),
    [
        ("n-term-paper", {"presentation": "list"}, "one list stated", "Feedback was"),
        ("n-term-paper", {"phases": [{"kind": "probe"}]}, "Probes of adjacent", "Feedback was"),
        ("match-to-sample", {"last_size": 20}, "3, then 6, then 12 items", "20"),
        ("match-to-sample", {"blocks": 0}, "There was no training", "trained"),
        ("arc-paper", {"size_limit": True}, "cut off at 500 tokens", "worked"),
    ],
)
def test_the_procedure_says_only_what_applies(name, settings, said, unsaid):
    design = lab.design(name, **settings)
    text = design.definition.procedure(design.conditions()[0].settings, lab.frozen(design).stimuli)
    assert (said in text, unsaid in text) == (True, False)


def test_the_report_says_what_really_ran(project, starter, tmp_path):
    real = lab.run(
        project,
        lab.design("three-term", instructions="One letter.\x07"),
        LocalSpec(weights="starter"),
    )
    simulated = lab.run(project, lab.design(sessions=4))
    session_log.annotate(project, 4, "", "", "power cut")
    write_report(project, [real, simulated], tmp_path / "report.docx")
    document = docx.Document(tmp_path / "report.docx")
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    for fact in (
        real.identity["sha256"][0],
        "Q8_0",
        "One letter.",
        "session 2 (power cut)",
        "is no language model",
        "n = 3 sessions",
        "Training on adjacent pairs had 10 trials of each",
        "“Query” had the levels: A vs C; B vs D.",
        "Figure 2. ",
    ):
        assert fact in text
    assert [row.cells[0].text for row in document.tables[-1].rows][1::13] == ["A.1", "G.1"]
    assert len(document.inline_shapes) == 3
