"""Figures and exported data, read back from their files."""

import csv
import json
import re

import numpy as np
import pytest
from openpyxl import load_workbook
from PIL import Image
from pypdf import PdfReader
from support import lab
from support.figures import figure, saved, view

from puzzlebox.core.charts import views
from puzzlebox.core.project import subjects
from puzzlebox.core.publish.figures.compose import compose
from puzzlebox.core.publish.figures.export import write_companions
from puzzlebox.core.publish.figures.sources import TaskSource
from puzzlebox.core.publish.figures.style import PRESETS
from puzzlebox.core.publish.tables import trials_table
from puzzlebox.core.publish.writers import WRITERS, Table, write_table
from puzzlebox.core.stimuli.arc.library import PAPER
from puzzlebox.core.strategies.spec import SimulatedSpec

LONG = (
    "mradermacher/Mixtral-8x7B-Instruct-v0.1-GGUF $x^2$ Q8_0 on two cards with a context of 32,768"
)
AWKWARD = ["大象", "Löwe", 'a, "b"\nc', "=1+1", "@SUM(A1)", "bell\x07"]


@pytest.fixture
def source(project, editor):
    subjects.add(editor, LONG, SimulatedSpec(strategy="elo"))
    return view(
        "accuracy",
        lab.run(project, lab.design(sessions=4), "elo"),
        lab.run(project, lab.design(sessions=1), pilot=True),
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_a_presets_pdf_has_its_width_and_embedded_fonts(project, source, tmp_path, preset):
    for span, width in zip(("column", "page"), PRESETS[preset]["widths_mm"], strict=True):
        written = saved(project, figure(source, preset=preset, span=span), tmp_path / "f.pdf")
        [page] = PdfReader(tmp_path / "f.pdf").pages
        assert float(page.mediabox.width) * 25.4 / 72 == pytest.approx(width, abs=0.2)
        assert (written.warnings, written.height_mm <= PRESETS[preset]["max_height_mm"]) == (
            [],
            True,
        )
        for font in page["/Resources"]["/Font"].values():
            assert font["/Subtype"] == "/Type0"
            assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]


def test_a_long_name_is_wrapped_and_not_clipped_or_shrunk(project, source, tmp_path):
    saved(project, figure(source), tmp_path / "f.pdf")
    [page], sizes = PdfReader(tmp_path / "f.pdf").pages, set()
    text = page.extract_text(
        visitor_text=lambda text, cm, tm, font, size: text.strip() and sizes.add(size)
    )
    assert (float(page.mediabox.width), sizes) == (pytest.approx(252.3, abs=0.05), {7})
    assert f"{LONG} (simulated)".replace(" ", "") in "".join(text.split())
    assert "(simulated, pilot)" in text
    saved(project, figure(source), tmp_path / "f.png")
    ink = np.array(Image.open(tmp_path / "f.png").convert("L")) < 250
    assert not any(edge.any() for edge in (ink[0], ink[-1], ink[:, 0], ink[:, -1]))


def test_the_other_formats(project, source, tmp_path):
    recipe = figure(source, preset="plos", width_mm=100, height_mm=80, greyscale=True)
    for ending in ("svg", "eps", "tif"):
        saved(project, recipe, tmp_path / f"f.{ending}")
    svg = (tmp_path / "f.svg").read_text("utf-8")
    assert ">Proportion correct</text>" in svg
    assert set(re.findall(r"font-family: '([^']+)'", svg)) == {"Arial"}
    assert b"/FontType 42" in (tmp_path / "f.eps").read_bytes()
    with Image.open(tmp_path / "f.tif") as image:
        assert (image.mode, image.info["compression"], image.size) == (
            "RGB",
            "tiff_lzw",
            (1181, 944),
        )
        assert not np.ptp(np.array(image), axis=2).any()


def test_the_caption_and_the_data_go_beside_a_figure(project, source, tmp_path):
    pilot = source.changed(runs=(2,))
    recipe = figure(
        [pilot, pilot.changed(view="learning")], TaskSource(task_set=PAPER, task="b1948b0a")
    )
    whole = compose(project, recipe)
    assert whole.note == "Means. The dashed line is chance. n = 1 session."
    write_companions(whole, tmp_path / "Figure 1.pdf")
    assert "(c) ARC task b1948b0a" in (tmp_path / "Figure 1 caption.txt").read_text("utf-8")
    data = (tmp_path / "Figure 1 data.csv").read_text("utf-8-sig")
    assert data.startswith("panel,experiment,subject")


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
    for one in views.offered(cells):
        drawn = views.draw(one, cells, True)
        assert bool(drawn.panels) != (one in views.TABLES)
        assert all(isinstance(sentence, str) for sentence in views.VIEWS[one].describe(cells))
