"""What the manual shows really works."""

import re
import shlex
import tomllib
from pathlib import Path

from support import lab
from support.processes import cli

from puzzlebox.core.analysis.audit import design_check
from puzzlebox.core.charts import views
from puzzlebox.core.design.templates import Template
from puzzlebox.core.paradigms.registry import PARADIGMS
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.style import PRESETS
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.gui.manual import anchor_of

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"))


def test_the_command_lines_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in blocks("command-line.md", "console")[0].splitlines():
        cli(*shlex.split(line)[2:])
    written = {
        "trials.csv",
        "audit.xlsx",
        "distance.pdf",
        "distance data.csv",
        "measures.tex",
        "report.docx",
    }
    assert written <= {path.name for path in tmp_path.iterdir()}
    with Project("study.puzzlebox") as project:
        assert len(project.query(blocks("project-file.md", "sql")[0])) == 6 + 4


def test_the_example_paradigm_runs_and_is_charted_and_audited(project, monkeypatch):
    module = {"__name__": __name__}
    exec(blocks("add-a-paradigm.md", "python")[0], module)
    monkeypatch.setitem(PARADIGMS, "transposition", module["PARADIGM"])
    design = Template(name="t", **tomllib.loads(blocks("add-a-paradigm.md", "toml")[0])).design
    assert [found.strategy for found in design_check.check(project, design).passes] == ["novelty"]
    cells = lab.cells(project, lab.run(project, design, "reward-count"))
    assert lab.means(cells[0])["transposed"] == 0
    assert all(views.draw(name, cells).title for name in views.offered(cells))


def test_links_lead_somewhere_and_every_name_is_documented():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    for page in pages:
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                assert anchor in map(anchor_of, headings), (page.name, file, anchor)
    text = " ".join(page.read_text("utf-8") for page in pages)
    assert [name for name in (*views.VIEWS, *STRATEGIES, *PRESETS) if f"`{name}`" not in text] == []
