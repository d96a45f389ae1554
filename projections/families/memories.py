"""Memories: their rows, text, labels and supersessions."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from mindbus.core.events import Record
from mindbus.families.memories import (
    UNSEARCHED_KINDS,
    MemoryDeleted,
    MemoryReinstated,
    MemoryRepeated,
    MemoryRestored,
    MemoryShared,
    MemoryStored,
    MemorySuperseded,
    MemoryUpdated,
)
from mindbus.families.records import MemoryMarked
from mindbus.projections.indexes import keywords
from mindbus.projections.indexes.selection import label
from mindbus.projections.store.folding import Run, as_json, folds, folds_runs, insert, key_of, table
from mindbus.projections.text.phrases import name_key

# What orient chooses from, without walking past the mail.
KEY_KINDS = ("note", "decision", "procedure", "schema")
CONFIDENCE = "coalesce(json_extract(details, '$.confidence'), 1)"

# `touched` is the position of the last change that the vector index must follow.
# `audience_since` is where the present audience began; older versions of the text stay the owner's.
table(
    "memories",
    """key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, memory_type TEXT NOT NULL,
    owner TEXT NOT NULL, audience TEXT NOT NULL, audience_since INTEGER NOT NULL, project TEXT, thread TEXT,
    salience REAL NOT NULL, occurred_at INTEGER NOT NULL, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL,
    deleted_at INTEGER, fingerprint TEXT, touched INTEGER NOT NULL, valence TEXT NOT NULL, arousal REAL NOT NULL,
    author TEXT NOT NULL, status TEXT, status_by TEXT, archived INTEGER NOT NULL, locked INTEGER NOT NULL,
    spared_at INTEGER""",
    "(fingerprint) WHERE fingerprint IS NOT NULL",
    "(touched)",
    "(occurred_at)",
    "(key) WHERE kind IN ('message', 'notice')",
    "(kind, occurred_at) WHERE kind != 'note'",
    "(audience) WHERE audience != '*'",
    "(created_at)",
    "(created_at) WHERE salience < 0.4 AND NOT archived",
    "(project)",
    f"(project) WHERE kind IN {KEY_KINDS}",
    "(memory_type)",
    "(salience)",
    "(owner) WHERE author != owner",
    "(deleted_at) WHERE deleted_at IS NOT NULL",
    rowid=True,
)
table(
    "texts",
    "memory INTEGER PRIMARY KEY, content TEXT NOT NULL, tags TEXT NOT NULL, concepts TEXT, details TEXT",
    f"({CONFIDENCE})",
    "(memory) WHERE json_extract(details, '$.awaits_reply')",
    rowid=True,
)
# A repeat adds its own author, project, thread, tags and time here, so that a filter on any of them finds it.
# One that `is_lent` belongs to a memory that was merged into this one.
table("labels", "memory INTEGER, label TEXT, is_lent INTEGER, PRIMARY KEY (memory, label)", "(label)")
table("occurrences", "memory INTEGER, at INTEGER, is_lent INTEGER, PRIMARY KEY (memory, at)", "(at)")
table("supersessions", "old INTEGER, new INTEGER, PRIMARY KEY (old, new)", "(new)")

# The details that a record can be looked up and filtered by. Names and topics are compared as `name_key` makes them.
LABELLED_DETAILS = (
    "category",
    "scope",
    "event_type",
    "entity_type",
    "about",
    "identity",
    "fingerprint",
    "shapes",
    "language",
)
NAMING_DETAILS = ("names", "topic")
# A repeat changes no detail but these, and only upwards.
_RAISED = frozenset({"confidence", "trust"})
_ADD_LABEL = "INSERT INTO labels VALUES {} ON CONFLICT DO UPDATE SET is_lent = 0"
_AS_STORED = (
    *("id", "kind", "memory_type", "audience", "project", "thread"),
    *("salience", "occurred_at", "fingerprint", "valence", "arousal", "status"),
)
_as_stored = attrgetter(*_AS_STORED)


@folds_runs
def store(db: sqlite3.Connection, run: Run[MemoryStored]) -> None:
    insert(
        db,
        f"""INSERT INTO memories (key, audience_since, touched, created_at, updated_at, owner, author, archived, locked,
        {", ".join(_AS_STORED)}) VALUES {{}}""",
        [
            (key, key, key, at, at, agent, event.author or agent, 0, 0, *_as_stored(event))
            for (key, at, agent, _), event in run
        ],
    )
    insert(
        db,
        "INSERT INTO texts VALUES {}",
        [
            (
                record.position,
                event.content,
                as_json(event.tags),
                as_json(event.concepts),
                json.dumps(event.details) if event.details else None,
            )
            for record, event in run
        ],
    )
    _add_occurrences(db, [(record.position, record.agent, event) for record, event in run])
    keywords.add(
        db,
        [(record.position, event.content, event.tags) for record, event in run if event.kind not in UNSEARCHED_KINDS],
    )


@folds
def repeat(db: sqlite3.Connection, record: Record, event: MemoryRepeated) -> None:
    key = key_of(db, event.id)
    content, tags = _text_of(db, key)
    if added := [tag for tag in event.tags if tag not in tags]:
        _write_text(db, key, content, tags + added)
    if event.details:
        known = _details_of(db, key)
        raised = {name: max(known[name], event.details[name]) for name in known.keys() & event.details.keys() & _RAISED}
        _write_details(db, key, event.details | known | raised)
    _add_occurrences(db, [(key, record.agent, event)])
    db.execute(
        "UPDATE memories SET salience = max(salience, ?), archived = 0, touched = ? WHERE key = ?",
        (event.salience or 0, record.position, key),
    )


@folds
def update(db: sqlite3.Connection, record: Record, event: MemoryUpdated) -> None:
    key = key_of(db, event.id)
    content, tags = _text_of(db, key)
    if event.tags is not None:
        _remove_labels(db, key, [label("tag", tag) for tag in tags])
        _add_labels(db, key, [label("tag", tag) for tag in event.tags])
    if event.content is not None or event.tags is not None:
        _write_text(db, key, event.content or content, tags if event.tags is None else event.tags, event.concepts)
    if event.details is not None:
        _remove_labels(db, key, _detail_labels(_details_of(db, key)))
        _add_labels(db, key, _detail_labels(event.details))
        _write_details(db, key, event.details)
    changes = event.model_dump(
        include={"salience", "memory_type", "fingerprint", "valence", "arousal"}, exclude_none=True
    )
    if event.audience:
        _change_audience(db, record, key, event.audience)
    change(db, record, key, updated_at=record.at, **changes)


@folds
def share(db: sqlite3.Connection, record: Record, event: MemoryShared) -> None:
    key = key_of(db, event.id)
    if event.thread:
        db.execute("UPDATE memories SET thread = ? WHERE key = ?", (event.thread, key))
    _change_audience(db, record, key, event.audience)
    change(db, record, key, fingerprint=event.fingerprint, updated_at=record.at)


@folds
def supersede(db: sqlite3.Connection, record: Record, event: MemorySuperseded) -> None:
    old = key_of(db, event.id)
    db.execute("INSERT OR IGNORE INTO supersessions VALUES (?, ?)", (old, key_of(db, event.by)))
    change(db, record, old)


@folds
def reinstate(db: sqlite3.Connection, record: Record, event: MemoryReinstated) -> None:
    old = key_of(db, event.id)
    db.execute("DELETE FROM supersessions WHERE old = ? AND new = ?", (old, key_of(db, event.by)))
    change(db, record, old)


@folds
def mark(db: sqlite3.Connection, record: Record, event: MemoryMarked) -> None:
    db.execute(
        "UPDATE memories SET status = ?, status_by = ?, updated_at = ? WHERE key = ?",
        (event.status, record.agent, record.at, key_of(db, event.id)),
    )


@folds
def delete(db: sqlite3.Connection, record: Record, event: MemoryDeleted) -> None:
    hide(db, record, key_of(db, event.id))


def hide(db: sqlite3.Connection, record: Record, key: int) -> None:
    keywords.remove(db, key)
    _bridge_supersessions(db, key)
    change(db, record, key, deleted_at=record.at)


@folds
def restore(db: sqlite3.Connection, record: Record, event: MemoryRestored) -> None:
    key = key_of(db, event.id)
    keywords.index(db, key, *_text_of(db, key))
    change(db, record, key, deleted_at=None)


def _change_audience(db: sqlite3.Connection, record: Record, key: int, audience: str) -> None:
    db.execute("UPDATE memories SET audience = ?, audience_since = ? WHERE key = ?", (audience, record.position, key))
    # The threads in which it was said before are no business of the new audience.
    db.execute("DELETE FROM labels WHERE memory = ? AND label GLOB ?", (key, label("thread", "*")))
    (thread,) = db.execute("SELECT thread FROM memories WHERE key = ?", (key,)).fetchone()
    _add_labels(db, key, [label("thread", thread)] if thread else [])
    _bridge_supersessions(db, key)


def _bridge_supersessions(db: sqlite3.Connection, key: int) -> None:
    """Hiding a middle version must not make the one before it current again."""
    db.execute(
        """INSERT OR IGNORE INTO supersessions SELECT earlier.old, later.new
        FROM supersessions earlier, supersessions later
        WHERE earlier.new = ? AND later.old = ? AND earlier.old != later.new""",
        (key, key),
    )


def change(db: sqlite3.Connection, record: Record, key: int, **columns: object) -> None:
    assignments = "".join(f"{name} = :{name}, " for name in columns)
    values = columns | {"key": key, "position": record.position}
    db.execute(f"UPDATE memories SET {assignments} touched = :position WHERE key = :key", values)
    # Who sees a memory decides for whom the ones that it replaced are outdated.
    db.execute(
        "UPDATE memories SET touched = :position WHERE key IN (SELECT old FROM supersessions WHERE new = :key)", values
    )


def _text_of(db: sqlite3.Connection, key: int) -> tuple[str, list[str]]:
    content, tags = db.execute("SELECT content, tags FROM texts WHERE memory = ?", (key,)).fetchone()
    return content, json.loads(tags)


def _write_text(
    db: sqlite3.Connection, key: int, content: str, tags: list[str], concepts: list[str] | None = None
) -> None:
    db.execute(
        "UPDATE texts SET content = ?, tags = ?, concepts = coalesce(?, concepts) WHERE memory = ?",
        (content, as_json(tags), None if concepts is None else as_json(concepts), key),
    )
    keywords.index(db, key, content, tags)


def _details_of(db: sqlite3.Connection, key: int) -> dict[str, Any]:
    return dict(json.loads(db.execute("SELECT details FROM texts WHERE memory = ?", (key,)).fetchone()[0] or "{}"))


def _write_details(db: sqlite3.Connection, key: int, details: dict[str, Any]) -> None:
    db.execute("UPDATE texts SET details = ? WHERE memory = ?", (json.dumps(details), key))


def _detail_labels(details: dict[str, Any] | None) -> list[str]:
    return [
        label(name, name_key(each) if name in NAMING_DETAILS else each)
        for name, value in (details or {}).items()
        if name in LABELLED_DETAILS or name in NAMING_DETAILS
        for each in (value if isinstance(value, list) else [value])
    ]


def _add_occurrences(db: sqlite3.Connection, said: Sequence[tuple[int, str, MemoryStored | MemoryRepeated]]) -> None:
    insert(db, _ADD_LABEL, [(key, each, 0) for key, agent, event in said for each in _labels_of(event, agent)])
    insert(db, "INSERT OR REPLACE INTO occurrences VALUES {}", [(key, event.occurred_at, 0) for key, _, event in said])


def _labels_of(event: MemoryStored | MemoryRepeated, agent: str) -> list[str]:
    facets = [("agent", event.author or agent), ("project", event.project), ("thread", event.thread)]
    facets += [("tag", tag) for tag in event.tags]
    return [label(facet, value) for facet, value in facets if value] + _detail_labels(event.details)


def _add_labels(db: sqlite3.Connection, key: int, labels: Iterable[str]) -> None:
    insert(db, _ADD_LABEL, [(key, each, 0) for each in labels])


def _remove_labels(db: sqlite3.Connection, key: int, labels: Iterable[str]) -> None:
    db.executemany("DELETE FROM labels WHERE memory = ? AND label = ?", [(key, each) for each in labels])
