import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.processes import cli, exported

from puzzlebox.core.stimuli.arc.files import write_tasks
from puzzlebox.core.stimuli.arc.library import PAPER, load_set

FINGERPRINTS = """
import json, sys
sys.path.insert(0, sys.argv[1])
from support import lab
from puzzlebox.core.design.plan import make_plan
def fingerprint(name, earlier_sides):
    design = lab.design(name).changed(earlier_sides=earlier_sides)
    return make_plan(lab.frozen(design)).fingerprint[:16]
print(json.dumps([
    {name: fingerprint(name, True) for name in sys.argv[2:]},
    {name: fingerprint(name, False) for name in lab.RUNNABLE},
]))
"""
TESTS = Path(__file__).parent.parent


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_the_templates_procedures_are_pinned(hash_seed):
    """If this fails, runs that users have paused can no longer be resumed."""
    format_1, newer = (
        json.loads((TESTS / "data" / name).read_text())
        for name in ("fingerprints.json", "fingerprints-3.json")
    )
    found = subprocess.check_output(
        [sys.executable, "-c", FINGERPRINTS, TESTS, *format_1],
        env={**os.environ, "PYTHONHASHSEED": hash_seed},
    )
    assert json.loads(found) == [format_1, format_1 | newer]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--template", "nothing"], "no template “nothing”"),
        (["--template", "three-term", "--subject", "sim:oracle"], "no simulated subject “oracle”"),
        (["--template", "three-term", "--subject", "gguf:nowhere.gguf"], "is missing"),
        (["--template", "n-term-paper", "--set", "length=2"], "between 3 and 15"),
        (["--template", "n-term-paper", "--set", "colour=red"], "write NAME=VALUE"),
    ],
)
def test_a_refusal_is_one_message_and_leaves_no_file(tmp_path, arguments, said):
    assert said in cli("run", tmp_path / "study.puzzlebox", *arguments, ok=False).stderr
    assert not list(tmp_path.glob("*.puzzlebox"))


def test_imported_sets_are_named_after_their_files_and_can_be_run(tmp_path):
    path = tmp_path / "study.puzzlebox"
    (tmp_path / "birds.txt").write_text("swan\nduck\nrobin\nwren\n")
    write_tasks(load_set(PAPER)[:1], tmp_path, "puzzles")
    cli("import", path, tmp_path / "birds.txt", tmp_path / "puzzles")
    assert [(row["set"], row["kind"], row["name"]) for row in exported(path, "stimuli")][3:] == [
        ("birds", "item", "wren"),
        ("puzzles", "arc_task", "05f2a901"),
    ]
    cli(
        "run",
        path,
        "--template",
        "n-term-paper",
        "--subject",
        "sim:elo",
        "--sessions",
        1,
        "--set",
        "word_list=birds",
        "--set",
        "length=4",
    )
    assert {row["expected"] for row in exported(path)} < {"swan", "duck", "robin", "wren"}


def test_the_command_line_never_imports_qt():
    code = (
        "import sys, puzzlebox.core.cli.main; sys.exit('PySide6' in sys.modules or 'llama_cpp' in "
        "sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
