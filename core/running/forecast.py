"""What a run will take, before it starts: trials, tokens, time, money and context."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass

from puzzlebox.core.design.applicability import USUAL_STRATEGIES, guessing_warning, only_guessing
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import Plan, design_warnings, make_plan
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.design.subject_kinds import check_can_see
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.pictures import Album
from puzzlebox.core.project.subjects import SubjectEntry, all_subjects
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import count_text, duration_text
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.helper.process import ask_once
from puzzlebox.models.local.source import is_ready, locate
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.content import pictures_in
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.tokens import PICTURE_TOKENS, rough_tokens

TURN = 4  # tokens that a chat template adds to each turn


@dataclass(frozen=True)
class Forecast:
    summary: str
    warnings: list[str]
    obstacles: list[str]  # why it cannot be run
    guessing: Collection[
        str
    ] = ()  # the usual strategies, and the study's, that do not apply to the design


def forecast(
    project: Project,
    frozen: FrozenDesign,
    subjects: Sequence[SubjectEntry],
    on_progress: OnProgress,
) -> Forecast:
    design = frozen.design
    plan = make_plan(frozen)
    sent, received = tokens(frozen)
    facts = [
        _size_text(plan, design.sessions, len(subjects)),
        f"about {float(f'{sent:.2g}'):,.0f} prompt tokens per subject",
    ]
    if plan.picture:
        facts[-1] += f" (if a picture takes {PICTURE_TOKENS})"
    if subjects:
        seconds = [_seconds(project, frozen, plan, subject) for subject in subjects]
        known = [time for time in seconds if time is not None]
        facts.append(
            f"about {duration_text(sum(known))}"
            if known == seconds
            else "a pilot will show the time"
        )
    specs = [subject.spec for subject in subjects]
    if cost := sum(spec.cost(sent, received) for spec in specs if isinstance(spec, EndpointSpec)):
        facts.append(f"costs about {cost:,.2f} at your prices, with the briefest replies")
    warnings = design_warnings(frozen, plan)
    obstacles = []
    fitting = []
    guessing = only_guessing(
        frozen, {*USUAL_STRATEGIES, *strategies_of([*all_subjects(project), *subjects])}
    )
    warnings += map(guessing_warning, sorted(guessing & strategies_of(subjects)))
    for subject in subjects:
        try:
            if plan.picture:
                check_can_see(subject.name, subject.spec)
        except PuzzleboxError as error:
            obstacles.append(str(error))
            continue
        if isinstance(subject.spec, LocalSpec) and is_ready(subject.spec):
            try:
                needed, context = _context(
                    subject.spec, plan.longest, Album(project.path), on_progress
                )
            except PuzzleboxError as error:
                obstacles.append(f"{subject.name}: {error}")
                continue
            fitting.append(needed <= context)
            short = (
                f"The longest trial needs {needed:,} tokens, but {subject.name} has a context of "
                f"{context:,}."
            )
            if needed > context and design.definition.must_fit:
                obstacles.append(
                    f"{short} Lengthen it on the Models tab, or shorten the experiment."
                )
            elif needed > context:
                warnings.append(f"{short} Tasks that do not fit will count as too long.")
    if fitting and all(fitting):
        facts.append("fits in context")
    return Forecast(", ".join(facts), warnings, obstacles, guessing)


def strategies_of(subjects: Iterable[SubjectEntry]) -> set[str]:
    return {one.spec.strategy for one in subjects if isinstance(one.spec, SimulatedSpec)}


def _size_text(plan: Plan, sessions: int, subjects: int) -> str:
    terms = []
    if subjects:
        terms.append(count_text(subjects, "subject"))
    if len(plan.conditions) > 1:
        terms.append(count_text(len(plan.conditions), "condition"))
    terms.append(count_text(sessions, "session"))
    repeats = sessions * max(subjects, 1)
    most = plan.trials(repeats)
    fewest = repeats * sum(planned.fewest_trials for planned in plan.conditions.values())
    total = count_text(most, "trial")
    if fewest < most:
        total = f"{fewest:,} to about {total}"
    return f"{' × '.join(terms)} = {total}"


_counted: dict[tuple[object, ...], tuple[int, int]] = {}


def _context(
    spec: LocalSpec, longest: Request, album: Album, on_progress: OnProgress
) -> tuple[int, int]:
    """(needed, available). Remembered, since asking llama.cpp takes a second."""
    path = locate(spec)
    asked = json.dumps(longest.messages(), default=astuple), longest.options, longest.responding
    key = spec.model_dump_json(), path.stat().st_mtime if path.exists() else 0, hash(asked)
    if key not in _counted:
        needed, context = ask_once("count_tokens", spec, longest, album, on_progress=on_progress)
        if len(_counted) > 100:
            _counted.clear()
        _counted[key] = needed, context
    return _counted[key]


def tokens(frozen: FrozenDesign) -> tuple[int, int]:
    """Roughly (sent, received) by one subject, if every request carries its whole conversation."""
    sent = received = 0
    for condition in frozen.conditions:
        history = 0
        for request, record in rehearse(frozen, condition, 1, always_right):
            turn = rough_tokens(request.prompt) + TURN
            turn += PICTURE_TOKENS * len(pictures_in(request.content))
            reply = rough_tokens(record.response.text) + 1
            contingency = record.trial.contingency
            calls = 2 if contingency and contingency.asks_acknowledgement else 1
            sent += calls * (rough_tokens(request.instructions) + 2 * TURN + history + turn)
            received += reply
            if record.kept:
                after = rough_tokens(record.outcome.feedback + (record.acknowledgement or ""))
                history += turn + reply + after + 3 * TURN
    return sent * frozen.design.sessions, received * frozen.design.sessions


def _seconds(
    project: Project, frozen: FrozenDesign, plan: Plan, subject: SubjectEntry
) -> float | None:
    """From the subject's latest run of this paradigm."""
    count = plan.trials(frozen.design.sessions)
    for run in reversed(runs.all_runs(project)):
        alike = run.spec == subject.spec and _is_alike(run, frozen.design)
        if alike and (pace := trials.seconds_per_trial(project, run.id)):
            return count * pace
    return count / 2000 if subject.spec.kind == "simulated" else None


def _is_alike(run: runs.Run, design: Design) -> bool:
    """Built designs share a paradigm, but not a pace. Their phases must be the same."""
    if design.paradigm != run.design.paradigm:
        return False
    return design.paradigm != "built" or design.settings["phases"] == run.design.settings["phases"]
