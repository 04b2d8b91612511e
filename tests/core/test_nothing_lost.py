"""Other programs at work on the same files."""

import subprocess
import sys
from itertools import count
from pathlib import Path, PureWindowsPath

import pytest
from support import lab
from support.importing import command
from support.processes import CLI, cli, put_in_place, wait_for

from puzzlebox.core.cli.common import in_project
from puzzlebox.core.cli.running import carry_out
from puzzlebox.core.project import runs, session_log, stimuli, trials
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project, address_of
from puzzlebox.core.running import recorder, recovery, runner
from puzzlebox.core.running.runner import run_queue
from puzzlebox.core.stimuli.sets import WordList
from puzzlebox.models.base.errors import PuzzleboxError

KILLED_EXPORT = """
import os, sys
from pathlib import Path
from puzzlebox.core.stimuli.files import replacing
with replacing(Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""


@pytest.mark.parametrize("how", ["copied over", "renamed over"])
@pytest.mark.parametrize(("copied", "replaced"), [(0, 200), (60, 90), (60, 230), (300, 408)])
def test_what_an_older_copy_lacks_is_run_again(project, tmp_path, how, copied, replaced):
    design, copy, done = lab.design(sessions=4), tmp_path / "older.puzzlebox", count(1)
    run_id = lab.queue(project, design, "end-anchor")
    project.save_copy(copy)

    def meddle():
        if (number := next(done)) in (copied, replaced):
            wait_for(lambda: trials.count(project, run_id) == number)
            project.save_copy(copy) if number == copied else put_in_place(project, copy, how)

    run_queue(project, run_id, meddle)
    with Project(project.path) as reopened:
        run = runs.get(reopened, run_id)
        assert (run.state, run.message) == ("finished", recovery.NOTICE)
        whole = lab.run(reopened, design, "end-anchor")
        assert lab.essence(lab.rows(reopened, run)) == lab.essence(lab.rows(reopened, whole))


def test_a_copy_that_arrives_after_the_last_trial_undoes_no_run(project, tmp_path, monkeypatch):
    queued = [lab.queue(project, lab.design(sessions=1), name) for name in ("logical", "random")]
    project.save_copy(copy := tmp_path / "older.puzzlebox")
    leave, left = recorder.Recorder.__exit__, count(1)

    def leave_then_meddle(*arguments):
        leave(*arguments)
        if next(left) == 2:
            put_in_place(project, copy, "copied over")

    monkeypatch.setattr(runner.Recorder, "__exit__", leave_then_meddle)
    carry_out(project, queued)
    assert [trials.count(project, run_id) for run_id in queued] == [102, 102]
    assert {run.state for run in runs.all_runs(project)} == {"finished"}


def test_a_copy_from_before_the_run_is_named(project, tmp_path):
    project.save_copy(copy := tmp_path / "older.puzzlebox")
    run_id, done = lab.queue(project, lab.design(sessions=2)), count(1)
    with pytest.raises(PuzzleboxError, match="it does not have run 1"):
        run_queue(
            project, run_id, lambda: next(done) == 9 and put_in_place(project, copy, "renamed")
        )


def test_gaps_that_an_earlier_release_left_are_marked_and_what_can_be_run_is(project):
    run = lab.run(project, lab.design(sessions=4))
    with project.writing():
        project.query("delete from sessions where number = 2")
        project.query("delete from trials where number < 20 and session_id = 3")
        project.query("delete from _sqlite_migrations where name = 'm007_gaps'")
    with Project(project.path) as upgraded:
        assert runs.get(upgraded, run.id).state == "interrupted"
        [cell] = lab.cells(upgraded, lab.finish(upgraded, run.id))
        assert list(cell.scores(cell.measure).index) == [1, 2, 4]
        endings = {one.number: one.end_reason for one in session_log.sessions(upgraded, run.id)}
    assert endings == {1: "completed", 2: "completed", 3: "incomplete", 4: "completed"}


def test_a_command_that_loses_the_race_to_make_a_study_uses_the_winners(tmp_path):
    path = tmp_path / "new.puzzlebox"

    def add(name, project):
        if name == "slow" and not path.exists():
            in_project(path, lambda other: add("quick", other))
        stimuli.add_list(Editor(project), WordList(name))

    in_project(path, lambda project: add("slow", project))
    with Project(path) as project:
        assert [words.name for words in stimuli.word_lists(project).values()] == ["quick", "slow"]
    assert not list(tmp_path.glob("unfinished*"))


def test_commands_started_together_all_run_in_one_new_study(tmp_path):
    path = tmp_path / "array.puzzlebox"
    start = [CLI, "run", path, "--template", "three-term", "--sessions", "1", "--subject"]
    jobs = [subprocess.Popen([*start, f"sim:{name}"]) for name in ("random", "logical", "elo")]
    assert [job.wait() for job in jobs] == [0, 0, 0]
    with Project(path) as project:
        assert [run.state for run in runs.all_runs(project)] == ["finished"] * 3
        assert len({run.experiment for run in runs.all_runs(project)}) == 1


def test_a_network_path_gives_sqlite_no_host(project):
    windows = PureWindowsPath(r"\\server\share\my study?.puzzlebox")
    assert address_of(windows, "rw") == "file:////server/share/my%20study%3F.puzzlebox?mode=rw"
    assert (
        address_of(PureWindowsPath(r"C:\a#1.puzzlebox"), "ro")
        == "file:///C:/a%231.puzzlebox?mode=ro"
    )
    if sys.platform != "win32":
        with Project(Path(f"/{project.path}")) as same:
            assert stimuli.word_lists(same) == stimuli.word_lists(project)


def test_a_killed_exports_draft_is_in_sight_and_goes_with_the_next(project, tmp_path):
    lab.run(project, lab.design(sessions=1))
    (folder := tmp_path / "out").mkdir()
    subprocess.run([sys.executable, "-c", KILLED_EXPORT, folder / "trials.csv"], check=False)
    [draft] = folder.iterdir()
    assert draft.name.startswith("unfinished-")
    (folder / "unfinished-ideas.csv").write_text("mine")
    cli("export", project.path, "summary", folder / "summary.csv")
    assert {path.name for path in folder.iterdir()} == {"summary.csv", "unfinished-ideas.csv"}


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_a_view_with_no_values_says_so(project, tmp_path, ending):
    lab.run(project, lab.design(sessions=1))
    with pytest.raises(PuzzleboxError, match="has no values to write"):
        command(project, "comparisons", tmp_path / f"view.{ending}", name="figure")
    assert not list(tmp_path.glob("view*"))
