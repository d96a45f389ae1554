"""What ranking needs to know of a memory without reading its text: its form, and its place in a thread."""

import json
import re
import sqlite3
from typing import Any

from mindbus.core.events import Record
from mindbus.core.times import HOUR, from_millis, start_of, to_millis
from mindbus.families.memories import STATEMENT_KINDS, MemoryStored, MemoryUpdated
from mindbus.projections.indexes import lookalikes
from mindbus.projections.indexes.selection import EARLIEST, LATEST
from mindbus.projections.store.folding import Run, as_json, folds, folds_runs, insert, key_of, table
from mindbus.projections.store.view import View
from mindbus.projections.text.languages import is_foreign
from mindbus.projections.text.periods import periods_in
from mindbus.projections.text.resemblance import COMPARED_CHARACTERS, gist_of, statement_of
from mindbus.projections.text.terms import FUNCTION_WORDS, normalise, text_hash
from mindbus.projections.text.turns import counts_in_a_turn

# A sitting is a run of memories in one thread without a pause this long. Only within one are neighbours related.
LONGEST_PAUSE = 3 * HOUR
MOST_PERIODS = 4
# A fact's period is the time during which it was true.
VALIDITY = {"valid_from": EARLIEST, "valid_until": LATEST}
_LEADING_LABEL = re.compile(r"\W{0,2}(\w[^\s:\]*]*(?: [^\s:\]*]+){0,2})(?:\]|\**:\**)\s")
_LEADING_NAME = re.compile(r"([A-Z][\w.-]*\w)\b")

table(
    "traits",
    """memory INTEGER PRIMARY KEY, previous INTEGER, following INTEGER, sitting INTEGER NOT NULL,
    text_hash BLOB, words INTEGER, asks INTEGER, subject TEXT, periods TEXT,
    topic_hash TEXT, numbers_hash TEXT, is_negated INTEGER, has_validity INTEGER, gist_hash BLOB,
    is_foreign INTEGER, turn BLOB, topic TEXT""",
    "(memory) WHERE is_foreign",
    "(topic_hash)",
    "(gist_hash)",
    rowid=True,
)
table("thread_ends", "thread TEXT PRIMARY KEY, memory INTEGER NOT NULL, sitting INTEGER NOT NULL, at INTEGER NOT NULL")

_TEXT_COLUMNS = """text_hash, words, asks, subject, periods, topic_hash, numbers_hash, is_negated, has_validity,
    gist_hash, is_foreign, turn, topic"""
_TOPIC_OF = f"SELECT key, topic FROM memories JOIN traits ON memory = key WHERE key = ? AND kind IN {STATEMENT_KINDS}"


@folds_runs
def place(db: sqlite3.Connection, run: Run[MemoryStored]) -> None:
    threads = as_json([event.thread for _, event in run if event.thread])
    known = db.execute("SELECT * FROM thread_ends WHERE thread IN (SELECT value FROM json_each(?))", (threads,))
    ends = {thread: end for thread, *end in known}
    rows: list[tuple[Any, ...]] = []
    for record, event in run:
        previous, sitting = None, record.position
        if event.thread:
            if (end := ends.get(event.thread)) and abs(event.occurred_at - end[2]) < LONGEST_PAUSE:
                previous, sitting = end[:2]
            ends[event.thread] = [record.position, sitting, event.occurred_at]
        rows.append(
            (record.position, previous, sitting, *_text_traits(event.content, event.occurred_at, event.details))
        )
    insert(db, f"INSERT INTO traits (memory, previous, sitting, {_TEXT_COLUMNS}) VALUES {{}}", rows)
    lookalikes.add(
        db, [(row[0], row[-1]) for row, (_, event) in zip(rows, run, strict=True) if event.kind in STATEMENT_KINDS]
    )
    db.executemany("UPDATE traits SET following = ? WHERE memory = ?", [row[:2] for row in rows if row[1]])
    db.executemany(
        "INSERT OR REPLACE INTO thread_ends VALUES (?, ?, ?, ?)", [(name, *end) for name, end in ends.items()]
    )


@folds
def reread(db: sqlite3.Connection, record: Record, event: MemoryUpdated) -> None:
    if event.content is not None:
        key = key_of(db, event.id)
        (occurred_at,) = db.execute("SELECT occurred_at FROM memories WHERE key = ?", (key,)).fetchone()
        read_text(db, key, event.content, occurred_at, event.details)


def read_text(db: sqlite3.Connection, key: int, content: str, occurred_at: int, details: dict[str, Any] | None) -> None:
    lookalikes.remove(db, db.execute(_TOPIC_OF, (key,)))
    db.execute(
        f"UPDATE traits SET ({_TEXT_COLUMNS}) = ({'?, ' * _TEXT_COLUMNS.count(',')}?) WHERE memory = ?",
        (*_text_traits(content, occurred_at, details), key),
    )
    lookalikes.add(db, db.execute(_TOPIC_OF, (key,)))


def _text_traits(content: str, occurred_at: int, details: dict[str, Any] | None) -> tuple[object, ...]:
    opening = normalise(content[:COMPARED_CHARACTERS])
    statement = statement_of(content)
    periods = [
        [start_of(day) for day in (period.first, period.end)]
        for period in periods_in(opening, from_millis(occurred_at).date())[:MOST_PERIODS]
    ]
    has_validity = bool(details and details.keys() & VALIDITY.keys())
    if details and has_validity:
        periods = [[to_millis(details[name]) if name in details else bound for name, bound in VALIDITY.items()]]
    return (
        text_hash(content),
        len(statement.topic) + len(statement.numbers),
        content.rstrip().endswith(("?", "？")),
        _subject(opening),
        json.dumps(periods) if periods else None,
        statement.topic_hash,
        statement.numbers_hash,
        statement.is_negated,
        has_validity,
        text_hash(gist_of(content)),
        is_foreign(opening),
        counts_in_a_turn(opening),
        " ".join(statement.topic),
    )


def _subject(opening: str) -> str | None:
    """Whom or what a text is about, if it says so first: a speaker, a heading or a name."""
    found = _LEADING_LABEL.match(opening) or _LEADING_NAME.match(opening)
    subject = found[1].lower()[:60] if found else None
    return None if subject in FUNCTION_WORDS else subject


def around(view: View, keys: list[int]) -> list[int | None]:
    """The keys next to these in their sittings, and the ones next to those that the viewer may see."""
    rows = view.rows(
        """SELECT near.previous, near.following,
            (SELECT previous FROM visible JOIN traits ON memory = key WHERE key = near.previous),
            (SELECT following FROM visible JOIN traits ON memory = key WHERE key = near.following)
        FROM json_each(:keys) wanted CROSS JOIN traits near ON near.memory = wanted.value""",
        keys=keys,
    )
    return [key for row in rows for key in row]


def count_foreign(view: View, most: int) -> int:
    """How many memories that the viewer may see are not in English."""
    foreign = "traits CROSS JOIN visible m ON m.key = memory WHERE is_foreign AND NOT archived"
    return view.count(f"(SELECT 1 FROM {foreign} LIMIT {most:d})")
