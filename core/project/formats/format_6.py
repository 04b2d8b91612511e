"""Format 6: sets of pictures. They are stimulus sets of the kind “pictures”."""

from sqlite_utils import Database


def add_thumbnails(db: Database) -> None:
    db.execute(
        """create table thumbnails (
            sha256 text primary key references pictures on delete cascade,
            data blob not null          -- a small JPEG file, so that a large set opens at once
        ) strict"""
    )
