"""How many sessions were begun, how many were analysed, and what became of the rest."""

from collections import Counter
from collections.abc import Sequence

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.exclusions import BY_RULE
from puzzlebox.core.project import session_log
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.publish.report.experiments import listed
from puzzlebox.models.base.units import count_text, some_text


def _fates(cell: Cell) -> Counter[str]:
    """Of the sessions that are not excluded."""
    sessions = set(cell.trials["session"].unique().tolist())
    counted = cell.where(cell.measure.where)
    if cell.measure.unanswered is None:
        counted = counted[counted[cell.measure.variable.name].notna()]
    reached = set(counted["session"].unique().tolist())
    left_out = set() if cell.is_of_items(cell.measure) else cell.left_out
    copies = left_out & cell.copies
    return Counter(
        {
            "analysed": len(reached - left_out),
            "that only repeated another's prompts and replies": len(copies),
            "not finished": len(left_out - copies),
            "without an answer on the main measure": len(sessions - reached - left_out),
        }
    )


def sessions_sentences(project: Project, run: Run, cells: Sequence[Cell]) -> list[str]:
    logged = session_log.sessions(project, run.id)
    begun = Counter(session.condition for session in logged)
    fates = sum(map(_fates, cells), Counter[str]())
    analysed = fates.pop("analysed", 0)
    fates["excluded"] = sum(session.excluded_because is not None for session in logged)
    fates["with no trial yet"] = len(logged) - analysed - fates.total()
    counts = {begun[name] for name in run.plan}
    given = f"{count_text(len(logged), 'session')} a subject"
    if len(run.plan) > 1 and len(counts) == 1:
        given = (
            f"{count_text(min(counts), 'session')} in each condition ({len(logged):,} a subject)"
        )
    rest = listed([f"{count:,} {fate}" for fate, count in (+fates).items()] or [""])
    ending = f"{count_text(analysed, 'was', 'were')} analysed, which leaves out {rest}"
    sentences = [f"Testing comprised {given}, and {ending if rest else 'none was left out'}."]
    if run.can_go_on and run.sessions > run.design.sessions:
        planned = count_text(run.design.sessions, "session")
        sentences.append(f"The plan was {planned} a condition, and more were added later.")
    if run.can_go_on and run.state is not RunState.FINISHED:
        sentences.append("Testing had not reached its planned end.")
    return [*sentences, exclusions_text(project, run)]


def exclusions_text(project: Project, run: Run) -> str:
    sessions = session_log.sessions(project, run.id)
    by_rule = Counter(one.excluded_because or "" for one in sessions)
    excluded = [
        f"{count:,} of {count_text(len(sessions), 'session')} {reason}"
        for reason, count in by_rule.items()
        if reason.startswith(BY_RULE)
    ]
    excluded += [
        f"{one.condition + ', ' if len(run.plan) > 1 else ''}session {one.number} ({one.excluded_because})"
        for one in sessions
        if one.excluded_because and not one.excluded_because.startswith(BY_RULE)
    ]
    return f"The exclusions were {some_text(excluded, 30, '; ')}." if excluded else ""
