"""The keyword index: FTS5 over hashes of terms that we make ourselves.

So no query is ever read as FTS5 syntax, and no erased word lingers until FTS5 next merges its segments.
"""

import math
import sqlite3
from base64 import b32encode
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2s
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindbus.projections.indexes.selection import Selection
from mindbus.projections.store.database import checkpoint_of
from mindbus.projections.store.folding import SCHEMA
from mindbus.projections.store.view import View
from mindbus.projections.text.terms import is_unspaced, terms

Keys = NDArray[np.int64]
# How many of a term's memories are checked to learn what share of them the viewer may see.
VISIBILITY_SAMPLE = 16
# A pair of characters that no memory has most likely straddles two words.
UNSEEN_PAIR_WEIGHT = 0.25
COMMON, MOST_KEPT = 100, 5000
MENDED_FROM, MOST_MENDED = 2000, 500
MOST_LOOKED_UP = 16
ROUNDING = 1e-9

SCHEMA.append("CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize = 'ascii', detail = none, columnsize = 0)")
# Between two revisions, memories are only added, each with a higher key than the last.
SCHEMA.append("CREATE TABLE keyword_total AS SELECT 0 AS memories, 0 AS latest, 0 AS revision")
_REVISED = """SELECT key, coalesce((SELECT ' ' || terms || ' ' FROM keywords WHERE rowid = key), '') FROM memories
    WHERE touched > ? AND +key <= ? LIMIT ?"""


def index(db: sqlite3.Connection, key: int, content: str, tags: Sequence[str]) -> None:
    remove(db, key)
    add(db, [(key, content, tags)])


def add(db: sqlite3.Connection, texts: Sequence[tuple[int, str, Sequence[str]]]) -> None:
    """Keys with their content and tags, the lowest key first."""
    rows = [
        (key, " ".join(map(_hashed, dict.fromkeys(terms("\n".join([content, *tags])))))) for key, content, tags in texts
    ]
    if rows:
        db.execute(
            """UPDATE keyword_total
            SET memories = memories + ?, revision = revision + (? <= latest), latest = max(latest, ?)""",
            (len(rows), rows[0][0], rows[-1][0]),
        )
        db.executemany("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", rows)


def remove(db: sqlite3.Connection, key: int) -> None:
    if db.execute("SELECT 1 FROM keywords WHERE rowid = ?", (key,)).fetchone():
        db.execute("DELETE FROM keywords WHERE rowid = ?", (key,))
        db.execute("UPDATE keyword_total SET memories = memories - 1, revision = revision + 1")


@lru_cache(maxsize=50_000)
def _hashed(term: str) -> str:
    return b32encode(blake2s(term.encode(errors="replace"), digest_size=5).digest()).decode().lower()


def _all_of(wanted: Iterable[str]) -> str:
    return " AND ".join(f'"{_hashed(term)}"' for term in wanted)


def is_in_use(db: sqlite3.Connection, term: str) -> bool:
    return bool(db.execute("SELECT 1 FROM keywords WHERE keywords MATCH ? LIMIT 1", (_all_of([term]),)).fetchone())


def containing(view: View, text: str, selection: Selection, limit: int) -> list[int]:
    """The latest memories that hold a text to the letter, in any case.

    Its first and last word may be parts of longer ones, so only those between them can be looked up. Without any, it
    reads every memory that the selection allows.
    """
    inner = terms(" ".join(text.split()[1:-1]), whole_words=True)[:MOST_LOOKED_UP] if text.isascii() else []
    holding = "m.key IN (SELECT rowid FROM keywords WHERE keywords MATCH :inner) AND " if inner else ""
    return view.column(
        f"""SELECT m.key FROM visible m CROSS JOIN texts ON memory = m.key
        WHERE {holding}{selection.quick_sql(view)} AND instr(lower(content), lower(:text))
        ORDER BY m.key DESC LIMIT {limit:d}""",
        text=text,
        inner=_all_of(inner),
        **selection.values,
    )


class _Read(NamedTuple):
    revision: int
    position: int
    latest: int
    keys: Keys


class Postings:
    """Which memories hold each of a query's terms, and how rare each term is."""

    def __init__(self, view: View, wanted: Sequence[str]) -> None:
        self._view = view
        self.terms = wanted
        self._total, self._latest, self._revision = view.db.execute("SELECT * FROM keyword_total").fetchone()
        self._position = checkpoint_of(view.db).position
        self._revised: dict[tuple[int, int], dict[int, str] | None] = {}
        self._keys = [self._holders(term) for term in wanted]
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
        if few := selection.few(self._view):
            allowed = np.unique(np.array([row[0] for row in self._view.rows(few, **selection.values)], np.int64))
            runs = iter([_in_order(allowed, self.weights @ self.held_by(allowed), above=0)])
        else:
            runs = self._runs()
        found: list[int] = []
        for run in runs:
            start, size = 0, limit
            while len(found) < limit and start < len(run):
                found += selection.among(self._view, run[start : start + size].tolist())
                start, size = start + size, size * 4
            if len(found) >= limit:
                break
        return found[:limit]

    def first(self, limit: int) -> list[int]:
        """As `best`, among all memories. The caller checks who may see them."""
        return list(islice(chain.from_iterable(run[:limit].tolist() for run in self._runs()), limit))

    def _runs(self) -> Iterator[Keys]:
        """All holders in order, a run at a time. The best hold a rare term, so a common one's are seldom weighed."""
        keys, weights, waiting = np.zeros(0, np.int64), np.zeros(0), np.zeros(0, bool)
        by_weight = np.argsort(-self.weights, kind="stable")
        for done, term in enumerate(by_weight, 1):
            held = self.held_by(self._keys[term])
            is_new = ~held[by_weight[: done - 1]].any(0)
            keys = np.concatenate([keys[waiting], self._keys[term][is_new]])
            weights = np.concatenate([weights[waiting], (self.weights @ held)[is_new]])
            # No memory that holds only the other terms can have more.
            bound = self.weights[by_weight[done:]].sum() + ROUNDING
            waiting = weights <= bound
            if not waiting.all():
                yield _in_order(keys, weights, above=bound)

    def _holders(self, term: str) -> Keys:
        """A common term's are kept between recalls, and only those added or changed since are read."""
        kept: dict[str, _Read] = getattr(self._view.db, "postings", {})
        read = kept.get(term)
        if read and read.revision != self._revision and (read := self._mended(term, read)):
            kept[term] = read
        read = read or _Read(self._revision, 0, 0, np.zeros(0, np.int64))
        if read.latest >= self._latest:
            return read.keys[: read.keys.searchsorted(self._latest, "right")]
        (joined,) = self._view.db.execute(
            "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ? AND rowid > ?",
            (_all_of([term]), read.latest),
        ).fetchone()
        keys = np.concatenate([read.keys, np.sort(np.fromstring(joined or "", np.int64, sep=","), kind="stable")])
        if len(keys) >= COMMON:
            if len(kept) >= MOST_KEPT:
                kept.clear()
            kept[term] = _Read(self._revision, self._position, self._latest, keys)
        return keys

    def _mended(self, term: str, read: _Read) -> _Read | None:
        """None if it is quicker to read them anew, or if this snapshot is the older."""
        if read.revision > self._revision or len(read.keys) < MENDED_FROM:
            return None
        if (since := (read.position, read.latest)) not in self._revised:
            rows = self._view.db.execute(_REVISED, (*since, MOST_MENDED + 1)).fetchall()
            self._revised[since] = dict(rows) if len(rows) <= MOST_MENDED else None
        if (revised := self._revised[since]) is None:
            return None
        word, changed = f" {_hashed(term)} ", np.array(list(revised), np.int64)
        holds = np.array([word in each for each in revised.values()], bool)
        places = read.keys.searchsorted(changed)
        held = read.keys.take(places, mode="clip") == changed
        keys = np.delete(read.keys, places[held & ~holds])
        gained = np.sort(changed[holds & ~held])
        return _Read(self._revision, self._position, read.latest, np.insert(keys, keys.searchsorted(gained), gained))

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


def _in_order(keys: Keys, weights: NDArray[np.float64], *, above: float) -> Keys:
    """The most weight first, and the latest among equals."""
    keys, weights = keys[weights > above], weights[weights > above]
    return keys[np.lexsort((keys, weights.round(9)))[::-1]]
