"""Where each memory was written, the code that it is tied to, and its rivals."""

import sqlite3
from pathlib import Path

from mindbus.core.events import Record
from mindbus.families.erasure import MemoriesErased
from mindbus.families.memories import MemoryStored, MemoryUpdated
from mindbus.families.truth import MemoryTied, RivalsCleared, RivalsGuessed
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.store.folding import Run, folds, folds_runs, insert, key_of, keys_of, table
from mindbus.projections.store.view import View

# `head` is the last commit when it was written, or when it was last confirmed.
table(
    "origins",
    "memory INTEGER PRIMARY KEY, repository TEXT, branch TEXT, head TEXT, captured INTEGER NOT NULL",
    rowid=True,
)
table(
    "code_ties",
    "memory INTEGER, path TEXT, symbol TEXT, hash TEXT NOT NULL, PRIMARY KEY (memory, path, symbol)",
    "(path)",
)
# Each pair stands both ways round.
table("rivals", "memory INTEGER, other INTEGER, cleared INTEGER NOT NULL, PRIMARY KEY (memory, other)", "(other)")

_IN_PROJECT = """JOIN origins USING (memory) JOIN repositories r USING (repository)
    WHERE r.project = (SELECT project FROM repositories WHERE repository = :here)"""


@folds_runs
def place(db: sqlite3.Connection, run: Run[MemoryStored]) -> None:
    insert(
        db,
        "INSERT INTO origins VALUES {}",
        [
            (record.position, event.repository, event.branch, event.commit, int(bool(event.captured)))
            for record, event in run
            if event.repository or event.captured
        ],
    )


@folds
def tie(db: sqlite3.Connection, record: Record, event: MemoryTied) -> None:
    key = key_of(db, event.id)
    db.execute(
        """INSERT INTO origins VALUES (?, ?, ?, ?, 0)
        ON CONFLICT DO UPDATE SET repository = excluded.repository, branch = excluded.branch, head = excluded.head""",
        (key, event.repository, event.branch, event.commit),
    )
    db.execute("DELETE FROM code_ties WHERE memory = ?", (key,))
    rows = [(key, each.path, each.symbol or "", each.hash) for each in event.ties]
    db.executemany("INSERT OR IGNORE INTO code_ties VALUES (?, ?, ?, ?)", rows)


@folds
def guess(db: sqlite3.Connection, record: Record, event: RivalsGuessed) -> None:
    pair = key_of(db, event.id), key_of(db, event.other)
    db.executemany("INSERT OR IGNORE INTO rivals VALUES (?, ?, 0)", [pair, pair[::-1]])


@folds
def clear(db: sqlite3.Connection, record: Record, event: RivalsCleared) -> None:
    pair = key_of(db, event.id), key_of(db, event.other)
    db.executemany("INSERT OR REPLACE INTO rivals VALUES (?, ?, 1)", [pair, pair[::-1]])


@folds
def reword(db: sqlite3.Connection, record: Record, event: MemoryUpdated) -> None:
    """A guess was about the earlier words."""
    if event.rewords:
        db.execute("DELETE FROM rivals WHERE (memory = ?1 OR other = ?1) AND NOT cleared", (key_of(db, event.id),))


@folds
def erase(db: sqlite3.Connection, record: Record, event: MemoriesErased) -> None:
    db.executemany("DELETE FROM code_ties WHERE memory = ?", [(key,) for key in keys_of(db, event.ids).values()])


def are_judged(view: View, key: int, other: int) -> bool:
    return bool(view.count("rivals WHERE memory = :key AND other = :other", key=key, other=other))


def ties_of(view: View, key: int) -> list[sqlite3.Row]:
    return view.rows(
        "SELECT path, symbol, hash, head FROM code_ties JOIN origins USING (memory) WHERE memory = :key", key=key
    )


def tied_paths(view: View) -> list[str]:
    """In the viewer's project. Those of hidden memories are among them."""
    return view.column(f"SELECT DISTINCT code_ties.path FROM code_ties {_IN_PROJECT}", here=_here(view))


def tied_to(view: View, paths: list[str] | None, limit: int) -> list[int]:
    """The current memories that are tied to any of the paths, or to any code at all; the weightiest first."""
    among = "" if paths is None else "AND code_ties.path IN (SELECT value FROM json_each(:paths))"
    return view.column(
        f"""SELECT m.key FROM (SELECT DISTINCT memory FROM code_ties {_IN_PROJECT} {among})
        CROSS JOIN visible m ON m.key = memory WHERE {Selection().sql}
        ORDER BY salience + 0.1 * (kind = 'decision') DESC, m.key DESC LIMIT {limit:d}""",
        here=_here(view),
        paths=paths,
    )


def checkouts(view: View, memory_id: str | None = None) -> list[str]:
    """The first repository on this host of each project with notes on its code, or of one note's project."""
    rows = view.rows(
        """SELECT project, path FROM repositories WHERE path NOT NULL AND project IN (
            SELECT r.project FROM (SELECT DISTINCT memory FROM code_ties WHERE hash != '' AND (
                :id IS NULL OR memory = (SELECT key FROM memories WHERE id = :id)
            )) CROSS JOIN origins USING (memory) CROSS JOIN repositories r USING (repository)
        ) ORDER BY named_at DESC""",
        id=memory_id,
    )
    return list({project: path for project, path in rows if Path(path, ".git").exists()}.values())


def _here(view: View) -> str | None:
    return tree.repository if (tree := view.tree()) else None
