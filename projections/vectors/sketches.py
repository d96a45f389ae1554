"""Rough vectors for memories that wait for the model: sums of its words' own vectors, a hundred times as quick to make.

They only choose which of those memories a search looks at, and embeds first.
"""

import sqlite3
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindbus.families.memories import UNSEARCHED_KINDS
from mindbus.projections.vectors.arrays import Floats, unit
from mindbus.projections.vectors.embedder import Embedder

# Of a longer load, the latest are kept, since the model comes to those last.
MOST_KEPT = 30_000
READ_CHARACTERS = 1000
_WAITING = f"""SELECT touched, key, substr(content, 1, {READ_CHARACTERS}) FROM memories JOIN texts ON memory = key
WHERE touched > ? AND deleted_at IS NULL AND +kind NOT IN {UNSEARCHED_KINDS} ORDER BY touched LIMIT ?"""


class _Block(NamedTuple):
    touched: NDArray[np.int64]
    keys: NDArray[np.int64]
    vectors: Floats


class Sketches:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._blocks: list[_Block] = []
        self._adding = threading.Lock()

    def add(self, db: sqlite3.Connection, indexed: int, most: int) -> int:
        """Sketch the next memories that were changed after the position `indexed`. Gives their number."""
        if (words := self._embedder.words) is None or not self._adding.acquire(blocking=False):
            return 0
        try:
            blocks = [each for each in self._blocks if each.touched[-1] > indexed]
            if rows := db.execute(_WAITING, (int(blocks[-1].touched[-1]) if blocks else indexed, most)).fetchall():
                touched, keys, texts = zip(*rows, strict=True)
                sums = [words[ids].sum(0, np.int32) for ids in self._embedder.token_ids(texts)]
                blocks.append(_Block(np.array(touched), np.array(keys), unit(np.array(sums, np.float32))))
            while sum(len(each.keys) for each in blocks) > MOST_KEPT:
                del blocks[0]
            self._blocks = blocks
            return len(rows)
        finally:
            self._adding.release()

    def clear(self) -> None:
        self._blocks = []

    def nearest(self, token_ids: list[int], weights: Floats, indexed: int, limit: int) -> dict[int, float]:
        """Keys with their cosines, the nearest first. The caller checks who may see them."""
        words, blocks = self._embedder.words, self._blocks
        if words is None or not blocks or not token_ids:
            return {}
        vector = unit(weights @ unit(words[token_ids].astype(np.float32)))
        cosines = np.concatenate([(each.vectors @ vector) * (each.touched > indexed) for each in blocks])
        best = np.argpartition(-cosines, min(limit, len(cosines) - 1))[:limit]
        best = best[np.argsort(-cosines[best])][: (cosines > 0).sum()]
        keys = np.concatenate([each.keys for each in blocks])
        return dict(zip(keys[best].tolist(), cosines[best].tolist(), strict=True))
