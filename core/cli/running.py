"""The commands that run experiments."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import click

from puzzlebox.core.cli.changes import adjusted
from puzzlebox.core.cli.common import in_project, progress_bar, project_argument, warn
from puzzlebox.core.cli.subject_names import resolve_subject, with_settings
from puzzlebox.core.design.applicability import guessing_warning, only_guessing
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.plan import design_warnings
from puzzlebox.core.design.templates import Template, template, templates
from puzzlebox.core.project import claims, experiments, runs, stimuli, subjects, trials
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.experiments import Experiment
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.running import study
from puzzlebox.core.running.apparatus import Problem
from puzzlebox.core.running.forecast import strategies_of
from puzzlebox.core.running.runner import Loader, OnProblem, run_queue
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import Progress
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.library import catalogue
from puzzlebox.models.local.source import obtain
from puzzlebox.models.local.spec import LocalSpec


@click.command()
@project_argument
@click.option("--template", "template_name", metavar="NAME", help="See the templates command.")
@click.option("--experiment", "experiment_name", metavar="NAME", help="One saved in the project.")
@click.option(
    "--subject",
    "subject_names",
    metavar="SPEC",
    multiple=True,
    help="starter, gguf:PATH, api:MODEL[@URL], sim:NAME, or a subject's name. Can be repeated.",
)
@click.option("--sessions", type=int, help="Sessions per condition.")
@click.option("--seed", type=int, help="The same seed gives the same sessions.")
@click.option("--responses", type=click.Choice(["free", "probability"]))
@click.option(
    "--set",
    "changes",
    metavar="NAME=VALUE",
    multiple=True,
    help="Change a setting. Several values, as in length=5,7, are crossed.",
)
@click.option(
    "--subject-set",
    "subject_changes",
    metavar="NAME=VALUE",
    multiple=True,
    help="Change a setting of the subjects for these runs, such as context or concurrency.",
)
@click.option("--no-check", is_flag=True, help="Leave out the apparatus check.")
@click.option("--pilot", is_flag=True, help="Mark the runs as pilots.")
def run(
    path: Path,
    template_name: str | None,
    experiment_name: str | None,
    subject_names: Sequence[str],
    changes: Sequence[str],
    subject_changes: Sequence[str],
    no_check: bool,
    pilot: bool,
    **values: Any,
) -> None:
    """Run an experiment, creating PROJECT if it does not exist."""
    if (template_name is None) == (experiment_name is None):
        raise PuzzleboxError("Give either --template or --experiment.")
    source = template(template_name) if template_name is not None else None

    def enqueue(project: Project) -> tuple[list[int], list[str]]:
        origin = source or _named_experiment(project, experiment_name or "")
        sets = [
            name
            for kind in ("list", "arc", "trials", "pictures")
            for name in stimuli.set_names(project, kind)
        ]
        design = adjusted(origin.design, changes, values, sets)
        frozen, plan = study.rehearsed(project, design)
        editor = Editor(project)
        with editor.step("Run"):  # one transaction, so that a refusal leaves no trace
            experiment = _experiment_for(editor, origin, design)
            named = [resolve_subject(editor, name) for name in dict.fromkeys(subject_names)]
            ticked = [s for s in subjects.all_subjects(project) if s.id in experiment.subjects]
            chosen = named or ticked or [resolve_subject(editor, catalogue.STARTER)]
            if any(subject.spec.kind == "person" for subject in chosen):
                raise PuzzleboxError(
                    "A person sits an experiment in the window. Name other subjects with --subject."
                )
            queued = [
                runs.enqueue(project, experiment.name, frozen, plan, subject, pilot)
                for subject in with_settings(chosen, subject_changes)
            ]
        guessing = sorted(only_guessing(frozen, strategies_of(chosen)))
        return queued, [*design_warnings(frozen, plan), *map(guessing_warning, guessing)]

    queued, warnings = in_project(path, enqueue, may_create=source is not None)
    for warning in warnings:
        warn(warning)
    with Project(path) as project:
        carry_out(project, queued, None if no_check else _warn_of)


def _warn_of(run: runs.Run, problem: Problem) -> None:
    settings = [
        " ".join(f"--set {name}={value}" for name, value in remedy.changes.items())
        for remedy in problem.remedies
    ]
    advice = f" Try {', or '.join(settings)}." if settings else ""
    warn(f"Apparatus check of {run.label}: {problem.text}{advice} The run goes on.")


def _experiment_for(editor: Editor, origin: Template | Experiment, design: Design) -> Experiment:
    """One with this design is reused, so that subjects run by separate commands are compared."""
    if isinstance(origin, Experiment):
        return origin
    for known in experiments.all_experiments(editor.project):
        if known.design.changed(sessions=design.sessions) == design:
            return known
    return study.add_experiment(editor, origin.title, origin.question, design)


def _named_experiment(project: Project, name: str) -> Experiment:
    known = {experiment.name: experiment for experiment in experiments.all_experiments(project)}
    if name not in known:
        names = "; ".join(known) or "none"
        raise PuzzleboxError(f"The project has no experiment “{name}”. It has: {names}.")
    return known[name]


@click.command()
@project_argument
@click.option(
    "--allow", metavar="ADDRESS", multiple=True, help="A server that runs may be sent to."
)
def resume(path: Path, allow: Sequence[str]) -> None:
    """Finish every unfinished run."""
    for address in allow:
        addresses.allow(EndpointSpec.checked({"address": address}).address)
    with Project(path) as project:
        claims.release_dead_claims(project)
        unfinished = [
            r.id
            for r in runs.all_runs(project)
            if r.state not in (RunState.FINISHED, RunState.STOPPED) and not r.by_person
        ]
        if not unfinished:
            click.echo("Every run is finished.")
        carry_out(project, unfinished)


def carry_out(
    project: Project, run_ids: Sequence[int], on_problem: OnProblem | None = None
) -> None:
    """In the foreground, one after another. A run that fails does not hold up the rest."""
    outcomes: dict[int, str | None] = {}
    try:
        with closing(Loader()) as loader:
            while waiting := _still_to_run(project, run_ids, outcomes):
                for n in waiting:
                    outcomes[n] = _say_outcome(
                        project, _carry_out_one(project, n, loader, on_problem)
                    )
    except KeyboardInterrupt:
        for run in runs.waiting(project):
            if run.id in run_ids:
                runs.request(project, run.id, RunState.PAUSED)
        raise PuzzleboxError("Paused. The resume command carries on from here.") from None
    if problems := list(filter(None, outcomes.values())):
        raise PuzzleboxError("\n".join(problems))


def _still_to_run(
    project: Project, run_ids: Sequence[int], outcomes: Mapping[int, str | None]
) -> list[int]:
    """A run that had finished is unfinished again if an older copy has replaced the project's file."""
    claims.release_own_claims(project)
    unfinished = {run.id for run in runs.all_runs(project) if run.state != RunState.FINISHED}
    return [n for n in run_ids if n not in outcomes or (not outcomes[n] and n in unfinished)]


def _say_outcome(project: Project, run: runs.Run) -> str | None:
    """Announces a finished run. For any other it returns the problem, to be given at the end."""
    if run.state == RunState.FINISHED:
        done = trials.count(project, run.id)
        click.echo(f"Run {run.id} finished: {run.label}, {run.experiment}, {done:,} trials.")
        if run.message:
            click.echo(run.message, err=True)
        return None
    if run.state in (RunState.RUNNING, RunState.WAITING):
        return f"Run {run.id} is already being run by another process."
    return f"Run {run.id} ({run.label}): {run.message or f'it was {run.state}.'}"


def _carry_out_one(
    project: Project, run_id: int, loader: Loader, on_problem: OnProblem | None
) -> runs.Run:
    run = runs.get(project, run_id)
    runs.resume(project, run.id)
    with progress_bar() as on_progress:
        if isinstance(run.spec, LocalSpec):
            try:
                obtain(run.spec, on_progress)
            except PuzzleboxError as error:
                runs.request(project, run.id, RunState.FAILED, str(error))
        numbers, total = count(trials.count(project, run.id) + 1), run.planned_trials

        def on_trial() -> None:
            done = next(numbers)
            on_progress(
                Progress(f"{run.label}: trial {done:,} of {total:,}", min(done, total), total)
            )

        run_queue(project, run.id, on_trial, loader, on_problem)
    return runs.get(project, run.id)


@click.command("templates")
def list_templates() -> None:
    """List the ready-made experiments."""
    for entry in templates().values():
        click.echo(f"{entry.name:<23}{entry.question}")


COMMANDS = (run, resume, list_templates)
