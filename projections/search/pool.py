"""The memories that one recall weighs, each with how well its own text matches the query."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindbus.families.memories import EVIDENCE_KINDS
from mindbus.projections.indexes.selection import IS_SUPERSEDED, Selection
from mindbus.projections.search.query import Meaning, Query
from mindbus.projections.store.view import AMONG_KEYS, View
from mindbus.projections.vectors.arrays import Bits, Floats, token_similarities
from mindbus.projections.vectors.embedder import Embedding
from mindbus.projections.vectors.projection import VectorProjection

# Of a long memory, only the chunks nearest to the query have their tokens compared.
CHUNKS_COMPARED = 6
# Nobody stated it: it was taken from a conversation, a commit or a command.
_IS_EVIDENCE = f"""(kind IN {EVIDENCE_KINDS}
    OR kind = 'error' AND (SELECT captured FROM origins WHERE memory = m.key) IS 1
    OR kind = 'solution' AND (SELECT json_extract(details, '$.automatic') FROM texts WHERE memory = m.key) IS 1)"""
_ROWS = f"""SELECT m.key, author, occurred_at, kind, status, successes, failures, previous, following, sitting,
        text_hash, words, asks, subject, periods, has_validity, turn,
        {{eligible}} AS eligible, {IS_SUPERSEDED} AS is_superseded,
        kind = 'episode' AND (SELECT captured FROM origins WHERE memory = m.key) IS 1 AS is_title,
        kind != 'note' AND {_IS_EVIDENCE} AS is_evidence,
        CASE WHEN kind != 'note' AND kind IN ('exchange', 'error', 'solution') THEN (
            SELECT json_extract(details, '$.conversation', '$.is_summary') FROM texts WHERE memory = m.key
        ) END AS told_in,
        EXISTS (SELECT 1 FROM rivals WHERE rivals.memory = m.key) AS has_rivals
    FROM {AMONG_KEYS} CROSS JOIN traits ON traits.memory = m.key LEFT JOIN outcomes ON outcomes.memory = m.key"""


class Pool:
    """Arrays have a column for each row. Only memories that the viewer may see ever enter."""

    def __init__(self, view: View, query: Query, selection: Selection, vectors: VectorProjection | None) -> None:
        self.query = query
        self._view, self._selection, self._vectors = view, selection, vectors
        self.rows: list[sqlite3.Row] = []
        self._values: dict[str, list[Any]] = defaultdict(list)
        self.keys: list[int] = self._values["key"]
        self._columns: dict[str, NDArray[np.int64]] = {}
        self.place: dict[int, int] = {}
        self.held = np.zeros((len(query.postings.terms), 0), bool)
        # Similarities, scaled so that unrelated text has 0 and the same text 1, whatever the model.
        self.cosines = np.zeros(0, np.float32)
        self.token_matches = np.zeros((0, 0), np.float32)
        self.token_counts = np.zeros(0, np.int64)
        self._first_chunks: list[Floats] = []
        self.is_embedded = np.zeros(0, bool)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def meaning(self) -> Meaning | None:
        """It waits for the model, so whatever can be done without it comes first."""
        return self.query.meaning(self._vectors.embedder) if self._vectors else None

    def values(self, name: str) -> list[Any]:
        return self._values[name]

    def column(self, name: str) -> NDArray[np.int64]:
        """With -1 for null."""
        if name not in self._columns:
            values = self._values[name]
            values = [-1 if each is None else each for each in values] if None in values else values
            self._columns[name] = np.array(values, np.int64)
        return self._columns[name]

    def places(self, name: str) -> NDArray[np.int64]:
        """Where the memory that each row's column names stands in the pool, or -1."""
        return np.array([self.place.get(key, -1) for key in self._values[name]], np.int64)

    def vectors_of(self, places: NDArray[np.intp]) -> Floats:
        """Of embedded memories, each by its first passage."""
        return np.asarray(np.concatenate(self._first_chunks)[(np.cumsum(self.is_embedded) - 1)[places]])

    def typicality(self) -> Floats:
        """How alike each memory is to the others here, beyond what is usual among them."""
        result = np.zeros(len(self), np.float32)
        if self._vectors and self._first_chunks:
            vectors = np.concatenate(self._first_chunks)
            places = np.flatnonzero(self.is_embedded)
            # What was stated is compared with its like, however much has been captured.
            is_evidence = self.column("is_evidence")[places] == 1
            for alike in (each for each in (is_evidence, ~is_evidence) if each.any()):
                # Padded, since a handful of memories says nothing of what is typical.
                centre = vectors[alike].sum(0) / (alike.sum() + 20)
                nearness = self._vectors.embedder.traits.scale_cosines(vectors[alike] @ centre)
                result[places[alike]] = nearness - nearness.mean()
        return result

    def add(self, keys: Iterable[int | None], *, only_eligible: bool = False) -> None:
        """A memory that fails the caller's filters may lend context, but is not `selected`. Follow with `compare`.

        One that fails only for being superseded is still `eligible`.
        """
        wanted = [key for key in dict.fromkeys(keys) if key is not None and key not in self.place]
        if not wanted:
            return
        query = _ROWS.format(eligible=self._selection.or_superseded.sql) + " WHERE eligible" * only_eligible
        if not (rows := self._view.rows(query, keys=wanted, **self._selection.values)):
            return
        added = dict(zip(rows[0].keys(), zip(*rows, strict=True), strict=True))
        hides = not self._selection.include_superseded
        flags = zip(added["eligible"], added["is_superseded"], strict=True)
        added["selected"] = tuple(is_eligible and not (hides and is_superseded) for is_eligible, is_superseded in flags)
        for name, values in added.items():
            self._values[name] += values
        self.place.update(zip(added["key"], count(len(self.rows))))
        self.rows += rows
        self._columns.clear()

    def add_first(self, keys: Sequence[int], limit: int) -> bool:
        """Add the first eligible ones of some keys that nobody has checked. Tells whether there were enough."""
        taken = limit
        self.add(keys[:limit], only_eligible=True)
        while (missing := limit - sum(key in self.place for key in keys[:taken])) and taken < len(keys):
            self.add(keys[taken : taken + missing], only_eligible=True)
            taken += missing
        return not missing

    def compare(self) -> None:
        """Work out how well the memories added since the last time match."""
        if (done := len(self.cosines)) == len(self) > 0:
            return
        self.held = np.hstack([self.held, self.query.postings.held_by(self.column("key")[done:])])
        hashes = self._values["text_hash"][done:]
        cached = self._vectors.cache.get_for_recall(hashes) if self._vectors else {}
        is_embedded = np.array([each in cached for each in hashes], bool)
        cosines = np.zeros(len(hashes), np.float32)
        matches = np.zeros((len(self.meaning.tokens) if self.meaning else 0, len(hashes)), np.float32)
        counts = np.zeros(len(hashes), np.int64)
        if self._vectors and self.meaning and cached:
            traits = self._vectors.embedder.traits
            embeddings = [cached[each] for each in hashes if each in cached]
            chunks = np.concatenate([each.vectors for each in embeddings])
            by_chunk = chunks @ self.meaning.vector
            starts = _starts([len(each.vectors) for each in embeddings]).tolist()
            self._first_chunks.append(chunks[starts])
            cosines[is_embedded] = traits.scale_cosines(np.maximum.reduceat(by_chunk, starts))
            bits = [_tokens_to_compare(each, by_chunk, start) for each, start in zip(embeddings, starts, strict=True)]
            counts[is_embedded] = [len(each) for each in bits]
            if len(matches) and counts.any():
                by_token = token_similarities(self.meaning.tokens, np.concatenate(bits))
                matches[:, counts > 0] = traits.scale_matches(
                    np.maximum.reduceat(by_token, _starts(counts[counts > 0]), 1)
                )
        self.is_embedded = np.concatenate([self.is_embedded, is_embedded])
        self.cosines = np.concatenate([self.cosines, cosines])
        self.token_matches = np.hstack([self.token_matches, matches]) if done else matches
        self.token_counts = np.concatenate([self.token_counts, counts])


def _starts(lengths: Sequence[int] | NDArray[np.int64]) -> NDArray[np.int64]:
    counts = np.asarray(lengths)
    return np.asarray(counts.cumsum() - counts)


def _tokens_to_compare(embedding: Embedding, cosines: Floats, start: int) -> Bits:
    chunks = len(embedding.vectors)
    if chunks <= CHUNKS_COMPARED:
        return embedding.token_bits
    parts = np.array_split(embedding.token_bits, chunks)
    return np.concatenate([parts[chunk] for chunk in np.argsort(-cosines[start : start + chunks])[:CHUNKS_COMPARED]])
