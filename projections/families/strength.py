"""Scores: how much each memory has been used."""

import sqlite3

from mindbus.core.events import Record
from mindbus.families.memories import MemoryRepeated, MemoryStored
from mindbus.families.recall import MemoriesAccessed
from mindbus.projections.folding import folds, key_of, table

table("strength", "memory INTEGER PRIMARY KEY, access_count INTEGER NOT NULL, accessed_at INTEGER NOT NULL", rowid=True)


@folds
def begin(db: sqlite3.Connection, record: Record, event: MemoryStored) -> None:
    db.execute("INSERT INTO strength VALUES (?, 0, ?)", (record.position, record.at))


@folds
def access(db: sqlite3.Connection, record: Record, event: MemoriesAccessed) -> None:
    for memory_id in event.ids:
        _reinforce(db, key_of(db, memory_id), record.at)


@folds
def repeat(db: sqlite3.Connection, record: Record, event: MemoryRepeated) -> None:
    _reinforce(db, key_of(db, event.id), record.at)


def _reinforce(db: sqlite3.Connection, key: int, at: int) -> None:
    db.execute("UPDATE strength SET access_count = access_count + 1, accessed_at = ? WHERE memory = ?", (at, key))
