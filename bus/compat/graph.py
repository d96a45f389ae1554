"""Making and walking links. A walk never enters a memory that the caller may not see."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import Field

from mindbus.core.fields import Fraction, Limit, Name, Text, about
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Receipt
from mindbus.core.secrecy import MayHoldSecrets
from mindbus.families.links import Link, LinkType
from mindbus.families.memories import Memory, MemoryId


class Neighbor(Memory):
    """`direction` is out if the link starts at the memory that you came from, else in. A path's start has none."""

    link_type: str | None = None
    relation: str | None = None
    weight: float | None = None
    direction: str | None = None
    # From memory_neighbors: all the links between the two, of which the fields above tell the strongest.
    links: list[Link] = Field(default_factory=list)


class MemoryNeighbors(AsOf, Request[Listing[Neighbor]]):
    """List the memories linked to one, the strongest link first."""

    memory_id: MemoryId
    _: KW_ONLY
    max_results: Annotated[Limit, about("At most this many.")] = 10


class CommonNeighbors(AsOf, Request[Listing[Memory]]):
    """List the memories that are linked to both of two others."""

    id_a: Annotated[Name, about("One memory's id.")]
    id_b: Annotated[Name, about("The other's.")]
    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many.")] = 20


class FindPath(AsOf, Request[Listing[Neighbor]]):
    """Find the chain of fewest links between two memories, in either direction. Empty if there is none."""

    source_id: Annotated[Name, about("Id of the memory to start from.")]
    target_id: Annotated[Name, about("Id of the memory to reach.")]


class Associate(MayHoldSecrets, Request[Receipt]):
    """Link two memories. Linking them again with the same type sets a new weight."""

    source_id: Annotated[Name, about("Id of the memory that the link starts from.")]
    target_id: Annotated[Name, about("Id of the memory that it points to.")]
    link_type: Annotated[LinkType, about("How they are related.")]
    _: KW_ONLY
    weight: Annotated[Fraction, about("Strength, 0 to 1.")] = 0.5
    evidence: Annotated[Text | None, about("Why they are related. Seen by whoever sees both.")] = None


class GraphOperations:
    associate = Operation(Associate, "write", tools="cerebro")
    memory_neighbors = Operation(MemoryNeighbors, "read", tools="cerebro")
    common_neighbors = Operation(CommonNeighbors, "read", tools="cerebro")
    find_path = Operation(FindPath, "read", tools="cerebro")
