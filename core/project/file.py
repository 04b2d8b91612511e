"""Create, open and copy a project file, and turn SQLite's errors into plain words.

The file keeps SQLite's rollback journal and not WAL: people copy and mail it, and a copy made
without its -wal file would silently lose trials.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, Self
from urllib.parse import quote

from sqlite_utils import Database

from puzzlebox.core.project.migrations import APPLICATION_ID, migrations
from puzzlebox.core.project.values import storable
from puzzlebox.core.stimuli.files import creating, replacing
from puzzlebox.models.base.errors import PuzzleboxError

SUFFIX = ".puzzlebox"
PATIENCE = 10.0  # seconds to wait for another program's lock

ROWS_AT_ONCE = 250
Row = dict[str, Any]
EXPLANATIONS = {
    "BUSY": "is locked by another program. Close that program and try again.",
    "FULL": "cannot be saved because the disk is full. Free some space and try again.",
    "READONLY_DBMOVED": "was moved or deleted while it was open. Open it again where it now is.",
    "READONLY": "is read-only, or its folder is. Use File ▸ Save a copy and work in the copy.",
    "CANTOPEN": "cannot be opened. Check that its folder still exists and can be written to.",
    "IOERR": "cannot be read or written. Check that its disk is connected and has space.",
    "CORRUPT": "is damaged. It has not been changed; open a copy or a backup.",
    "NOTADB": "is not a Puzzlebox project file. It has not been changed.",
}


class ProjectError(PuzzleboxError):
    """The file cannot be used just now. Whatever was committed to it is still there."""


class ChangedFileError(ProjectError):
    """What is seen while another program, such as one that syncs folders, puts a file in its place."""


def address_of(path: PurePath, mode: str) -> str:
    """SQLite wants no host in it, so a network path's server goes after four slashes."""
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text if text.startswith('/') else f'/{text}'}?mode={mode}"


def _check_sqlite() -> None:
    """An older one would call a sound file damaged, since it does not know strict tables."""
    if sqlite3.sqlite_version_info < (3, 37):
        raise ProjectError(
            f"Puzzlebox needs a Python with SQLite 3.37 or newer, and this one has "
            f"{sqlite3.sqlite_version}. conda and uv can each install such a Python."
        )


def _known_formats() -> set[str]:
    with Database(memory=True, execute_plugins=False) as blank:
        return {migration.name for migration in migrations.pending(blank)}


def needs_upgrade(path: Path) -> bool:
    """Whether opening the file will first rewrite it, which takes a while if it is large."""
    address = address_of(path.absolute(), "ro")
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, 0, uri=True)) as connection:
        return bool(migrations.pending(Database(connection, execute_plugins=False)))
    return False  # opening it will say what is wrong


class Project:
    """One connection to a project file, for use on one thread."""

    def __init__(self, path: Path | str, patience: float = PATIENCE) -> None:
        self.path = Path(path).absolute()
        self._patience = patience
        _check_sqlite()
        if not self.path.is_file():
            raise ProjectError(f"There is no file {self.path}.")
        self._inode = self.path.stat().st_ino
        with self._explained():
            connection = self._connect()
            self.db = Database(connection, execute_plugins=False)
            try:
                self._bring_up_to_date()
            except BaseException:
                connection.close()
                raise
            self.db.execute("pragma foreign_keys = on")
            self.db.execute("pragma synchronous = full")

    @classmethod
    def create(cls, path: Path | str) -> Self:
        path = Path(path)
        _check_sqlite()
        with creating(path) as draft, Database(memory=True, execute_plugins=False) as db:
            db.execute(f"pragma application_id = {APPLICATION_ID}")
            migrations.apply(db)
            draft.write_bytes(db.conn.serialize())
        return cls(path)

    @property
    def is_replaced(self) -> bool:
        """Whether another file has taken its name."""
        with suppress(OSError):
            return self.path.stat().st_ino != self._inode
        return False

    def reopen(self) -> None:
        """As whichever file now has its name. If that fails, it stays as it was."""
        fresh = Project(self.path, self._patience)
        self.db.close()
        self.db, self._inode = fresh.db, fresh._inode

    def _bring_up_to_date(self) -> None:
        if self.value("pragma application_id") != APPLICATION_ID:
            raise ProjectError(f"{self.path.name} {EXPLANATIONS['NOTADB']}")
        applied = {migration.name for migration in migrations.applied(self.db)}
        known = _known_formats()
        if applied - known:
            raise ProjectError(
                f"{self.path.name} was saved by a newer version of Puzzlebox. Update Puzzlebox to "
                "open it. It has not been changed."
            )
        if applied != known:
            self._upgrade(len(applied))

    def _upgrade(self, old_format: int) -> None:
        """All or nothing, and with foreign keys still off, as rebuilding a table needs."""
        if not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
            raise ProjectError(
                f"{self.path.name} was saved by an earlier version of Puzzlebox and has to be "
                "upgraded, but it is read-only or its folder is. Open a copy that can be written to."
            )
        with self.writing():
            if not migrations.pending(self.db):  # another program has just done it
                return
            backup = self.path.with_suffix(f".format-{old_format}-backup{SUFFIX}")
            with (
                replacing(backup) as draft,
                closing(sqlite3.connect(draft)) as copy,
                closing(self._connect()) as reader,
            ):
                reader.backup(copy)
            migrations.apply(self.db)
        with suppress(sqlite3.OperationalError):  # it only gives back the old tables' space
            self.db.execute("vacuum")

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(address_of(self.path, "rw"), self._patience, uri=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if str(error).startswith("no such table"):
                code = "CORRUPT"  # emptied, as a copy over it begins
            reason = EXPLANATIONS.get(code) or EXPLANATIONS.get(code.partition("_")[0])
            if reason is None:
                raise
            is_changed = code.startswith(("READONLY_DBMOVED", "CORRUPT", "NOTADB"))
            kind = ChangedFileError if is_changed else ProjectError
            raise kind(f"{self.path.name} {reason}") from error

    def query(self, sql: str, *parameters: Any) -> list[Row]:
        """All the rows at once, since an open cursor would keep the writer waiting."""
        with self._explained():
            cursor = self.db.execute(sql, [storable(value) for value in parameters])
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def tuples(self, sql: str, *parameters: Any) -> list[Any]:
        with self._explained():
            return self.db.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        rows = self.query(sql, *parameters)
        return next(iter(rows[0].values())) if rows else None

    def insert(self, table: str, row: Mapping[str, Any]) -> int:
        self.insert_all(table, [row])
        return int(self.value("select last_insert_rowid()"))

    def insert_all(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Many rows to a statement: after each, this thread waits for its turn at Python again."""
        if not rows:
            return
        # Python is slow to hand SQLite a null, and a column that is left out is null anyway.
        columns = [name for name in rows[0] if any(row[name] is not None for row in rows)]
        marks = f"({', '.join('?' * len(columns))})"
        with self.writing():
            for first in range(0, len(rows), ROWS_AT_ONCE):
                some = rows[first : first + ROWS_AT_ONCE]
                sql = f"insert into {table} ({', '.join(columns)}) values {', '.join([marks] * len(some))}"
                values = [row[name] for row in some for name in columns]
                try:
                    self.db.conn.execute(sql, values)
                except UnicodeEncodeError:
                    self.query(sql, *values)

    def update(self, table: str, row_id: int, **values: Any) -> None:
        with self.writing():
            changes = ", ".join(f"{column} = ?" for column in values)
            self.query(f"update {table} set {changes} where id = ?", *values.values(), row_id)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, which takes the write lock at once so that it can wait for it."""
        if self.db.conn.in_transaction:
            yield
            return
        with self._explained():
            self.db.execute("begin immediate")
            try:
                yield
                self.db.commit()
            except BaseException:
                self.db.rollback()
                raise

    @contextmanager
    def glance(self) -> Iterator[bool]:
        """One consistent read that does not wait. Yields False if another program is writing."""
        self.db.execute("pragma busy_timeout = 0")
        self.db.execute("begin")
        try:
            try:
                self.value("pragma schema_version")
            except ProjectError as error:
                if "BUSY" not in getattr(error.__cause__, "sqlite_errorname", ""):
                    raise
                yield False
            else:
                yield True
        finally:
            self.db.rollback()
            self.db.execute(f"pragma busy_timeout = {round(self._patience * 1000)}")

    def is_whole(self) -> bool:
        return bool(self.value("pragma quick_check(1)") == "ok")

    def save_copy(self, target: Path) -> None:
        """A complete copy, safe to make while a run is going on."""
        if target.exists() and target.samefile(self.path):
            raise ProjectError("That is the open project itself. Choose another name for the copy.")
        with replacing(target) as draft:
            self.query("vacuum into ?", str(draft))

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
