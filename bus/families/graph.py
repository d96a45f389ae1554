"""Walking the links. A walk never enters a memory that the caller may not see."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import Field

from mindbus.core.fields import Fraction, Limit, Name, Names, about
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model
from mindbus.families.memories import Memories, Memory, MemoryId


class Neighbor(Memory):
    """`direction` is out if the link starts at the memory that you came from, else in. A path's start has none."""

    link_type: str | None = None
    relation: str | None = None
    weight: float | None = None
    direction: str | None = None


class Neighbors(Listing[Neighbor]):
    pass


class Similarity(Model):
    """`similar` gives each near memory's similarity by its id, the nearest first."""

    id: str
    similar: dict[str, float]


class Similarities(Listing[Similarity]):
    pass


class MemoryNeighbors(AsOf, Request[Neighbors]):
    """List the memories linked to one, the strongest link first."""

    memory_id: MemoryId
    _: KW_ONLY
    max_results: Annotated[Limit, about("At most this many.")] = 10


class CommonNeighbors(AsOf, Request[Memories]):
    """List the memories that are linked to both of two others."""

    id_a: Annotated[Name, about("One memory's id.")]
    id_b: Annotated[Name, about("The other's.")]
    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many.")] = 20


class FindPath(AsOf, Request[Neighbors]):
    """Find the chain of fewest links between two memories, in either direction. Empty if there is none."""

    source_id: Annotated[Name, about("Id of the memory to start from.")]
    target_id: Annotated[Name, about("Id of the memory to reach.")]


class SimilarMemories(Request[Similarities]):
    """For each of some memories, find those nearest to it in meaning that have the same audience."""

    memory_ids: Annotated[Names, about("Their ids.")]
    _: KW_ONLY
    limit: Annotated[int, Field(ge=1, le=100), about("At most this many for each.")] = 10
    min_similarity: Annotated[Fraction, about("0 is unrelated, and 1 the same.")] = 0.5


class GraphOperations:
    similar_memories = Operation(SimilarMemories, "read")
    memory_neighbors = Operation(MemoryNeighbors, "read", tools="cerebro")
    common_neighbors = Operation(CommonNeighbors, "read", tools="cerebro")
    find_path = Operation(FindPath, "read", tools="cerebro")
