"""Format 7: nothing counts as complete if it has a gap.

Before it, a run carried on unawares when an older copy was put in the place of its file.
"""

from sqlite_utils import Database

SESSIONS = """
    update sessions set end_reason = 'incomplete'
    where end_reason = 'completed'
        and (select count(*) < max(number) from trials where session_id = sessions.id)
"""
RUNS = """
    update runs
    set state = 'interrupted', message = 'Some of its trials are missing. Resume runs them.'
    where state = 'finished' and fingerprint != ''
        and (select count(end_reason) from sessions where run_id = runs.id)
            < sessions * (select count(*) from json_each(plan))
"""


def mark_gaps(db: Database) -> None:
    db.execute(SESSIONS)
    db.execute(RUNS)
