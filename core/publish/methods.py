"""A draft Methods section and the GUIDE-LLM checklist, from a run's frozen record."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.design.design import Design
from puzzlebox.core.project import codings, runs, session_log, trials
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.runs import Run
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.models.base.units import count_text
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.spec import LocalSpec

AUTHOR = "For the author to complete."


@dataclass(frozen=True)
class Facts:
    subject: str
    access: str
    design: str
    procedure: str
    responses: str
    memory: str
    reading: str
    exclusions: str


def _subject(run: Run, launches: Sequence[Row]) -> tuple[str, str]:
    who, last = run.identity or {}, launches[-1] if launches else {"conditions": {}, "versions": {}}
    days = sorted({launch["started_at"][:10] for launch in launches})
    when = f" on {days[0]}" if len(days) == 1 else f" from {days[0]} to {days[-1]}" if days else ""
    version = f"Puzzlebox {last['versions'].get('puzzlebox', '')}".strip()
    if who.get("access") == "local":
        source = last["conditions"].get("source", {})
        origin = (
            f" from {source['repository']} at revision {source['revision']}"
            if "repository" in source
            else ""
        )
        layers = " and ".join(
            f"{n} layers on {device}" for device, n in last["conditions"].get("layers", {}).items()
        )
        return (
            f"The subject was {who['model']} ({who['parameters'] / 1e6:,.0f} million parameters, "
            f"{who['quantization']}){origin}; "
            f"the SHA-256 of its weights was {', '.join(who['sha256'])}.",
            f"It was run locally{when}, with {version} and llama-cpp-python "
            f"{last['versions'].get('llama-cpp-python')}, "
            f"a context of {last['conditions'].get('context', 0):,} tokens, and {layers}.",
        )
    if who.get("access") == "api":
        return (
            f"The subject was {who['model']}, which the server identified as "
            f"{who['model_version'] or 'nothing more'}.",
            f"It was reached through the API at {who['address']}{when}, with {version}.",
        )
    if run.simulated:
        settings = ", ".join(
            f"{name} {value}" for name, value in who.items() if name not in ("access", "model")
        )
        return (
            "The subject was simulated, and is no language model: the strategy "
            f"“{who.get('model')}” ({settings}). {STRATEGIES[who['model']].about}",
            f"It was run{when}, with {version}.",
        )
    if run.by_person:
        return (
            f"The subjects were people (“{run.subject}”).",
            f"They responded on screen{when}, in {version}.",
        )
    return (
        f"The data of {run.subject} were collected elsewhere.",
        f"They were imported from {dict(run.spec).get('file')}.",
    )


def _procedure(design: Design) -> str:
    first, *others = design.conditions()
    sentences = [f"What follows describes the first condition ({first.name})."] * bool(others)
    sentences.append(design.kind.procedure(first.settings))
    for name, levels in design.factors.items():
        varied = "; ".join(design.level_name(name, level) for level in levels)
        sentences.append(f"The factor “{first.settings.title_of(name)}” had the levels: {varied}.")
    for control in design.controls:
        changes = design.change_text(control.changes)
        sentences.append(
            f"The control “{control.name}” differed from the first in this: {changes.rstrip('.')}."
        )
    return " ".join(filter(None, sentences))


def _reading(project: Project, run: Run, cells: Sequence[Cell]) -> str:
    coded = codings.counts(project, run.id)
    unanswered = sum(int(cell.trials["status"].ne("answered").sum()) for cell in cells)
    chose = run.by_person or run.simulated or run.design.responding.responses != "free"
    was_read = not chose and (run.can_go_on or cells[0].measure.unit == "task")  # not animals
    rated = sum(int(cell.trials["rating"].notna().sum()) for cell in cells)
    by_person = coded.get("person", 0)
    kinds = "unreadable, cut off, refused or too long"
    sentences = {
        "Replies were kept, and read by fixed rules that do not see the correct answer.": was_read,
        f"A person coded {count_text(by_person, 'reply', 'replies')}.": by_person,
        "No reading was changed by a person.": was_read and not by_person,
        f"A later version's reader changed {coded.get('reader', 0):,}.": "reader" in coded,
        f"There was no answer on {count_text(unanswered, 'trial')} ({kinds}).": unanswered,
        f"A person rated the reasoning of {count_text(rated, 'reply', 'replies')}.": rated,
        "Every trial was answered.": not unanswered,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _responses(run: Run) -> str:
    how, spec = run.design.responding, run.spec
    if not isinstance(spec, LocalSpec | EndpointSpec):
        return ""
    start = f" Each answer was started with “{how.answer_prefix}”." * bool(how.answer_prefix)
    if how.responses == "probability":
        rule = (
            f"drawn from them at temperature {how.temperature:g}"
            if how.temperature
            else "the likelier option"
        )
        return (
            "The options' probabilities were computed and normalised over the options, and the "
            f"choice was {rule}.{start}"
        )
    sampling = f"at temperature {how.temperature:g} and top-p {how.top_p:g}"
    if isinstance(spec, EndpointSpec):
        sampling = sampling if spec.send_sampling else "with the server's own sampling settings"
        sampling += f", with reasoning effort “{spec.reasoning_effort}”" * bool(
            spec.reasoning_effort
        )
        sampling += ", without a seed" * (not spec.send_seed)
    return f"Replies were written freely {sampling}, up to {how.max_tokens:,} tokens.{start}"


def facts_of(project: Project, run: Run, cells: Sequence[Cell]) -> Facts:
    sessions = session_log.sessions(project, run.id)
    done = Counter(s["condition"] for s in sessions if s["end_reason"] in ("completed", "imported"))
    counts = "; ".join(f"{name}: {count_text(done[name], 'complete session')}" for name in run.plan)
    design = (
        f"The experiment “{run.experiment}” had {count_text(len(run.plan), 'condition')} "
        f"({counts}), with {count_text(trials.count(project, run.id), 'trial')} in all."
    )
    if run.can_go_on:
        alike = ", alike for every condition" * (len(run.plan) > 1)
        design += f" Stimuli and trial orders were drawn from seed {run.design.seed}{alike}."
        design += (
            f" The plan was {count_text(run.design.sessions, 'session')}, and more were added later."
            * (run.sessions > run.design.sessions)
        )
        design += " The run had not reached its end." * (run.state != runs.FINISHED)
    excluded = [
        f"{s['condition']}, session {s['number']} ({s['excluded_because']})"
        for s in sessions
        if s["excluded_because"]
    ]
    memory = (
        "A session was one conversation, and nothing was carried between sessions. "
        + (
            "Training stayed in view, and branched probes did not see one another."
            if trials.has_trials(project, run.id, in_history=False)
            else "Every trial stayed in view."
        )
        if trials.has_trials(project, run.id, in_history=True)
        else "Every trial was a conversation of its own."
    )
    return Facts(
        *_subject(run, runs.launches(project, run.id)),
        design,
        _procedure(run.design) * run.can_go_on,
        _responses(run),
        memory * (run.can_go_on and not run.by_person),
        _reading(project, run, cells),
        f"Excluded: {'; '.join(excluded)}." if excluded else "No session was excluded.",
    )


def checklist(facts: Facts, has_prompts: bool) -> list[tuple[str, str, str]]:
    """The items of GUIDE-LLM (doi 10.1038/s41562-026-02492-7), named in our own words."""
    items = [
        ("A.1", "Purpose of the model", ""),
        ("A.2", "Degree of automation", ""),
        ("B.1", "Model and version", facts.subject),
        ("B.2", "Access", facts.access),
        ("B.3", "Settings and runs", f"{facts.responses} {facts.design}".strip()),
        ("B.4", "Fine-tuning", ""),
        ("B.5", "Memory across trials", facts.memory),
        ("C.1", "Prompts", "See Prompts above. The trials export has every one." * has_prompts),
        ("C.2", "System instructions", "See Prompts above." * has_prompts),
        ("D.1", "Personal data", ""),
        ("E.1", "Reading and coding of replies", facts.reading),
        ("E.2", "Exclusions", facts.exclusions),
        ("F.1", "Shared materials", ""),
        ("G.1", "Funding", ""),
    ]
    return [(number, topic, text or AUTHOR) for number, topic, text in items]
