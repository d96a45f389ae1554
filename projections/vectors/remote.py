"""A Qdrant server. Imported only when one is set, since qdrant-client takes seconds to load."""

from collections.abc import Sequence

from qdrant_client import QdrantClient, models

from mindbus.projections.vectors.arrays import Floats
from mindbus.projections.vectors.index import PAYLOAD_TYPES, AnyOf, Condition, Point

TIMEOUT_SECONDS = 10
POINTS_A_REQUEST = 500


def open_qdrant(url: str, api_key: str | None) -> QdrantClient:
    # Unless it is told otherwise, the client takes Qdrant's own port for any URL that names none.
    port = 443 if url.startswith("https:") else 6333
    return QdrantClient(url=url, port=port, api_key=api_key, timeout=TIMEOUT_SECONDS, check_compatibility=False)


class RemoteIndex:
    def __init__(self, client: QdrantClient, collection: str) -> None:
        self._client = client
        self._collection = collection

    def exists(self) -> bool:
        return self._client.collection_exists(self._collection)

    def create(self, size: int) -> None:
        if self.exists():
            self._client.delete_collection(self._collection)
        self._client.create_collection(self._collection, models.VectorParams(size=size, distance=models.Distance.DOT))
        for field, kind in PAYLOAD_TYPES.items():
            self._client.create_payload_index(self._collection, field, models.PayloadSchemaType(kind))

    def upsert(self, points: Sequence[Point]) -> None:
        converted = [models.PointStruct(id=p.id, vector=p.vector.tolist(), payload=p.payload) for p in points]
        for start in range(0, len(converted), POINTS_A_REQUEST):
            self._client.upsert(self._collection, converted[start : start + POINTS_A_REQUEST], wait=True)

    def delete(self, where: Condition) -> None:
        self._client.delete(self._collection, models.Filter(must=[_condition(where)]), wait=True)

    def search(
        self, vector: Floats, limit: int, must: Sequence[Condition], must_not: Sequence[Condition]
    ) -> list[tuple[int, float]]:
        where = models.Filter(
            must=[_condition(each) for each in must], must_not=[_condition(each) for each in must_not]
        )
        found = self._client.query_points(
            self._collection, vector.tolist(), query_filter=where, limit=limit, with_payload=False
        )
        return [(int(point.id), point.score) for point in found.points]

    def count(self) -> int:
        return self._client.count(self._collection).count

    def flush(self) -> None:
        """Each write has waited for the server's write-ahead log already."""

    def close(self) -> None:
        self._client.close()


def drop_collections(client: QdrantClient, family: str, keep: Sequence[str]) -> None:
    """Drop this home's collections that no projection uses any more."""
    for collection in client.get_collections().collections:
        if collection.name.startswith(family) and collection.name not in keep:
            client.delete_collection(collection.name)


def _condition(condition: Condition) -> models.FieldCondition:
    if isinstance(condition, AnyOf):
        return models.FieldCondition(key=condition.field, match=models.MatchAny(any=condition.values))
    return models.FieldCondition(key=condition.field, range=models.Range(gte=condition.low, lt=condition.high))
