"""The keyword index: FTS5 over terms that we make ourselves, so no query text is ever read as FTS5 syntax."""

import math
import sqlite3
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from mindbus.projections.folding import SCHEMA
from mindbus.projections.search.selection import Selection
from mindbus.projections.search.terms import is_unspaced, terms
from mindbus.projections.view import View

Keys = NDArray[np.int64]
# How many of a term's memories are checked to learn what share of them the viewer may see.
VISIBILITY_SAMPLE = 16
# A pair of characters that no memory has most likely straddles two words.
UNSEEN_PAIR_WEIGHT = 0.25

SCHEMA.append("CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize = 'ascii', detail = none, columnsize = 0)")
SCHEMA.append("CREATE TABLE keyword_total AS SELECT 0 AS memories")


def index(db: sqlite3.Connection, key: int, content: str, tags: Sequence[str]) -> None:
    remove(db, key)
    add(db, key, content, tags)


def add(db: sqlite3.Connection, key: int, content: str, tags: Sequence[str]) -> None:
    text = " ".join(dict.fromkeys(terms("\n".join([content, *tags]))))
    db.execute("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", (key, text))
    db.execute("UPDATE keyword_total SET memories = memories + 1")


def remove(db: sqlite3.Connection, key: int) -> None:
    if db.execute("SELECT 1 FROM keywords WHERE rowid = ?", (key,)).fetchone():
        db.execute("DELETE FROM keywords WHERE rowid = ?", (key,))
        db.execute("UPDATE keyword_total SET memories = memories - 1")


def any_group(groups: Iterable[Iterable[str]]) -> str:
    """An FTS5 query for all the terms of any one group. Terms hold no quotes."""
    return " OR ".join("(" + " AND ".join(f'"{term}"' for term in group) + ")" for group in groups)


def containing(view: View, text: str, selection: Selection, limit: int) -> list[int]:
    """The latest memories that hold a text to the letter, in any case. It reads every one."""
    rows = view.rows(
        f"""SELECT m.key FROM visible m JOIN texts ON memory = m.key
        WHERE instr(lower(content), lower(:text)) AND {selection.sql} ORDER BY m.key DESC LIMIT {limit:d}""",
        text=text,
        **selection.values,
    )
    return [row[0] for row in rows]


class Postings:
    """Which memories hold each of a query's terms, and how rare each term is."""

    def __init__(self, view: View, wanted: Sequence[str]) -> None:
        self._view = view
        self.terms = wanted
        self._keys = [self._holders(term) for term in wanted]
        self._total = view.db.execute("SELECT memories FROM keyword_total").fetchone()[0]
        counts = self._visible_counts()
        self._rarity = {term: self._idf(count) for term, count in zip(wanted, counts, strict=True)}
        self.weights = np.array(
            [
                self._rarity[term] * (UNSEEN_PAIR_WEIGHT if not count and is_unspaced(term) else 1)
                for term, count in zip(wanted, counts, strict=True)
            ]
        )
        self.weights /= self.weights.sum() or 1

    def rarity_of(self, word: str) -> float:
        """A word that is not among the terms is a function word, and is taken to be in every tenth memory."""
        known = [self._rarity[term] for term in terms(word) if term in self._rarity]
        if not known:
            return self._idf(self._total / 10)
        return sum(known) / len(known) if is_unspaced(word) else known[0]

    def held_by(self, keys: Keys) -> NDArray[np.bool_]:
        """A row for each term, and a column for each key."""
        held = np.zeros((len(self.terms), len(keys)), bool)
        for row, holders in enumerate(self._keys):
            if len(holders):
                held[row] = holders.take(holders.searchsorted(keys), mode="clip") == keys
        return held

    def best(self, selection: Selection, limit: int) -> list[int]:
        """The memories with the most weight of terms, among those that the viewer may see and the selection allows."""
        if not self.terms:
            return []
        keys, places = np.unique(np.concatenate(self._keys), return_inverse=True)
        weight = np.bincount(places, np.repeat(self.weights, [len(holders) for holders in self._keys]))
        ordered = keys[np.argsort(weight, kind="stable")[::-1]]
        found: list[int] = []
        start, size = 0, limit
        while len(found) < limit and start < len(ordered):
            found += selection.among(self._view, ordered[start : start + size].tolist())
            start, size = start + size, size * 4
        return found[:limit]

    def _holders(self, term: str) -> Keys:
        (joined,) = self._view.db.execute(
            "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ?", (any_group([[term]]),)
        ).fetchone()
        return np.sort(np.fromstring(joined or "", np.int64, sep=","), kind="stable")

    def _visible_counts(self) -> list[float]:
        """Counting hidden memories would let a score tell whether a word is in them."""
        if not self._view.db.execute("SELECT 1 FROM memories WHERE audience != '*' LIMIT 1").fetchone():
            return [len(holders) for holders in self._keys]
        samples = [holders[:: len(holders) // VISIBILITY_SAMPLE + 1].tolist() for holders in self._keys]
        seen = set(
            Selection(include_superseded=True, include_archived=True).among(
                self._view, [key for each in samples for key in each]
            )
        )
        return [
            len(holders) * len(seen.intersection(sample)) / max(len(sample), 1)
            for holders, sample in zip(self._keys, samples, strict=True)
        ]

    def _idf(self, count: float) -> float:
        # A small store says little about which words are common, so it is padded with memories that hold none.
        return math.log((self._total + 20) / (count + 0.5))
