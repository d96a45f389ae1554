"""Qdrant Edge: Qdrant's own engine, in this process."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import qdrant_edge as edge

from mindbus.projections.vectors.arrays import Floats
from mindbus.projections.vectors.embedder import CORES
from mindbus.projections.vectors.index import PAYLOAD_TYPES, AnyOf, Condition, DamagedIndex, Point
from mindbus.projections.vectors.shard_files import read_ahead

# Fewer vectors than this are searched one by one, which takes under a millisecond.
INDEXED_FROM = 5000
LINKS, BUILDING_BREADTH = 16, 100
# A search goes the wider the larger the graph is, or it would miss more of the nearest.
NARROWEST_SEARCH, BREADTH_BY_ROOT = 100, 0.8
READ_AT_OPENING = ("quantized.data", "links*.bin", "id_tracker.*")
# Searching and building read a 4-bit copy of each vector, and the full ones stay on disk.
# This many times the hits wanted are then scored in full.
OVERSAMPLING = 1.4

logger = logging.getLogger(__name__)


class EdgeIndex:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shard: edge.EdgeShard | None = None
        self._breadth = NARROWEST_SEARCH
        # A damaged shard can crash the process that opens it. One that did is not opened again.
        self._opening = folder.with_name(f"{folder.name}-opening")
        if folder.exists() and not self._opening.exists():
            with suppress(OSError):
                read_ahead(folder, READ_AT_OPENING)
            self._opening.touch()
            try:
                self._shard = edge.EdgeShard.load(str(folder))
                self._breadth = max(self._breadth, int(BREADTH_BY_ROOT * self._shard.info().points_count ** 0.5))
            except BaseException as error:  # a Rust panic is no Exception
                logger.warning("The vector index in %s is unreadable and will be rebuilt: %s", folder, error)
        self._opening.unlink(missing_ok=True)

    @property
    def _open_shard(self) -> edge.EdgeShard:
        assert self._shard, "create the index first"
        return self._shard

    def exists(self) -> bool:
        return self._shard is not None

    def create(self, size: int) -> None:
        self.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        kilobytes = max(INDEXED_FROM * size * 2 // 1024, 10)
        config = edge.EdgeConfig(
            edge.EdgeVectorParams(
                size,
                edge.Distance.Dot,
                datatype=edge.VectorStorageDatatype.Float16,
                quantization_config=edge.TurboQuantQuantizationConfig(
                    bits=edge.TurboQuantBitSize.Bits4, memory=edge.Memory.Cached
                ),
                memory=edge.Memory.Cold,
            ),
            hnsw_config=edge.HnswIndexConfig(
                LINKS, BUILDING_BREADTH, kilobytes, max(CORES - 1, 1), payload_m=0, memory=edge.Memory.Cached
            ),
            optimizers=edge.EdgeOptimizersConfig(default_segment_number=2, indexing_threshold=kilobytes // 2),
            max_search_threads=1,
        )
        shard = edge.EdgeShard.create(str(self.folder), config)
        for field, kind in PAYLOAD_TYPES.items():
            # Left on disk, since reading them in would be most of the time that opening a large shard takes.
            parameters = getattr(edge, f"{kind.title()}IndexParams")(memory=edge.Memory.Cold, enable_hnsw=False)
            shard.update(edge.UpdateOperation.create_field_index(field, parameters))
        self._shard = shard

    def upsert(self, points: Sequence[Point]) -> None:
        converted = [edge.Point(point.id, point.vector.tolist(), point.payload) for point in points]
        self._open_shard.update(edge.UpdateOperation.upsert_points(converted))

    def delete(self, where: Condition) -> None:
        self._open_shard.update(edge.UpdateOperation.delete_points_by_filter(edge.Filter(must=[_condition(where)])))

    def search(
        self, vector: Floats, limit: int, must: Sequence[Condition], must_not: Sequence[Condition]
    ) -> list[tuple[int, float]]:
        where = edge.Filter(
            must=[_condition(each) for each in must] or None, must_not=[_condition(each) for each in must_not] or None
        )
        request = edge.SearchRequest(
            edge.Query.Nearest(vector.tolist()),
            limit,
            filter=where if must or must_not else None,
            params=edge.SearchParams(
                hnsw_ef=max(self._breadth, limit),
                quantization=edge.QuantizationSearchParams(rescore=True, oversampling=OVERSAMPLING),
            ),
        )
        shard = self._open_shard
        try:
            return [(int(point.id), point.score) for point in shard.search(request)]
        except Exception as error:
            raise DamagedIndex(str(error)) from error

    def count(self) -> int:
        return self._open_shard.count(edge.CountRequest())

    def unindexed(self) -> int:
        info = self._open_shard.info()
        return info.points_count - info.indexed_vectors_count

    def optimize(self) -> None:
        """Holds the interpreter until it ends."""
        self._open_shard.optimize()
        self.flush()

    def flush(self) -> None:
        self._open_shard.flush()

    def close(self) -> None:
        if self._shard:
            self._shard.close()
            self._shard = None


def _condition(condition: Condition) -> edge.FieldCondition:
    if isinstance(condition, AnyOf):
        return edge.FieldCondition(condition.field, match=edge.MatchAny(condition.values))
    return edge.FieldCondition(condition.field, range=edge.RangeFloat(gte=condition.low, lt=condition.high))
