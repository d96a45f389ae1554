"""One model's vectors for the memories in SQLite.

It follows SQLite's `touched` column rather than the events, so writing a memory's points is always repeatable.
"""

import json
import math
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from mindbus.errors import describe
from mindbus.families.memories import SHARED_AUDIENCE, UNSEARCHED_KINDS
from mindbus.files import write_atomically
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.store.database import Database, checkpoint_of
from mindbus.projections.store.view import View
from mindbus.projections.text.terms import text_hash
from mindbus.projections.vectors import edge, shard_files
from mindbus.projections.vectors.arrays import Floats
from mindbus.projections.vectors.cache import EmbeddingCache
from mindbus.projections.vectors.edge import EdgeIndex
from mindbus.projections.vectors.embedder import CORES, MOST_CHUNKS, Embedder, Embedding
from mindbus.projections.vectors.index import AnyOf, Condition, DamagedIndex, Point, VectorIndex
from mindbus.projections.vectors.payloads import among, conditions_of, opaque, payload_of
from mindbus.projections.vectors.sketches import Sketches

BATCH, AT_A_SWITCH = 256, 64
# A batch ends early after this much embedding, so that new memories become searchable steadily.
STEP_SECONDS = 0.25
AFTER_EVERY_KEY = 2**62
CHECKED_AT_OPENING = 8
SAME_VECTOR = 0.9

# The `touched` and the key of the last row written.
Cursor = tuple[int, int]

_CHANGED = """
SELECT m.*, content,
    (SELECT json_group_array(label) FROM labels WHERE memory = m.key) AS labels,
    (SELECT json_group_array(at) FROM occurrences WHERE memory = m.key) AS occurred,
    (SELECT json_group_array(json_array(n.audience, n.owner)) FROM supersessions JOIN memories n ON n.key = new
        WHERE old = m.key AND n.deleted_at IS NULL) AS successors
FROM memories m JOIN texts ON texts.memory = m.key
WHERE (touched, m.key) > (?, ?) ORDER BY touched, m.key LIMIT ?"""
_LATEST = f"""SELECT key, text_hash FROM memories JOIN traits ON memory = key
WHERE key > ? AND key < ? AND +deleted_at IS NULL AND +kind NOT IN {UNSEARCHED_KINDS} ORDER BY key DESC LIMIT ?"""
_HASHES = "SELECT text_hash FROM traits WHERE memory IN (SELECT value FROM json_each(?))"
_INDEXED_FROM = f"""SELECT key, text_hash FROM memories JOIN traits ON memory = key
WHERE key > ? AND +touched <= ? AND deleted_at IS NULL AND kind NOT IN {UNSEARCHED_KINDS} ORDER BY key LIMIT 1"""


class VectorProjection:
    """One thread calls `open`, `step` and `flush`; any may search, and another may `reindex`."""

    def __init__(
        self,
        folder: Path,
        database: Database,
        embedder: Embedder,
        cache_path: Path,
        open_index: Callable[[str], VectorIndex],
    ) -> None:
        self.embedder = embedder
        self.folder = folder
        self.cache = EmbeddingCache(cache_path)
        self.sketches = Sketches(embedder)
        self._database = database
        self._open_index = open_index
        self._index: VectorIndex | None = None
        self._index_lock = threading.Lock()
        # Held for each change to the index, or of it.
        self._writing = threading.RLock()
        state = read_state(folder)
        self._shard: str = state.get("shard", "shard")
        # Every change up to `position` is searchable; `_flushed` is where a restart would resume.
        self.position: int = state.get("position", 0)
        self._flushed = self.position
        self._unindexed_at_last_try = 0
        # While the shard is copied or switched, nothing is written to it.
        self.is_paused = False
        # How many texts are embedded at once.
        self.threads = CORES
        # Called before each text of a step is embedded, and before its points are written.
        self.pause: Callable[[], None] = lambda: None
        self._cursor = (self.position, AFTER_EVERY_KEY)
        self._has_unflushed_points = self._is_damaged = False
        self.set_aside: dict[int, str] = {int(key): why for key, why in state.get("set_aside", {}).items()}

    @property
    def is_searchable(self) -> bool:
        return self._index is not None and self.embedder.is_loaded and not self._is_damaged

    @property
    def needs_flush(self) -> bool:
        return self._has_unflushed_points

    def open(self) -> None:
        """Load the model and reach the index. Slow the first time, and safe to try again after a failure."""
        self.embedder.load()
        is_damaged, self._is_damaged = self._is_damaged, False
        if is_damaged:
            self.reopen()
        if self._index:
            return
        self._remove_other_shards()
        index = self._open_index(self._shard)
        if is_damaged or not self.position or not index.exists() or self._lost_from(index, CHECKED_AT_OPENING):
            self.position, self._cursor = 0, (0, AFTER_EVERY_KEY)
            self._save()
            index.create(len(self.embedder.embed_query("size").vector))
        self._index = index

    def lost(self, most_checked: int) -> list[int]:
        """Those of a spread of memories that the index does not find by their own vectors."""
        return self._lost_from(self._index, most_checked) if self._index else []

    def _lost_from(self, index: VectorIndex, most_checked: int) -> list[int]:
        lost = []
        with self._database.snapshot() as db:
            for start in range(0, self.position, max(self.position // most_checked, 1)):
                row = db.execute(_INDEXED_FROM, (start, self.position)).fetchone()
                for embedding in self.cache.get([row["text_hash"]]).values() if row else ():
                    found = []
                    with self._index_lock, suppress(DamagedIndex):
                        found = index.search(embedding.vectors[0], 1, [AnyOf("memory", [row["key"]])], [])
                    lost += [row["key"]] * (not found or not found[0][1] > SAME_VECTOR)
        return sorted(set(lost) - self.set_aside.keys())

    def reopen(self) -> None:
        """Forget the index after a failure, so that `open` finds out whether it is still there."""
        with self._writing, self._index_lock:
            index, self._index = self._index, None
            self.position, self._cursor = self._flushed, (self._flushed, AFTER_EVERY_KEY)
            self._has_unflushed_points = False
            if index:
                index.close()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self.reopen()
            self.cache.close()

    def backlog(self, at_most: int = -1) -> int:
        with self._database.snapshot() as db:
            waiting = "SELECT count(*) FROM (SELECT 1 FROM memories WHERE touched > ? LIMIT ?)"
            return int(db.execute(waiting, (self.position, at_most)).fetchone()[0])

    def characters_waiting(self, among_the_first: int) -> int:
        with self._database.snapshot() as db:
            waiting = """SELECT total(size) FROM (
                SELECT length(content) AS size FROM memories CROSS JOIN texts ON memory = key WHERE touched > ? LIMIT ?
            )"""
            return int(db.execute(waiting, (self.position, among_the_first)).fetchone()[0])

    def latest(self, count: int, before: int | None) -> dict[int, bool]:
        """The keys of the last new memories that wait, far from the next step, and whether the cache has each."""
        with self._database.snapshot() as db:
            rows = db.execute(_LATEST, (self.position + BATCH, before or AFTER_EVERY_KEY, count)).fetchall()
        cached = self.cache.get([row["text_hash"] for row in rows])
        return {key: hashed in cached for key, hashed in rows}

    def take_in(self, keys: list[int], embeddings: Mapping[bytes, Embedding]) -> None:
        """What was made elsewhere for some memories, unless their texts have been erased meanwhile."""
        with self._database.snapshot() as db:
            hashes = [row[0] for row in db.execute(_HASHES, (json.dumps(keys),))]
        self.cache.put({each: embeddings[each] for each in hashes if each in embeddings})

    def sketch(self, most: int) -> int:
        with self._database.snapshot() as db:
            return self.sketches.add(db, self.position, most)

    def step(self) -> bool:
        """Index the next changes. Tells whether more are waiting."""
        with self._writing:
            assert self._index
            self._cursor, has_more = self._write_changes(self._index, self._cursor)
            self.position = self._cursor[0] - has_more
        if not has_more:
            self.sketches.clear()
        return has_more

    def flush(self) -> None:
        with self._writing:
            if self._index and self._has_unflushed_points:
                with self._index_lock:
                    self._index.flush()
                self._save()
                self._has_unflushed_points = False

    def needs_indexing(self) -> bool:
        """Whether a search reads many points one by one. A Qdrant server sees to that itself."""
        with self._index_lock:
            if not isinstance(self._index, EdgeIndex):
                return False
            return self._index.unindexed() >= self._unindexed_at_last_try + edge.INDEXED_FROM

    def reindex(self, optimize: Callable[[Path], None], lull: Callable[[], None] = lambda: None) -> None:
        """Have a copy of the shard optimised, bring it up to date and switch to it. Searches go on meanwhile.

        `lull` is called before each step that holds the interpreter, so that their stalls do not add up.
        """
        copy = self.folder / f"shard-{os.urandom(4).hex()}"
        try:
            with self._pausing():
                original, cursor = self._index, self._cursor
                if not isinstance(original, EdgeIndex):
                    return
                self.flush()
                # Whatever keeps these from being indexed, it is not tried again until there are more.
                self._unindexed_at_last_try = original.unindexed()
                shard_files.copy_with_room_to_spare(original.folder, copy)
            shard_files.sync_gently(copy)
            optimize(copy)
            self._switch(original, copy, cursor, lull)
        finally:
            if copy.name != self._shard:
                shutil.rmtree(copy, ignore_errors=True)

    @contextmanager
    def _pausing(self) -> Iterator[None]:
        with self._writing:
            self.is_paused = True
            try:
                yield
            finally:
                self.is_paused = False

    def _switch(self, original: EdgeIndex, copy: Path, cursor: Cursor, lull: Callable[[], None]) -> None:
        shard_files.read_ahead(copy)
        lull()
        index = unused = EdgeIndex(copy)
        try:
            unindexed, has_more = index.unindexed(), True
            while has_more:
                lull()
                with self._pausing():
                    if self._index is not original:
                        return
                    cursor, has_more = self._write_changes(index, cursor, AT_A_SWITCH)
                    if not has_more or cursor >= self._cursor:
                        index.flush()
                        with self._index_lock:
                            self._index, self._shard, unused = index, copy.name, original
                        self._unindexed_at_last_try, has_more = unindexed, False
                        self._save()
        finally:
            lull()
            unused.close()
        shutil.rmtree(original.folder, ignore_errors=True)

    def _remove_other_shards(self) -> None:
        for other in self.folder.glob("shard*"):
            if other.is_dir() and other.name != self._shard:
                shutil.rmtree(other, ignore_errors=True)

    def _write_changes(self, index: VectorIndex, after: Cursor, most: int = BATCH) -> tuple[Cursor, bool]:
        with self._database.snapshot() as db:
            folded = checkpoint_of(db).position
            rows = db.execute(_CHANGED, (*after, most)).fetchall()
        done, points = self._embed(rows)
        self.pause()
        with self._index_lock:
            if rewritten := [row["key"] for row in done if row["touched"] != row["key"]]:
                index.delete(AnyOf("memory", rewritten))
            if points:
                index.upsert(points)
        self._has_unflushed_points = self._has_unflushed_points or bool(done)
        has_more = len(done) < len(rows) or len(rows) == most
        return (done[-1]["touched"], done[-1]["key"]) if has_more else (folded, AFTER_EVERY_KEY), has_more

    def nearest(self, vector: Floats, view: View, selection: Selection, limit: int) -> list[int]:
        """The nearest memories among those that the viewer may see and the selection allows."""
        if selection.keys is not None and not selection.keys:
            return []
        must, must_not = conditions_of(view, selection)
        found: list[int] = []
        # Asking again keeps the many chunks of one long memory from crowding out the others.
        while len(found) < limit and (more := self._search(vector, 2 * limit, must, [*must_not, *among(found)])):
            found += more
        return found[:limit]

    def unchecked(self, vector: Floats, limit: int) -> list[int]:
        """The nearest of all, since filtering triples the cost of a search. The caller checks who may see them."""
        return self._search(vector, limit, [], [])

    def neighbours(self, vector: Floats, audience: str, limit: int) -> dict[int, float]:
        """Keys with their similarity, the nearest first. The caller checks who may see them."""
        must: list[Condition] = [] if audience == SHARED_AUDIENCE else [AnyOf("readers", [opaque(audience)])]
        points = self._points(vector, limit, must, [])
        scaled = self.embedder.traits.scale_cosines(np.array([score for _, score in points], np.float32))
        found: dict[int, float] = {}
        for (point_id, _), similarity in zip(points, scaled.tolist(), strict=True):
            found.setdefault(point_id // MOST_CHUNKS, similarity)
        return found

    def _search(self, vector: Floats, limit: int, must: list[Condition], must_not: list[Condition]) -> list[int]:
        return list(
            dict.fromkeys(point_id // MOST_CHUNKS for point_id, _ in self._points(vector, limit, must, must_not))
        )

    def _points(
        self, vector: Floats, limit: int, must: list[Condition], must_not: list[Condition]
    ) -> list[tuple[int, float]]:
        with self._index_lock:
            try:
                return self._index.search(vector, limit, must, must_not) if self._index else []
            except DamagedIndex:
                self._is_damaged = True
                raise

    def embed_ahead(self, texts: Sequence[str], seconds: float = math.inf) -> None:
        """Put a few texts in the cache before their turn, where ranking finds them. The first go first."""
        self._embedded(texts, 1, seconds)

    def _embedded(
        self, texts: Sequence[str], threads: int, seconds: float, pause: Callable[[], None] = lambda: None
    ) -> dict[str, Embedding | Exception]:
        """Those that the cache has, and as many others as there is time for."""
        hashes = {text: text_hash(text) for text in texts}
        known = self.cache.get(hashes.values())
        fresh = self.embedder.embed_many(
            [text for text in hashes if hashes[text] not in known], threads, seconds, pause
        )
        if made := {hashes[text]: each for text, each in fresh.items() if isinstance(each, Embedding)}:
            self.cache.put(made)
        return {text: known[key] for text, key in hashes.items() if key in known} | fresh

    def _embed(self, rows: Sequence[sqlite3.Row]) -> tuple[Sequence[sqlite3.Row], list[Point]]:
        """Make points for as many rows as there is time for."""
        embedded = self._embedded(
            [row["content"] for row in rows if _is_searched(row)], self.threads, STEP_SECONDS, self.pause
        )
        rows = list(takewhile(lambda row: not _is_searched(row) or row["content"] in embedded, rows))
        points: list[Point] = []
        for row in rows:
            self.set_aside.pop(row["key"], None)
            if not _is_searched(row):
                continue
            if isinstance(embedding := embedded[row["content"]], Exception):
                # If this fails as well, the fault is the model's, not the text's, and the batch is tried again later.
                self.embedder.embed("a plain sentence")
                self.set_aside[row["key"]] = describe(embedding)[:200]
            else:
                payload, first_id = payload_of(row), row["key"] * MOST_CHUNKS
                points += [Point(first_id + chunk, vector, payload) for chunk, vector in enumerate(embedding.vectors)]
        return rows, points

    def _save(self) -> None:
        self.folder.mkdir(exist_ok=True)
        state = {"position": self.position, "set_aside": self.set_aside, "model": asdict(self.embedder.spec)}
        state["shard"] = self._shard
        write_atomically(self.folder / "state.json", json.dumps(state))
        self._flushed = self.position


def read_state(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "state.json").read_text()))
    except (OSError, ValueError):
        return {}


def _is_searched(row: sqlite3.Row) -> bool:
    return row["deleted_at"] is None and row["kind"] not in UNSEARCHED_KINDS
