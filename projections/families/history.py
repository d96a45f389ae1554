"""An index of the log, so that reading it can be filtered, and kept to what the reader may see, before any limit."""

import sqlite3
from collections.abc import Collection
from typing import Any

from mindbus.core.events import EVENT_TYPES, Event, Record
from mindbus.core.times import optional_millis, parse_time, to_millis
from mindbus.families.history import Log
from mindbus.families.memories import MemoryUpdated
from mindbus.projections.indexes.selection import Selection, label
from mindbus.projections.store.database import checkpoint_of
from mindbus.projections.store.folding import SCHEMA, Run, as_json, folds, folds_runs, insert, key_of, table
from mindbus.projections.store.view import View

table(
    "events",
    """position INTEGER PRIMARY KEY, type TEXT NOT NULL, at INTEGER NOT NULL, agent TEXT NOT NULL, thread TEXT,
    personal INTEGER NOT NULL""",
    "(type)",
    "(agent)",
    "(at)",
    rowid=True,
)
table("mentions", "position INTEGER, memory INTEGER, PRIMARY KEY (position, memory)", "(memory)")
# Which parts each edit changed. An erased edit has none, so this is no part of the digest.
SCHEMA.append("CREATE TABLE edits (memory, part, position, PRIMARY KEY (memory, part, position)) WITHOUT ROWID")

# What happened to a memory before it had its present audience stays its owner's.
_MAY_SEE = """
    NOT EXISTS (
        SELECT 1 FROM mentions WHERE position = e.position AND NOT EXISTS (
            SELECT 1 FROM permitted WHERE key = memory AND (owner = :viewer OR audience_since <= e.position)
        )
    ) AND (NOT e.personal OR e.agent = :viewer) AND (
        e.thread IS NULL OR e.agent = :viewer
        OR EXISTS (SELECT 1 FROM threads WHERE name = e.thread AND NOT closed)
        OR EXISTS (SELECT 1 FROM memberships WHERE agent = :viewer AND thread = e.thread)
    )"""
_ABOUT = "EXISTS (SELECT 1 FROM mentions CROSS JOIN memories m ON key = memory WHERE position = e.position AND {})"
_WITHHELD = """EXISTS (
    SELECT 1 FROM mentions CROSS JOIN memories ON key = memory WHERE position = e.position AND deleted_at IS NOT NULL
)"""


@folds_runs
def index(db: sqlite3.Connection, run: Run[Event]) -> None:
    insert(
        db,
        "INSERT INTO events VALUES {}",
        [
            (record.position, event.name, record.at, record.agent, event.thread_name(), int(event.is_personal()))
            for record, event in run
        ],
    )
    db.execute(
        """INSERT OR IGNORE INTO mentions SELECT told.key + 0, m.key FROM json_each(?) told, json_each(told.value) named
        CROSS JOIN memories m ON m.id = named.value AND +m.key <= told.key + 0""",
        (as_json({record.position: event.memory_ids() for record, event in run}),),
    )


@folds
def note_edit(db: sqlite3.Connection, record: Record, event: MemoryUpdated) -> None:
    key, parts = key_of(db, event.id), event.model_dump(exclude_none=True)
    db.executemany("INSERT INTO edits VALUES (?, ?, ?)", [(key, part, record.position) for part in parts])


def edits_overtaken(view: View, key: int, latest: int) -> set[int]:
    """The positions of a memory's edits, but for the latest, whose every change was made again before those."""
    edits = [row[0] for row in view.db.execute("SELECT position FROM edits WHERE memory = ? AND part = 'id'", (key,))]
    if len(edits) <= latest:
        return set()
    last = "SELECT max(position) FROM edits WHERE memory = ? AND part = ? AND position < ?"
    kept = {view.db.execute(last, (key, part, edits[-latest])).fetchone()[0] for part in MemoryUpdated.model_fields}
    return set(edits[:-latest]) - kept


def position_at(view: View, moment: object) -> int:
    """The last position before the first event after a time. A position stands for itself, and None for now."""
    head = checkpoint_of(view.db).position
    if moment is None:
        return head
    if isinstance(moment, int):
        return min(moment, head)
    row = view.row(
        "SELECT position FROM events WHERE +at > :at ORDER BY position LIMIT 1", at=to_millis(parse_time(moment))
    )
    return row[0] - 1 if row else head


def time_at(view: View, moment: object) -> int:
    if not isinstance(moment, int):
        return min(to_millis(parse_time(moment)), view.now)
    row = view.row("SELECT at FROM events WHERE position <= :position ORDER BY position DESC LIMIT 1", position=moment)
    return int(row[0]) if row else 0


def search(view: View, request: Log, after: int | None, memory_key: int | None) -> tuple[dict[int, bool], int]:
    """The positions that match, oldest first, each with whether its text is withheld; and how many more there are."""
    types = [name for name in EVENT_TYPES if name in request.types or name.partition(".")[0] in request.types]
    about = Selection(labels=[label("project", request.project)] if request.project else [], kinds=request.kinds)
    values: dict[str, Any] = about.values | {
        "after": after,
        "before": request.before,
        "agent": request.agent_filter,
        "since": optional_millis(request.since),
        "until": optional_millis(request.until),
        "key": memory_key,
        "project": label("project", request.project or ""),
        "types": types,
    }
    indexed = {
        "agent = :agent": request.agent_filter,
        "at >= :since": request.since,
        "at < :until": request.until,
        "type IN (SELECT value FROM json_each(:types))": types or None,
    }
    narrow = [condition for condition, value in indexed.items() if value is not None]
    # The plus keeps SQLite from choosing an index that is not narrow after all.
    conditions = [f"+{condition}" for condition in narrow]
    queries = [f"SELECT position FROM events WHERE {condition}" for condition in narrow]
    if few_memories := about.few(view):
        queries.append(f"SELECT position FROM mentions WHERE memory IN ({few_memories})")
    few = view.fewest(queries, **values)
    filters = {
        "position > :after": after,
        "position < :before": request.before,
        f"position IN ({few})": few,
        "position IN (SELECT position FROM mentions WHERE memory = :key)": memory_key,
        _ABOUT.format("EXISTS (SELECT 1 FROM labels WHERE memory = m.key AND label = :project)"): request.project,
        _ABOUT.format("kind IN (SELECT value FROM json_each(:kinds))"): request.kinds or None,
    }
    conditions += [condition for condition, value in filters.items() if value is not None]
    rows, omitted = view.page(
        f"position, {_WITHHELD}",
        f"events e WHERE {' AND '.join([*conditions, '1' if view.sees_all else _MAY_SEE])}",
        "position DESC" if after is None else "position",
        limit=request.limit,
        **values,
    )
    return dict(sorted((position, bool(withheld)) for position, withheld in rows)), omitted


# These change nothing that is ever restored, and there can be very many.
_PASSING = ("memory.accessed", "message.delivered", "message.read", "dream.changed", "watch.advanced")


def positions_about(view: View, keys: Collection[int]) -> set[int]:
    rows = view.rows(
        f"""SELECT position FROM json_each(:keys) wanted CROSS JOIN mentions ON memory = wanted.value
        CROSS JOIN events USING (position) WHERE events.type NOT IN {_PASSING}""",
        keys=list(keys),
    )
    return {row[0] for row in rows}


def keys_in(view: View, positions: Collection[int]) -> set[int]:
    """The memories that some events tell of. A key is the position of the event that stored its memory."""
    rows = view.rows(
        f"""SELECT memory FROM json_each(:positions) wanted CROSS JOIN events ON events.position = wanted.value
        CROSS JOIN mentions USING (position) WHERE events.type NOT IN {_PASSING}""",
        positions=list(positions),
    )
    return {row[0] for row in rows}
