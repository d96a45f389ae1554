"""How a family declares its tables and folds. A fold uses no clock, randomness or model."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

from pydantic_core import to_json

from mindbus.core.events import Event, Record

E = TypeVar("E", bound=Event)
Fold = Callable[[sqlite3.Connection, Record, E], None]
Run = Sequence[tuple[Record, E]]
RunFold = Callable[[sqlite3.Connection, Run[E]], None]

SCHEMA: list[str] = []
# The tables that the digest covers.
STATE_TABLES: list[str] = []
FOLDS: dict[type[Event], list[Fold[Any]]] = defaultdict(list)
RUN_FOLDS: dict[type[Event], list[RunFold[Any]]] = defaultdict(list)


class UnknownMemory(LookupError):
    def __init__(self, memory_id: str) -> None:
        super().__init__(f"no memory {memory_id} comes before this event")


def table(name: str, columns: str, *indexes: str, rowid: bool = False) -> None:
    """Declare a table. Each index is what follows the table's name in CREATE INDEX."""
    STATE_TABLES.append(name)
    SCHEMA.append(f"CREATE TABLE {name} ({columns}) {'' if rowid else 'WITHOUT ROWID'}")
    SCHEMA.extend(f"CREATE INDEX {name}_{number} ON {name} {index}" for number, index in enumerate(indexes))


def folds(fold: Fold[E]) -> Fold[E]:
    """Register a fold for the type of its `event` parameter, and for that type's subclasses."""
    FOLDS[get_type_hints(fold)["event"]].append(fold)
    return fold


def folds_runs(fold: RunFold[E]) -> RunFold[E]:
    """Register a fold that takes many events of the type in its `run` parameter at once, for a long replay's sake.

    It must do what it would do with them one by one, though the rows of later memories may be there already.
    """
    RUN_FOLDS[get_args(get_args(get_type_hints(fold)["run"])[0])[1]].append(fold)
    return fold


def apply(db: sqlite3.Connection, records: Sequence[Record]) -> None:
    """A run ends with the first event that has a fold for itself alone, and those folds come last."""
    start = 0
    for end, record in enumerate(records, 1):
        own_folds = _own_folds(type(record.event))
        if own_folds or end == len(records):
            _apply_run(db, records[start:end])
            start = end
        for fold in own_folds:
            fold(db, record, record.event)


@cache
def _own_folds(kind: type[Event]) -> list[Fold[Any]]:
    return [fold for each in kind.__mro__ for fold in FOLDS.get(each, ())]


def _apply_run(db: sqlite3.Connection, records: Sequence[Record]) -> None:
    for kind, run_folds in RUN_FOLDS.items():
        run = [(record, record.event) for record in records if kind in type(record.event).__mro__]
        for fold in run_folds if run else ():
            fold(db, run)


def keys_of(db: sqlite3.Connection, memory_ids: Sequence[str]) -> dict[str, int]:
    """Of those that are known."""
    found = "SELECT m.id, m.key FROM json_each(?) wanted CROSS JOIN memories m ON m.id = wanted.value"
    return dict(db.execute(found, (as_json(list(set(memory_ids))),)))


def as_json(value: object) -> str:
    return to_json(value).decode()


def key_of(db: sqlite3.Connection, memory_id: str) -> int:
    """A memory's key: the position of the event that stored it."""
    row = db.execute("SELECT key FROM memories WHERE id = ?", (memory_id,)).fetchone()
    if row is None:
        raise UnknownMemory(memory_id)
    return int(row[0])
