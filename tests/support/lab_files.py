"""Small files of the kinds that labs keep, each with what importing it must give."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from puzzlebox.core.charts import chart, views
from puzzlebox.core.project import runs, stimuli
from puzzlebox.core.stimuli.trial_import import as_trials
from support import lab

FOLDER = Path(__file__).parent.parent / "data" / "lab-files"
ALL_SHEETS = {"Sheet": "All, one after another"}


@dataclass
class Case:
    file: str
    found: Callable  # of the project and the file's stem
    right: object
    asks: str = ""  # the question that it must raise first
    options: tuple = ()  # that answer it on the command line
    selections: dict = field(default_factory=dict)  # that answer it in the window
    says: str = ""

    @property
    def path(self):
        return FOLDER / self.file

    def check(self, project):
        assert self.found(project, self.path.stem) == self.right


def choices(project):
    return lab.rows(project, runs.all_runs(project)[-1])


def counted(column):
    return lambda project, _: Counter(row[column] for row in choices(project))


def trials(project, name):
    return as_trials(name, stimuli.load_table(project, name))


def of_trials(part):
    return lambda project, name: [getattr(row, part) for row in trials(project, name)]


def by_factor(project, name):
    run = lab.run(project, lab.design("custom", table=name, sessions=2), "random")
    return views.draw("factors", lab.cells(project, run))


def chance_lines(project, name):
    [panel] = by_factor(project, name).panels
    return sorted(mark.y for mark in panel.marks if isinstance(mark, chart.Rule))


CASES = [
    Case(
        "choices-sheet-each.xlsx",
        counted("individual"),
        {"Ann": 2, "Bob": 2, "Cy": 2},
        "has 3 sheets: Ann, Bob, Cy",
        ("--all-sheets",),
        ALL_SHEETS,
    ),
    Case(
        "replies-sheet-each.xlsx",
        lambda project, _: [run.subject for run in runs.all_runs(project)],
        ["gpt-4", "llama"],
        "has 2 sheets",
        ("--all-sheets",),
        ALL_SHEETS,
    ),
    Case("choices-monkey-session.csv", counted("session"), {1: 30, 2: 30}),
    Case(
        "choices-phase-words.csv",
        counted("phase"),
        {"training": 12, "probe": 6},
        says="12 training trials and 6 probes",
    ),
    Case(
        "choices-headings.csv",
        lambda project, _: [row["pair"] for row in choices(project)],
        ["AB", "BC", "CD", "DE", "BD"],
    ),
    Case("choices-case.csv", counted("individual"), {"Ann": 5}, says="“ann” as “Ann”"),
    Case(
        "choices-sorted.csv",
        lambda project, _: [(row["pair"], row["choice"]) for row in choices(project)],
        [("AB", "B"), ("AB", "A"), ("BD", "B")],
        says="put in the order of “trial”",
    ),
    Case("trials-correct-response.csv", of_trials("correct"), ["dax", "wug", "dax"]),
    Case(
        "trials-no-answers.csv",
        lambda project, name: len(stimuli.load_table(project, name).levels("Prompt")),
        3,
        "no column called options or correct",
        ("--as", "table"),
        {"It holds": "A table of items"},
    ),
    Case(
        "trials-formats.xlsx",
        of_trials("options"),
        [("25%", "75%"), ("$5.00", "$12.50"), ("2-Jan", "4-Mar"), ("1/2", "1/3")],
        says="holds cell C4 as a date",
    ),
    Case("trials-merged-phase.xlsx", of_trials("trains"), [True, True, False, False]),
    Case("trials-quotes.tsv", of_trials("prompt"), ['"Dax" is to "wug"', '"dax"']),
    Case(
        "trials-cp1250.csv",
        of_trials("options"),
        [("żółw", "słoń"), ("mrówka", "łoś")],
        says="was read as Central European (Windows-1250)",
    ),
    Case(
        "words-thousands.txt",
        lambda project, _: list(stimuli.word_lists(project).values())[-1].items,
        ("1,000", "2,500", "10,000", "50,000"),
        "Is “1,000” in words-thousands.txt one number",
        ("--separator", "none"),
        {"Cells are parted by": "Nothing: whole lines"},
    ),
    Case("trials-50-levels.csv", lambda *given: len(by_factor(*given).data), 50),
    Case("trials-two-and-four-options.csv", chance_lines, [0.25, 0.5]),
]
