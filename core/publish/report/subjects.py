"""Who the subjects were, and how they were reached."""

from collections.abc import Sequence

from puzzlebox.core.project import runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Launch, Run
from puzzlebox.core.publish.report.experiments import Experiment
from puzzlebox.core.strategies.subject import STRATEGIES

NO_LAUNCH = Launch("", "", {}, {})


def _last(launches: Sequence[Launch]) -> Launch:
    return launches[-1] if launches else NO_LAUNCH


def _when(launches: Sequence[Launch]) -> str:
    days = sorted(
        {day[:10] for one in launches for day in (one.started_at, one.heartbeat_at) if day}
    )
    if not days:
        return ""
    return f" on {days[0]}" if len(days) == 1 else f" from {days[0]} to {days[-1]}"


def who_text(project: Project, run: Run, name: str) -> str:
    who = run.identity or {}
    last = _last(runs.launches(project, run.id))
    if who.get("access") == "local":
        source = last.conditions.get("source", {})
        origin = (
            f", from {source['repository']} at revision {source['revision'][:10]}"
            if "repository" in source
            else ""
        )
        size = f"{who['parameters'] / 1e6:,.0f} million parameters, {who['quantization']}"
        return f"{name} was the language model {who['model']} ({size}{origin})."
    if who.get("access") == "api":
        version = (
            f", which the server identified as {who['model_version']}"
            if who["model_version"]
            else ""
        )
        return f"{name} was the language model {who['model']}{version}."
    if run.simulated:
        about = STRATEGIES[who["model"]].about
        lapses = f" with a lapse rate of {who['lapse']:g}" if who.get("lapse") else ""
        return f"{name} was a strategy{lapses} (“{about.partition('. ')[0].removesuffix('.')}”)."
    if run.by_person:
        return (
            f"{name} stands for people, with one session for each. Their instructions were adapted "
            "for the screen, and left out the sentences on how to word a reply."
        )
    return f"The data of {name} were collected elsewhere."


def access_text(project: Project, run: Run) -> str:
    who, launches = run.identity or {}, runs.launches(project, run.id)
    last, when = _last(launches), _when(launches)
    version = f"Puzzlebox {last.versions.get('puzzlebox', '')}".strip()
    if who.get("access") == "local":
        seeing = last.conditions.get("pictures")
        return (
            f"Testing was local{when}, with {version}, llama-cpp-python "
            f"{last.versions.get('llama-cpp-python')} and a context of "
            f"{last.conditions.get('context', 0):,} tokens."
            + (f" Each picture was {seeing}." if seeing else "")
        )
    if who.get("access") == "api":
        return f"Testing was through the API at {who['address']}{when}, with {version}."
    if run.by_person:
        return f"Responses were made on screen{when}, in {version}."
    if run.simulated:
        return f"The simulation ran{when}, in {version}."
    return f"The data were imported from {dict(run.spec).get('file')}."


def subjects_text(project: Project, experiment: Experiment) -> list[str]:
    names = experiment.names
    is_simulated = any(run.simulated for run in experiment.runs)
    caution = (
        ["A simulated subject follows a fixed rule, and is no language model."]
        if is_simulated
        else []
    )
    return [
        " ".join([*(who_text(project, run, names[run.id]) for run in experiment.runs), *caution]),
        " ".join(experiment.of_each(lambda run: [access_text(project, run)])),
    ]


def technical_text(project: Project, run: Run, name: str) -> str:
    """What identifies the subject exactly."""
    who = run.identity or {}
    last = _last(runs.launches(project, run.id))
    if who.get("access") == "local":
        layers = " and ".join(
            f"{n} layers on {d}" for d, n in last.conditions.get("layers", {}).items()
        )
        if last.conditions.get("copies", 1) > 1:
            layers += ", as a whole copy of the model on each card"
        weights = ", ".join(who["sha256"])
        if projector := who.get("projector_sha256"):
            weights += f", and that of its projector for pictures was {projector}"
        return f"{name} ran with {layers}. The SHA-256 of its weights was {weights}."
    if run.simulated:
        settings = (
            f"{key} {value}" for key, value in who.items() if key not in ("access", "model")
        )
        return f"{name} was the strategy “{who['model']}”, with {', '.join(settings)}."
    return ""
