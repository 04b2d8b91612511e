"""The items of GUIDE-LLM (doi 10.1038/s41562-026-02492-7), named in our own words."""

from collections.abc import Sequence

from puzzlebox.core.publish.report.experiments import Experiment
from puzzlebox.core.publish.shown_table import ShownTable

AUTHOR = "For the author to complete."


def checklist(experiments: Sequence[Experiment]) -> ShownTable:
    """It points to the section that answers each, since those differ between experiments."""
    runs = [run for experiment in experiments for run in experiment.runs]

    def see(section: str) -> str:
        """Of data from elsewhere, the study does not know."""
        if not any(run.can_go_on for run in runs):
            return AUTHOR
        imported = (
            "" if all(run.can_go_on for run in runs) else " Complete this for the imported data."
        )
        return f"See {section}.{imported}"

    items = [
        ("A.1", "Purpose of the model", AUTHOR),
        ("A.2", "Degree of automation", AUTHOR),
        ("B.1", "Model and version", see("Subjects, and the appendix")),
        ("B.2", "Access", see("Subjects")),
        ("B.3", "Settings and runs", see("Procedure")),
        ("B.4", "Fine-tuning", AUTHOR),
        ("B.5", "Memory across trials", see("Procedure")),
        ("C.1", "Prompts", see("the appendix; the trials export has every one")),
        ("C.2", "System instructions", see("the appendix")),
        ("D.1", "Personal data", AUTHOR),
        ("E.1", "Reading and coding of replies", "See Procedure."),
        ("E.2", "Exclusions", "See Analysis."),
        ("F.1", "Shared materials", AUTHOR),
        ("G.1", "Funding", AUTHOR),
    ]
    return ShownTable(["Item", "Topic", "In this study"], items)
