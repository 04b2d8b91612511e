"""Made study.puzzlebox.xz, expected.json.xz and n-term.experiment, with the code of commit 8e22ce2.

It runs against that commit alone, with that commit's tests/ on the path:
python make_study.py FOLDER. The files must never be made again with later code.
"""

import json
import lzma
import shutil
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from support import lab
from support.mock_openai import MockOpenAI, completion

from puzzlebox.core import study
from puzzlebox.core.arc.task import Pair, Task
from puzzlebox.core.arc.task_edits import control_copies
from puzzlebox.core.experiment_file import write_experiment
from puzzlebox.core.exports.tables import TABLES
from puzzlebox.core.exports.writers import write_table
from puzzlebox.core.figures import compose
from puzzlebox.core.figures.recipe import Part, Recipe
from puzzlebox.core.imports import choices
from puzzlebox.core.imports.replies import import_replies
from puzzlebox.core.project import codings, experiments, figures, runs, session_log, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.records import read_records
from puzzlebox.core.running.runner import run_queue
from puzzlebox.core.running.sitting import Sitting
from puzzlebox.core.stimuli.trial_import import read_trials
from puzzlebox.models.specs import EndpointSpec, LocalSpec, PersonSpec, SimulatedSpec

TASKS = [
    Task(
        f"recolour {n}",
        (Pair(((1, 0), (0, n)), ((2, 0), (0, n))), Pair(((1, 1), (n, 0)), ((2, 2), (n, 0)))),
        (Pair(((0, 1), (1, n)), ((0, 2), (2, n))),),
        priors=("objectness",),
    )
    for n in (3, 4, 5)
]
OWN_ARC = {"task_set": "Ours", "examples": [{"task_set": "Ours", "task": "recolour 5"}]}
SMALLER = {  # template -> (settings, the shortcut that its paused run's subject follows)
    "three-term": ({}, "first-mentioned"),
    "premises-paper": ({"length": 4}, "prior-knowledge"),
    "premises-controlled": ({"length": 4}, "premise-role"),
    "n-term-paper": ({"length": 5, "phases": lab.SHORT}, "betasort"),
    "n-term-controlled": ({"length": 5}, "last-mentioned"),
    "arc-paper": (OWN_ARC, "random"),
    "match-to-sample": ({"last_size": 6, "criterion": 4, "block": 6, "probes": 2}, "copying"),
    "numerosity": ({"trials": 12, "largest": 6}, "line-length"),
    "reversal": ({"reversals": 2, "criterion": 4, "window": 4, "cap": 12}, "win-stay-item"),
    "conditioning": ({"trials": 6}, "rescorla-wagner"),
    "clever-hans": ({"trials": 6, "probes": 2}, "marker-cue"),
    "custom": ({}, "reward-count"),
    "n-term-blank": (
        {"length": 4, "phases": [{"criterion": 4, "window": 5, "corrections": 2}, lab.SHORT[1]]},
        "elo",
    ),
}
TABLE = """phase,prompt,options,correct,dose,points
training,First?,dax|wug,dax,0.5,1
test,Second?,dax|wug|fep,fep,0.25,2
test,Third?,大象|007,007,0.10,
"""
BIRDS = "animal,phase,left,right,choice\n" + "".join(
    f"{bird},{trial}\n"
    for bird in ("P1", "P2")
    for trial in ("train,A,B,A", "train,C,B,C", "train,C,D,C", "test,D,B,B", "test,A,D,")
)


def thinker(request):
    """Its replies depend on the whole conversation, so a resumed history has to be exact."""
    size = len(json.dumps(request["messages"]))
    word = request["messages"][-1]["content"].split()[-1]
    replies = [f"<think>hm</think> {word}\n", "No idea.", f"I choose {word}.", "<think>so", word]
    return completion(replies[size % 5], tokens=size)


def pause_after(project, run_id, trials):
    done = count(1)

    def interrupt():
        if next(done) == trials:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        run_queue(project, run_id, interrupt)
    assert runs.get(project, run_id).state == "paused"


def run_templates(project):
    for name, (settings, shortcut) in SMALLER.items():
        design = lab.design(name, sessions=3, **settings)
        study.add_experiment(Editor(project), name, "A question?", design)
        finished = lab.run(project, design, SimulatedSpec(strategy="logical", lapse=0.2), name)
        paused = lab.queue(project, design, SimulatedSpec(strategy=shortcut, lapse=0.1), name)
        pause_after(project, paused, len(lab.rows(project, finished)) * 2 // 5 + 1)


def run_others(project, folder, server):
    editor = Editor(project)
    (folder / "doses.csv").write_text(TABLE, "utf-8")
    stimuli.add_table(editor, "Doses", read_trials(folder / "doses.csv"))
    lab.run(project, lab.design("custom", table="Doses", sessions=2), "random", "Doses")
    lab.run(project, lab.design("three-term"), LocalSpec(weights="starter"), "Starter")

    asked = lab.design(sessions=2, length=4, phases=lab.SHORT, next_trial="asked")
    asked = asked.with_control("Pseudowords", {"stimuli": "pseudowords"})
    experiment = study.add_experiment(editor, "With a control", "A question?", asked)
    write_experiment(project, experiment, Path(sys.argv[1]) / "n-term.experiment")
    served = lab.queue(project, asked, EndpointSpec(address=server.address, concurrency=1), "API")
    pause_after(project, served, 23)
    unread = [row for row in lab.rows(project, runs.get(project, served)) if not row["choice"]]
    codings.code(project, unread[0]["id"], unread[0]["option_2"])

    sitting = Sitting(project, lab.queue(project, lab.design(sessions=1), PersonSpec(), "People"))
    for _ in range(3):
        sitting.respond(sitting.request.options[0], 1.5)
    sitting.close()


def import_files(project, folder):
    replies = ["0 2\n2 3", "0 1\n1 3", "Sorry.", "<think>0 2"]
    rows = [
        {"model": "m", "condition": "Theirs", "task_id": "recolour 3", "attempt": n, "reply": reply}
        for n, reply in enumerate(replies, 1)
    ]
    (folder / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [run_id] = import_replies(project, folder / "replies.jsonl")
    unread = lab.rows(project, runs.get(project, run_id))[2]
    codings.code(project, unread["id"], ((0, 2), (2, 2)))
    codings.rate(project, unread["id"], "partly")
    (folder / "birds.csv").write_text(BIRDS)
    records = read_records(folder / "birds.csv")
    individuals = choices.read_choices(records, choices.guess_columns(records))
    choices.import_choices(project, folder / "birds.csv", "Pigeons", individuals)


def exported(project, table, folder):
    write_table(TABLES[table](project, runs.all_runs(project)), folder / "table.jsonl")
    return list(map(json.loads, (folder / "table.jsonl").read_text().splitlines()))


def main(out, folder, server):
    server.usual = thinker
    with study.new_study(folder / "study.puzzlebox") as project:
        stimuli.add_task_set(Editor(project), "Ours", [*TASKS, *control_copies(TASKS[0])])
        run_templates(project)
        run_others(project, folder, server)
        import_files(project, folder)
        session_log.annotate(project, 2, "", "a note", "power cut")
        parts = (
            Part(view="distance", runs=(3,), conditions=("“>”, Reversed",)),
            Part(view="learning", runs=(7, 8)),
        )
        recipe = Recipe(name="Kept", parts=parts, wording={"Proportion correct": "Accuracy"})
        figures.save(Editor(project), None, recipe)
        project.query("update launches set host = 'lab'")
        project.query("update sessions set experimenter = ''")
        expected = {table: exported(project, table, folder) for table in TABLES}
        expected["trial_view"] = project.query("select * from trial_view order by id")
        expected["figure"] = [compose.draw_part(project, part).data for part in parts]
        expected["experiments"] = [one.name for one in experiments.all_experiments(project)]
        project.save_copy(folder / "saved.puzzlebox")
    shutil.copy(folder / "saved.puzzlebox", folder / "resumed.puzzlebox")
    with Project(folder / "resumed.puzzlebox") as project:
        for run in runs.all_runs(project):
            if run.state == "paused" and not run.by_person:
                assert lab.finish(project, run.id).state == "finished"
        expected["resumed"] = exported(project, "trials", folder)
    saved = (folder / "saved.puzzlebox").read_bytes()
    (out / "study.puzzlebox.xz").write_bytes(lzma.compress(saved))
    (out / "expected.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, MockOpenAI() as mock:
        main(Path(sys.argv[1]), Path(scratch), mock)
