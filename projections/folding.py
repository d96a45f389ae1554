"""How a family declares its tables and folds. A fold uses no clock, randomness or model."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

from mindbus.core.events import Event, Record

E = TypeVar("E", bound=Event)
Fold = Callable[[sqlite3.Connection, Record, E], None]

SCHEMA: list[str] = []
# The tables that the digest covers.
STATE_TABLES: list[str] = []
FOLDS: dict[type[Event], list[Fold[Any]]] = defaultdict(list)


class UnknownMemory(LookupError):
    pass


def table(name: str, columns: str, *indexes: str, rowid: bool = False) -> None:
    """Declare a table. Each index is what follows the table's name in CREATE INDEX."""
    STATE_TABLES.append(name)
    SCHEMA.append(f"CREATE TABLE {name} ({columns}) {'' if rowid else 'WITHOUT ROWID'}")
    SCHEMA.extend(f"CREATE INDEX {name}_{number} ON {name} {index}" for number, index in enumerate(indexes))


def folds(fold: Fold[E]) -> Fold[E]:
    """Register a fold for the type of its `event` parameter, and for that type's subclasses."""
    FOLDS[get_type_hints(fold)["event"]].append(fold)
    return fold


def apply(db: sqlite3.Connection, record: Record) -> None:
    # Most specific first, so that the folds for every event find the rows that this one made.
    for kind in type(record.event).__mro__:
        for fold in FOLDS.get(kind, ()):
            fold(db, record, record.event)


def key_of(db: sqlite3.Connection, memory_id: str) -> int:
    """A memory's key: the position of the event that stored it."""
    row = db.execute("SELECT key FROM memories WHERE id = ?", (memory_id,)).fetchone()
    if row is None:
        raise UnknownMemory(f"no memory {memory_id} comes before this event")
    return int(row[0])
