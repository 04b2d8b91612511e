"""Carry on after another program has put an older copy of the project file in its place."""

import time

from puzzlebox.core.project import claims, runs
from puzzlebox.core.project.file import ChangedFileError, Project, ProjectError
from puzzlebox.core.project.runs import Run

NOTICE = (
    "An older copy was put in the place of the study's file during this run, perhaps by a program "
    "that syncs folders. The trials that it lacked were run again."
)
TRIES = 15
PAUSE = 0.2  # seconds between them, since the copying may still be under way


def recover(project: Project, run: Run, cause: ChangedFileError) -> None:
    """Leaves the run waiting, as far as the file that is there now has it."""
    if not any(_opens_whole(project) for _ in range(TRIES)):
        raise cause
    with project.writing():
        claims.release_own_claims(project)
        claims.release_dead_claims(project)
        if not any(_is_the_same(run, other) for other in runs.all_runs(project)):
            raise ProjectError(
                f"Another file was put in the place of {project.path.name}, and it does not have "
                f"run {run.id} ({run.label}). Get the newer file back if you can, or run it again."
            )
        runs.resume(project, run.id)


def _opens_whole(project: Project) -> bool:
    time.sleep(PAUSE)
    try:
        project.reopen()
        return project.is_whole()
    except ProjectError:
        return False


def _is_the_same(run: Run, other: Run) -> bool:
    facts = ("id", "subject", "fingerprint", "design_json", "settings_json")
    return all(getattr(run, name) == getattr(other, name) for name in facts)
