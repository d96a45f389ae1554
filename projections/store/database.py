"""The SQLite projection: one writer that commits its position with its rows, and snapshots for readers."""

import hashlib
import os
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any
from zlib import crc32

from pydantic import ValidationError

from mindbus.core.batches import batches
from mindbus.core.events import EVENT_TYPES, Entry, Record
from mindbus.errors import Unavailable, describe
from mindbus.log.chain import ORIGIN, Checkpoint
from mindbus.log.event_log import EventLog
from mindbus.projections.store import folding
from mindbus.projections.store.remnants import unused_bytes

# Raise this when a fold's result changes. A change of tables or of event versions is noticed without it.
FOLD_REVISION = 4
CHANGES_A_WRITE_BACK = 2000
KILOBYTES_WHILE_LOADING = 200_000
EVENTS_A_COMMIT, CHARACTERS_A_COMMIT = 10_000, 20_000_000

_BOOKKEEPING = (
    "CREATE TABLE checkpoint (log_id TEXT NOT NULL, position INTEGER NOT NULL, layout TEXT NOT NULL, hash TEXT)",
    # A short mark of each hash, by which the place is found where two histories part.
    "CREATE TABLE chain (position INTEGER PRIMARY KEY, mark INTEGER NOT NULL)",
    "CREATE TABLE set_aside (position INTEGER PRIMARY KEY, reason TEXT NOT NULL)",
)


def current_layout() -> str:
    events = sorted((name, kind.version) for name, kind in EVENT_TYPES.items())
    return hashlib.sha256(repr((FOLD_REVISION, sorted(folding.SCHEMA), events)).encode()).hexdigest()[:16]


class Connection(sqlite3.Connection):
    # What keyword searches keep for one another. A database's snapshots share it.
    postings: dict[str, Any]
    # The same for looks at sealed mail.
    read_mail: dict[object, tuple[int, int]]


def open_sqlite(path: Path) -> Connection:
    db = sqlite3.connect(
        path, factory=Connection, isolation_level=None, check_same_thread=False, timeout=30, cached_statements=256
    )
    # Losing the last commits to a power cut is harmless: the log has them.
    # The file is not mapped, since a reader would map it anew after each write, and keep all that it had touched.
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY")
    db.execute("PRAGMA secure_delete = ON")
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    return db


@contextmanager
def transaction(db: sqlite3.Connection, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
    db.execute(begin)
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def lay_out(db: sqlite3.Connection, log_id: str) -> None:
    with transaction(db):
        # A trigger may name another family's table.
        for statement in sorted((*_BOOKKEEPING, *folding.SCHEMA), key=lambda each: "TRIGGER" in each):
            db.execute(statement)
        db.execute("INSERT INTO checkpoint VALUES (?, 0, ?, ?)", (log_id, current_layout(), ORIGIN))


class ProjectionHalted(Unavailable):
    def __init__(self, entry: Entry, cause: Exception) -> None:
        super().__init__(
            f"Event {entry.position} ({entry.name}) cannot be applied ({describe(cause)}), and skipping it could show "
            "what should be hidden. Upgrade mindbus, or restore the log from a backup."
        )


class Database:
    """The caller lets one thread at a time into `apply`; any number may take snapshots."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: deque[Connection] = deque()
        self._postings: dict[str, Any] = {}
        self._read_mail: dict[object, tuple[int, int]] = {}
        self._raw: int | None = None
        self._writer = open_sqlite(path)
        # This many pages take a fifth of a second of some caller's time, unless `write_back` has seen to most.
        self._writer.executescript("PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 40000000")
        self._writer.execute("PRAGMA cache_size = -8000")
        self._changes = self._written_back = 0
        self.checkpoint = checkpoint_of(self._writer)
        self.layout: str = self._writer.execute("SELECT layout FROM checkpoint").fetchone()[0]

    @staticmethod
    def create(path: Path, log_id: str) -> None:
        db = open_sqlite(path)
        db.execute("PRAGMA journal_mode = WAL")
        lay_out(db, log_id)
        db.close()

    @contextmanager
    def loading(self) -> Iterator[None]:
        """For a file that nothing relies on yet: large transactions stay in memory, and only the end is synced."""
        self._writer.executescript(f"PRAGMA cache_size = -{KILOBYTES_WHILE_LOADING}; PRAGMA synchronous = OFF")
        yield
        # A checkpoint syncs the file only if it has something to write.
        self._writer.executescript("PRAGMA synchronous = NORMAL; PRAGMA user_version = 0; PRAGMA wal_checkpoint(FULL)")

    def make_disposable(self) -> None:
        """For a file that nobody else has open, and that no later start relies on: no journal on disk, and no sync."""
        self._writer.executescript(
            f"PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -{KILOBYTES_WHILE_LOADING}"
        )

    def remnants(self, patience: float) -> bytes | None:
        """Empty the journal, and give what lies unused in the file's pages. None if readers hold on to the journal."""
        deadline = time.monotonic() + patience
        with closing(open_sqlite(self.path)) as db:
            # The writer waits meanwhile, so each try is short.
            db.execute("PRAGMA busy_timeout = 50")
            while (
                db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
                and (db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
            ):
                if time.monotonic() > deadline:
                    return None
                time.sleep(0.05)
            (page_size,) = db.execute("PRAGMA page_size").fetchone()
        # Closing any descriptor of a file drops all of this process's locks on it, so this one stays open.
        self._raw = self._raw or os.open(self.path, os.O_RDONLY)
        return unused_bytes(self._raw, page_size)

    def write_back(self) -> None:
        """Move the journal's pages into the file, if there are many. It holds up neither the writer nor readers."""
        if self._changes - self._written_back > CHANGES_A_WRITE_BACK:
            self._written_back = self._changes
            with closing(open_sqlite(self.path)) as db:
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close_spare_readers(self) -> None:
        """Each has a cache and a map of the file of its own. The last one used is the warmest, and stays."""
        with suppress(IndexError):
            while len(self._idle) > 1:
                self._idle.popleft().close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._writer.close()
        if raw := self._raw:
            self._raw = None
            os.close(raw)

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._idle.pop()
        except IndexError:
            db = open_sqlite(self.path)
            db.row_factory, db.postings, db.read_mail = sqlite3.Row, self._postings, self._read_mail
        try:
            with transaction(db, "BEGIN"):
                yield db
        finally:
            self._idle.append(db)

    def apply(self, entries: Sequence[Entry], decoded: Mapping[int, Record] | None = None) -> list[Record]:
        """Fold in the new entries, and give those that applied. A bad one is set aside; an outage is raised.

        `decoded` has, by position, any that were decoded ahead.
        """
        entries = [entry for entry in entries if entry.position > self.checkpoint.position]
        try:
            return self._apply_together(entries, decoded or {}) if entries else []
        except Exception as error:
            if isinstance(error, sqlite3.OperationalError | MemoryError) or type(error) is sqlite3.DatabaseError:
                raise
            if len(entries) > 1:
                middle = len(entries) // 2
                return self.apply(entries[:middle]) + self.apply(entries[middle:])
            self._set_aside(entries[0], error)
            return []

    def _apply_together(self, entries: Sequence[Entry], decoded: Mapping[int, Record]) -> list[Record]:
        records = [decoded.get(entry.position) or entry.decode() for entry in entries]
        with self._advancing_over(entries):
            folding.apply(self._writer, records)
        return records

    def _set_aside(self, entry: Entry, error: Exception) -> None:
        # A critical event about a memory that was itself set aside has nothing to hide.
        if entry.critical and not isinstance(error, folding.UnknownMemory):
            raise ProjectionHalted(entry, error) from error
        reason = describe(error)
        if isinstance(error, ValidationError):
            # Its own message quotes the input, which the reader of `status` may have no right to see.
            reason = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        with self._advancing_over([entry]):
            self._writer.execute("INSERT OR REPLACE INTO set_aside VALUES (?, ?)", (entry.position, reason))

    @contextmanager
    def _advancing_over(self, entries: Sequence[Entry]) -> Iterator[None]:
        last = entries[-1]
        with transaction(self._writer):
            yield
            marks = [(entry.position, mark_of(entry.hash)) for entry in entries]
            folding.insert(self._writer, "INSERT INTO chain VALUES {}", marks)
            self._writer.execute("UPDATE checkpoint SET position = ?, hash = ?", (last.position, last.hash))
        self.checkpoint = Checkpoint(self.checkpoint.log_id, last.position, last.hash)
        self._changes = self._writer.total_changes


def checkpoint_of(db: sqlite3.Connection) -> Checkpoint:
    # The last release's projections have no hash.
    log_id, position, _, *hashed = db.execute("SELECT * FROM checkpoint").fetchone()
    return Checkpoint(log_id, position, *hashed)


def mark_of(hashed: str) -> int:
    return crc32(hashed.encode()) - 2**31


def mark_at(db: sqlite3.Connection, position: int) -> int | None:
    row = db.execute("SELECT mark FROM chain WHERE position = ?", (position,)).fetchone()
    return int(row[0]) if row else None


def fold_until(database: Database, log: EventLog, position: int) -> None:
    fold_all(database, chain.from_iterable(log.pages(database.checkpoint, position)))


def fold_all(database: Database, entries: Iterable[Entry]) -> None:
    for part in batches(entries, EVENTS_A_COMMIT, lambda entry: len(entry.text or ""), CHARACTERS_A_COMMIT):
        database.apply(part)


def is_damage(error: BaseException | None) -> bool:
    """Whether an error, or its cause, says that a SQLite file is corrupt."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return error is not None and (code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or is_damage(error.__cause__))
