"""Linking memories, and walking the links."""

import sqlite3
from collections.abc import Mapping

from mindbus.compat.graph import Associate, CommonNeighbors, FindPath, MemoryNeighbors, Neighbor
from mindbus.core.replies import Listing, Receipt
from mindbus.errors import InvalidInput
from mindbus.families.links import LinkSet, link_id
from mindbus.families.memories import Memory
from mindbus.projections.families import links
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View, reads
from mindbus.workers.rules.deciding import Events, State, rule, visible_key

# For each memory reached, the link by which it was; none for where the search began.
Reached = dict[int, sqlite3.Row | None]


@reads
def memory_neighbors(view: View, request: MemoryNeighbors) -> Listing[Neighbor]:
    rows, omitted = links.neighbours(view, key := visible_key(view, request.memory_id), request.max_results)
    arrivals = {row[0]: dict(row) | {"links": links.strongest(view, key, lookup.EVERY, row[0])[0]} for row in rows}
    return Listing[Neighbor](items=_described(view, arrivals), omitted=omitted)


@reads
def common_neighbors(view: View, request: CommonNeighbors) -> Listing[Memory]:
    first, second = (
        {row["other"]: row["weight"] for row in reversed(links.all_at(view, [visible_key(view, id_)]))}
        for id_ in (request.id_a, request.id_b)
    )
    common = sorted(first.keys() & second.keys(), key=lambda key: (first[key] + second[key], key), reverse=True)
    return lookup.as_memories(view, common[: request.limit], len(common[request.limit :]))


@reads
def find_path(view: View, request: FindPath) -> Listing[Neighbor]:
    path = _shortest_path(view, visible_key(view, request.source_id), visible_key(view, request.target_id))
    return Listing[Neighbor](items=_described(view, path))


def _shortest_path(view: View, source: int, target: int) -> dict[int, dict[str, object]]:
    """Search outward from both ends, always widening the smaller edge."""
    reached: tuple[Reached, Reached] = {source: None}, {target: None}
    edges = [[source], [target]]
    meeting = source if source == target else None
    while meeting is None and all(edges):
        side = int(len(edges[1]) < len(edges[0]))
        rows, edges[side] = links.all_at(view, edges[side]), []
        for row in rows:
            if row["other"] not in reached[side]:
                reached[side][row["other"]] = row
                edges[side].append(row["other"])
        meeting = next((key for key in edges[side] if key in reached[1 - side]), None)
    if meeting is None:
        return {}
    steps: list[tuple[int, dict[str, object]]] = []
    key = meeting
    while link := reached[0][key]:
        steps.insert(0, (key, dict(link)))
        key = link["here"]
    key = meeting
    while link := reached[1][key]:
        key = link["here"]
        steps.append((key, dict(link) | {"direction": "in" if link["direction"] == "out" else "out"}))
    return {source: {}, **dict(steps)}


def _described(view: View, arrivals: Mapping[int, Mapping[str, object]]) -> list[Neighbor]:
    return [
        Neighbor.model_validate(fields | dict(arrivals[fields["key"]]))
        for fields in lookup.describe(view, list(arrivals))
    ]


@rule
def associate(state: State, request: Associate) -> Events[Receipt]:
    if request.source_id == request.target_id:
        raise InvalidInput("A memory cannot be linked to itself. Give two different ids.")
    state.memory(request.source_id)
    state.memory(request.target_id)
    yield LinkSet(**vars(request))
    return Receipt(id=link_id(request.source_id, request.target_id, request.link_type))
