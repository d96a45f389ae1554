"""The keyword index: FTS5 over terms that we make ourselves, so no query text is ever read as FTS5 syntax."""

import sqlite3
from collections.abc import Sequence

from mindbus.projections.folding import SCHEMA
from mindbus.projections.search.selection import Selection
from mindbus.projections.search.terms import query_terms, terms
from mindbus.projections.view import View

MOST_QUERY_TERMS = 64

SCHEMA.append("CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize = 'ascii')")


def index(db: sqlite3.Connection, key: int, content: str, tags: Sequence[str]) -> None:
    text = " ".join(terms("\n".join([content, *tags])))
    db.execute("INSERT OR REPLACE INTO keywords (rowid, terms) VALUES (?, ?)", (key, text))


def remove(db: sqlite3.Connection, key: int) -> None:
    db.execute("DELETE FROM keywords WHERE rowid = ?", (key,))


def search(view: View, query: str, selection: Selection, limit: int) -> dict[int, float]:
    """BM25 scores by key. A query of punctuation alone is looked for literally."""
    wanted = query_terms(query)[:MOST_QUERY_TERMS]
    if wanted:
        source = (
            "-bm25(keywords) FROM keywords CROSS JOIN visible m ON m.key = keywords.rowid WHERE keywords MATCH :text"
        )
    else:
        source = "1.0 FROM visible m JOIN texts ON memory = m.key WHERE instr(content, :text)"
    rows = view.rows(
        f"SELECT m.key, {source} AND {selection.sql} ORDER BY 2 DESC, 1 DESC LIMIT :limit",
        text=" OR ".join(f'"{term}"' for term in wanted) or query.strip(),
        limit=limit,
        **selection.values,
    )
    return {row[0]: row[1] for row in rows}
