"""Format 5: a second rater, and the raters' comments."""

from sqlite_utils import Database

from puzzlebox.core.project.formats import format_2

TABLES = """
    create table second_ratings (
        trial_id integer primary key references trials on delete cascade,
        coder text not null,
        coded_at text not null,
        rating text not null
    ) strict;
    create table comments (
        trial_id integer not null references trials on delete cascade,
        rater integer not null,         -- 1 or 2
        coder text not null,
        coded_at text not null,
        text text not null,
        primary key (trial_id, rater)
    ) strict;
    drop view trial_view;
"""
COLUMNS = """as pictures,
        (select text from comments where trial_id = t.id and rater = 1) as comment,
        (select rating from second_ratings where trial_id = t.id) as second_rating,
        (select text from comments where trial_id = t.id and rater = 2) as second_comment"""


def add_a_second_rater(db: Database) -> None:
    db.executescript(TABLES + format_2.VIEW.replace("as pictures", COLUMNS))
