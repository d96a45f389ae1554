"""Scores: how, and how lately, each memory has been used."""

import json
import sqlite3

from mindbus.core.events import Record
from mindbus.families.memories import MemoryRepeated, MemoryStored
from mindbus.families.recall import MemoriesAccessed
from mindbus.projections.folding import folds, key_of, table
from mindbus.projections.forgetting import USE_WEIGHTS, Trace, first_layer

table(
    "strength",
    """memory INTEGER PRIMARY KEY, layer TEXT NOT NULL, access_count INTEGER NOT NULL,
    uses TEXT NOT NULL, stability REAL NOT NULL, reviewed_at INTEGER NOT NULL""",
    rowid=True,
)


@folds
def begin(db: sqlite3.Connection, record: Record, event: MemoryStored) -> None:
    # A memory of last year is a year old, even if it is written down today.
    trace = Trace.begin(min(event.occurred_at, record.at), event.salience)
    db.execute(
        "INSERT INTO strength VALUES (?, ?, 0, ?, ?, ?)",
        (record.position, first_layer(event.memory_type, event.salience), *_stored(trace)),
    )


@folds
def access(db: sqlite3.Connection, record: Record, event: MemoriesAccessed) -> None:
    for memory_id in event.ids:
        reinforce(db, key_of(db, memory_id), record.at, event.how)


@folds
def repeat(db: sqlite3.Connection, record: Record, event: MemoryRepeated) -> None:
    reinforce(db, key_of(db, event.id), min(event.occurred_at, record.at), "repeated")


def reinforce(db: sqlite3.Connection, key: int, at: int, how: str) -> None:
    uses, *curve = db.execute("SELECT uses, stability, reviewed_at FROM strength WHERE memory = ?", (key,)).fetchone()
    trace = Trace(json.loads(uses), *curve)
    trace.use(max(at, int(trace.uses[-1][0])), USE_WEIGHTS[how])
    db.execute(
        """UPDATE strength SET access_count = access_count + 1, uses = ?, stability = ?, reviewed_at = ?
        WHERE memory = ?""",
        (*_stored(trace), key),
    )


def _stored(trace: Trace) -> tuple[str, float, float]:
    return json.dumps(trace.uses), trace.stability, trace.reviewed_at
