"""Walking the links."""

import sqlite3
from collections.abc import Mapping

from mindbus.families.graph import (
    CommonNeighbors,
    FindPath,
    MemoryNeighbors,
    Neighbor,
    Neighbors,
    Similarities,
    Similarity,
    SimilarMemories,
)
from mindbus.families.memories import Memories
from mindbus.projections import lookup
from mindbus.projections.families import links
from mindbus.projections.search.selection import Selection
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import visible_key
from mindbus.workers.searching import searching

_CURRENT = Selection().sql

# For each memory reached, the link by which it was; none for where the search began.
Reached = dict[int, sqlite3.Row | None]


@handles
def memory_neighbors(call: Call, request: MemoryNeighbors) -> Neighbors:
    with call.view() as view:
        rows, omitted = links.neighbours(view, visible_key(view, request.memory_id), request.max_results, call.now())
        return Neighbors(items=_described(view, {row["other"]: dict(row) for row in rows}, call.now()), omitted=omitted)


@handles
def common_neighbors(call: Call, request: CommonNeighbors) -> Memories:
    with call.view() as view:
        first, second = (
            {row["other"]: row["weight"] for row in reversed(links.all_at(view, [visible_key(view, id_)], call.now()))}
            for id_ in (request.id_a, request.id_b)
        )
        common = sorted(first.keys() & second.keys(), key=lambda key: (first[key] + second[key], key), reverse=True)
        return lookup.as_memories(view, common[: request.limit], call.now(), len(common[request.limit :]))


@handles
def find_path(call: Call, request: FindPath) -> Neighbors:
    with call.view() as view:
        path = _shortest_path(
            view, visible_key(view, request.source_id), visible_key(view, request.target_id), call.now()
        )
        return Neighbors(items=_described(view, path, call.now()))


@handles
def similar_memories(call: Call, request: SimilarMemories) -> Similarities:
    items = []
    with searching(call) as (view, vectors):
        rows = view.rows(
            """SELECT m.key, m.id, audience, text_hash FROM json_each(:ids) wanted
            CROSS JOIN visible m ON m.id = wanted.value CROSS JOIN traits ON memory = m.key""",
            ids=list(request.memory_ids),
        )
        embedded = vectors.cache.get([row["text_hash"] for row in rows]) if vectors else {}
        for row in rows:
            if vectors and (embedding := embedded.get(row["text_hash"])):
                with call.service.turns.taking(is_bulk=True):
                    near = vectors.neighbours(embedding.vectors[0], row["audience"], 2 * request.limit)
                    items.append(_similarity(view, row, near, request))
    return Similarities(items=items)


def _similarity(view: View, row: sqlite3.Row, near: dict[int, float], request: SimilarMemories) -> Similarity:
    similar = view.rows(
        f"""SELECT m.key, m.id FROM json_each(:keys) wanted CROSS JOIN visible m ON m.key = wanted.value
        WHERE audience = :audience AND {_CURRENT} LIMIT {request.limit:d}""",
        keys=[key for key, similarity in near.items() if similarity >= request.min_similarity and key != row["key"]],
        audience=row["audience"],
    )
    return Similarity(id=row["id"], similar={id_: round(min(near[key], 1), 3) for key, id_ in similar})


def _shortest_path(view: View, source: int, target: int, now: int) -> dict[int, dict[str, object]]:
    """Search outward from both ends, always widening the smaller edge."""
    reached: tuple[Reached, Reached] = {source: None}, {target: None}
    edges = [[source], [target]]
    meeting = source if source == target else None
    while meeting is None and all(edges):
        side = int(len(edges[1]) < len(edges[0]))
        rows, edges[side] = links.all_at(view, edges[side], now), []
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


def _described(view: View, arrivals: Mapping[int, Mapping[str, object]], now: int) -> list[Neighbor]:
    return [
        Neighbor.model_validate(fields | dict(arrivals[fields["key"]]))
        for fields in lookup.describe(view, list(arrivals), now)
    ]
