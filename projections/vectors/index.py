"""What we ask of Qdrant, embedded or remote. Both pass the same contract tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from mindbus.projections.vectors.arrays import Floats

# A payload holds hashes and numbers only, so no text of a memory, tag or name reaches Qdrant.
PAYLOAD_TYPES = {
    "memory": "integer",
    "readers": "keyword",
    "labels": "keyword",
    "outdated_for": "keyword",
    "salience": "float",
    "occurred": "float",
}


@dataclass(frozen=True, slots=True)
class Point:
    id: int
    vector: Floats
    payload: dict[str, Any]


@dataclass(frozen=True)
class AnyOf:
    field: str
    values: list[str] | list[int]


@dataclass(frozen=True)
class Within:
    """At least `low` and below `high`."""

    field: str
    low: float | None = None
    high: float | None = None


Condition = AnyOf | Within


class DamagedIndex(Exception):
    """Its files cannot be read, and trying again will not help."""


class VectorIndex(Protocol):
    """Writes are safe to repeat, and are only sure to survive a crash once flushed."""

    def exists(self) -> bool: ...
    def create(self, size: int) -> None:
        """Start empty, dropping whatever was there."""

    def upsert(self, points: Sequence[Point]) -> None: ...
    def delete(self, where: Condition) -> None: ...
    def search(
        self, vector: Floats, limit: int, must: Sequence[Condition], must_not: Sequence[Condition]
    ) -> list[tuple[int, float]]: ...
    def count(self) -> int: ...
    def flush(self) -> None: ...
    def close(self) -> None: ...
