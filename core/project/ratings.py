"""What two raters make of a reply's reasoning. The first rater's rating is the one analysed."""

from enum import IntEnum
from typing import NamedTuple

from puzzlebox.core.project.file import Project
from puzzlebox.core.project.values import now, user_name
from puzzlebox.core.trials.recorded import Soundness


class Rater(IntEnum):
    FIRST = 1
    SECOND = 2


TABLES = {Rater.FIRST: "reasoning_ratings", Rater.SECOND: "second_ratings"}


class Judgement(NamedTuple):
    rating: Soundness | None
    comment: str


def rate(
    project: Project, trial_id: int, rating: Soundness | None, rater: Rater = Rater.FIRST
) -> None:
    with project.writing():
        project.query(f"delete from {TABLES[rater]} where trial_id = ?", trial_id)
        if rating:
            row = {"trial_id": trial_id, "coder": user_name(), "coded_at": now(), "rating": rating}
            project.insert(TABLES[rater], row)


def comment(project: Project, trial_id: int, text: str, rater: Rater) -> None:
    with project.writing():
        project.query("delete from comments where trial_id = ? and rater = ?", trial_id, rater)
        if text.strip():
            row = {"trial_id": trial_id, "rater": rater, "coder": user_name(), "coded_at": now()}
            project.insert("comments", {**row, "text": text.strip()})


def judgement(project: Project, trial_id: int, rater: Rater) -> Judgement:
    rating = project.value(f"select rating from {TABLES[rater]} where trial_id = ?", trial_id)
    sql = "select text from comments where trial_id = ? and rater = ?"
    return Judgement(rating and Soundness(rating), project.value(sql, trial_id, rater) or "")


def all_ratings(project: Project, rater: Rater) -> dict[int, str]:
    return dict(project.tuples(f"select trial_id, rating from {TABLES[rater]}"))


def commented(project: Project, rater: Rater) -> set[int]:
    rows = project.tuples("select trial_id from comments where rater = ?", rater)
    return {trial_id for (trial_id,) in rows}
