"""A draft Methods section and the GUIDE-LLM checklist, from a run's frozen record."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.exclusions import BY_RULE, escaped_sentences
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.differences import quoted, value_text
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.session import EndReason
from puzzlebox.core.project import codings, runs, session_log, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Launch, Run, RunState
from puzzlebox.core.project.session_log import LoggedSession
from puzzlebox.core.publish.methods_responses import (
    has_written_answers,
    has_written_choices,
    responses_text,
)
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.recorded import Coder
from puzzlebox.models.base.units import count_text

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


def _subject(run: Run, launches: Sequence[Launch]) -> tuple[str, str]:
    who = run.identity or {}
    last = launches[-1] if launches else Launch("", "", {}, {})
    days = sorted({launch.started_at[:10] for launch in launches})
    when = ""
    if days:
        when = f" on {days[0]}" if len(days) == 1 else f" from {days[0]} to {days[-1]}"
    version = f"Puzzlebox {last.versions.get('puzzlebox', '')}".strip()
    if who.get("access") == "local":
        source = last.conditions.get("source", {})
        origin = (
            f" from {source['repository']} at revision {source['revision']}"
            if "repository" in source
            else ""
        )
        layers = " and ".join(
            f"{n} layers on {device}" for device, n in last.conditions.get("layers", {}).items()
        )
        return (
            f"The subject was {who['model']} ({who['parameters'] / 1e6:,.0f} million parameters, "
            f"{who['quantization']}){origin}; "
            f"the SHA-256 of its weights was {', '.join(who['sha256'])}.",
            f"It was run locally{when}, with {version} and llama-cpp-python "
            f"{last.versions.get('llama-cpp-python')}, "
            f"a context of {last.conditions.get('context', 0):,} tokens, and {layers}.",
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


def _procedure(frozen: FrozenDesign) -> str:
    design = frozen.design
    first, *others = design.conditions()
    sentences = []
    if others:
        sentences.append(f"What follows describes the first condition ({first.name}).")
    sentences.append(design.definition.procedure(first.settings, frozen.stimuli))
    sentences += (_factor(design, path) for path in design.factors)
    for control in design.controls:
        changes = design.change_text(control.changes, brief=False)
        sentences.append(
            f"The control “{control.name}” differed from the first in this, and in nothing else. {changes}."
        )
    return " ".join(filter(None, sentences))


def _factor(design: Design, path: str) -> str:
    """Each level by its name, with its value unless the name gives that."""
    setting = design.locate(path)
    levels = []
    for name, level in zip(design.names_of_levels(path), design.factors[path], strict=True):
        value = quoted(setting.hints, level)
        is_named_for_it = name.removeprefix(f"{setting.title}: ") == value_text(
            setting.hints, level
        )
        if not is_named_for_it:
            value = f"{name} ({value})"
        elif "choices" in setting.hints:
            value = value_text(setting.hints, level)
        levels.append(value)
    return f"The factor “{setting.full_title}” had the levels: {'; '.join(levels)}."


def _reading(project: Project, run: Run, cells: Sequence[Cell]) -> str:
    coded = codings.counts(project, run.id)
    unanswered = sum(int(cell.trials["status"].ne(Status.ANSWERED).sum()) for cell in cells)
    rated = sum(int(cell.trials["rating"].notna().sum()) for cell in cells)
    wrote_choices = run.can_go_on and has_written_choices(cells)  # imported ones were not written
    was_read = not (run.by_person or run.simulated) and (
        wrote_choices or has_written_answers(cells)
    )
    sentences = []
    if was_read:
        sentences.append(
            "Replies were kept, and read by fixed rules that do not see the correct answer."
        )
    if Coder.PERSON in coded:
        sentences.append(f"A person coded {count_text(coded[Coder.PERSON], 'reply', 'replies')}.")
    elif was_read:
        sentences.append("No reading was changed by a person.")
    if Coder.READER in coded:
        sentences.append(f"A later version's reader changed {coded[Coder.READER]:,}.")
    if unanswered:
        kinds = "unreadable, cut off, refused or too long"
        sentences.append(f"There was no answer on {count_text(unanswered, 'trial')} ({kinds}).")
    if rated:
        sentences.append(
            f"A person rated the reasoning of {count_text(rated, 'reply', 'replies')}."
        )
    if not unanswered:
        sentences.append("Every trial was answered.")
    return " ".join(sentences)


def _design(project: Project, run: Run, sessions: Sequence[LoggedSession]) -> str:
    whole = (EndReason.COMPLETED, EndReason.IMPORTED)
    done = Counter(session.condition for session in sessions if session.end_reason in whole)
    counts = "; ".join(f"{name}: {count_text(done[name], 'complete session')}" for name in run.plan)
    sentences = [
        f"The experiment “{run.experiment}” had {count_text(len(run.plan), 'condition')} "
        f"({counts}), with {count_text(trials.count(project, run.id), 'trial')} in all."
    ]
    if run.can_go_on:
        alike = ", alike for every condition" if len(run.plan) > 1 else ""
        sentences.append(f"Stimuli and trial orders were drawn from seed {run.design.seed}{alike}.")
        if run.sessions > run.design.sessions:
            planned = count_text(run.design.sessions, "session")
            sentences.append(f"The plan was {planned}, and more were added later.")
        if run.state is not RunState.FINISHED:
            sentences.append("The run had not reached its end.")
    return " ".join(sentences)


def _memory(project: Project, run: Run) -> str:
    if run.by_person or not run.can_go_on:
        return ""
    if not trials.has_trials(project, run.id, in_history=True):
        return "Every trial was a conversation of its own."
    opening = "A session was one conversation, and nothing was carried between sessions."
    if trials.has_trials(project, run.id, in_history=False):
        return f"{opening} Training stayed in view, and branched probes did not see one another."
    return f"{opening} Every trial stayed in view."


def facts_of(project: Project, run: Run, cells: Sequence[Cell]) -> Facts:
    sessions = session_log.sessions(project, run.id)
    by_rule = Counter(one.excluded_because or "" for one in sessions)
    excluded = [
        f"{count:,} of {count_text(len(sessions), 'session')} {reason}"
        for reason, count in by_rule.items()
        if reason.startswith(BY_RULE)
    ]
    excluded += [
        f"{session.condition}, session {session.number} ({session.excluded_because})"
        for session in sessions
        if session.excluded_because and not session.excluded_because.startswith(BY_RULE)
    ]
    return Facts(
        *_subject(run, runs.launches(project, run.id)),
        _design(project, run, sessions),
        _procedure(runs.frozen_design(project, run)) if run.can_go_on else "",
        responses_text(project, run, cells),
        _memory(project, run),
        _reading(project, run, cells),
        " ".join(
            [
                f"Excluded: {'; '.join(excluded)}." if excluded else "No session was excluded.",
                *escaped_sentences(cells),
            ]
        ),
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
        (
            "C.1",
            "Prompts",
            "See Prompts above. The trials export has every one." if has_prompts else "",
        ),
        ("C.2", "System instructions", "See Prompts above." if has_prompts else ""),
        ("D.1", "Personal data", ""),
        ("E.1", "Reading and coding of replies", facts.reading),
        ("E.2", "Exclusions", facts.exclusions),
        ("F.1", "Shared materials", ""),
        ("G.1", "Funding", ""),
    ]
    return [(number, topic, text or AUTHOR) for number, topic, text in items]
